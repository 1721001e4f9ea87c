"""The tables to match, with their columns lined up under shared names."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.errors import InputError, counted, unknown_choice
from core.files.header import name_words
from core.files.source import open_sources
from core.files.table import Table, parse_table
from core.match.catalogue import MatchSettings
from core.match.columns import NO_COLUMN, ROLES, guess_roles
from core.remarks import Remarks

if TYPE_CHECKING:
    from core.match.candidates import NgramIndex

SIDES = ("left", "right")


@dataclass(frozen=True, eq=False)
class Records:
    name: str
    original: pd.DataFrame  # As the user gave it.
    fields: pd.DataFrame  # `id`, the other roles, and the columns that both tables have.

    def __len__(self) -> int:
        return len(self.fields)

    @cached_property
    def ids(self) -> np.ndarray:
        return self.fields["id"].to_numpy(object)

    def field(self, name: str) -> list[str]:
        return self.fields[name].tolist() if name in self.fields else [""] * len(self)

    @cached_property
    def headlines(self) -> list[str]:
        """All that names the product: its title and short fields."""
        short = self.fields.drop(columns=["id", "description", "price"], errors="ignore")
        return [
            " ".join([title, *(c for c in others if c.casefold() not in title.casefold())]).strip()
            for title, *others in short.itertuples(index=False)
        ]

    @cached_property
    def texts(self) -> list[str]:
        """The headline and the description, without the title that many descriptions open with."""
        parts = zip(self.headlines, self.field("title"), self.field("description"), strict=True)
        return [f"{head} {text.removeprefix(title)}".strip() for head, title, text in parts]


@dataclass(frozen=True, eq=False)
class Tables:
    left: Records
    right: Records  # The same object as `left` when one table is de-duplicated.

    @property
    def is_single(self) -> bool:
        return self.left is self.right

    @property
    def sides(self) -> dict[str, Records]:
        return {"left": self.left} if self.is_single else {"left": self.left, "right": self.right}

    @cached_property
    def index(self) -> "NgramIndex":
        from core.match.candidates import NgramIndex  # Brings scikit-learn.

        return NgramIndex(self)


def read_product_tables(paths: tuple[Path, ...], settings: MatchSettings) -> list[Table]:
    tables = [parse_table(source, settings) for source in open_sources(paths)]
    if len(tables) > 2:
        remedy = "Give two tables, or one to find duplicates in. Labels go in a place of their own."
        raise InputError(tables[2].name, "it is a third table", remedy)
    return tables


def line_up(
    tables: list[Table], settings: MatchSettings, remarks: Remarks
) -> tuple[Tables, dict[str, str]]:
    """The records, and the column choices that were made."""
    roles: list[dict[str, str]] = []
    guesses: dict[str, str] = {}
    for side, table in zip(SIDES, tables, strict=False):
        chosen = {role: getattr(settings, f"{side}_{role}") for role in ROLES}
        roles.append(found := guess_roles(table, chosen, remarks))
        guesses |= {f"{side}_{role}": found.get(role, NO_COLUMN) for role in ROLES}
        described = [f"{role} “{column}”" for role, column in found.items()]
        described += [] if "id" in found else ["row numbers as ids"]
        remarks.notes += [*table.notes, f"{table.name}: {', '.join(described)}."]

    ignored = _ignored(tables, settings.ignore)
    shared = _shared_columns(tables, roles, ignored)
    if shared:
        remarks.notes.append(f"Also compared: {', '.join(shared)}.")
    sides = []
    for table, found in zip(tables, roles, strict=True):
        kept = {r: c for r, c in found.items() if c not in ignored or r in ("id", "title")}
        columns = kept | {f"column {name}": table.column(name) for name in shared}
        sides.append(records := _records(table, columns))
        if blank := records.texts.count(""):
            rows = counted(blank, "row")
            remarks.notes.append(f"{table.name}: {rows} without text, which cannot be matched.")
    return Tables(sides[0], sides[-1]), guesses


def _ignored(tables: list[Table], names: str | None) -> set[str]:
    ignored = set()
    for name in filter(None, map(str.strip, (names or "").split(","))):
        if not (found := {column for table in tables if (column := table.find(name))}):
            raise unknown_choice("ignore", "column", name, (c for t in tables for c in t.columns))
        ignored |= found
    return ignored


def _shared_columns(
    tables: list[Table], roles: list[dict[str, str]], ignored: set[str]
) -> list[str]:
    def spare(table: Table, found: dict[str, str]) -> list[str]:
        columns = (c for c in table.columns if c not in found.values() and c not in ignored)
        varied = (column for column in columns if table.frame[column].nunique() > 1)
        words = (" ".join(name_words(column)) for column in varied if table.has_header)
        return [name for name in words if name and name.split()[-1] not in ("id", "url", "link")]

    first, last = spare(tables[0], roles[0]), spare(tables[-1], roles[-1])
    return sorted(set(first) & set(last))


def _records(table: Table, columns: dict[str, str]) -> Records:
    original = table.frame.reset_index(drop=True)
    row_numbers = pd.Series(np.arange(1, len(original) + 1), dtype="str")
    fields = {"id": row_numbers} | {field: original[column] for field, column in columns.items()}
    fields["id"] = fields["id"].mask(fields["id"] == "", "row " + row_numbers)
    return Records(table.name, original, pd.DataFrame(fields))

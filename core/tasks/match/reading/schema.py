"""Reading the tables to match, and aligning their columns under shared names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from core.data.columns import NONE, ColumnRole
from core.data.journal import Entry, Journal
from core.errors import InputError, Notices, counted, unknown_choice
from core.files.header import has_usual_name, name_words
from core.files.source import Source, open_sources
from core.files.table import Table, parse_table
from core.options import FileSettings
from core.tasks.match.options import MatchSettings
from core.tasks.match.reading.columns import ROLES, current_prices, guess_roles
from core.tasks.match.reading.variants import family_column, picture_rows, without_noisy_variants
from core.tasks.match.records.tables import FAMILY, SHARED, SIDES, VARIANT, Records, Tables

_VARIANT = ColumnRole(
    """size colour color variant weight volume capacity pack packsize flavour flavor edition version
    platform option1value option2value option3value größe farbe taille couleur"""
)
_BOOKKEEPING = ColumnRole(
    words="""id url link image date updated created stock qty quantity inventory status currency
    notes remarks comment comments"""
)
_SHARED_SETTING = re.compile(rf"(setting|--set) ({'|'.join(FileSettings.model_fields)})\b")


class HeaderEntry(Entry, frozen=True):
    kind: Literal["header"] = "header"
    side: str
    row: int
    columns: list[str]


def read_products(paths: Sequence[Path], settings: MatchSettings, journal: Journal) -> list[Table]:
    """Read each table by its own settings. `journal` is that of the run which this one follows."""
    if len(sources := list(islice(open_sources(paths), 3))) > 2:
        remedy = "Give two tables, or one to find duplicates in. Labels go in a place of their own."
        raise InputError(sources[2].name, "it is a third table", remedy)
    headers, tables = {header.side: header for header in journal.read(HeaderEntry)}, []
    for side, source in zip(SIDES, sources, strict=False):
        try:
            tables.append(_parse(source, settings_of(side, settings), headers.get(side)))
        except InputError as problem:  # The shared setting would change the other table too.
            remedy = _SHARED_SETTING.sub(rf"\1 {side}_\2", problem.remedy)
            raise InputError(problem.subject, problem.cause, remedy) from None
    return tables


def column_names(paths: Sequence[Path], settings: MatchSettings) -> list[list[str]]:
    """List each table's columns, for the user to choose from, as far as the files can be read."""
    names = []
    with suppress(InputError):
        for side, source in zip(SIDES, open_sources(paths), strict=False):
            names.append(parse_table(source, settings_of(side, settings)).columns)
    return names


def settings_of(side: str, settings: MatchSettings) -> MatchSettings:
    """Return the settings for reading one table, with its own in place of the shared ones."""
    other = SIDES[1 - SIDES.index(side)]
    given = {name: dict(settings)[f"{side}_{name}"] for name in FileSettings.model_fields}
    changes = {name: value for name, value in given.items() if value is not None}
    return settings.model_copy(update=changes | {f"{other}_{role}": None for role in ROLES})


def header_entries(tables: list[Table], settings: MatchSettings, journal: Journal) -> list[Entry]:
    """Return what the journal keeps of each header row that a user chose, for the next run."""
    headers = {header.side: header for header in journal.read(HeaderEntry)}
    for side, table in zip(SIDES, tables, strict=False):
        row = settings_of(side, settings).header_row
        if row is not None and (side not in headers or row != headers[side].row):
            headers[side] = HeaderEntry(side=side, row=row, columns=table.columns)
    return list(headers.values())


def reusable_settings(tables: list[Table], settings: MatchSettings) -> MatchSettings:
    """Keep a run's choices of the columns that new tables have too. The others are guessed anew."""
    changes: dict[str, str | None] = {}
    chosen = settings.model_dump()
    for side, table in zip(SIDES, tables, strict=False):
        is_alike = table.find(chosen[f"{side}_title"] or "")
        for name in (f"{side}_{role}" for role in ROLES):
            column = chosen[name] or ""
            changes[name] = NONE if column == NONE and is_alike else table.find(column)
    ignored = (settings.ignore or "").split(",")
    changes["ignore"] = ",".join(n for n in ignored if any(t.find(n) for t in tables))
    return settings.model_copy(update=changes)


def _parse(source: Source, settings: MatchSettings, earlier: HeaderEntry | None) -> Table:
    """Parse a table. An earlier run's header row holds only if it gives the same columns."""
    if earlier is None or settings.header_row not in (None, earlier.row):
        return parse_table(source, settings)
    with suppress(InputError):
        table = parse_table(source, settings.model_copy(update={"header_row": earlier.row}))
        known = sum(bool(table.find(column)) for column in earlier.columns)
        if 2 * known > len(earlier.columns) and table.has_header:
            return table
    found = parse_table(source, settings.model_copy(update={"header_row": None}))
    # Numbered columns are always alike, so a file without a header is known by its lack of names.
    if earlier.row == 0 and not has_usual_name(found.columns):
        return parse_table(source, settings.model_copy(update={"header_row": 0}))
    return found


def align_schemas(
    tables: list[Table], settings: MatchSettings, notices: Notices
) -> tuple[Tables, dict[str, str]]:
    """Return the records with their columns under shared names, and the columns chosen."""
    roles: list[dict[str, str]] = []
    guesses: dict[str, str] = {}
    pictures = [picture_rows(table) for table in tables]
    products = [
        table if is_picture.all() else replace(table, frame=table.frame[~is_picture])
        for table, is_picture in zip(tables, pictures, strict=True)
    ]
    for side, table in zip(SIDES, products, strict=False):
        chosen = {role: dict(settings)[f"{side}_{role}"] for role in ROLES}
        roles.append(found := guess_roles(table, chosen, notices))
        guesses |= {f"{side}_{role}": found.get(role, NONE) for role in ROLES}
        described = [f"{role.replace('_', ' ')} “{column}”" for role, column in found.items()]
        described += [] if "id" in found else ["row numbers as ids"]
        notices.notes += [*table.notes, f"{table.name}: {', '.join(described)}."]

    ignored = _ignored(tables, settings.ignore)
    shared = _shared_columns(products, roles, ignored)
    if shared:
        notices.notes.append(f"Also compared: {', '.join(shared)}.")
    sides = []
    for table, found, is_picture in zip(tables, roles, pictures, strict=True):
        kept = {r: c for r, c in found.items() if c not in ignored or r in ("id", "title")}
        spare = [c for c in table.columns if c not in found.values() and c not in ignored]
        columns = kept | {VARIANT + c: c for c in _VARIANT.named(spare)}
        columns |= {SHARED + name: table.column(name) for name in shared}
        if family := family_column(table):
            columns[FAMILY] = family
        sides.append(records := _records(table, columns, is_picture.to_numpy()))
        shown = int(is_picture.sum())
        aside = {"with only a picture": shown, "without text": int(records.is_blank.sum()) - shown}
        notices.notes += [
            f"{table.name}: set aside {counted(rows, 'row')} {why}."
            for why, rows in aside.items()
            if rows
        ]
    aligned = Tables(sides[0], sides[-1], settings.candidates)
    return without_noisy_variants(aligned, notices), guesses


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
        # In one table, rows of one family are variants, so agreeing on it is no sign of a match.
        taken = {*found.values(), *ignored, family_column(table) if len(tables) == 1 else None}
        columns = (c for c in table.columns if c not in taken and not _BOOKKEEPING.fits(c))
        varied = (column for column in columns if table.frame[column].nunique() > 1)
        names = (name_words(c) for c in varied if not re.fullmatch(r"column \d+", c))
        return [" ".join(words) for words in names if words]

    first, last = spare(tables[0], roles[0]), spare(tables[-1], roles[-1])
    return sorted(set(first) & set(last))


def _records(table: Table, columns: dict[str, str], is_picture: np.ndarray) -> Records:
    frame, original = (f.reset_index(drop=True) for f in (table.frame, table.as_written()))
    row_numbers = pd.Series(np.arange(1, len(original) + 1), dtype="str")
    fields = {field: frame[column].mask(is_picture, "") for field, column in columns.items()}
    ids = fields.pop("id", row_numbers)
    fields = {name: cells.replace("Default Title", "") for name, cells in fields.items()}
    if (sale := fields.pop("sale_price", None)) is not None:
        fields["price"] = current_prices(fields.get("price", sale), sale)
    if (family := fields.get(FAMILY)) is not None:  # A product is described on its first row.
        for name in fields.keys() & {"title", "description", "brand"}:
            first = fields[name].groupby(family).transform("first")
            fields[name] = fields[name].mask((fields[name] == "") & (family != ""), first)
    fields = {"id": ids.mask(ids == "", "row " + row_numbers)} | fields
    return Records(table.name, original, pd.DataFrame(fields), columns["title"])

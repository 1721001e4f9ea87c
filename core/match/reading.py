"""Reading the tables to match, and lining their columns up under shared names."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import InputError, counted, unknown_choice
from core.files.documents import html_paragraphs
from core.files.header import name_words
from core.files.source import open_sources
from core.files.table import Table, parse_table
from core.match.catalogue import MatchSettings
from core.match.columns import NO_COLUMN, ROLES, guess_roles
from core.match.records import SHARED, SIDES, VARIANT, Records, Tables
from core.remarks import Remarks

_VARIANT_NAMES = """size colour color variant weight volume capacity pack packsize flavour flavor
    edition version platform option1value option2value option3value
    größe farbe taille couleur""".split()
_BOOKKEEPING = frozenset(
    """id url link image date updated created stock qty quantity inventory status currency
    notes remarks comment comments""".split()
)
_TAG = re.compile(
    r"</?(p|br|div|span|b|i|u|em|strong|ul|ol|li|h\d|t[rdh]|a|font|img)\b[^<>]*>", re.I
)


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
        spare = [c for c in table.columns if c not in found.values() and c not in ignored]
        columns = kept | {VARIANT + c: c for c in table.named_like(_VARIANT_NAMES, spare)}
        columns |= {SHARED + name: table.column(name) for name in shared}
        sides.append(records := _records(table, columns))
        if blank := int(records.is_blank.sum()):
            rows = counted(blank, "row")
            remarks.notes.append(f"{table.name}: {rows} without text, which cannot be matched.")
    return Tables(sides[0], sides[-1], settings.candidates), guesses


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
        names = (name_words(c) for c in varied if not re.fullmatch(r"column \d+", c))
        return [" ".join(words) for words in names if words and not _BOOKKEEPING & set(words)]

    first, last = spare(tables[0], roles[0]), spare(tables[-1], roles[-1])
    return sorted(set(first) & set(last))


def _records(table: Table, columns: dict[str, str]) -> Records:
    original = table.frame.reset_index(drop=True)
    row_numbers = pd.Series(np.arange(1, len(original) + 1), dtype="str")
    fields = {"id": row_numbers} | {field: original[column] for field, column in columns.items()}
    fields["id"] = fields["id"].mask(fields["id"] == "", "row " + row_numbers)
    for name in fields.keys() - {"id"}:
        fields[name] = fields[name].map(_without_html).replace("Default Title", "")
    if handle := table.find("Handle"):  # Shopify describes a product on its first variant's row.
        for name in fields.keys() & {"title", "description", "brand"}:
            first = fields[name].groupby(original[handle]).transform("first")
            fields[name] = fields[name].mask((fields[name] == "") & (original[handle] != ""), first)
    return Records(table.name, original, pd.DataFrame(fields), columns["title"])


def _without_html(cell: str) -> str:
    text = html.unescape(cell) if ";" in cell else cell
    return " ".join(" ".join(html_paragraphs(text)).split()) if _TAG.search(text) else text

"""Reading the tables to match, and aligning their columns under shared names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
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
from core.tasks.match.reading.columns import CATEGORY, CURRENCY, ROLES, current_prices, guess_roles
from core.tasks.match.reading.prices import check_prices
from core.tasks.match.reading.sellers import STACKED, seller_column, stacked, with_one_spelling
from core.tasks.match.reading.shops import attribute_columns, with_parents, without_expired_sales
from core.tasks.match.reading.variants import family_column, picture_rows, without_noisy_variants
from core.tasks.match.records.currencies import currency_in_heading
from core.tasks.match.records.offers import OFFER_ID, Offers
from core.tasks.match.records.tables import FAMILY, SELLER, SHARED, SIDES, VARIANT, Records, Tables

_VARIANT = ColumnRole(
    """size colour color variant weight volume capacity pack packsize flavour flavor edition version
    platform option1value option2value option3value größe farbe taille couleur talla tamaño taglia
    colore maat kleur rozmiar kolor размер цвет"""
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
    headers, tables = {header.side: header for header in journal.read(HeaderEntry)}, []
    for number, source in enumerate(open_sources(paths)):
        side = SIDES[min(number, 1)]
        try:
            if number < 2:
                tables.append(_parse(source, settings_of(side, settings), headers.get(side)))
            else:
                tables.append(parse_table(source, _without_choices(settings)))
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


def _without_choices(settings: MatchSettings) -> MatchSettings:
    """Drop what was chosen for the first two tables."""
    own = (name for name in MatchSettings.model_fields if name.partition("_")[0] in SIDES)
    return settings.model_copy(update=dict.fromkeys(own))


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
    if settings.seller_column != NONE:
        changes["seller_column"] = tables[0].find(settings.seller_column or "")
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
    """Return the records with their columns under shared names, and the columns chosen. More than
    two tables become one, with a column of sellers."""
    guesses: dict[str, str] = {}
    sides = _sides(tables, settings, notices, guesses)
    if len(sides) > 2:
        table = stacked(sides)
        chosen = {f"left_{role}": table.find(STACKED.get(role, "")) or NONE for role in ROLES}
        ignored = ",".join(filter(table.find, (settings.ignore or "").split(",")))
        settings = settings.model_copy(update=chosen | {"seller_column": SELLER, "ignore": ignored})
        sides = _sides([table], settings, Notices(), {})
    aligned = Tables(sides[0], sides[-1], settings.candidates)
    return without_noisy_variants(aligned, notices), guesses


def _sides(
    tables: list[Table], settings: MatchSettings, notices: Notices, guesses: dict[str, str]
) -> list[Records]:
    roles: list[dict[str, str]] = []
    tables = [without_expired_sales(table, date.today()) for table in tables]
    tables, parents = map(list, zip(*map(with_parents, tables), strict=True))
    pictures = [picture_rows(table) for table in tables]
    aside = [a | b for a, b in zip(pictures, parents, strict=True)]
    products = [
        table if is_aside.all() else replace(table, frame=table.frame[~is_aside])
        for table, is_aside in zip(tables, aside, strict=True)
    ]
    for number, table in enumerate(products):
        side = SIDES[min(number, 1)]
        chosen = {role: dict(settings)[f"{side}_{role}"] for role in ROLES}
        if number > 1:  # The second table's choices hold for the later ones that they fit.
            chosen = {role: name and table.find(name) for role, name in chosen.items()}
        seller = _seller_column(table, settings, len(tables))
        roles.append(found := guess_roles(table, chosen, notices, seller))
        found |= {SELLER: seller} if seller else {}
        if number < 2:
            guesses |= {f"{side}_{role}": found.get(role, NONE) for role in ROLES}
        described = [f"{role.replace('_', ' ')} “{column}”" for role, column in found.items()]
        described += [] if "id" in found else ["row numbers as ids"]
        notices.notes += [*table.notes, f"{table.name}: {', '.join(described)}."]
    if len(tables) == 1:
        guesses["seller_column"] = roles[0].get(SELLER, NONE)

    ignored = _ignored(tables, settings.ignore)
    shared = _shared_columns(products, roles, ignored) if len(tables) < 3 else []
    if others := [name for name in shared if tables[0].find(name) != roles[0].get(SELLER)]:
        notices.notes.append(f"Also compared: {', '.join(others)}.")
    sides = []
    for number, (table, found) in enumerate(zip(tables, roles, strict=True)):
        columns = _columns(table, found, ignored) | {SHARED + n: table.column(n) for n in shared}
        sides.append(records := _records(table, columns, aside[number].to_numpy()))
        check_prices(Offers(Tables(records, records)), notices)
        rows = {
            "with only a picture": pictures[number].sum(),
            "whose variants are listed instead": (parents[number] & ~pictures[number]).sum(),
            "without text": records.is_blank.sum() - aside[number].sum(),
        }
        notices.notes += [
            f"{table.name}: set aside {counted(int(count), 'row')} {why}."
            for why, count in rows.items()
            if count
        ]
    return sides


def _seller_column(table: Table, settings: MatchSettings, tables: int) -> str | None:
    """Find the column of sellers. Among more tables than two, it is only taken where it is chosen,
    since a shop's own table may name its suppliers."""
    chosen = settings.seller_column
    if tables > 1:
        return table.find(chosen) if chosen and tables > 2 else None
    column = seller_column(table, chosen)
    is_ignored = column in map(table.find, (settings.ignore or "").split(","))
    return None if is_ignored and not chosen else column


def _columns(table: Table, roles: dict[str, str], ignored: set[str]) -> dict[str, str]:
    """Return, by field, the columns of the roles, the variants, the category and the currency."""
    columns = {r: c for r, c in roles.items() if c not in ignored or r in ("id", "title", SELLER)}
    spare = [c for c in table.columns if c not in roles.values() and c not in ignored]
    options = [*_VARIANT.named(spare), *(c for c in attribute_columns(table) if c in spare)]
    columns |= {VARIANT + column: column for column in options}
    others = {"category": CATEGORY.guess(table, spare), "currency": CURRENCY.guess(table, spare)}
    return columns | {n: c for n, c in (others | {FAMILY: family_column(table)}).items() if c}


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
        taken: set[str | None] = {column for role, column in found.items() if role != SELLER}
        taken |= {*ignored, family_column(table) if len(tables) == 1 else None}
        columns = (c for c in table.columns if c not in taken and not _BOOKKEEPING.fits(c))
        varied = (column for column in columns if table.frame[column].nunique() > 1)
        names = (name_words(c) for c in varied if not re.fullmatch(r"column \d+", c))
        return [" ".join(words) for words in names if words]

    first, last = spare(tables[0], roles[0]), spare(tables[-1], roles[-1])
    return sorted(set(first) & set(last))


def _records(table: Table, columns: dict[str, str], is_aside: np.ndarray) -> Records:
    frame, original = (f.reset_index(drop=True) for f in (table.frame, table.as_written()))
    row_numbers = pd.Series(np.arange(1, len(original) + 1), dtype="str")
    fields = {field: frame[column].mask(is_aside, "") for field, column in columns.items()}
    ids = fields.pop("id", row_numbers)
    ids = ids.mask(ids == "", "row " + row_numbers)
    fields = {name: cells.replace("Default Title", "") for name, cells in fields.items()}
    if (sale := fields.pop("sale_price", None)) is not None:
        fields["price"] = current_prices(fields.get("price", sale), sale)
    if "currency" not in fields and (code := currency_in_heading(columns.get("price", ""))):
        fields["currency"] = pd.Series(code, frame.index, "str")
    if SELLER in fields:
        sellers = with_one_spelling(frame[columns[SELLER]])
        fields |= {n: sellers for n in fields if columns.get(n) == columns[SELLER]}
        if not ids.is_unique:
            ids, fields[OFFER_ID] = sellers + ": " + ids, ids
    if (family := fields.get(FAMILY)) is not None:  # A product is described on its first row.
        for name in fields.keys() & {"title", "description", "brand", "category"}:
            first = fields[name].groupby([family, fields.get(SELLER, family)]).transform("first")
            fields[name] = fields[name].mask((fields[name] == "") & (family != ""), first)
    used = frozenset(c for field, c in columns.items() if not field.startswith(SHARED))
    return Records(table.name, original, pd.DataFrame({"id": ids} | fields), columns["title"], used)

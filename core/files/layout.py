"""Telling a table's records from the titles, units and totals that people put round them."""

import re

from core.errors import counted
from core.files.header import SCANNED_ROWS, NumberedRows, Row, find_header, has_usual_name

_TOTAL = re.compile(
    r"(grand |sub-?)?totals?:?|sum|(zwischen|gesamt)?summe:?|gesamt:?|totale|totaal"
    r"|итого:?|合计|合計",
    re.IGNORECASE,
)
_FOOTNOTES = 3
_AMOUNT = re.compile(r"[^\w]{0,3}\d[\d.,' ]*[^\w]{0,2}")
_UNIT = re.compile(r"[(\[][^()\[\]]{1,20}[)\]]|(in )?[^\s\d]{1,8}[23]?")


def take_header(
    name: str, rows: NumberedRows, header_row: int | None, notes: list[str]
) -> tuple[tuple[int, Row] | None, NumberedRows]:
    if header_row is None:
        start, has_names = find_header([row for _, row in rows[:SCANNED_ROWS]])
    else:
        start = next((n for n, (line, _) in enumerate(rows) if line >= header_row), len(rows) - 1)
        has_names = header_row > 0
    if start:
        notes.append(f"{name}: skipped {counted(start, 'row')} above the table.")
    if not has_names:
        notes.append(f"{name}: found no row of column names, so the columns are numbered.")
        return None, rows[start:]
    names = rows[start][1]
    if len(names) == 1 and not has_usual_name(names):
        notes.append(f"{name}: took the first row, “{names[0]}”, for the column's name.")
    return rows[start], [(number, row) for number, row in rows[start + 1 :] if row != names]


def without_units(name: str, rows: NumberedRows, notes: list[str]) -> NumberedRows:
    """Drop a first row that has only units above numbers, and nothing above text."""
    if len(rows) < 2:
        return rows
    (number, first), below = rows[0], [row for _, row in rows[1:SCANNED_ROWS]]
    columns = [[row[n] for row in below if n < len(row) and row[n]] for n in range(len(first))]
    are_numbers = [
        sum(map(bool, map(_AMOUNT.fullmatch, cells))) > 0.8 * len(cells) for cells in columns
    ]
    units = [
        cell in ("", "-", "–") or (bool(_UNIT.fullmatch(cell)) and (above or cell[0] in "(["))
        for cell, above in zip(first, are_numbers, strict=True)
    ]
    if not all(units) or not any(map(all, zip(first, are_numbers, strict=True))):
        return rows
    notes.append(f"{name}: skipped the units in row {number}.")
    return rows[1:]


def without_totals(name: str, rows: NumberedRows, notes: list[str]) -> NumberedRows:
    """Drop the rows of totals at the foot, and any one-cell footnotes below them."""
    end = len(rows)
    for place in reversed(range(max(len(rows) - _FOOTNOTES - 2, 0), len(rows))):
        row = rows[place][1]
        if _is_total(row):
            end = place
        elif sum(map(bool, row)) > 1 or end < len(rows):
            break
    is_sparse = any(sum(map(bool, row)) <= 1 for _, row in rows[:end][-20:])
    if is_sparse and any(not _is_total(row) for _, row in rows[end:]):
        return rows  # What looked like footnotes are rows as sparse as the others.
    if end < len(rows):
        below = ", and what is below them" if end < len(rows) - 1 else ""
        notes.append(f"{name}: skipped the totals in row {rows[end][0]}{below}.")
    return rows[:end]


def _is_total(row: Row) -> bool:
    first, *others = filter(None, row)
    is_named_so = len(row) > 1 and _TOTAL.fullmatch(first)
    return bool(is_named_so) and not any(re.search(r"[^\W\d]{4}", cell) for cell in others)

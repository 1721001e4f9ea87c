"""The user's own file with cells added: all that was in it stays as it was."""

import codecs
import csv
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from core.files.atomic import replacing
from core.files.delimited import split_rows
from core.files.formulas import guarded
from core.files.grid import Origin
from core.files.structured import json_records
from core.files.workbook.cells import LONG_TEXTS, Changes, Display, LongTexts, Value
from core.files.write import Dialect, csv_bytes, free_name, guard_note, values_of, warn

_LINE_END = re.compile(r"(\r\n|\r|\n)")


@dataclass(frozen=True)
class Additions:
    """Holds what goes into the user's file, indexed by the file's row numbers."""

    columns: pd.DataFrame  # The new columns, under names that the file does not use.
    replaced: dict[str, dict[int, str]]  # New values in the user's columns, by name and row.
    sheet: pd.DataFrame | None  # A result that goes on a new sheet of a workbook.
    dialect: Dialect


def give_back(origin: Origin, additions: Additions, to: Path) -> None:
    writers = {"workbook": _workbook, "delimited": _delimited, "json": _json, "parquet": _parquet}
    with replacing(to) as draft:
        draft.write_bytes(writers[origin.kind](origin, additions, to))


def _workbook(origin: Origin, additions: Additions, to: Path) -> bytes:
    from core.files.workbook import ods, xlsx_changes
    from core.files.workbook.sheets import Workbook

    book, name = Workbook(origin.source), str(origin.sheet)
    sheet, columns, long = book.sheet(name), additions.columns, LongTexts()
    top = origin.header_row or int(columns.index.min())
    shown = sheet.rows()
    filled = (n for row in shown[top - 1 :] for n, cell in enumerate(row) if cell)
    covered = (place[1] for place in sheet.display.formulas if place[0] >= top)
    merged = (end[1] for _, end in sheet.display.merged if end[0] >= top)
    first_column = 1 + max(max(places, default=0) for places in (filled, covered, merged))

    rows: dict[int, dict[int, Value]] = {int(number): {} for number in columns.index}
    for column, cells in additions.replaced.items():
        place = origin.places[column]
        if any(_is_bound(sheet.display, row, place) for row in cells):
            beside = free_name(f"{column} (corrected)", [*origin.places, *columns])
            columns = columns.assign(**{beside: pd.Series(cells)})
            warn(to, f"“{column}” has formulas or merged cells, so see “{beside}”.")
            continue
        for row, text in cells.items():
            rows[row][place] = _typed_like(sheet.values[row - 1][place], text)
    for row, values in zip(columns.index, values_of(columns), strict=True):
        rows[row] |= {n: v for n, v in enumerate(values, first_column) if v is not None}
    has_room_above = top > 1 and not any(shown[top - 2])
    if len(columns.T) and (origin.header_row or has_room_above):
        rows[origin.header_row or top - 1] = dict(enumerate(columns.columns, first_column))

    new_sheets = {}
    if additions.sheet is not None:
        results = free_name("Results", book.names, ignore_case=True)
        header: list[Value] = list(additions.sheet.columns)
        new_sheets[results] = [
            [long.cut(results, row, n, value) for n, value in enumerate(values)]
            for row, values in enumerate([header, *values_of(additions.sheet)], 1)
        ]
    rows = {
        row: {n: long.cut(name, row, n, value) for n, value in cells.items()}
        for row, cells in rows.items()
        if cells
    }
    if long.rows:
        rest = free_name(LONG_TEXTS, book.names, ignore_case=True)
        new_sheets[rest] = long.sheet()
        warn(to, long.warning(rest))

    changes = Changes(name, rows, origin.header_row, first_column, [*columns.columns], new_sheets)
    suffix = to.suffix.lower()
    if book.format == "ods" and suffix == ".ods":
        return ods.changed(origin.source.data, changes)
    if book.format == "xlsx":
        return xlsx_changes.changed(origin.source.data, changes, keeps_macros=suffix == ".xlsm")
    warn(to, f"it has the values of {origin.source.name}, but not its formulas or styles.")
    return xlsx_changes.changed(book.as_xlsx(), changes, keeps_macros=False)


def _is_bound(display: Display, row: int, column: int) -> bool:
    """Return whether other cells may depend on this cell's formula or share its value."""
    return (row, column) in display.formulas or any(
        top <= row <= bottom and left <= column <= right
        for (top, left), (bottom, right) in display.merged
    )


def _typed_like(old: object, text: str) -> Value:
    if isinstance(old, bool) and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if isinstance(old, int | float) and re.fullmatch(r"-?\d{1,15}(\.\d+)?", text):
        return float(text) if "." in text else int(text)
    return text or None


def _delimited(origin: Origin, additions: Additions, to: Path) -> bytes:
    source, columns, separator = origin.source, additions.columns, additions.dialect.separator
    rows, _ = split_rows(source.name, source.text(origin.encoding, []), [])
    pieces = _LINE_END.split(source.decode(origin.encoding, newline=""))  # A line, its end, …
    line_end = pieces[1] if len(pieces) > 1 else "\n"
    top = origin.header_row or int(columns.index.min())
    width = max(len(cells) for line, cells in rows if line >= top)
    added = {
        int(line): list(map(additions.dialect.text, values))
        for line, values in zip(columns.index, values_of(columns), strict=True)
    }
    if origin.header_row:
        added[origin.header_row] = list(columns.columns)
    replaced = {origin.places[name]: cells for name, cells in additions.replaced.items()}

    def joined(cells: list[str]) -> str:
        csv.writer(out := io.StringIO(), delimiter=separator).writerow(map(guarded, cells))
        return out.getvalue().removesuffix("\r\n")

    records, all_cells = [], []
    ends = [2 * (line - 1) for line, _ in rows[1:]] + [len(pieces) + (pieces[-1] != "") - 1]
    for (line, cells), end in zip(rows, ends, strict=True):
        record = "".join(pieces[2 * (line - 1) : max(end - 1, 0)])
        if line == top and not origin.header_row:
            names = {place: name for name, place in origin.places.items()}
            records.append(joined([*(names.get(n, "") for n in range(width)), *columns]))
        padded = cells + [""] * (width - len(cells)) if line in added else cells
        new = [replaced.get(n, {}).get(line, cell) for n, cell in enumerate(padded)]
        if any(cells) and not _reads_as(record, list(map(guarded, new)), separator):
            record, cells = joined(new), new
        if len(columns.T) and (line in added or len(cells) == width):
            results = added.get(line, [""] * len(columns.T))
            record += separator * (width - max(len(cells), 1)) + joined(["", *results])
            new += results
        records.append(record)
        all_cells += new
    if re.match(r'"?sep=', pieces[0], re.IGNORECASE):
        records[0] = f"sep={separator}"
    warn(to, guard_note(all_cells))
    text = "".join(record + line_end for record in records)
    return csv_bytes(text, has_mark=source.data.startswith(codecs.BOM_UTF8))


def _reads_as(record: str, cells: list[str], separator: str) -> bool:
    """Return whether any program would find these cells in the record as it stands."""

    def tidied(row: list[str]) -> str:
        return "\0".join(_LINE_END.sub("\n", cell).strip() for cell in row).rstrip("\0")

    try:
        found = list(csv.reader(io.StringIO(record), delimiter=separator, strict=True))
    except csv.Error:
        return False
    return len(found) == 1 and tidied(found[0]) == tidied(cells)


def _json(origin: Origin, additions: Additions, to: Path) -> bytes:
    """Splice new keys into the JSON text, so that numbers and nested values stay as written."""
    text = origin.source.text(origin.encoding, [])
    added = dict(zip(additions.columns.index, values_of(additions.columns), strict=True))
    replaced, pieces, position = additions.replaced, [], 0
    for number, start, end, old_values in json_records(origin.source.name, text):
        original = text[start : end + 1]
        if changes := {name: cells[number] for name, cells in replaced.items() if number in cells}:
            values = json.loads(original, strict=False)
            keys = {key.strip().casefold(): key for key in values}
            for name, new in changes.items():
                key = keys.get(name.casefold(), name)
                values[key] = _typed_like(values.get(key), new)
            original = json.dumps(values, ensure_ascii=False)
        if results := dict(zip(additions.columns, added.get(number, ()), strict=False)):
            keys_added = json.dumps(results, ensure_ascii=False)[1:]
            original = f"{original[:-1].rstrip()}{', ' if old_values else ''}{keys_added}"
        if to.suffix.lower() == ".json":
            pieces += [text[position:start], original]
        else:
            pieces.append(re.sub(r"\s*\n\s*", " ", original) + "\n")
        position = end + 1
    rest = text[position:] if to.suffix.lower() == ".json" else ""
    return ("".join(pieces) + rest).encode(errors="replace")


def _parquet(origin: Origin, additions: Additions, to: Path) -> bytes:
    table = pq.read_table(io.BytesIO(origin.source.data))
    numbers = pd.RangeIndex(1, table.num_rows + 1)
    for name, changes in additions.replaced.items():
        old = table.column(place := origin.places[name]).to_pylist()
        new = [_typed_like(v, changes[n]) if n in changes else v for n, v in enumerate(old, 1)]
        try:
            column = pa.array(new, table.field(place).type)
        except pa.ArrowException:  # A name among numbers.
            column = pa.array([None if value is None else str(value) for value in new])
        table = table.set_column(place, table.column_names[place], column)
    for title, values in additions.columns.items():
        places = values.index.get_indexer(numbers)  # An empty row has none.
        column = pa.array(values, from_pandas=True).take(pa.array(places, mask=places < 0))
        table = table.append_column(str(title), column)
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()

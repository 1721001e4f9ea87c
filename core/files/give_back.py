"""The user's own file with cells added: all that was in it stays as it was."""

import csv
import io
import json
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from core.errors import OutputWarning
from core.files import structured
from core.files.atomic import replacing
from core.files.delimited import split_rows
from core.files.formulas import guarded
from core.files.origin import Origin
from core.files.workbook import ods, xlsx_changes
from core.files.workbook.cells import Changes, Display, Value
from core.files.workbook.long_texts import LONG_TEXTS, LongTexts
from core.files.workbook.sheets import Workbook
from core.files.write import Dialect, csv_bytes, free_name, values_of, warn_of_guards

_LINE_END = re.compile(r"(\r\n|\r|\n)")


@dataclass(frozen=True)
class Additions:
    """Each frame is indexed by the file's row numbers."""

    columns: pd.DataFrame  # New ones, whose names are free.
    replaced: pd.DataFrame  # New values in the user's columns; missing where a cell stays.
    sheet: pd.DataFrame | None = None


def give_back(origin: Origin, additions: Additions, to: Path, dialect: Dialect) -> None:
    match origin.kind:
        case "workbook":
            data = _workbook(origin, additions, to)
        case "delimited":
            data = _delimited(origin, additions, to, dialect)
        case "json":
            data = _json(origin, additions, to)
        case "parquet":
            data = _parquet(origin, additions)
    with replacing(to) as draft:
        draft.write_bytes(data)


def _workbook(origin: Origin, additions: Additions, to: Path) -> bytes:
    book, name = Workbook(origin.source), str(origin.sheet)
    sheet, columns, long = book.sheet(name), additions.columns, LongTexts()
    top = origin.header_row or int(columns.index.min())
    filled = (n for row in sheet.rows()[top - 1 :] for n, cell in enumerate(row) if cell)
    covered = (place[1] for place in sheet.display.formulas if place[0] >= top)
    merged = (end[1] for _, end in sheet.display.merged if end[0] >= top)
    first_column = 1 + max(max(places, default=0) for places in (filled, covered, merged))

    rows: dict[int, dict[int, Value]] = {int(number): {} for number in columns.index}
    for column in additions.replaced:
        cells, place = additions.replaced[column].dropna(), origin.places[str(column)]
        if any(_is_bound(sheet.display, row, place) for row in cells.index):
            beside = free_name(f"{column} (corrected)", [*origin.places, *columns])
            columns = columns.assign(**{beside: cells})
            _warn(f"{to.name}: “{column}” has formulas or merged cells, so see “{beside}”.")
            continue
        for row, text in cells.to_dict().items():
            rows[int(str(row))][place] = _like(sheet.values[int(str(row)) - 1][place], text)
    for row, values in zip(columns.index, values_of(columns), strict=True):
        rows[row] |= {n: v for n, v in enumerate(values, first_column) if v is not None}
    if (names_row := origin.header_row or _free_row_above(sheet.rows(), top)) and len(columns.T):
        rows[names_row] = dict(enumerate(columns.columns, first_column))

    new_sheets = {}
    if additions.sheet is not None:
        results = free_name("Results", book.names, ignore_case=True)
        new_sheets[results] = long.cut_rows(
            results, [list(additions.sheet.columns), *values_of(additions.sheet)]
        )
    rows = {
        row: {n: long.cut(name, row, n, value) for n, value in cells.items()}
        for row, cells in rows.items()
        if cells
    }
    if long.rows:
        rest = free_name(LONG_TEXTS, book.names, ignore_case=True)
        new_sheets[rest] = long.sheet()
        _warn(long.warning(to.name, rest))

    changes = Changes(
        name, rows, origin.header_row, first_column, list(columns.columns), new_sheets
    )
    suffix = to.suffix.lower()
    if book.format == "ods" and suffix == ".ods":
        return ods.changed(origin.source.data, changes)
    if book.format == "xlsx":
        return xlsx_changes.changed(origin.source.data, changes, keeps_macros=suffix == ".xlsm")
    _warn(f"{to.name}: it has the values of {origin.source.name}, but not its formulas or styles.")
    return xlsx_changes.changed(book.as_xlsx(), changes, keeps_macros=False)


def _is_bound(display: Display, row: int, column: int) -> bool:
    """Whether other cells may depend on this one's formula or share its value."""
    return (row, column) in display.formulas or any(
        top <= row <= bottom and left <= column <= right
        for (top, left), (bottom, right) in display.merged
    )


def _like(old: object, text: str) -> Value:
    """The new value, of the type that its cell had."""
    if isinstance(old, bool) and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if isinstance(old, int | float) and re.fullmatch(r"-?\d{1,15}(\.\d+)?", text):
        return float(text) if "." in text else int(text)
    return text or None


def _free_row_above(rows: list[list[str]], top: int) -> int | None:
    return top - 1 if top > 1 and not any(rows[top - 2]) else None


def _delimited(origin: Origin, additions: Additions, to: Path, dialect: Dialect) -> bytes:
    source, columns, separator = origin.source, additions.columns, dialect.separator
    rows, _ = split_rows(source.name, source.text(origin.encoding, []), [])
    written = source.data.decode(source.encoding(origin.encoding), "replace")
    pieces = _LINE_END.split(written.removeprefix("\ufeff").replace("\0", ""))  # A line, its end, …
    line_end = pieces[1] if len(pieces) > 1 else "\n"
    top = origin.header_row or int(columns.index.min())
    width = max(len(cells) for line, cells in rows if line >= top)
    added = {
        int(line): list(map(dialect.text, values))
        for line, values in zip(columns.index, values_of(columns), strict=True)
    }
    if origin.header_row:
        added[origin.header_row] = list(columns.columns)
    replaced = {origin.places[str(n)]: c.dropna().to_dict() for n, c in additions.replaced.items()}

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
        new = [replaced.get(n, {}).get(line, cell) for n, cell in enumerate(cells)]
        new += [
            replaced.get(n, {}).get(line, "") for n in range(len(cells), width * (line in added))
        ]
        if any(cells) and not _reads_as(record, list(map(guarded, new)), separator):
            record, cells = joined(new), new
        if len(columns.T) and (line in added or len(cells) == width):
            ours = added.get(line, [""] * len(columns.T))
            record += separator * (width - max(len(cells), 1)) + joined(["", *ours])
            new += ours
        records.append(record)
        all_cells += new
    if re.match(r'"?sep=', pieces[0], re.IGNORECASE):
        records[0] = f"sep={separator}"
    warn_of_guards(to, all_cells)
    text = "".join(record + line_end for record in records)
    return csv_bytes(text, has_mark=source.data.startswith(b"\xef\xbb\xbf"))


def _reads_as(record: str, cells: list[str], separator: str) -> bool:
    """Whether any program would find these cells in the record as it stands."""

    def tidied(row: list[str]) -> str:
        return "\0".join(_LINE_END.sub("\n", cell).strip() for cell in row).rstrip("\0")

    try:
        found = list(csv.reader(io.StringIO(record), delimiter=separator, strict=True))
    except csv.Error:
        return False
    return len(found) == 1 and tidied(found[0]) == tidied(cells)


def _json(origin: Origin, additions: Additions, to: Path) -> bytes:
    """Keys are spliced into the text, so that numbers and nested values stay as written."""
    text = origin.source.text(origin.encoding, [])
    records = structured.json_records(origin.source.name, text)
    added = dict(zip(additions.columns.index, values_of(additions.columns), strict=True))
    replaced = {name: cells.dropna().to_dict() for name, cells in additions.replaced.items()}
    pieces, position = [], 0
    for number, record in zip(structured.record_numbers(records), records, strict=True):
        original = text[record.start : record.end + 1]
        if changes := {name: cells[number] for name, cells in replaced.items() if number in cells}:
            values = json.loads(original, strict=False)
            keys = {key.strip().casefold(): key for key in values}
            for name, new in changes.items():
                key = keys.get(str(name).casefold(), name)
                values[key] = _like(values.get(key), new)
            original = json.dumps(values, ensure_ascii=False)
        if ours := dict(zip(additions.columns, added.get(number, ()), strict=False)):
            keys_added = json.dumps(ours, ensure_ascii=False)[1:]
            original = f"{original[:-1].rstrip()}{', ' if record.values else ''}{keys_added}"
        if to.suffix.lower() == ".json":
            pieces += [text[position : record.start], original]
        else:
            pieces.append(re.sub(r"\s*\n\s*", " ", original) + "\n")
        position = record.end + 1
    rest = text[position:] if to.suffix.lower() == ".json" else ""
    return ("".join(pieces) + rest).encode(errors="replace")


def _parquet(origin: Origin, additions: Additions) -> bytes:
    table = pq.read_table(io.BytesIO(origin.source.data))
    numbers = pd.RangeIndex(1, table.num_rows + 1)
    for name, cells in additions.replaced.items():
        place, changes = origin.places[str(name)], cells.dropna().to_dict()
        old = table.column(place).to_pylist()
        new = [_like(v, changes[n]) if n in changes else v for n, v in enumerate(old, 1)]
        try:
            column = pa.array(new, table.field(place).type)
        except pa.ArrowException:  # A name among numbers.
            column = pa.array([None if value is None else str(value) for value in new])
        table = table.set_column(place, table.column_names[place], column)
    for name, values in additions.columns.items():
        places = values.index.get_indexer(numbers)  # An empty row has none.
        column = pa.array(values, from_pandas=True).take(pa.array(places, mask=places < 0))
        table = table.append_column(str(name), column)
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


def _warn(message: str) -> None:
    warnings.warn(message, OutputWarning, stacklevel=2)

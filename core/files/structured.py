"""Tables in formats that know their own cells: workbooks, JSON Lines and Parquet."""

import datetime
import io
import json
import math
import unicodedata
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core.errors import InputError, unknown_choice
from core.files.delimited import NumberedRows
from core.files.header import SCANNED_ROWS, Row, name_words
from core.files.source import SizeBudget, Source, check_packed_size, check_row_count, damaged


def sheet_names(source: Source) -> list[str]:
    return list(_sheets(source, None))


def _sheets(source: Source, even_if_hidden: str | None) -> dict[str, CalamineSheet]:
    check_packed_size(source)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        return {
            about.name: book.get_sheet_by_name(about.name)
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet
            and (about.visible == SheetVisibleEnum.Visible or about.name == even_if_hidden)
        }
    except PasswordError:
        raise InputError(source.name, "it needs a password", "Save it without one.") from None
    except CalamineError:
        raise damaged(source.name, "workbook") from None


def workbook_rows(source: Source, sheet: str | None, notes: list[str]) -> NumberedRows:
    if not (sheets := _sheets(source, sheet)):
        return []
    chosen = max(sheets, key=lambda name: sheets[name].height * sheets[name].width)
    if len(sheets) > 1:
        if sheet is not None:
            named = [name for name in sheets if name_words(name) == name_words(sheet)]
            if not named:
                raise unknown_choice(source.name, "sheet", sheet, sheets)
            chosen = named[0]
        notes.append(f"{source.name}: read the sheet “{chosen}”, of {', '.join(sheets)}.")
    rows = sheets[chosen].to_python(skip_empty_area=False)
    check_row_count(source.name, sum(map(any, rows[SCANNED_ROWS:])))  # Before the slow part.
    return [(number, list(map(_as_text, row))) for number, row in enumerate(rows, 1)]


def json_rows(name: str, text: str) -> tuple[Row, NumberedRows]:
    """One object a line, or one array of objects. Numbers stay exactly as they were written."""
    records: list[tuple[int, Any]] = []
    text = "\n".join("" if line.startswith("```") else line for line in text.split("\n"))
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
    position = line = counted_to = 0
    while position < len(text):
        if text[position] in " \t\n,[]":
            position += 1
            continue
        line += text.count("\n", counted_to, position)
        counted_to = position
        try:
            record, position = decoder.raw_decode(text, position)
        except (json.JSONDecodeError, RecursionError):
            record = None
        if not isinstance(record, dict):
            remedy = 'Write each record as an object, such as {"text": "…"}.'
            raise InputError(name, f"line {line + 1} is not a valid JSON object", remedy)
        records.append((line + 1, record))
        if len(records) % 10_000 == 0:
            check_row_count(name, len(records))

    names: dict[str, str] = {}
    for _, record in records:
        for key in record:
            names.setdefault(key.strip().casefold(), key)
    rows = []
    for number, record in records:
        values = {key.strip().casefold(): value for key, value in record.items()}
        rows.append((number, [_as_text(values.get(key)) for key in names]))
    return list(map(_as_text, names.values())), rows


def parquet_rows(source: Source) -> tuple[Row, NumberedRows]:
    try:
        file = pq.ParquetFile(io.BytesIO(source.data))
        about = file.metadata
        check_row_count(source.name, about.num_rows)
        groups = map(about.row_group, range(about.num_row_groups))
        SizeBudget().spend(source.name, sum(group.total_byte_size for group in groups))
        table = file.read()
    except (pa.ArrowException, OSError):
        raise damaged(source.name, "Parquet file") from None
    columns = [list(map(_as_text, column.to_pylist())) for column in table.columns]
    return table.column_names, list(enumerate(map(list, zip(*columns, strict=True)), 1))


def _as_text(value: object) -> str:
    """A typed cell as the user would see it in a CSV."""
    match value:
        case None:
            return ""
        case str():
            # JSON can escape half of an emoji, which no encoding can write.
            whole = value.encode(errors="replace").decode()
            return unicodedata.normalize("NFC", whole.replace("\r\n", "\n").replace("\0", ""))
        case bool():
            return str(value).lower()
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case float():
            return f"{value:.15g}"
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case bytes():
            return value.decode(errors="replace")
        case list() | dict():
            return _as_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)

"""Tables in formats that know their own cells: JSON and Parquet."""

import datetime
import io
import json
import math
import re
import unicodedata
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from core.errors import InputError
from core.files.header import NumberedRows, Row
from core.files.source import SizeBudget, Source, check_row_count, damaged

_RECORD_START = re.compile(r"[^ \t\n,\[\]]")


class JsonRecord(NamedTuple):
    number: int  # Its line, or its place in the array where several records share a line.
    start: int  # The positions of its two braces in the text.
    end: int
    values: dict[str, object]


def json_records(name: str, text: str) -> list[JsonRecord]:
    """Parse one object a line, or one array of objects. Numbers stay as they were written."""
    records = []
    text = re.sub(r"^```.*", lambda fence: " " * len(fence[0]), text, flags=re.MULTILINE)
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
    position = line = start = 0
    while found := _RECORD_START.search(text, position):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            record, position = decoder.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError):
            record = None
        if not isinstance(record, dict):
            remedy = 'Write each record as an object, such as {"text": "…"}.'
            raise InputError(name, f"line {line + 1} is not a valid JSON object", remedy)
        records.append(JsonRecord(line + 1, start, position - 1, record))
        if len(records) % 10_000 == 0:
            check_row_count(name, len(records))
    if len({record.number for record in records}) == len(records):
        return records
    return [record._replace(number=number) for number, record in enumerate(records, 1)]


def json_rows(name: str, text: str) -> tuple[NumberedRows, Row]:
    """Return the rows and the column names. Keys that differ only in case are one column."""
    records, names, rows = json_records(name, text), dict[str, str](), []
    for key in (key for record in records for key in record.values):
        names.setdefault(key.strip().casefold(), key)
    for record in records:
        values = {key.strip().casefold(): value for key, value in record.values.items()}
        rows.append((record.number, [as_text(values.get(key)) for key in names]))
    return rows, list(map(as_text, names.values()))


def parquet_rows(source: Source) -> tuple[NumberedRows, Row]:
    try:
        file = pq.ParquetFile(io.BytesIO(source.data))
        check_row_count(source.name, file.metadata.num_rows)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        SizeBudget().spend(source.name, sum(group.total_byte_size for group in groups))
        table = file.read()
    except (pa.ArrowException, OSError):
        raise damaged(source.name, "Parquet file") from None
    columns = [list(map(as_text, _values(column))) for column in table.columns]
    return list(enumerate(map(list, zip(*columns, strict=True)), 1)), table.column_names


def _values(column: pa.ChunkedArray) -> list[object]:
    if pa.types.is_float32(column.type) or pa.types.is_float16(column.type):
        # NumPy writes the fewest digits that tell a short float apart: 19.99, not 19.9899997.
        return [float(str(value)) for value in column.to_numpy()]
    return list(column.to_pylist())


def as_text(value: object) -> str:
    """Return a typed cell as the user would see it in a CSV file."""
    match value:
        case None:
            return ""
        case str():
            # JSON can escape half of an emoji, which no encoding can write.
            whole = value.encode(errors="replace").decode()
            return unicodedata.normalize("NFC", whole.replace("\r\n", "\n").replace("\0", ""))
        case bool():
            return str(value).lower()
        case float() if value.is_integer():
            return str(int(value))
        case float():
            return "" if math.isnan(value) else f"{value:.15g}"
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case bytes():
            return value.decode(errors="replace")
        case list() | dict():
            return as_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)

"""Tables in formats that know their own cells: JSON and Parquet."""

import datetime
import io
import json
import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from core.errors import InputError
from core.files.delimited import NumberedRows
from core.files.header import Row
from core.files.source import SizeBudget, Source, check_row_count, damaged


@dataclass(frozen=True)
class JsonRecord:
    line: int
    start: int  # The places of its two braces in the text.
    end: int
    values: dict[str, Any]


def json_records(name: str, text: str) -> list[JsonRecord]:
    """One object a line, or one array of objects. Numbers stay exactly as they were written."""
    records = []
    text = re.sub(r"^```.*", lambda fence: " " * len(fence[0]), text, flags=re.MULTILINE)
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
        records.append(JsonRecord(line + 1, counted_to, position - 1, record))
        if len(records) % 10_000 == 0:
            check_row_count(name, len(records))
    return records


def json_rows(name: str, text: str) -> tuple[Row, NumberedRows]:
    """Records are numbered by their lines, or in order where several share a line."""
    found = json_records(name, text)
    records = list(zip(record_numbers(found), (record.values for record in found), strict=True))
    names: dict[str, str] = {}
    for _, record in records:
        for key in record:
            names.setdefault(key.strip().casefold(), key)
    rows = []
    for number, record in records:
        values = {key.strip().casefold(): value for key, value in record.items()}
        rows.append((number, [as_text(values.get(key)) for key in names]))
    return list(map(as_text, names.values())), rows


def record_numbers(records: list[JsonRecord]) -> list[int]:
    lines = [record.line for record in records]
    return lines if len(set(lines)) == len(lines) else list(range(1, len(lines) + 1))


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
    columns = [list(map(as_text, _values(column))) for column in table.columns]
    return table.column_names, list(enumerate(map(list, zip(*columns, strict=True)), 1))


def _values(column: pa.ChunkedArray) -> list[Any]:
    if pa.types.is_float32(column.type) or pa.types.is_float16(column.type):
        # NumPy writes the fewest digits that tell a short float apart: 19.99, not 19.9899997.
        return [float(str(value)) for value in column.to_numpy()]
    return list(column.to_pylist())


def as_text(value: object) -> str:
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
            return as_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)

"""Where a table lies in the user's file, so that the file can be given back with columns added."""

from dataclasses import dataclass, field
from typing import Literal

from core.files.source import Source

Kind = Literal["delimited", "workbook", "json", "parquet"]


@dataclass(frozen=True)
class Origin:
    """Rows are numbered from 1, as the user's own program does, and columns from 0."""

    source: Source = field(repr=False)
    kind: Kind
    places: dict[str, int]  # Of the table's columns.
    header_row: int | None = None
    blank_rows: tuple[int, ...] = ()  # Below the header.
    sheet: str | None = None
    encoding: str | None = None  # As the user chose it.
    separator: str | None = None

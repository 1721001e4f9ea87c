"""A table's file as numbered rows of text, whatever its format."""

import re
from dataclasses import dataclass, field

from core.errors import InputError
from core.files import structured
from core.files.delimited import NumberedRows, split_rows
from core.files.header import Row
from core.files.origin import Kind
from core.files.source import Source, check_row_count
from core.files.workbook.cells import Display
from core.files.workbook.choice import choose_sheet
from core.files.workbook.sheets import Workbook, is_workbook
from core.options import FileSettings

JSON_SUFFIXES = frozenset({".jsonl", ".ndjson", ".json"})
_DOCUMENT_SUFFIXES = frozenset({".pdf", ".docx", ".doc", ".odt", ".rtf", ".pptx"})
_BLANK_FOOT = 50


@dataclass(frozen=True)
class Grid:
    kind: Kind
    rows: NumberedRows
    names: Row | None = None  # In the formats that keep them apart from the rows.
    separator: str | None = None
    sheet: str | None = None
    display: Display = field(default_factory=Display)

    @property
    def last_row(self) -> int:
        """The number of the last row that has a cell, even an empty one."""
        return max((n for n, row in self.rows if row), default=0)


def read_grid(source: Source, settings: FileSettings, notes: list[str]) -> Grid:
    if source.suffix in _DOCUMENT_SUFFIXES:
        raise _not_a_table(source)
    if is_workbook(source):
        return _of_workbook(source, settings, notes)
    if source.suffix == ".parquet":
        names, rows = structured.parquet_rows(source)
        return Grid("parquet", rows, names)
    text = source.text(settings.encoding, notes)
    if re.match(r"\s*(<!doctype|<html|<\?xml|<table|%PDF)", text, flags=re.IGNORECASE):
        raise _not_a_table(source)
    if source.suffix in JSON_SUFFIXES:
        names, rows = structured.json_rows(source.name, text)
        return Grid("json", rows, names)
    check_row_count(source.name, text.count("\n") // 10)  # Spare the parsing.
    rows, separator = split_rows(source.name, text, notes)
    return Grid("delimited", rows, separator=separator)


def _of_workbook(source: Source, settings: FileSettings, notes: list[str]) -> Grid:
    book = Workbook(source)
    name = choose_sheet(source.name, book, settings.sheet, settings.named_columns())
    if len(book.visible) > 1:
        notes.append(f"{source.name}: read the sheet “{name}”, of {', '.join(book.visible)}.")
    sheet = book.sheet(name)
    rows = sheet.rows()
    # Empty cells at the foot of one column are its rows, unless the whole sheet is ruled.
    if all(len(row) == 1 for row in rows) and sheet.display.last_row - len(rows) <= _BLANK_FOOT:
        rows += [[""]] * (sheet.display.last_row - len(rows))
    return Grid("workbook", list(enumerate(rows, 1)), sheet=name, display=sheet.display)


def _not_a_table(source: Source) -> InputError:
    cause = "it is a web page or a document, not a table"
    return InputError(source.name, cause, "Export the table as CSV or XLSX.")

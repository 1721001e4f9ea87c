"""A table's file as numbered rows of text, whatever its format."""

from dataclasses import dataclass, field

from core.errors import InputError
from core.files import kinds, structured
from core.files.delimited import split_rows
from core.files.feeds import feed_rows
from core.files.header import NumberedRows, Row
from core.files.source import Source, check_row_count
from core.files.workbook.cells import Display
from core.options import FileSettings

_BLANK_FOOT = 50
_NOT_A_TABLE = "it is a web page or a document, not a table", "Export the table as CSV or XLSX."


@dataclass(frozen=True)
class Grid:
    kind: kinds.TableKind
    rows: NumberedRows
    names: Row | None = None  # In the formats that keep them apart from the rows.
    separator: str | None = None
    sheet: str | None = None
    display: Display = field(default_factory=Display)


@dataclass(frozen=True)
class Origin:
    """Says where a table lies in the user's file, with rows counted from 1 and columns from 0."""

    source: Source = field(repr=False)
    kind: kinds.TableKind
    places: dict[str, int]  # The position of each of the table's columns.
    header_row: int | None
    blank_rows: tuple[int, ...]  # Below the header.
    sheet: str | None
    encoding: str | None  # As the user chose it.
    separator: str | None


def read_grid(source: Source, settings: FileSettings, notes: list[str]) -> Grid:
    if source.kind in ("pdf", "word", "other document"):
        raise InputError(source.name, *_NOT_A_TABLE)
    if kinds.is_workbook(source.data):
        return _of_workbook(source, settings, notes)
    if source.kind == "parquet":
        return Grid("parquet", *structured.parquet_rows(source))
    if source.kind == "feed" or source.suffix in (".xml", ".rss", ".atom"):
        return Grid("feed", *feed_rows(source))
    text = source.text(settings.encoding, notes)
    if kinds.PAGE_START.match(text):
        raise InputError(source.name, *_NOT_A_TABLE)
    if source.kind == "json":
        return Grid("json", *structured.json_rows(source.name, text))
    check_row_count(source.name, text.count("\n") // 10)  # A huge file need not be parsed.
    rows, separator = split_rows(source.name, text, notes)
    return Grid("delimited", rows, separator=separator)


def _of_workbook(source: Source, settings: FileSettings, notes: list[str]) -> Grid:
    from core.files.workbook.choice import choose_sheet
    from core.files.workbook.sheets import Workbook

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

"""The sheets of a workbook in any format, as rows of the text that they show."""

import io
import zipfile
from dataclasses import dataclass
from typing import Any

import xlsxwriter
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlrd import XLRDError

from core.errors import InputError
from core.files.header import SCANNED_ROWS, Row
from core.files.source import Source, check_packed_size, check_row_count, damaged
from core.files.structured import as_text
from core.files.workbook import ods, xls, xlsx
from core.files.workbook.cells import Display
from core.files.workbook.number_formats import shown
from core.files.workbook.package import Package

_SIGNATURES = (b"PK\x03\x04", xls.SIGNATURE)
_BAD_MARKUP = (zipfile.BadZipFile, SyntaxError, KeyError, ValueError, XLRDError)


def is_workbook(source: Source) -> bool:
    return source.data.startswith(_SIGNATURES)


@dataclass(frozen=True)
class Sheet:
    name: str
    values: list[list[Any]]
    display: Display

    def rows(self) -> list[Row]:
        """From row 1 and column A on. A cell that is merged downwards fills each of its rows."""
        rows = [list(map(_as_text, row)) for row in self.values]
        texts = dict.fromkeys(self.display.unsaved, "") | self.display.texts
        for (row, column), code in self.display.formats.items():
            if row <= len(rows) and column < len(values := self.values[row - 1]):
                is_number = type(values[column]) in (int, float)
                if is_number and (text := shown(values[column], code)) is not None:
                    texts[row, column] = text
        for (row, column), text in texts.items():
            rows += [[] for _ in range(row - len(rows))]
            rows[row - 1] += [""] * (column + 1 - len(rows[row - 1]))
            rows[row - 1][column] = text
        for (top, column), (bottom, _) in self.display.merged:
            spanned = [row for row in rows[top - 1 : bottom] if column < len(row)]
            for row_below in spanned[1:]:
                if any(row_below):  # A title that is two rows high is still one title.
                    row_below[column] = spanned[0][column]
        return rows


class Workbook:
    def __init__(self, source: Source) -> None:
        self._source = source
        check_packed_size(source)
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
            listed = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            self._sheets = {about.name: book.get_sheet_by_name(about.name) for about in listed}
        except PasswordError:
            raise InputError(source.name, "it needs a password", "Save it without one.") from None
        except CalamineError:
            raise damaged(source.name, "workbook") from None
        self.names = list(self._sheets)
        self.visible = [s.name for s in listed if s.visible == SheetVisibleEnum.Visible]

    @property
    def format(self) -> str:
        """xlsx, ods, xls or xlsb, by the file's contents rather than its name."""
        if self._source.data.startswith(xls.SIGNATURE):
            return "xls"
        package = Package(self._source.data)
        return "ods" if ods.is_ods(package) else "xlsx" if xlsx.is_xlsx(package) else "xlsb"

    def height(self, name: str) -> int:
        return self._sheets[name].height

    def top(self, name: str) -> list[Row]:
        """The first rows that are not empty, which is enough to tell what a sheet holds."""
        rows = (
            list(map(_as_text, row)) for row in self._sheets[name].to_python(nrows=SCANNED_ROWS)
        )
        return [row for row in ([cell.strip() for cell in row] for row in rows) if any(row)]

    def sheet(self, name: str) -> Sheet:
        values = self._sheets[name].to_python(skip_empty_area=False)
        check_row_count(self._source.name, sum(map(any, values[SCANNED_ROWS:])))  # Before the wait.
        try:
            return Sheet(name, values, self._display(self._sheets[name]))
        except _BAD_MARKUP as error:
            raise damaged(self._source.name, "workbook") from error

    def as_xlsx(self) -> bytes:
        """Values, number formats and merged cells, for the formats that cannot be written."""
        options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
        options_for_dates = {"default_date_format": "yyyy-mm-dd", "remove_timezone": True}
        with xlsxwriter.Workbook(file := io.BytesIO(), options | options_for_dates) as book:
            for old in map(self.sheet, self.names):
                new, display = book.add_worksheet(old.name[:31]), old.display
                styles = {
                    c: book.add_format({"num_format": c}) for c in {*display.formats.values()}
                }
                for (top, left), (bottom, right) in display.merged:
                    new.merge_range(top - 1, left, bottom - 1, right, "")
                for row, values in enumerate(old.values, 1):
                    for column, value in enumerate(values):
                        style = styles.get(display.formats.get((row, column), ""))
                        if (value := display.texts.get((row, column), value)) != "":
                            write = new.write_string if isinstance(value, str) else new.write
                            write(row - 1, column, value, style)
                if old.name not in self.visible:
                    new.hide()
        return file.getvalue()

    def _display(self, sheet: CalamineSheet) -> Display:
        match self.format:
            case "xlsx":
                display = xlsx.read_display(Package(self._source.data), sheet.name)
            case "ods":
                display = ods.read_display(Package(self._source.data), sheet.name)
            case "xls":
                display = xls.read_display(self._source.data, sheet.name)
            case _:
                display = Display()
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
            display.merged.append(((top + 1, left), (bottom + 1, right)))
        return display


def _as_text(value: object) -> str:
    return str(value).upper() if isinstance(value, bool) else as_text(value)

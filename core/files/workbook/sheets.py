"""The sheets of a workbook in any format, as rows of the text that they show."""

import io
import zipfile
from dataclasses import dataclass
from typing import Any, Literal

import python_calamine as calamine
import xlsxwriter
from xlrd import XLRDError

from core.errors import InputError
from core.files.header import SCANNED_ROWS, Row
from core.files.kinds import OLD_OFFICE
from core.files.source import Source, check_packed_size, check_row_count, damaged
from core.files.structured import as_text
from core.files.workbook import ods, xls, xlsx
from core.files.workbook.cells import Display
from core.files.workbook.number_formats import shown
from core.files.workbook.package import Package

_BAD_MARKUP = (zipfile.BadZipFile, SyntaxError, KeyError, ValueError, XLRDError)


@dataclass(frozen=True)
class Sheet:
    values: list[list[Any]]  # calamine gives text, numbers, dates, times and durations.
    display: Display

    def rows(self) -> list[Row]:
        """Return the cells as shown, from A1 on. One that is merged downwards fills its rows."""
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
            book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data))
            listed = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            self._sheets = {sheet.name: book.get_sheet_by_name(sheet.name) for sheet in listed}
        except calamine.PasswordError:
            raise InputError(source.name, "it needs a password", "Save it without one.") from None
        except calamine.CalamineError:
            raise damaged(source.name, "workbook") from None
        self.names = list(self._sheets)
        self.heights = {name: sheet.height for name, sheet in self._sheets.items()}
        self.visible = [s.name for s in listed if s.visible == calamine.SheetVisibleEnum.Visible]

    @property
    def format(self) -> Literal["xlsx", "ods", "xls", "xlsb"]:
        if self._source.data.startswith(OLD_OFFICE):
            return "xls"
        package = Package(self._source.data)
        if ods.CONTENT in package.names:
            return "ods"
        is_xlsx = "_rels/.rels" in package.names and xlsx.workbook_part(package).endswith(".xml")
        return "xlsx" if is_xlsx else "xlsb"

    def first_filled_rows(self, name: str) -> list[Row]:
        values = self._sheets[name].to_python(nrows=SCANNED_ROWS)
        return list(filter(any, ([_as_text(cell).strip() for cell in row] for row in values)))

    def sheet(self, name: str) -> Sheet:
        values = self._sheets[name].to_python(skip_empty_area=False)
        check_row_count(self._source.name, sum(map(any, values[SCANNED_ROWS:])))  # Fail early.
        try:
            return Sheet(values, self._display(self._sheets[name]))
        except _BAD_MARKUP as error:
            raise damaged(self._source.name, "workbook") from error

    def as_xlsx(self) -> bytes:
        """Copy values, number formats and merged cells to XLSX: XLS and XLSB cannot be written."""
        options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
        options_for_dates = {"default_date_format": "yyyy-mm-dd", "remove_timezone": True}
        with xlsxwriter.Workbook(file := io.BytesIO(), options | options_for_dates) as book:
            for name, old in zip(self.names, map(self.sheet, self.names), strict=True):
                new, display = book.add_worksheet(name[:31]), old.display
                codes = set(display.formats.values())
                styles = {code: book.add_format({"num_format": code}) for code in codes}
                for (top, left), (bottom, right) in display.merged:
                    new.merge_range(top - 1, left, bottom - 1, right, "")
                for row, values in enumerate(old.values, 1):
                    for column, value in enumerate(values):
                        style = styles.get(display.formats.get((row, column), ""))
                        if (value := display.texts.get((row, column), value)) != "":
                            write = new.write_string if isinstance(value, str) else new.write
                            write(row - 1, column, value, style)
                if name not in self.visible:
                    new.hide()
        return file.getvalue()

    def _display(self, sheet: calamine.CalamineSheet) -> Display:
        readers = {"xlsx": xlsx.read_display, "ods": ods.read_display, "xls": xls.read_display}
        read = readers.get(self.format)
        display = read(self._source.data, sheet.name) if read else Display()
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
            display.merged.append(((top + 1, left), (bottom + 1, right)))
        return display


def _as_text(value: object) -> str:
    return str(value).upper() if isinstance(value, bool) else as_text(value)

"""How the cells of an Excel 97–2003 workbook are displayed."""

import io

import xlrd

from core.files.workbook.cells import Display


def read_display(data: bytes, name: str) -> Display:
    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        ignore_workbook_corruption=True,  # Shop software writes such files, and Excel opens them.
        logfile=io.StringIO(),
    )
    sheet, display = book.sheet_by_name(name), Display()
    display.hidden_rows = {row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden}
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                display.texts[row + 1, column] = xlrd.error_text_from_code[cell.value]
            elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                code = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
                display.formats[row + 1, column] = code or "General"
    return display

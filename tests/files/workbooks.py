"""A workbook as people keep one, and a check that it came back whole."""

import datetime

import openpyxl
import xlsxwriter

HEADER_ROW = 3


def write_busy_workbook(path, columns):
    """The given columns among others, under a title, with blank rows, totals and a second sheet.
    Returns the row numbers of the records."""
    with xlsxwriter.Workbook(path) as book:
        sheet, bold = book.add_worksheet("March"), book.add_format({"bold": True})
        day, share, postcode = (
            book.add_format({"num_format": code}) for code in ("dd.mm.yyyy", "0.0%", "00000")
        )
        names = ["No", *columns, "Opened", "Share", "Zip", "Paid", "Double"]
        sheet.merge_range(0, 0, 0, 2, "Report for March", bold)
        sheet.write_row(HEADER_ROW - 1, 0, names, bold)
        numbers, after = [], len(columns) + 1
        for n, values in enumerate(zip(*columns.values(), strict=True)):
            row = HEADER_ROW + n + (n > 1)
            sheet.write_number(row, 0, 101 + n)
            for place, value in enumerate(values, 1):
                sheet.write_string(row, place, value)
            sheet.write_datetime(row, after, datetime.date(2026, 3, 1 + n % 28), day)
            sheet.write_number(row, after + 1, 0.125, share)
            sheet.write_number(row, after + 2, 650 + n, postcode)
            sheet.write_boolean(row, after + 3, n % 2 == 0)
            sheet.write_formula(row, after + 4, f"=A{row + 1}*2", None, 202 + 2 * n)
            numbers.append(row + 1)
        sheet.write_string(row + 2, 0, "Total")
        sheet.write_formula(row + 2, after + 4, f"=SUM(A4:A{row + 1})", None, 1)
        sheet.autofilter(HEADER_ROW - 1, 0, row, len(names) - 1)
        rates = book.add_worksheet("Rates")
        for n, values in enumerate([["Zone", "Rate"], ["N", 0.2], ["S", 0.1]]):
            rates.write_row(n, 0, values)
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "=Rates!$B$2:$B$3"})
        rates.insert_chart("D2", chart)
    return numbers


def added_columns(original, returned, header_row=HEADER_ROW):
    """Asserts that every cell came back. Returns each new column as {row number: value}."""
    for data_only in (False, True):
        before, after = (
            openpyxl.load_workbook(p, data_only=data_only) for p in (original, returned)
        )
        assert after.sheetnames[: len(before.sheetnames)] == before.sheetnames
        for sheet in before:
            assert after[sheet.title].merged_cells == sheet.merged_cells
            for old in (cell for row in sheet.iter_rows() for cell in row):
                assert _described(after[sheet.title][old.coordinate]) == _described(old)
    columns = after.worksheets[0].iter_cols(min_col=before.worksheets[0].max_column + 1)
    return {
        cells[header_row - 1].value: {
            cell.row: cell.value for cell in cells[header_row:] if cell.value is not None
        }
        for cells in columns
    }


def _described(cell):
    return cell.coordinate, cell.value, cell.data_type, cell.number_format, cell.font.b

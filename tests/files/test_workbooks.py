import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from core.errors import InputError
from core.files.table import read_table
from core.options import CorpusSettings

TICKETS = [["text", "label"], *([f"Ticket number {n}", "a"] for n in range(8))]


def read(tmp_path, sheets, prepare=None, **settings):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if prepare:
        prepare(book.worksheets[0])
    book.save(tmp_path / "book.xlsx")
    return read_table(tmp_path / "book.xlsx", CorpusSettings(**settings))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (17, "0000", "0017"),
        (123456, "0000", "123456"),
        (6501234, "00000-0000", "00650-1234"),
        (17, '"SKU-"000', "SKU-017"),
        (2025550101, "[<=9999999]###-####;(###) ###-####", "(202) 555-0101"),
        (0.125, "0.0%", "12.5%"),
        (0.07, "0%", "7%"),
        (1.1, "0.00", "1.10"),
        (19.99, "0", "19.99"),
        (1299.5, '#,##0.00 "€"', "1299.50"),
        (1299, "#,##0", "1299"),
        (1.5, "# ?/?", "1.5"),
        (True, "General", "TRUE"),
    ],
)
def test_a_number_is_read_as_the_sheet_shows_it_but_is_never_rounded(
    tmp_path, value, number_format, shown
):
    def prepare(sheet):
        sheet["A2"].number_format = number_format

    found = read(tmp_path, {"S": [["id", "text"], [value, "a"]]}, prepare)
    assert found.frame["id"].tolist() == [shown]


def test_a_label_merged_over_rows_labels_them_all(tmp_path):
    def prepare(sheet):
        sheet.merge_cells("A1:B2")
        sheet.merge_cells("B4:B8")

    found = read(tmp_path, {"S": [["Tickets of May"], [], *TICKETS]}, prepare)
    assert found.frame["label"].tolist() == ["a"] * 8


def test_errors_unsaved_formulas_and_hidden_rows_are_named(tmp_path):
    def prepare(sheet):
        sheet["B3"], sheet["B5"], sheet.row_dimensions[6].hidden = "#N/A", "=B2", True

    found = read(tmp_path, {"S": TICKETS}, prepare)
    assert found.frame["label"].tolist() == ["a", "", "a", "", "a", "a", "a", "a"]
    errors, formulas, hidden = found.notes
    assert "#N/A were read as empty, in B3" in errors
    assert "no saved value were read as empty, in B5" in formulas
    assert "1 hidden row: 6" in hidden


def test_a_label_column_of_unsaved_formulas_is_refused_by_its_cells(tmp_path):
    rows = [["text", "label"], ["It broke", "=A2"], ["Late again", "=A3"]]
    with pytest.raises(InputError, match="formulas in B2, B3 have no saved values"):
        read(tmp_path, {"S": rows})


def test_an_old_workbook_shows_its_padding_merges_and_hidden_rows(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    sheet.write(0, 0, "id")
    sheet.write(0, 1, "label")
    for row in (1, 2):
        sheet.write(row, 0, 16 + row, xlwt.easyxf(num_format_str="0000"))
    sheet.write_merge(1, 2, 1, 1, "a")
    sheet.row(2).hidden = True
    book.save(tmp_path / "old.xls")
    found = read_table(tmp_path / "old.xls", CorpusSettings())
    assert found.frame.to_numpy().tolist() == [["0017", "a"], ["0018", "a"]]
    assert "1 hidden row" in found.notes[0]


def test_an_open_document_shows_its_padding_and_merges(tmp_path):
    def cell(shown, **attributes):
        made = table.TableCell(**({"valuetype": "string"} | attributes))
        made.addElement(text.P(text=shown))
        return made

    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="S")
    for cells in (
        [cell("id"), cell("label")],
        [cell("0017", valuetype="float", value=17), cell("a", numberrowsspanned=2)],
        [cell("0018", valuetype="float", value=18), table.CoveredTableCell()],
    ):
        sheet.addElement(row := table.TableRow())
        for made in cells:
            row.addElement(made)
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "book.ods")
    found = read_table(tmp_path / "book.ods", CorpusSettings())
    assert found.frame.to_numpy().tolist() == [["0017", "a"], ["0018", "a"]]


@pytest.mark.parametrize(
    "other",
    [
        TICKETS[:2],
        [["id", "message"], *([n, f"Another message {n}"] for n in range(90))],
        [["zone", "rate"], *([n, n / 10] for n in range(90))],
    ],
    ids=["next month", "another table", "more figures"],
)
def test_the_user_is_asked_which_of_two_tables_is_meant(tmp_path, other):
    sheets = {"May": TICKETS * 4, "June": other}
    with pytest.raises(InputError, match="more than one sheet could be meant: May, June"):
        read(tmp_path, sheets)
    assert read(tmp_path, sheets, sheet="may").columns == ["text", "label"]


def test_the_sheet_with_the_expected_column_is_read_however_small(tmp_path):
    archive = [["id", "message"], *([n, f"An old message {n}"] for n in range(90))]
    found = read(tmp_path, {"Archive": archive, "New": TICKETS[:3]}, text_column="Text")
    assert (len(found.frame), "the sheet “New”" in found.notes[0]) == (2, True)


@pytest.mark.parametrize(
    "aside",
    [
        [["Read me first."], ["Ask the office."]],
        [["Team", "Head"], *[["Returns desk", "N"]] * 3],
        [],
    ],
    ids=["notes", "a legend", "empty"],
)
def test_notes_beside_a_table_raise_no_question(tmp_path, aside):
    assert read(tmp_path, {"About": aside, "Data": TICKETS}).columns == ["text", "label"]

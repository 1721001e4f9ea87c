import openpyxl
import pandas as pd
import pytest

from core.errors import InputError
from core.files.write import with_columns, write_table
from tests.fixtures import HOSTILE


def test_a_workbook_holds_text_as_text(tmp_path):
    ids = ["0017", "17", "1234567890123456789", "1E5"]
    write_table(pd.DataFrame({"id": ids, "=text": HOSTILE}), tmp_path / "t.xlsx")
    cells = list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.iter_rows())
    assert [[c.value for c in row] for row in cells[1:]] == list(
        map(list, zip(ids, HOSTILE, strict=True))
    )
    assert {(cell.data_type, cell.hyperlink) for row in cells for cell in row} == {("s", None)}


def test_a_workbook_shows_numbers_as_written_and_keeps_ids_as_text(tmp_path):
    write_table(pd.DataFrame({"sku": ["10.10"], "price": ["10.10"]}), tmp_path / "t.xlsx")
    sku, price = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert (sku.value, price.value, price.number_format) == ("10.10", 10.1, "0.00")


def test_a_csv_has_no_live_formula_but_keeps_signed_numbers(tmp_path):
    with pytest.warns(UserWarning, match="guards 2 cells"):
        write_table(
            pd.DataFrame({"text": ["=1+1", "@SUM(A1)", "-2.5", "0017"]}), tmp_path / "t.csv"
        )
    assert (tmp_path / "t.csv").read_text().split() == [
        "text",
        "'=1+1",
        "'@SUM(A1)",
        "-2.5",
        "0017",
    ]


def test_korean_in_a_csv_carries_the_mark_that_excel_needs(tmp_path):
    write_table(pd.DataFrame({"text": ["안녕하세요"]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == "text\n안녕하세요\n".encode("utf-8-sig")


def test_a_refused_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "t.xlsx").write_text("earlier")
    with pytest.raises(InputError, match="1,048,575 rows"):
        write_table(pd.DataFrame({"n": range(1_048_576)}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_text_too_long_for_a_cell_is_named_and_kept_on_another_sheet(tmp_path):
    with pytest.warns(UserWarning, match="Results!A3"):
        write_table(pd.DataFrame({"text": ["short", "x" * 40_000]}), tmp_path / "t.xlsx")
    sheets = pd.read_excel(tmp_path / "t.xlsx", sheet_name=None, engine="openpyxl")
    assert sheets["Results"]["text"].str.len().tolist() == [5, 32_767]
    assert "".join(sheets["Long texts"]["text"]) == "x" * 40_000


def test_the_users_column_keeps_its_name():
    table = with_columns(pd.DataFrame({"predicted": ["theirs"]}), {"predicted": ["ours"]})
    assert table.to_dict("list") == {"predicted": ["theirs"], "predicted (2)": ["ours"]}

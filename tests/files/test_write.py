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
    write_table(pd.DataFrame({"text": ["=1+1", "@SUM(A1)", "-2.5", "0017"]}), tmp_path / "t.csv")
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
    with pytest.raises(InputError, match="32,767 characters"):
        write_table(pd.DataFrame({"text": ["x" * 40_000]}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_our_columns_never_replace_the_users():
    table = with_columns(pd.DataFrame({"predicted": ["theirs"]}), {"predicted": ["ours"]})
    assert table.to_dict("list") == {"predicted_original": ["theirs"], "predicted": ["ours"]}

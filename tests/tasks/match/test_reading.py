import openpyxl
import pytest

from core.errors import InputError
from core.runs.request import Request
from core.tasks.contract import Inputs
from core.tasks.match.records.tables import SHARED
from tests import fixtures
from tests.tasks.match.tables import tables_of


@pytest.fixture
def tables(tmp_path):
    return fixtures.product_files(tmp_path)[:2]


def labelled(tmp_path, tables, rows):
    data = fixtures.read("match", *tables, test=fixtures.write_csv(tmp_path / "labels.csv", rows))
    pairs = data.given["test"]
    return data, list(zip(map(tuple, pairs.rows.tolist()), pairs.is_match.tolist(), strict=True))


def test_columns_with_different_names_are_lined_up(tables):
    guesses = fixtures.read("match", *tables).guesses
    found = [guesses[f"right_{role}"] for role in ("id", "title", "price")]
    assert found == ["ref", "name", "cost"]


def test_row_numbers_serve_as_ids(tmp_path):
    rows = [["Wares", "Shelf"], ["blue kettle", "a"], ["red pan", "b"]]
    records = tables_of(tmp_path, rows, rows).left
    assert records.ids.tolist() == ["1", "2"]
    assert records.field("title") == ["blue kettle", "red pan"]


def test_a_row_of_units_or_a_constant_column_changes_no_other_record(tmp_path):
    rows = [["sku", "name", "price", "seen"], ["", "", "EUR", "yes"]]
    rows += [[f"0{number}", "pan", "9", "yes"] for number in range(5)]
    records = fixtures.read("match", fixtures.write_csv(tmp_path / "t.csv", rows)).tables.left
    assert (records.ids[:2].tolist(), records.texts[:2]) == (["row 1", "00"], ["", "pan"])


@pytest.mark.parametrize(("column", "is_compared"), [("Material", True), ("Remarks", False)])
def test_a_column_of_bookkeeping_is_not_compared(tmp_path, column, is_compared):
    rows = [["name", column], ["blue kettle", "steel"], ["red pan", "iron"]]
    assert bool(tables_of(tmp_path, rows, rows).left.fields_named(SHARED)) == is_compared


def test_repeated_ids_are_never_used_silently(tmp_path):
    path = fixtures.write_csv(tmp_path / "t.csv", [["id", "name"], [7, "kettle"], [7, "pan"]])
    assert "repeats “7” in row 3" in fixtures.read("match", path).notices.warnings[0]
    with pytest.raises(InputError, match="repeats “7” in row 3"):
        fixtures.read("match", path, values={"left_id": "id"})


@pytest.mark.parametrize(
    "rows",
    [
        [("ltable_id", "rtable_id", "label"), ("0001", "R1", 1), ("0002", "R3", 0)],
        [
            ("Match?", "Theirs", "Ours"),
            ("Yes", "R1", "0001"),
            ("NO", "R3", "0002"),
            ("", "R4", "0004"),
        ],
        [("0001", "R1", "true"), ("0002", "R3", "false")],
        [("a", "b", "ok"), ("0001", "R1", "1.0"), ("0001", "R1", "1"), ("0002", "R3", "0.0")],
        [("a", "b", "verdict"), ("0001", "R1", "same"), ("0002", "R3", "different")],
        [("a", "b", "ok"), ("0001", "R1", 1), ("0002", "R3", 0), *[("0004", "R4", "")] * 3],
        [("a", "b", "label"), ("0001", "R1", "１"), ("0002", "R3", "ｎｏ")],
    ],
    ids=["standard", "swapped", "no header", "repeated", "in words", "partly reviewed", "wide"],
)
def test_labels_however_they_are_written(tmp_path, tables, rows):
    assert labelled(tmp_path, tables, rows)[1] == [((1, 1), True), ((2, 3), False)]


def test_labels_that_are_all_yes_get_non_matches_from_the_candidates(tmp_path, tables):
    rows = [("sku", "ref"), *((f"{n:04}", f"R{n}") for n in range(40))]
    data = fixtures.read("match", *tables, labels=fixtures.write_csv(tmp_path / "yes.csv", rows))
    for pairs in (data.train, data.valid):
        assert 0 < pairs.is_match.mean() < 0.5
        assert ((pairs.rows[:, 0] == pairs.rows[:, 1]) == pairs.is_match).all()
    assert not set(data.train.rows[:, 0]) & set(data.valid.rows[:, 0])


def test_a_row_index_is_not_taken_for_ids(tmp_path):
    path = fixtures.write_csv(tmp_path / "t.csv", [["id", "name"], *([n, "pan"] for n in range(9))])
    rows = [("", "shop_id", "supplier_id", "label"), (0, 5, 6, 1), (1, 7, 3, 0)]
    assert labelled(tmp_path, [path, path], rows)[1] == [((5, 6), True), ((7, 3), False)]


def test_non_matches_are_never_invented_for_mixed_labels(tmp_path, tables):
    rows = [("a", "b", "label"), *((f"{n:04}", f"R{n}", int(n > 1)) for n in range(40))]
    data = fixtures.read("match", *tables, labels=fixtures.write_csv(tmp_path / "l.csv", rows))
    assert len(data.train) + len(data.valid) == 40


def test_an_id_that_does_not_exist_is_named_with_its_row(tmp_path, tables):
    rows = [("sku", "ref"), ("17", "R17"), *((f"{n:04}", f"R{n}") for n in range(9))]
    assert "row 2 has “17”" in labelled(tmp_path, tables, rows)[0].notices.warnings[0]
    with pytest.raises(InputError, match=r"labels\.csv: row 2 has “17”, which is no id in shop"):
        labelled(tmp_path, tables, rows[:3])


def test_an_unclear_label_is_refused_with_its_row(tmp_path, tables):
    rows = [("a", "b", "label"), ("0001", "R1", 1), ("0002", "R2", "maybe")]
    with pytest.raises(InputError, match="row 3 has the label “maybe”"):
        labelled(tmp_path, tables, rows)


@pytest.mark.parametrize(
    "header",
    [
        ["Item", "Category Name", "Item Description"],
        ["No", "Long Description", "Short Description"],
    ],
)
def test_the_title_is_the_column_that_names_the_product(tmp_path, header):
    rows = [header, ["1001", "Cold drinks", "Heron water"], ["1002", "Cold drinks", "Swan cola"]]
    assert tables_of(tmp_path, rows).left.titles == ["Heron water", "Swan cola"]


def test_shopifys_variant_rows_take_their_products_title(tmp_path):
    rows = [
        ["Handle", "Title", "Body (HTML)", "Option1 Name", "Option1 Value"],
        ["tee", "Tee", "<p>Cotton</p>", "Size", "S"],
        ["tee", "", "", "", "M"],
        ["mug", "Mug", "", "Title", "Default Title"],
    ]
    assert tables_of(tmp_path, rows).left.texts == ["Tee S Cotton", "Tee M Cotton", "Mug"]


def test_ids_that_lost_their_zeros_in_a_spreadsheet_are_explained(tmp_path, tables):
    with pytest.raises(InputError, match="Excel drops the leading zeros"):
        labelled(tmp_path, tables, [("sku", "ref"), ("17", "R17")])


def answered(name, yes, no, count=6):
    return [("sku", "ref", name), *((f"{n:04}", f"R{n}", (yes, no)[n % 2]) for n in range(count))]


@pytest.mark.parametrize("count", [2, 6])
@pytest.mark.parametrize(
    "column",
    [
        ("same?", "Y", "N"),
        ("Übereinstimmung", "ja", "nein"),
        ("Übereinstimmung", "J", "N"),
        ("Совпадение", "да", "нет"),
        ("checked", "✓", "✗"),
    ],
    ids=" ".join,
)
def test_a_label_column_of_any_name_is_found_by_its_values(tmp_path, tables, column, count):
    data, pairs = labelled(tmp_path, tables, answered(*column, count))
    assert [answer for _, answer in pairs] == [True, False] * (count // 2)
    assert data.notices.warnings == []


@pytest.mark.parametrize(
    "column",
    [("Osuma", "kyllä", "ei"), ("verdict", "good", ""), ("different?", "yes", "no")],
    ids=" ".join,
)
def test_a_column_that_may_hold_the_labels_is_refused_by_name(tmp_path, tables, column):
    with pytest.raises(InputError, match=f"not clear from “{column[0]}"):
        labelled(tmp_path, tables, answered(*column))


def test_a_column_copied_from_a_table_holds_no_labels(tmp_path):
    rows = [["id", "name", "in stock"], *([f"A{n}", "pan", ("yes", "no")[n % 2]] for n in range(6))]
    path = fixtures.write_csv(tmp_path / "t.csv", rows)
    pairs = [("ours", "theirs", "our in stock"), *((id, id, parsed) for id, _, parsed in rows[1:])]
    assert all(answer for _, answer in labelled(tmp_path, [path, path], pairs)[1])


def test_names_say_which_id_is_whose_where_both_tables_have_the_same_ids(tmp_path, tables):
    rows = [("theirs", "ours", "label"), ("0001", "0002", 0)]
    assert labelled(tmp_path, [tables[0]] * 2, rows)[1] == [((2, 1), False)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_each_table_has_its_own_sheet_and_header_row(tmp_path):
    old = [["sku", "name"], *([f"X{n}", "discontinued"] for n in range(9))]
    files = [
        workbook(tmp_path / "a.xlsx", Old=old, Shop=[["sku", "name"], ["A1", "pan"]]),
        workbook(tmp_path / "b.xlsx", Old=old, List=[*old[:2], ["ref", "ware"], ["B1", "pot"]]),
    ]
    values = {"left_sheet": "Shop", "right_sheet": "List", "right_header_row": 3}
    task = Request(task="match", inputs=Inputs(), values=values).open_task()
    tables = task.read(Inputs(tuple(files))).tables
    assert (tables.left.titles, tables.right.titles) == (["pan"], ["pot"])
    assert task.columns(tuple(files)) == [["sku", "name"], ["ref", "ware"]]


def test_a_tables_own_encoding_overrides_the_shared_one(tmp_path):
    (left := tmp_path / "a.csv").write_text("sku,name\nA1,чайник\n", "koi8-r")
    (right := tmp_path / "b.csv").write_text("sku,name\nB1,чайник\n", "cp1251")
    values = {"encoding": "koi8-r", "right_encoding": "cp1251"}
    tables = fixtures.read("match", left, right, values=values).tables
    assert tables.left.titles == tables.right.titles == ["чайник"]

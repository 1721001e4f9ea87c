"""A matcher gives the user's files back with its verdicts in them."""

import datetime

import openpyxl
import pandas as pd
import pytest

import core
from tests.tasks.match.tables import files_of

SHOP = [["sku", "name"], ["A1", "Heron drill KX-1000"], ["A2", "Crow saw ZQ-5500"], ["A3", "Gull"]]
SUPPLIER = [["ref", "name"], ["B1", "CROW SAW ZQ5500"], ["B2", "HERON DRILL KX1000"]]
VERDICTS = ["score", "is_match", "needs_review"]
DAY = datetime.datetime(2024, 3, 1)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("applying")
    return core.train("match", files_of(folder, SHOP, SUPPLIER), out=folder / "run")


def workbook(path, header, first, *others):
    book = openpyxl.Workbook()
    sheet = book.active
    rows = [["Spring list"], [], [*header, "checked", "twice"], [*first, DAY, "=2*3"], []]
    for row in [*rows, *([*row, DAY] for row in others)]:
        sheet.append(row)
    sheet["C4"].number_format = "d mmm yy"
    book.create_sheet("Notes").append(["Ask about delivery"])
    book.save(path)
    return path


def added_to(given, result):
    """The new columns' cells by row, once every cell that was given is seen to be unchanged."""
    before, after = openpyxl.load_workbook(given), openpyxl.load_workbook(result)
    for sheet in before:
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            kept = after[sheet.title][cell.coordinate]
            assert (kept.value, kept.number_format) == (cell.value, cell.number_format)
    columns = after.worksheets[0].iter_cols(min_col=5, min_row=3, values_only=True)
    return {name: cells for name, *cells in columns}


def test_a_workbook_of_pairs_comes_back_with_a_verdict_on_each_row(run, tmp_path):
    given = workbook(tmp_path / "pairs.xlsx", ["ours", "theirs"], ["A1", "B2"], ["A3", "B1"])
    frame = run.apply(given, to=tmp_path / "out.xlsx")
    assert added_to(given, tmp_path / "out.xlsx")["is_match"] == [1, None, 0]
    assert frame[["ours", "left_id", "right_id"]].to_numpy().tolist()[-1] == ["A3", "A3", "B1"]


def test_a_semicolon_file_of_pairs_stays_one(run, tmp_path):
    (given := tmp_path / "pairs.csv").write_text("left_id;right_id;fee\nA1;B2;1,50\nA3;B1;2,25\n")
    run.apply(given, to=tmp_path / "out.csv")
    back = pd.read_csv(tmp_path / "out.csv", sep=";", decimal=",")
    assert list(back) == ["left_id", "right_id", "fee", *VERDICTS]
    assert (back["fee"].tolist(), back["score"].round().tolist()) == ([1.5, 2.25], [1, 0])


def test_a_catalogue_comes_back_with_its_best_matches_and_a_sheet_of_pairs(run, tmp_path):
    given, out = workbook(tmp_path / "shop.xlsx", *SHOP), tmp_path / "out.xlsx"
    frame = run.apply([given, *files_of(tmp_path, SUPPLIER)], to=out)
    added = added_to(given, out)
    assert (added["match_id"], added["is_match"]) == (["B2", None, "B1", None], [1, None, 1, 0])
    pairs = pd.read_excel(out, 2, engine="openpyxl")
    assert list(pairs) == list(frame) == ["left_id", "right_id", *VERDICTS]
    assert {("A1", "B2"), ("A2", "B1")} <= set(map(tuple, pairs.iloc[:, :2].to_numpy()))


def test_each_duplicate_in_one_table_names_the_other(tmp_path):
    rows = [*SHOP, ["A4", "Heron drill KX-1000"]]
    run = core.train("match", files_of(tmp_path, rows), out=tmp_path / "run")
    run.apply(given := workbook(tmp_path / "shop.xlsx", *rows), to=tmp_path / "out.xlsx")
    partners = added_to(given, tmp_path / "out.xlsx")["match_id"]
    assert (partners[0], partners[-1]) == ("A4", "A1")

"""Word vectors and language models, applied to users' tables."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

import core
from core.errors import InputError
from core.runs.run import StoredRun
from tests import fixtures

ADDED = {"vectors": "known_words", "lm": "tokens"}
LONG = "a remark that is far wordier than the column that the model learnt from"
ROWS = [
    ("id", "Remark", "Said"),
    ("007", LONG, "apple pear"),
    ("008", LONG, ""),
    ("009", "", "saw"),
]


@pytest.fixture(scope="module", params=ADDED)
def run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    table = fixtures.write_csv(folder / "t.csv", [("Said", "topic"), *fixtures.topic_rows(600)])
    model = {"vectors": "ppmi-svd", "lm": "kneser-ney"}[request.param]
    return core.train(request.param, table, out=folder / "run", models=model)


def words_in(run, frame):
    """A language model counts the end of a text too."""
    counts = frame[ADDED[run.manifest["task"]]]
    return (counts - (counts > 0) * (run.manifest["task"] == "lm")).tolist()


pytestmark = pytest.mark.filterwarnings("ignore:.*no known word")


def test_a_table_keeps_every_column_and_the_trained_one_is_read(run, tmp_path):
    frame = run.apply(fixtures.write_csv(tmp_path / "new.csv", ROWS))
    assert [tuple(frame.columns[:3]), *map(tuple, frame.to_numpy()[:, :3])] == ROWS
    assert words_in(run, frame) == [2, 0, 1]


def test_a_table_without_the_trained_column_is_refused_unless_it_has_only_one(run, tmp_path):
    other = fixtures.write_csv(tmp_path / "other.csv", [("id", "text"), ("1", "apple pear")])
    with pytest.raises(InputError, match="no column “Said”"):
        run.apply(other)
    assert words_in(run, run.apply(other, options={"text_column": "text"})) == [2]
    lone = fixtures.write_csv(tmp_path / "lone.csv", [("text",), ("apple pear",)])
    assert words_in(run, run.apply(lone)) == [2]


def test_several_files_keep_all_their_columns(run, tmp_path):
    files = [
        fixtures.write_csv(tmp_path / "a.csv", ROWS[:2]),
        fixtures.write_lines(tmp_path / "b.txt", ["saw"]),
    ]
    frame = run.apply(files)
    assert list(frame.columns[:4]) == ["id", "Remark", "Said", "text"]
    assert words_in(run, frame) == [2, 1]


def test_a_workbook_comes_back_whole(run, tmp_path):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 3, 1)
    rows = [["March"], [], ["Day", "Said", "Share"], [day, "apple pear", 0.25], [], [day, "saw", 1]]
    for row in rows:
        book.active.append(row)
    book.active["C4"].number_format = "0%"
    book.create_sheet("Notes")["A1"] = "=1+1"
    book.save(tmp_path / "in.xlsx")
    run.apply(tmp_path / "in.xlsx", to=tmp_path / "out.xlsx")
    sheet, notes = openpyxl.load_workbook(tmp_path / "out.xlsx")
    for cell in (cell for row in book.active for cell in row):
        assert sheet[cell.coordinate].value == cell.value
    assert (sheet["C4"].number_format, notes["A1"].value) == ("0%", "=1+1")
    assert sheet["D3"].value == ADDED[run.manifest["task"]]
    assert (sheet["D4"].value - sheet["D6"].value, sheet["D5"].value) == (1, None)


def test_bare_vectors_hold_none_of_a_tables_own_numbers(runs, tmp_path):
    rows = [("v0", "known_words", "text"), (5, 6, "apple"), ("", "", ""), (7, 8, "saw")]
    table = fixtures.write_csv(tmp_path / "t.csv", rows)
    model = StoredRun(runs["vectors"].folder).results().model
    expected = model.matrix[model.vocabulary.encode(["apple", "saw"])]
    expected = np.insert(expected, 1, 0, axis=0)
    for name, load in {"v.npy": np.load, "v.txt": np.loadtxt, "v.vec": np.loadtxt}.items():
        runs["vectors"].apply(table, to=tmp_path / name)
        np.testing.assert_allclose(load(tmp_path / name), expected, rtol=1e-5)
    runs["vectors"].apply(table, to=tmp_path / "v.csv")
    assert pd.read_csv(tmp_path / "v.csv")["v0"].dropna().tolist() == [5, 7]

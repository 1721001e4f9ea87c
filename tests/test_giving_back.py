"""Every task gives the user's own file back with columns added, and none writes over an input."""

import csv
import shutil

import openpyxl
import pytest

import core
from tests import fixtures
from tests.files.workbooks import added_columns, write_busy_workbook

TEXTS = [text for text, _ in fixtures.topic_rows(5)]
RECORDS = {
    **{task: {"text": TEXTS} for task in ("classify", "topics", "vectors", "lm", "tag")},
    "search": {"query": TEXTS},
    "translate": {"source": [source for source, _ in fixtures.reversed_pairs()[:5]]},
    "match": {"sku": [f"{n:04}" for n in range(5)], "ref": [f"R{n}" for n in range(5)]},
}


@pytest.mark.parametrize("task", RECORDS)
@pytest.mark.parametrize("has_saved_values", [True, False])
def test_a_workbook_comes_back_whole(runs, tmp_path, task, has_saved_values):
    rows = write_busy_workbook(source := tmp_path / "in.xlsx", RECORDS[task])
    if not has_saved_values:
        openpyxl.load_workbook(source).save(source)
    runs[task].apply(source, to=tmp_path / "out.xlsx")
    added = added_columns(source, tmp_path / "out.xlsx")
    assert sorted({row for cells in added.values() for row in cells}) == rows


@pytest.mark.parametrize("task", RECORDS)
def test_a_semicolon_file_with_decimal_commas_comes_back_as_one(runs, tmp_path, task):
    records = zip(*RECORDS[task].values(), strict=True)
    rows = [[*RECORDS[task], "Preis"], *([*cells, "1.234,50"] for cells in records)]
    fixtures.write_lines(source := tmp_path / "in.csv", map(";".join, rows))
    options = {"best_only": True} if task == "search" else {}
    frame = runs[task].apply(source, to=tmp_path / "out.csv", options=options)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        returned = list(csv.reader(file, delimiter=";"))
    assert [row[: len(rows[0])] for row in returned] == rows
    assert len(returned[0]) > len(rows[0])
    for name in frame.select_dtypes("float").columns.intersection(returned[0]):
        cell = returned[1][returned[0].index(name)]
        assert "." not in cell
        assert float(cell.replace(",", ".")) == pytest.approx(frame[name][0])


def test_no_result_is_written_over_an_input_or_the_run(runs, tmp_path):
    run = core.open_run(shutil.copytree(runs["classify"].folder, tmp_path / "run"))
    training = fixtures.labelled_file(tmp_path)
    new = fixtures.write_csv(tmp_path / "new.csv", [["text"], TEXTS[:1]])
    before = [file.read_bytes() for file in (training, new)]
    for write in (
        lambda: run.export(training),
        lambda: run.apply(new, to=training),
        lambda: run.apply(new, to=new),
    ):
        with pytest.raises(core.InputError, match="would overwrite its input"):
            write()
    with pytest.raises(core.InputError, match="a part of the run"):
        run.export(run.folder / "manifest.json", format="methods")
    assert [file.read_bytes() for file in (training, new)] == before

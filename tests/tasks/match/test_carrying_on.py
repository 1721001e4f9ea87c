"""What people decided and set is kept: through workbooks, new tables and new runs."""

import zipfile

import openpyxl
import pandas as pd
import pytest

import core
from core.runs.run import StoredRun
from core.tasks.match.labels.decisions import Decision
from core.tasks.match.review.exports import export_workbook
from tests import fixtures
from tests.stored.record import FOLDER
from tests.tasks.match.tables import files_of, trained_on

LEFT = {"A1": "Tee", "A2": "Swan chisel 12 mm", "A3": "Crow saw ZQ-5500", "A4": "Robin kettel"}
RIGHT = {"B1": "TEE", "B2": "Swan chisel 12mm", "B3": "Crow saw ZQ5500", "B4": "Robin kettle"}


def catalogues(folder, *sides):
    return files_of(folder, *([["id", "name"], *side.items()] for side in sides or (LEFT, RIGHT)))


def decided(results):
    ids = results.tables.left.ids
    return {ids[row.left]: row.answer for row in results.linkage.reviewed.itertuples()}


def warnings_of(files, earlier, **roles):
    data = fixtures.read("match", *files, journal=earlier.journal.path, **roles)
    return " ".join(data.notices.warnings)


@pytest.fixture
def results(tmp_path):
    return trained_on(tmp_path, catalogues(tmp_path))


@pytest.mark.parametrize(
    ("row", "title"),
    [
        (0, "Tee (NEW)"),
        (1, "SALE! Swan chisel, 12 mm"),
        (2, "Crow saw ZQ-5500 with a spare blade"),
        (2, "Crow ZQ-5500"),
        (3, "Robin kettle"),
    ],
)
def test_a_decision_follows_a_product_that_keeps_its_id(results, tmp_path, row, title):
    results.linkage.record(row, row, False)
    files = catalogues(tmp_path, {"A0": "Wren lamp"} | LEFT | {f"A{row + 1}": title}, RIGHT)
    assert decided(trained_on(tmp_path, files, earlier=results)) == {f"A{row + 1}": False}


def test_ids_that_count_from_one_are_ids_too(tmp_path):
    left = {"1": "Heron drill", "2": "Crow saw"}
    first = trained_on(tmp_path, catalogues(tmp_path, left, RIGHT))
    first.linkage.record(1, 2, False)
    files = catalogues(tmp_path, left | {"2": "Crow saw, restocked"}, RIGHT)
    assert decided(trained_on(tmp_path, files, earlier=first)) == {"2": False}


def test_a_decision_follows_the_twin_whose_title_changed(tmp_path):
    first = trained_on(tmp_path, catalogues(tmp_path, LEFT | {"A5": "Tee"}))
    first.linkage.record(0, 4, False)
    files = catalogues(tmp_path, LEFT | {"A5": "Tee (NEW)"})
    assert decided(trained_on(tmp_path, files, earlier=first)) == {"A1": False}


def test_decisions_that_cannot_follow_are_listed(results, tmp_path):
    for row in range(3):
        results.linkage.record(row, row, True)
    files = catalogues(tmp_path, {"A1": "Tee", "A2": "Swan chisel 18 mm"}, RIGHT)
    later = trained_on(tmp_path, files, earlier=results)
    assert decided(later) == {"A1": True}
    assert "2 earlier decisions cannot be placed" in warnings_of(files, results)
    export_workbook(later.linkage, path := tmp_path / "book.xlsx")
    listed = pd.read_excel(path, "Unplaced decisions", engine="openpyxl")
    assert listed[["left_id", "not_found"]].to_numpy().tolist() == [["A2", "left"], ["A3", "left"]]


def downloaded(results, path):
    export_workbook(results.linkage, path)
    return path


def fill_in(path, **answers):
    book = openpyxl.load_workbook(path)
    for sheet in book:
        names = [cell.value for cell in sheet[1]]
        for row in sheet.iter_rows(min_row=2):
            if answer := answers.get(row[names.index("left_id")].value):
                row[names.index("decision")].value = answer
    book.save(path)


def test_a_newer_decision_stands_against_an_older_workbook(results, tmp_path):
    results.linkage.record(0, 0, True)
    results.linkage.record(3, 3, True)
    path = downloaded(results, tmp_path / "book.xlsx")
    results.linkage.record(0, 0, False)
    results.linkage.record(1, 1, True)
    fill_in(path, A2="no", A3="no", A4="no")

    files = catalogues(tmp_path)
    later = trained_on(tmp_path, files, labels=[path], earlier=results)
    assert decided(later) == {"A1": False, "A2": True, "A3": False, "A4": False}
    warning = warnings_of(files, results, labels=path)
    assert "Kept 2 newer decisions" in warning
    assert "says yes (now no)" in warning


def test_an_older_workbook_does_not_bring_back_what_was_undone(results, tmp_path):
    results.linkage.record(0, 0, True)
    path = downloaded(results, tmp_path / "book.xlsx")
    results.journal.undo(results.journal.to_undo(Decision, lambda entry: True))
    later = trained_on(tmp_path, catalogues(tmp_path), earlier=results)
    assert decided(trained_on(tmp_path, catalogues(tmp_path), labels=[path], earlier=later)) == {}


def test_a_workbook_may_be_corrected_and_given_again(results, tmp_path):
    path, files = downloaded(results, tmp_path / "book.xlsx"), catalogues(tmp_path)
    for answer in ("yes", "no"):
        fill_in(path, A1=answer)
        results = trained_on(tmp_path, files, labels=[path], earlier=results)
        assert decided(results) == {"A1": answer == "yes"}


def test_a_threshold_settings_and_columns_reach_next_months_run(tmp_path):
    def supplier(name, above):
        rows = [*above, ["Nr", "Ware", "Text"], *([*item, "Sold out"] for item in RIGHT.items())]
        return [catalogues(tmp_path)[0], fixtures.write_csv(tmp_path / name, rows)]

    above = [["sku", "name", "price"], ["X1", "An example row", "1"]]
    options = {"right_header_row": 3, "right_title": "Ware", "right_description": "none"}
    run = core.train("match", supplier("march.csv", above), options=options, out=tmp_path / "march")
    StoredRun(run.folder).results().change_policy(threshold=0.83, relation="many-to-one")

    for month, rows in (("april", above), ("may", [])):  # The last has its header at the top.
        files = supplier(f"{month}.csv", rows)
        run = core.train("match", files, from_run=run.folder, out=tmp_path / month)
        linkage = StoredRun(run.folder).results().linkage
        assert (linkage.policy.threshold, linkage.policy.relation) == (0.83, "many-to-one")
        assert linkage.tables.right.texts == list(RIGHT.values())


def test_a_threshold_reaches_the_next_run(tmp_path):
    first = core.train("match", files := catalogues(tmp_path), out=tmp_path / "first")
    StoredRun(first.folder).results().change_policy(threshold=0.83)
    later = core.train("match", files, from_run=first.folder, out=tmp_path / "later")
    assert StoredRun(later.folder).results().linkage.policy.threshold == 0.83


def test_a_stored_runs_journal_still_finds_its_records(tmp_path):
    with zipfile.ZipFile(FOLDER / "format-1" / "match.zip") as stored:
        stored.extractall(tmp_path / "stored")
    linkage = (earlier := StoredRun(tmp_path / "stored").results()).linkage
    left, right = (side.original for side in linkage.tables.sides.values())
    left = left.assign(title=left["title"] + " (NEW)")
    files = files_of(tmp_path, *([[*side], *side.to_numpy().tolist()] for side in (left, right)))
    later = trained_on(tmp_path, files, earlier=earlier).linkage
    assert len(later.labelled) == len(linkage.labelled) > 0

import random
import re
import shutil

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import core
from core.runs.comparison import compare
from core.runs.retraining import retraining_request
from core.runs.workspace import Workspace
from core.tasks.classify.review.corrections import correct
from tests import fixtures
from tests.pages.test_pages import ROOT
from tests.stored.record import FOLDER
from tests.tasks.classify.tables import (
    cells_of,
    labels_of,
    read,
    retrained,
    trained,
    workbook,
    written,
)


def noisy_rows(count=400):
    """Return rows in which every twentieth label is wrong, and the true label of each of those."""
    rng, rows = random.Random(1), fixtures.topic_rows(count)
    rows = [(f"{text} {''.join(rng.choices('abcdefgh', k=9))}", label) for text, label in rows]
    truth = {text: label for text, label in rows[::20] if label != "tools"}
    return [(text, "tools" if text in truth else label) for text, label in rows], truth


def held_out(run):
    return set(run._open().results().predictions.rows["text"])


def wrong_labels_page(run):
    if not (folder := Workspace.local().folder / "runs" / run.folder.name).exists():
        shutil.copytree(run.folder, folder)
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).run()
    app.switch_page("pages/classify.py")
    app.query_params.update(run=folder.name, view="Wrong labels")
    assert not app.run().exception
    return app, core.open_run(folder)


def count_on(app):
    (found,) = (c.value for c in app.caption if re.fullmatch(r"\d+ labels? corrected", c.value))
    return int(found.split()[0])


def corrected_labels(run, tmp_path):
    run.export(tmp_path / "corrected.csv", format="corrected")
    return dict(pd.read_csv(tmp_path / "corrected.csv").to_numpy())


@pytest.mark.parametrize("way", ["the same file", "the corrected file"])
def test_corrections_leave_the_split_as_it_was_and_both_scores_are_given(tmp_path, way):
    rows, truth = noisy_rows()
    run, path = trained(tmp_path, rows, check_labels=False), tmp_path / "t.csv"
    correct(run._open().results().journal, truth, {})
    if way == "the corrected file":
        run.export(path := tmp_path / "corrected.csv", format="corrected")
    again = retrained(run, path)
    assert held_out(again) == held_out(run)
    assert compare({"first": run._open(), "again": again._open()}).same_data

    first, second = (r.manifest["metrics"]["naive-bayes"]["accuracy"] for r in (run, again))
    assert first < second == 1  # The gain is all in the labels, and none of it in the model.
    again.export(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert f"was right on {first:.1%} of them" in report
    assert "the same answers score 100.0%" in report


def test_a_corrected_file_alone_splits_almost_as_the_first_did(tmp_path):
    rows, truth = noisy_rows()
    five = dict(list(truth.items())[:5])
    first = set(read(tmp_path, rows).held_out.texts)
    second = read(tmp_path, [(text, five.get(text, label)) for text, label in rows]).held_out.texts
    assert len(first.difference(second)) <= 5


def test_folds_are_carried_over_to_a_longer_file_unless_the_seed_changes(tmp_path):
    def folds(run):
        return dict(run._open().results().rows[["text", "fold"]].to_numpy())

    rows, _ = noisy_rows(120)
    run = trained(tmp_path, rows[:90], folds=3, check_labels=False)
    longer = written(tmp_path, rows, name="longer.csv")
    assert folds(run).items() < folds(retrained(run, longer)).items()
    assert not folds(run).items() < folds(retrained(run, longer, "other", seed=1)).items()


def test_corrections_and_the_split_outlive_markup_that_an_earlier_run_kept(tmp_path, monkeypatch):
    rows = [(f"{text} &amp; <b>more</b>", label) for text, label in noisy_rows(120)[0]]
    with monkeypatch.context() as patch:
        patch.setattr("core.files.cells.text_of_cell", str)
        run = trained(tmp_path, rows)
    text = next(text for text, label in rows if label != "tools")
    correct(run._open().results().journal, {text: "tools"}, {})
    again = retrained(run, tmp_path / "t.csv")
    assert "Your corrections changed 1 label." in again.manifest["notes"]
    assert held_out(again) == {t.replace("&amp; <b>more</b>", "& more") for t in held_out(run)}


@pytest.mark.parametrize("task", ["classify", "topics"])
def test_a_runs_zip_leaves_out_the_workbooks_other_sheets(task, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame(fixtures.topic_rows(), columns=["text", "label"]).to_excel(book, index=False)
        pd.DataFrame({"pay": [91000]}).to_excel(book, sheet_name="Payroll")
    model, export = {"classify": ("naive-bayes", "corrected"), "topics": ("lda", "shares")}[task]
    run = core.train(task, path, out=tmp_path / "run", models=model, options={"sheet": "Sheet1"})
    run.export(packed := tmp_path / "run.zip")
    workspace = Workspace.local()
    copy = core.open_run(workspace.run(workspace.import_run("run.zip", packed.read_bytes())).folder)
    for opened, has_all_sheets in ((run, True), (copy, False)):
        opened.export(tmp_path / "out.xlsx", format=export)
        assert ("Payroll" in pd.read_excel(tmp_path / "out.xlsx", None)) == has_all_sheets


def test_a_run_that_an_earlier_release_stored_hands_on_its_split(tmp_path):
    path, workspace = FOLDER / "format-1" / "classify.zip", Workspace.local()
    run = core.open_run(workspace.run(workspace.import_run(path.name, path.read_bytes())).folder)
    stored = run._open().results()
    first = stored.rows.iloc[0]
    other = min(set(stored.rows["label"]) - {first["label"]})
    correct(stored.journal, {first["text"]: other}, {})
    assert corrected_labels(run, tmp_path)[first["text"]] == other
    path, out = tmp_path / "corrected.csv", tmp_path / "again"
    again = core.train("classify", path, out=out, from_run=run.folder, models="naive-bayes")
    assert held_out(again) == held_out(run)


@pytest.mark.parametrize("way", ["the same file", "the corrected file"])
def test_after_retraining_corrections_are_counted_listed_and_can_be_undone(tmp_path, way):
    rows, truth = noisy_rows(120)
    run, path = trained(tmp_path, rows), tmp_path / "t.csv"
    correct(run._open().results().journal, truth, {})
    if way == "the corrected file":
        run.export(path := tmp_path / "first.csv", format="corrected")
    app, again = wrong_labels_page(retrained(run, path))
    assert count_on(app) == len(truth) == 4

    next(c for c in app.segmented_control if c.label == "List").set_value("Your corrections").run()
    undo = [button for button in app.button if button.label == "Undo"]
    assert len(undo) == 4
    undo[0].click().run()
    assert count_on(app) == 3
    assert not next(b for b in app.button if b.label.startswith("Retrain")).disabled
    undone, *kept = truth
    assert corrected_labels(again, tmp_path) == dict(rows) | {text: truth[text] for text in kept}
    third = retrained(again, path, "third")._open().results().rows
    assert third.set_index("text")["label"][undone] == "tools"


def test_the_page_retrains_from_the_users_own_workbook_with_its_corrections(tmp_path):
    rows, truth = noisy_rows(60)
    run = core.train("classify", workbook(tmp_path, rows), out=tmp_path / "run", models="svm")
    correct((results := run._open().results()).journal, truth, {})
    request = retraining_request(run._open(), results, Workspace.local(), {})
    assert request.inputs.files[0].read_bytes() == (tmp_path / "tickets.xlsx").read_bytes()
    assert labels_of(request.open_task().read(request.inputs)) == dict(rows) | truth


@pytest.mark.parametrize(
    ("rename", "expected"),
    [
        ("fruit=birds", "birds"),
        ("fruit=life,birds=life", "life"),
        ("BIRDS=fowl", "birds"),
        ("birds=fruit,fruit=birds", "birds"),
    ],
)
def test_a_row_corrected_into_a_merged_class_gets_the_right_label_in_the_file(
    tmp_path, rename, expected
):
    rows = [*fixtures.topic_rows(90), (slip := "the heron wren crow gull swan", "tools")]
    app, run = wrong_labels_page(trained(tmp_path, rows, rename=rename))
    next(button for button in app.button if button.label == "Accept").click().run()
    assert corrected_labels(run, tmp_path) == dict(rows) | {slip: expected}


def test_a_correction_follows_its_class_into_a_later_merge(tmp_path):
    rows = [*fixtures.topic_rows(90), (slip := "the heron wren crow gull swan", "tools")]
    run = trained(tmp_path, rows, check_labels=False)
    correct(run._open().results().journal, {slip: "birds"}, {})
    app, again = wrong_labels_page(retrained(run, tmp_path / "t.csv", rename="birds=fruit"))
    assert count_on(app) == 1
    assert next(b for b in app.button if b.label.startswith("Retrain")).disabled
    assert corrected_labels(again, tmp_path)[slip] == "fruit"


def test_a_corrected_workbook_differs_only_in_the_corrected_cell(tmp_path):
    rows, _ = noisy_rows(60)
    path = workbook(tmp_path, rows)
    run = core.train("classify", path, out=tmp_path / "run", models="naive-bayes")
    correct(run._open().results().journal, {rows[20][0]: "birds"}, {})
    run.export(tmp_path / "out.xlsx", format="corrected")
    corrected = {("Tickets", "C25"): ("birds", "s", "General")}
    assert cells_of(tmp_path / "out.xlsx") == cells_of(path) | corrected

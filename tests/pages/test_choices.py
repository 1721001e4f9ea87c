"""What people choose and answer on a run's page holds on the others, and after a reload."""

import json
import shutil
import time

import pytest

import core
from core.runs.workspace import Workspace
from core.tasks.search.options import JUDGEMENTS, QUERIES
from core.tasks.topics.results import TopicResults
from tests import fixtures
from tests.pages.test_pages import chooser, healthy, opened, stored


def trained_here(task, name, files, **arguments):
    core.train(task, files, out=Workspace.local().folder / "runs" / name, **arguments)
    return Workspace.local().run(name)


def pressed_and_finished(app, label):
    before = Workspace.local().run_ids()
    next(button for button in app.button if button.label == label).click()
    assert not healthy(app).error
    (new,) = set(Workspace.local().run_ids()) - set(before)
    while (run := Workspace.local().run(new)).manifest.is_active:
        time.sleep(0.2)
    assert run.manifest.status == "done", run.manifest.error
    return run


def test_the_chosen_model_and_its_names_survive_a_reload(runs):
    stored(runs, "topics")
    app = opened("topics")
    other = next(key for key in ("lsa", "plsa") if key != chooser(app).value)
    chooser(app).set_value(other)
    healthy(app).text_input[0].set_value("Mine")
    healthy(app)
    app = opened("topics")
    assert (chooser(app).value, app.text_input[0].value) == (other, "Mine")


def test_that_a_run_is_unfit_is_the_pages_first_message(runs, monkeypatch):
    stored(runs, "topics")
    path = Workspace.local().folder / "runs/topics/manifest.json"
    path.write_text(json.dumps(runs["topics"].manifest | {"warnings": ["Something else"]}))
    monkeypatch.setattr(TopicResults, "unfit", lambda self: "It is poor")
    assert [box.value for box in opened("topics").warning] == ["It is poor", "Something else"]


@pytest.mark.parametrize("with_notes", [False, True])
def test_training_topics_again_keeps_settings_columns_and_names(with_notes, tmp_path):
    rows = [
        (f"n{n}", text, f"{label} " * 20) for n, (text, label) in enumerate(fixtures.topic_rows())
    ]
    files = [fixtures.write_csv(tmp_path / "reviews.csv", [("ref", "Said", "Remarks"), *rows])]
    files += [fixtures.write_lines(tmp_path / "notes.txt", ["pear plum"])] * with_notes
    options = {"text_column": "Said", "topics": 3, "max_share": 0.4, "lda.alpha": 0.3}
    first = trained_here("topics", "0", files, models=["lda", "plsa"], options=options)
    other = next(key for key in first.manifest.models if key != first.manifest.best)
    first.results(other).rename(0, "Mine")
    app = opened("topics", view="How many")
    chooser(app).set_value(other)
    again = pressed_and_finished(healthy(app), "Train again")
    for field in ("settings", "options", "inputs", "counts"):
        assert getattr(again.manifest, field) == getattr(first.manifest, field)
    assert chooser(opened("topics", run=again.id)).value == other
    again.export(tmp_path / "shares.csv", other, "shares")
    header = (tmp_path / "shares.csv").read_text("utf-8-sig").splitlines()[0]
    assert ",Mine," in header
    assert with_notes or header.startswith("ref,Said,Remarks,topic,")
    assert len(core.open_run(again.folder).apply(files[0])) == len(rows)


def test_learning_from_judgements_keeps_the_files_names_and_texts(tmp_path):
    given = fixtures.search_inputs(tmp_path)
    notes = fixtures.write_lines(tmp_path / "notes.txt", ["Use <b>bold</b> &amp; more"])
    roles = {
        "queries": given[QUERIES],
        "labels": given[JUDGEMENTS],
        "options": {"features": "offline"},
    }
    first = trained_here("search", "0", [*given.files, notes], models="ltr-pairwise", **roles)
    app = opened("search", view="Learned weights")
    again = pressed_and_finished(app, "Learn from all the judgements")
    assert again.manifest.inputs == first.manifest.inputs
    assert again.manifest.metrics == first.manifest.metrics
    assert again.results().collection.texts == first.results().collection.texts


def test_the_headline_and_the_comparison_follow_the_judgements(tmp_path):
    texts = ["owl", "owl owl owl owl barn", "sky", "sea", "field mice hide in tall grass"]
    path = fixtures.write_lines(tmp_path / "t.txt", texts)
    trained_here("search", "a", path, models=["bm25", "tfidf"])
    (app := opened("search")).text_input[0].set_value("owl")
    healthy(app).pills("a-bm25-2").set_value("Relevant")
    assert [title.value for title in healthy(app).subheader] == ["BM25", "TF-IDF cosine"]
    assert any("100%</strong><span>as good as" in html.proto.body for html in app.get("html"))
    assert (chooser(app).value, chooser(app).options) == ("tfidf", ["BM25", "TF-IDF cosine (best)"])
    app = opened("runs")
    app.multiselect[0].set_value(["a"])
    scores, figures = (table.value for table in healthy(app).dataframe)
    assert scores[["model", "ndcg_at_10"]].iloc[0].tolist() == ["TF-IDF cosine", 1]
    assert figures.set_index("Figure").iloc[:, 0]["Relevant hits"] == "1"


def test_matching_runs_without_labels_are_compared_by_their_piles_and_rules(tmp_path):
    run = trained_here("match", "a", fixtures.product_files(tmp_path, 20)[:2])
    shutil.copytree(run.folder, run.folder.with_name("b"))
    run.results().linkage.record(0, 0, False)
    app = opened("runs")
    app.multiselect[0].set_value(["a", "b"])
    tables = [table.value for table in healthy(app).dataframe if "Figure" in table.value]
    figures = tables[0].set_index("Figure")
    assert figures.loc["Matched"].nunique() == 2
    assert figures.index.str.contains("threshold", case=False).any()

"""A model that is exported without its texts answers as before, and gives none of them away."""

import io
import re
import warnings
import zipfile

import pandas as pd
import pytest

import core
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from tests import fixtures
from tests.pages.test_pages import healthy, opened

NEW = ["apple pear", "the hammer saw", "every crow", ""]
SECRET = "quorn vexed jabot mirth sylph glyph".split()


def handed_over(run, folder, model=None):
    run.export(path := folder / "model.zip", format="model", model=model)
    workspace = Workspace.local()
    return core.open_run(workspace.run(workspace.import_run(path.name, path.read_bytes())).folder)


def contents(path):
    """All that a ZIP holds, with each table's columns written out in their order."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            data = archive.read(name)
            if name.endswith(".parquet"):
                yield from (
                    " ".join(map(str, c)) for _, c in pd.read_parquet(io.BytesIO(data)).items()
                )
            else:
                yield data.decode("latin-1")


def everything_said(run, model):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        answer, table = run.ask("apple", model=model), run.apply(NEW, model=model)
    unfit = {str(w.message) for w in caught if "not fit" in str(w.message)}
    return answer, table.round(5).to_csv(), unfit


@pytest.mark.parametrize(
    ("task", "model"),
    [
        ("classify", "blend"),
        ("classify", "bilstm"),
        ("classify", "majority"),
        ("vectors", "skipgram"),
        ("topics", "lda"),
        ("lm", "char-lstm"),
        ("lm", "letter-lstm"),
        ("tag", "cnn"),
        ("translate", "attention"),
    ],
)
def test_it_answers_as_the_whole_run_does(runs, task, model, tmp_path):
    copy = handed_over(runs[task], tmp_path, model)
    assert (copy.manifest["models"], copy.manifest["has_texts"]) == ([model], False)
    assert everything_said(copy, model) == everything_said(runs[task], model)
    copy.export(tmp_path / "report.html")
    assert model in (tmp_path / "report.html").read_text("utf-8")
    app = opened(task)
    assert "without the texts" in app.info[0].value
    app.text_area[0].set_value("apple")
    assert not healthy(app).error


@pytest.mark.parametrize(
    ("task", "model", "options"),
    [
        ("classify", "nbsvm", {}),
        ("classify", "kim-cnn", {"epochs": 1}),
        ("classify", "self-training", {"classes": list(fixtures.TOPICS), "reads_by": "words"}),
        ("vectors", "ppmi", {"min_count": 1}),
        ("topics", "lsa", {"topics": 3}),
        ("lm", "word-lstm", {"epochs": 1, "hidden": 8, "min_count": 1}),
        ("tag", "most-frequent", {}),
        ("tag", "cnn", {"epochs": 1}),
    ],
)
def test_no_three_words_of_a_text_are_in_it(task, model, options, tmp_path):
    rows = [(f"{' '.join(SECRET)} {text}", label) for text, label in fixtures.topic_rows(3)]
    given = fixtures.write_csv(
        tmp_path / "quorn vexed jabot.csv", [("text", "label"), *rows, *fixtures.topic_rows(seed=1)]
    )
    if task == "tag":
        sentences = [[(word, "O") for word in SECRET]] * 3 + fixtures.tagged_sentences()
        given = fixtures.conll_file(tmp_path, sentences)
    run = core.train(task, given, out=tmp_path / "run", models=model, options=options)
    run.export(tmp_path / "whole.zip")
    run.export(tmp_path / "model.zip", format="model")
    phrase = re.compile("|".join(r"\W+".join(SECRET[n : n + 3]) for n in range(4)))
    assert any(map(phrase.search, contents(tmp_path / "whole.zip")))
    assert not any(map(phrase.search, contents(tmp_path / "model.zip")))


def test_a_labelling_run_hands_over_all_that_it_has_learnt_since(tmp_path):
    options = {"classes": list(fixtures.TOPICS), "reads_by": "words"}
    run = core.train(
        "classify", [t for t, _ in fixtures.topic_rows()], out=tmp_path / "run", options=options
    )
    results, truth = StoredRun(run.folder).results(), dict(fixtures.topic_rows())
    for card in results.next_cards(40):
        results.answer(card.key, truth[card.text])
    copy = handed_over(run, tmp_path)
    assert copy.apply(["plum grape", "crow gull"])["predicted"].tolist() == ["fruit", "birds"]
    assert everything_said(copy, None) == everything_said(run, None)
    assert copy.leaderboard()["accuracy"][0] == run.leaderboard()["accuracy"][0]


def test_topics_keep_their_names_and_what_needs_texts_says_so(runs, tmp_path):
    run = core.open_run(fixtures.copied(runs["topics"], tmp_path))
    for topic in range(3):
        StoredRun(run.folder).results().rename(topic, f"Named {topic}")
    copy = handed_over(run, tmp_path)
    assert copy.ask("apple")[0][0].startswith("Named")
    with pytest.raises(core.InputError, match="exported without them"):
        copy.table("concordance", "apple")


@pytest.mark.parametrize(
    ("task", "model", "name", "file_format", "cause"),
    [
        ("search", None, "a.zip", "model", "answers from its data"),
        ("lm", "kneser-ney", "a.zip", "model", "made of its texts' phrases"),
        ("classify", None, "a.csv", "model", "is a ZIP"),
        ("classify", None, "a.zip", "modle", "no format “modle”"),
        ("topics", None, "a.zip", "standalone", "only classifiers"),
        ("classify", "bilstm", "a.zip", "standalone", "cannot run without Wordbench"),
    ],
)
def test_what_cannot_be_handed_over_is_refused(
    runs, task, model, name, file_format, cause, tmp_path
):
    with pytest.raises(core.InputError, match=cause):
        runs[task].export(tmp_path / name, format=file_format, model=model)
    assert not (tmp_path / name).exists()

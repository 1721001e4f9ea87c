"""Data frames and lists of strings, wherever a file goes."""

import numpy as np
import pandas as pd
import pytest

import core
from core.runs.jobs import Job
from tests import fixtures

TEXTS, LABELS = map(list, zip(*fixtures.topic_rows(), strict=True))
QUICK = {"models": "naive-bayes"}


def test_a_frame_and_lists_train_what_their_file_does(tmp_path):
    frame = pd.DataFrame({"text": TEXTS, "label": pd.Categorical(LABELS), 3: [1, "a"] * 120})
    ways = [
        (fixtures.labelled_file(tmp_path), ()),
        (frame, ()),
        ([frame[:100], frame[100:]], ()),
        (TEXTS, LABELS),
        (np.array(TEXTS), pd.Series(LABELS, index=range(500, 740))),
    ]
    answers = [
        core.train("classify", given, labels=labels, out=tmp_path / str(n), **QUICK).ask("saw pear")
        for n, (given, labels) in enumerate(ways)
    ]
    assert answers == [answers[0]] * len(ways)
    assert not list(tmp_path.glob("1/jobs/**/*.parquet"))


def test_labels_may_be_numbers_or_several(tmp_path):
    numbers = [list(fixtures.TOPICS).index(label) for label in LABELS]
    run = core.train("classify", TEXTS, labels=numbers, out=tmp_path / "a", **QUICK)
    assert run.ask("heron")[0][0] == "2"
    sets = [
        [label, "red"] if "apple" in text else [label]
        for text, label in zip(TEXTS, LABELS, strict=True)
    ]
    run = core.train("classify", TEXTS, labels=sets, out=tmp_path / "b", **QUICK)
    assert {label for label, _ in run.ask("apple")} == {*fixtures.TOPICS, "red"}


def test_a_frame_comes_back_with_its_index_its_types_and_its_blank_rows(runs):
    cells = {
        "text": [None, "apple pear", "", "saw drill", None],
        "n": [np.nan, 1.5, np.nan, 2, np.nan],
    }
    frame = pd.DataFrame(cells, index=list("vwxxz"))
    labelled = runs["classify"].apply(frame, model="nbsvm")
    pd.testing.assert_frame_equal(labelled[["text", "n"]], frame)
    assert labelled["predicted"].tolist() == ["", "fruit", "", "tools", ""]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "task", ["classify", "topics", "vectors", "lm", "tag", "translate", "corpus"]
)
def test_a_list_of_strings_gets_a_row_for_each(runs, task):
    texts = ["apple pear\nplum", "text", "", "the saw, the drill"]
    result = runs[task].apply(texts)
    assert result["text"].tolist() == texts
    assert result.shape[1] > 1


def test_two_frames_are_matched_and_a_list_is_searched_for(runs, tmp_path):
    left, right = (pd.read_csv(path, dtype=str) for path in fixtures.product_files(tmp_path)[:2])
    run = core.train("match", [left.set_index("sku"), right], out=tmp_path / "run")
    run.export(tmp_path / "matches.csv")
    assert ["0007", "R7"] in pd.read_csv(tmp_path / "matches.csv", dtype=str).iloc[
        :, :2
    ].to_numpy().tolist()
    assert len(runs["search"].apply(["apple pear", "saw drill"], model="bm25")) > 2


def test_strings_that_name_files_are_still_files_and_a_series_never_is(runs, tmp_path):
    path = str(fixtures.labelled_file(tmp_path))
    assert len(runs["classify"].apply([path], model="nbsvm")) == len(TEXTS)
    with pytest.raises(core.InputError, match=r"missing\.csv"):
        runs["classify"].apply(["missing.csv"])
    assert len(runs["vectors"].apply(["apple", "S/M", "n/a"])) == 3
    for nothing in ([], pd.DataFrame({"text": []})):
        with pytest.raises(core.InputError, match="Give at least one"):
            runs["classify"].apply(nothing)
    assert len(runs["vectors"].apply(pd.Series([path, "apple"]))) == 2


@pytest.mark.parametrize("question", [["apple"], pd.Series(["apple"]), None, 3, b"apple"])
def test_ask_refuses_all_but_a_string(runs, question):
    with pytest.raises(core.InputError, match=f"type {type(question).__name__}.*use apply"):
        runs["classify"].ask(question)


@pytest.mark.parametrize(
    ("given", "labels", "cause"),
    [
        (3, (), "type int"),
        ({"a": 1}, (), "type dict"),
        (["a", 2], (), "type int"),
        (TEXTS, ["a"], "there are 1, for 240"),
    ],
)
def test_other_things_are_refused_before_training(given, labels, cause, tmp_path):
    with pytest.raises(core.InputError, match=cause):
        core.train("classify", given, labels=labels, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_run_on_a_frame_can_be_resumed(tmp_path, monkeypatch):
    def cancelled(job, watch):
        job.cancel()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Job, "_supervise", cancelled)
        with pytest.raises(KeyboardInterrupt):
            core.train("classify", TEXTS, labels=LABELS, out=tmp_path / "run", **QUICK)
    (run := core.open_run(tmp_path / "run")).resume()
    assert run.ask("apple")[0][0] == "fruit"

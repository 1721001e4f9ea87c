"""Several labels to a text: reading them, learning them, and giving them back."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import core
from core.errors import InputError
from core.tasks.classify.catalogue import BASELINE, CLASSIFY
from core.tasks.classify.decoders import SeveralLabels
from core.tasks.classify.metrics import Scores
from tests import fixtures
from tests.tasks.classify.tables import (
    in_cells,
    labels_of,
    mixed_rows,
    read,
    retrained,
    trained,
    written,
)

NAMES = sorted(fixtures.TOPICS)


def in_columns(rows, yes="1", no="0"):
    return [(text, *(yes if name in topics else no for name in NAMES)) for text, topics in rows]


@pytest.mark.parametrize(
    "ticks", [("1", "0"), ("x", ""), ("TRUE", "FALSE"), ("1.0", "0.0"), ("1E+00", "0E+00")]
)
def test_a_column_for_each_label_reads_as_a_cell_of_them_does(tmp_path, ticks):
    rows = mixed_rows(60)
    by_cell = read(tmp_path, in_cells(rows))
    by_column = read(tmp_path, in_columns(rows, *ticks), ("text", *NAMES))
    assert labels_of(by_column) == labels_of(by_cell) == dict(in_cells(rows))
    assert by_column.fold.tolist() == by_cell.fold.tolist()


def test_a_row_of_zeros_has_no_label_and_a_row_of_blanks_is_unlabelled(tmp_path):
    rows = [*in_columns(mixed_rows(60)), ("hello there", 0, 0, 0), ("not read yet", "", "", "")]
    labels = labels_of(read(tmp_path, rows, ("text", *NAMES)))
    assert labels["hello there"] == ""
    assert "not read yet" not in labels


def test_a_cell_that_is_no_tick_is_refused_by_its_row(tmp_path):
    rows = [*in_columns(mixed_rows(20)), ("hello", "maybe", 0, 0)]
    with pytest.raises(InputError, match="row 22 has “maybe” under “birds”"):
        read(tmp_path, rows, ("text", *NAMES))


@pytest.mark.parametrize(
    "cells",
    [
        ["Hardware, other", "Hardware", "Software, other", "Software", "Other"],
        ["Hardware, other", "Hardware, other; Billing", "Billing", "Hardware"],
        ["Hardware, other", "Hardware, laptops", "Software, other", "Software, laptops"],
    ],
)
def test_a_class_with_a_comma_in_its_name_stays_one_class(tmp_path, cells):
    data = read(tmp_path, [(f"text{n}", cell) for n, cell in enumerate(cells * 3)])
    assert set(data.labels) == {label for cell in cells for label in cell.split("; ")}


def test_such_a_class_stays_whole_in_a_list_with_commas(tmp_path):
    cells = ["Hardware, other", "Billing, Hardware, other", "Hardware, other, Refund", "Billing"]
    cells += ["Refund", "Billing, Refund"]
    data = read(tmp_path, [(f"text{n}", cell) for n, cell in enumerate(cells)])
    assert set(data.labels) == {"Hardware, other", "Billing", "Refund"}
    assert labels_of(data)["text2"] == "Hardware, other; Refund"


def test_one_stray_cell_does_not_give_every_text_several_labels(tmp_path):
    rows = [*fixtures.topic_rows(), (text := "a pear and a saw", "tools; fruit")]
    assert labels_of(read(tmp_path, rows))[text] == "tools"
    assert labels_of(read(tmp_path, rows, several_labels="each"))[text] == "fruit; tools"


def test_rows_with_no_ticks_go_out_as_a_queue_and_come_back(tmp_path):
    rows = [*in_columns(mixed_rows(60)), (text := "a pear and a saw", "", "", "")]
    run = trained(tmp_path, rows, header=("text", *NAMES))
    run.export(queue := tmp_path / "queue.csv", format="queue")
    assert pd.read_csv(queue)["text"].tolist() == [text]
    pd.read_csv(queue).assign(label="tools; fruit").to_csv(queue, index=False)
    again = core.train(
        "classify", tmp_path / "t.csv", labels=queue, from_run=run.folder, out=tmp_path / "again"
    )
    learnt = again._open().results().rows.set_index("text")["label"].to_dict()
    assert learnt == dict(in_cells(mixed_rows(60))) | {text: "fruit; tools"}


def test_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.random((400, 5)) < [0.5, 0.3, 0.1, 0.1, 0.03]
    given = truth ^ (rng.random(truth.shape) < 0.1)
    found = Scores(truth, given, np.arange(400), SeveralLabels("abcde")).metrics()
    for average in ("macro", "micro"):
        assert found[f"{average}_f1"] == pytest.approx(f1_score(truth, given, average=average))


def test_a_rare_label_gets_a_lower_threshold_and_so_a_better_f1():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 2))
    truth = rng.logistic(size=scores.shape) < 1.5 * scores + [0, -4]
    decoder = SeveralLabels("ab").fit(scores[::2], truth[::2])
    logits, truth = decoder.logits(scores[1::2]), truth[1::2]
    np.testing.assert_allclose(decoder.probabilities(logits).mean(0), truth.mean(0), atol=0.02)
    ours, at_half = (f1_score(truth, g, average=None) for g in (decoder.decide(logits), logits > 0))
    assert ours[1] > at_half[1] + 0.1


@pytest.mark.parametrize(
    "key",
    ["naive-bayes", "logistic", "ridge", "svm", "nbsvm", "fasttext", "decision-tree", "blend"]
    + [
        pytest.param(key, marks=pytest.mark.slow)
        for key in ("random-forest", "mlp", "paragraph-vector", "kim-cnn", "capsules", "recursive")
    ],
)
def test_each_kind_of_model_learns_each_label(tmp_path, key):
    smaller = {"epochs": 12, "filters": 24, "hidden": 32, "dimensions": 32, "embeddings": "random"}
    values = {n: v for n, v in smaller.items() if n in CLASSIFY.model(key).options.model_fields}
    rows = in_cells(mixed_rows())
    run = trained(tmp_path, rows, [BASELINE, key], check_labels=False, **values)
    scores = {key: found["macro_f1"] for key, found in run.manifest["metrics"].items()}
    assert scores[BASELINE] < 0.3
    assert scores[key] > 0.8  # Giving every label always would score 0.62.


def test_a_new_file_gets_any_number_of_labels_and_each_is_explained(tmp_path):
    greetings = [(f"hello {word}", 0, 0, 0) for word in "there again you all friend sir".split()]
    run = trained(tmp_path, in_columns(mixed_rows()) + greetings * 3, "svm", ("text", *NAMES))
    texts = ["pear plum apple saw drill hammer", "crow swan owl", "hello there"]
    new = written(tmp_path, zip(texts), ("text",), "new.csv")
    assert run.apply(new)["predicted"].tolist() == ["fruit; tools", "birds", ""]
    model = run._open().results().model
    for label in ("fruit", "tools"):
        assert max(model.explain(texts[0], label), key=lambda w: w[1])[0] in fixtures.TOPICS[label]


@pytest.mark.parametrize("are_columns", [False, True])
def test_a_missing_label_is_suspected_corrected_and_learnt(tmp_path, are_columns):
    rows = [*mixed_rows(), (text := "apple pear plum crow swan owl apple crow", ["fruit"])]
    header = ("text", *NAMES) if are_columns else ("text", "label")
    run = trained(tmp_path, (in_columns if are_columns else in_cells)(rows), "svm", header)
    results = run._open().results()
    assert results.suspects().iloc[0][["text", "suggested"]].tolist() == [text, "birds; fruit"]

    results.review().correct(text, "birds; fruit")
    run.export(tmp_path / "corrected.csv", format="corrected")
    last = pd.read_csv(tmp_path / "corrected.csv", dtype=str).iloc[-1].tolist()
    assert last == [text, *(["1", "1", "0"] if are_columns else ["birds; fruit"])]
    learnt = retrained(run, tmp_path / "t.csv")._open().results().rows.set_index("text")
    assert learnt["label"][text] == "birds; fruit"

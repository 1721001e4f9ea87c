import random
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax
from scipy.stats import binomtest
from sklearn.metrics import f1_score

import core
from core.tasks.classify.decoders import OneClass
from core.tasks.classify.label_sets import as_mask
from core.tasks.classify.metrics import Scores, mcnemar_p
from core.tasks.classify.predictions import Predictions
from core.tasks.classify.training.decoding import choose_members
from core.tasks.classify.training.trainer import Trainer
from tests import fixtures
from tests.tasks.classify.tables import read, trained, written


def drawn_from(logits):
    return (logits + np.random.default_rng(1).gumbel(size=logits.shape)).argmax(axis=1)


def metrics(y, predicted, groups):
    return Scores(as_mask(y, 4), as_mask(predicted, 4), groups, OneClass("abcd")).metrics()


def test_calibration_recovers_a_known_temperature():
    logits = np.random.default_rng(0).normal(size=(5000, 3))
    assert OneClass("abc").fit(logits, drawn_from(2 * logits)).scale == pytest.approx(2, rel=0.1)


def test_a_blend_recovers_known_weights_and_leaves_noise_out():
    logs = log_softmax(np.random.default_rng(0).normal(size=(3, 5000, 3)), axis=2)
    weights = choose_members(
        OneClass("abc"), logs, drawn_from(1.5 * logs[0] + 0.5 * logs[2]), most=3
    )
    assert weights.tolist() == [pytest.approx(1.5, abs=0.1), 0, pytest.approx(0.5, abs=0.1)]


def test_scores_agree_with_scikit_learn_and_scipy():
    rng = np.random.default_rng(0)
    y, rows = rng.integers(3, size=300), np.arange(300)
    first, second = (np.where(rng.random(300) < share, y, 3) for share in (0.8, 0.7))
    found = metrics(y, first, rows)
    assert found["macro_f1"] == pytest.approx(f1_score(y, first, average="macro"))
    assert found["macro_f1_low"] < found["macro_f1"] < found["macro_f1_high"]
    interval = binomtest((y == first).sum(), 300).proportion_ci(method="wilson")
    assert (found["accuracy_low"], found["accuracy_high"]) == pytest.approx(interval, abs=1e-4)
    expected = binomtest(((first == y) & (second != y)).sum(), (first != second).sum()).pvalue
    assert mcnemar_p(first == y, second == y, rows) == pytest.approx(expected)


def test_repeats_narrow_no_interval_and_lower_no_p():
    y, predicted, groups = np.arange(40) % 2, np.arange(40) % 4 // 3, np.arange(40)
    repeated = [np.repeat(array, 5) for array in (y, predicted, groups)]
    assert metrics(*repeated) == pytest.approx(metrics(y, predicted, groups))
    once = mcnemar_p(y == predicted, y == 0, groups)
    assert mcnemar_p(repeated[0] == repeated[1], repeated[0] == 0, repeated[2]) == once


def test_the_cutoff_is_the_lowest_confidence_that_keeps_the_precision():
    table = pd.DataFrame({"label": "a", "predicted": list("aabaabbb")})
    table["confidence"] = [0.99, 0.9, 0.8, 0.7, 0.6, 0.5, 0.5, 0.4]
    found = [Predictions(table).cutoff(precision) for precision in (0.95, 0.8)]
    assert [(c.confidence, c.coverage) for c in found] == [(0.9, 0.25), (0.6, 0.625)]
    assert Predictions(table[2:]).cutoff(0.9).coverage == 0


def test_no_fit_or_tuning_sees_the_texts_that_it_is_scored_on(tmp_path, monkeypatch):
    data, seen, asked = read(tmp_path, fixtures.topic_rows(), folds=3), {}, []
    real_fit, predict = Trainer.fit, Trainer.predict

    def fit(trainer, spec, options, train, *rest, **named):
        seen[model := real_fit(trainer, spec, options, train, *rest, **named)] = set(train.texts)
        return model

    def ask(trainer, model, texts):
        asked.append(seen[model] & set(texts))
        return predict(trainer, model, texts)

    monkeypatch.setattr(Trainer, "fit", fit)
    monkeypatch.setattr(Trainer, "predict", ask)
    kept = fixtures.fit("classify", "svm", data)
    assert asked == [set()] * (3 * 4 + 1)
    assert seen[kept] == set(data.rows.texts)


def test_repeated_texts_with_random_labels_score_at_chance_and_warn(tmp_path):
    rng = random.Random(0)
    texts = [(f"note {rng.random()} about {rng.random()}", rng.choice("ab")) for _ in range(100)]
    spellings = [str, str.upper, str.title, lambda t: f" {t} ", lambda t: t.replace(" ", "  ")]
    rows = [(spell(text), label) for text, label in texts for spell in spellings]
    manifest = trained(tmp_path, rows, ["naive-bayes", "svm", "blend"]).manifest
    assert all(found["accuracy"] < 0.75 for found in manifest["metrics"].values())
    assert "does not beat the baseline" in manifest["warnings"][0]


def test_a_class_that_a_fold_lacks_is_a_mistake_and_no_failure(tmp_path):
    rows = [*fixtures.topic_rows(60), ("one lone stone", "rocks")]
    run = trained(tmp_path, rows, ["majority", "nbsvm", "fasttext", "blend"], folds=3)
    assert run.manifest["metrics"]["blend"]["accuracy"] == pytest.approx(60 / 61)
    assert len(run.ask("lone stone", model="blend")) == 4


def test_the_leaderboard_says_which_models_are_worse(runs):
    board = runs["classify"].leaderboard().set_index("model")
    assert board["p_value"]["majority"] < 0.001 < 0.05 < board["p_value"]["nbsvm"]
    assert (board[["per_second", "seconds"]] > 0).all(axis=None)
    assert board["megabytes"]["bilstm"] > board["megabytes"]["majority"]


@pytest.mark.worker  # The hub's client reads its variables once, as it is imported.
def test_without_a_network_recommended_runs_what_it_can_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    manifest = core.train(
        "classify", written(tmp_path, fixtures.topic_rows()), out=tmp_path / "run"
    ).manifest
    assert set(manifest["planned"]) - set(manifest["models"]) == {"encoder"}
    assert manifest["warnings"][0].startswith("Left out encoder, because of intfloat/e5-small-v2")


def test_a_model_that_is_no_better_than_the_baseline_says_so_before_all_else(tmp_path):
    rng = random.Random(0)
    rows = [(text, rng.choice("ab")) for text, _ in fixtures.topic_rows(200)]
    run = trained(tmp_path, [*rows, ("a lone stone", "rocks")])
    first, *others = run.manifest["warnings"]
    assert first.startswith("naive-bayes is not fit to use")
    assert any("“rocks” (1)" in warning for warning in others)
    with pytest.warns(UserWarning, match="naive-bayes is not fit to use"):
        run.apply(tmp_path / "t.csv")


def test_a_model_that_beats_the_baseline_but_is_mostly_wrong_is_unfit(tmp_path):
    rng = random.Random(0)
    rows = [(text, f"{topic} {rng.randrange(4)}") for text, topic in fixtures.topic_rows(900)]
    assert "it is wrong on 7" in trained(tmp_path, rows).manifest["warnings"][0]


def test_a_good_model_is_fit_though_the_baseline_beside_it_is_not(runs):
    run = runs["classify"]._open()
    assert run.results("nbsvm").unfit() is None
    assert run.results("majority").unfit().startswith("majority is not fit to use")


def test_the_manifest_the_methods_and_the_report_give_the_value_that_tuning_chose(tmp_path):
    rng = random.Random(0)
    words = {label: [f"{label}{n}" for n in range(size)] for label, size in (("a", 40), ("b", 300))}
    labels = rng.choices("ab", [9, 1], k=600)
    run = trained(tmp_path, [(" ".join(rng.choices(words[c], k=3)), c) for c in labels], folds=2)
    (chosen,) = re.findall(r"Tuning chose smoothing=([\d.]+)\.", str(run.manifest["notes"]))
    assert run.manifest["options"]["naive-bayes"]["smoothing"] == float(chosen) != 0.5
    run.export(tmp_path / "methods.txt", format="methods")
    run.export(tmp_path / "report.html")
    for name in ("methods.txt", "report.html"):
        found = re.findall(r"smoothing=(\d+\.\d+)", (tmp_path / name).read_text("utf-8"))
        assert set(found) == {chosen}

"""Next month's file: texts that fit no class, and the classes' shares."""

import datetime
import random

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax

from core.errors import Notices
from core.samples.catalogue import SAMPLES
from core.tasks.classify.features.familiarity import familiarity, familiarity_arrays
from core.tasks.classify.label_sets import as_mask
from core.tasks.classify.new_files.quantification import Quantifier
from core.tasks.classify.rejection import fit_rejection
from tests import fixtures
from tests.tasks.classify.tables import trained, written

STRANGERS = {
    "weather": "rain snow wind frost hail".split(),
    "music": "harp drum flute oboe".split(),
}


def strangers(subject):
    """Write texts that have one known word among new ones."""
    rng = random.Random(0)
    return [" ".join(["apple", *rng.choices(STRANGERS[subject], k=8)]) for _ in range(6)]


def dashboard_of(run, path):
    results = run._open().results()
    return results.dashboard(results.apply((path,), Notices()))


def test_texts_unlike_any_in_training_get_no_label_and_are_grouped(tmp_path):
    run = trained(tmp_path, fixtures.topic_rows())
    texts = ["pear plum and apple", *strangers("weather"), *strangers("music")]
    new = written(tmp_path, zip(texts), ("text",), "new.csv")
    table = run.apply(new)
    assert table["predicted"].tolist() == ["fruit"] + [""] * 12
    assert table["needs_review"].tolist() == [0] + [1] * 12
    for rows, subject in ((slice(1, 7), "weather"), (slice(7, 13), "music")):
        (name,) = set(table["possible_class"][rows])
        assert name.split(", ")[0] in STRANGERS[subject]
    assert set(run.apply(new, options={"unfamiliar": "labelled"})["predicted"]) == {"fruit"}

    found = dashboard_of(run, new)
    assert found.new_classes()["texts"].tolist() == [6, 6]
    assert found.to_check()["text"].tolist() == texts[1:]


def test_among_many_classes_a_torn_answer_counts_against_a_text_and_among_few_it_does_not():
    rng = np.random.default_rng(0)
    for count, is_rejected in ((3, False), (30, True)):
        y, familiarity = np.arange(3000) % count, rng.normal(0.7, 0.05, 3000)
        logits = log_softmax(rng.normal(size=(3000, count)) + 12 * as_mask(y, count), axis=1)
        rejection = fit_rejection(logits, familiarity, y >= 0, y, are_broad=False)
        assert rejection.rejects(logits, familiarity).mean() <= 0.01
        torn = np.full((1, count), -np.log(count))
        assert rejection.rejects(torn, np.array([0.7])) == [is_rejected]
        assert rejection.rejects(logits, np.full(3000, 0.1)).all()


def test_familiarity_is_about_the_subject_and_not_the_wording():
    rng = np.random.default_rng(0)
    centres, wordings = rng.normal(size=(6, 40)), 3 * rng.normal(size=(3, 40))

    def vectors(y):
        return (
            centres[y] + rng.normal(size=(len(y), 3)) @ wordings + rng.normal(0, 0.3, (len(y), 40))
        )

    y = np.arange(300) % 5
    arrays = familiarity_arrays(vectors(y), as_mask(y, 5), "subject")
    known, strange = (familiarity(vectors(classes), arrays) for classes in (y, np.full(100, 5)))
    assert np.quantile(strange, 0.9) < np.quantile(known, 0.05)


def test_familiarity_survives_rounding_when_each_class_repeats_one_text():
    vectors, y = np.random.default_rng(0).normal(size=(25, 384)), np.arange(3_000) % 5
    exact, rounded = (
        familiarity(x[5:], familiarity_arrays(x[y], as_mask(y, 5), "subject"))
        for x in (vectors, vectors.astype(np.float32))
    )
    np.testing.assert_allclose(rounded, exact, atol=0.15)


@pytest.mark.slow
@pytest.mark.download
@pytest.mark.data
def test_with_few_classes_the_encoder_refuses_texts_of_another_kind(tmp_path, public_data):
    tickets = pd.read_csv(SAMPLES["tickets"].fetch().files[0]).sample(frac=1, random_state=0)
    run = trained(tmp_path, tickets[["text", "team"]][:400].to_numpy(), "encoder", tune="none")
    news = pd.read_csv(public_data / "classification/ag-news-7600/all.csv")["text"][:40]
    new = written(tmp_path, zip([*news, *tickets["text"][400:]]), ("text",), "new.csv")
    is_refused = run.apply(new)["predicted"] == ""
    assert is_refused[:40].mean() > 0.7
    assert is_refused[40:].mean() < 0.02


@pytest.mark.parametrize("are_sets", [False, True])
def test_corrected_shares_undo_a_known_confusion_and_their_interval_holds(are_sets):
    rng, shares, held = np.random.default_rng(0), np.array([0.1, 0.6, 0.3]), 0

    def answered(y):  # A third of the second class is taken for the first.
        return as_mask(np.where((y == 1) & (rng.random(len(y)) < 1 / 3), 0, y), 3)

    for _ in range(20):
        y = np.arange(900) % 3
        quantifier = Quantifier(as_mask(y, 3), answered(y), are_sets=are_sets)
        counted = answered(rng.choice(3, 2000, p=shares)).mean(axis=0)
        assert counted[0] > 0.25
        np.testing.assert_allclose(quantifier.shares(counted), shares, atol=0.09)
        low, high = quantifier.interval(counted, 2000)
        held += ((low <= shares) & (shares <= high)).sum()
    assert held >= 51


def test_the_dashboard_follows_a_class_that_grows_and_sees_no_change_where_there_is_none(tmp_path):
    run, rows = trained(tmp_path, fixtures.topic_rows()), fixtures.topic_rows(300, seed=1)
    assert (
        not dashboard_of(run, written(tmp_path, rows, name="same.csv")).shares["has_changed"].any()
    )

    march = [(datetime.date(2026, 3, 1 + n % 28), text) for n, (text, _) in enumerate(rows)]
    december = [("2026-12-05", text) for text, topic in rows if topic == "tools"] * 3
    new = written(tmp_path, march + december, ("Opened", "text"), "new.csv")
    found = dashboard_of(run, new)
    assert (
        "“tools” has changed most: from 33.3% in training to about 66.7%" in found.largest_change()
    )
    assert found.over_time()["tools"].tolist() == pytest.approx([1 / 3, 1])

    run.apply(new, to=tmp_path / "overview.html")
    assert "2026-12-01" in (tmp_path / "overview.html").read_text("utf-8")

"""Lopsided classes, and ratings."""

import random

import numpy as np
import pandas as pd
import pytest

import core
from core.errors import InputError
from core.runs.request import Request
from core.tasks.classify.decoders import Rating
from core.tasks.contract import Inputs
from tests import fixtures
from tests.tasks.classify.tables import read, trained, written

MOODS = "dreadful awful poor weak fair decent good fine superb perfect".split()


def reviews(spell=str, shares=(1, 1, 1, 1, 1), count=500):
    """Write reviews whose words are drawn from near their rating on a scale of moods."""
    rng = random.Random(0)

    def word(rating):
        return MOODS[min(max(round(rng.gauss(2 * rating - 1.5, 2)), 0), 9)]

    ratings = rng.choices(range(1, 6), shares, k=count)
    return [(" ".join(word(rating) for _ in range(8)), spell(rating)) for rating in ratings]


def test_the_baseline_cannot_win_on_lopsided_classes_and_the_rare_one_is_given(tmp_path):
    rng, words = random.Random(0), [f"w{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    rows = []
    for n in range(1500):
        is_rare = n % 25 == 0  # Even with the telling word, a text is more often usual.
        telling = ["smoke"] * (rng.random() < (0.9 if is_rare else 0.06))
        rows.append((" ".join(rng.sample(words, 6) + telling), "fire" if is_rare else "usual"))
    run = trained(tmp_path, rows, ["majority", "logistic"], folds=3, check_labels=False)
    scores = run.manifest["metrics"]
    assert scores["majority"]["accuracy"] >= scores["logistic"]["accuracy"]
    assert run.manifest["best"] == "logistic"
    assert run._open().results().predictions.by_class().set_index("label")["recall"]["fire"] > 0.4


@pytest.mark.parametrize(
    "spell", [str, "{}.0".format, "{} stars".format, "{}/5".format, "★".__mul__]
)
def test_ratings_are_known_however_they_are_written(tmp_path, spell):
    decoder = read(tmp_path, reviews(spell)).decoder
    assert isinstance(decoder, Rating)
    assert list(map(spell, decoder.values.astype(int).tolist())) == list(decoder.labels)


def test_numbers_that_are_only_codes_are_classes_unless_the_user_says_otherwise(tmp_path):
    code = dict(zip(range(1, 6), "31524", strict=True))
    assert not isinstance(read(tmp_path, reviews(code.get)).decoder, Rating)
    assert isinstance(read(tmp_path, reviews(code.get), ordered="yes").decoder, Rating)
    assert not isinstance(read(tmp_path, reviews(), ordered="no").decoder, Rating)
    with pytest.raises(InputError, match="not all different whole numbers"):
        read(tmp_path, fixtures.topic_rows(30), ordered="yes")


def test_on_much_text_the_encoder_runs_more_layers_for_ratings_unless_the_user_chooses(tmp_path):
    rows = [(f"{text} {' '.join([f'w{n}'] * 400)}", y) for n, (text, y) in enumerate(reviews())]

    def layers(values, **settings):
        request = Request(task="classify", inputs=Inputs(), models=("encoder",), values=values)
        return request.plan(read(tmp_path, rows, ("text", "rating"), **settings))["encoder"].layers

    assert [layers({}, ordered="no"), layers({}), layers({"layers": 3})] == [4, 8, 3]


def test_many_classes_get_the_encoder_that_tells_subjects_apart(tmp_path):
    for count, english in ((9, None), (10, "minilm")):
        data = read(tmp_path, [(f"text{n}", f"class {'abcdefghij'[n % count]}") for n in range(50)])
        assert data.option_defaults["encoder"].get("english") == english


def test_ratings_stay_ratings_beside_cells_with_none_and_after_a_queue(tmp_path):
    blanks = [(f"unrated {text}", "n/a" if n < 6 else "") for n, (text, _) in enumerate(reviews())]
    run = trained(tmp_path, reviews(count=100) + blanks, (), ("text", "rating"), preset="quick")
    run.export(queue := tmp_path / "queue.csv", format="queue")
    pd.read_csv(queue)[:20].assign(label=3).to_csv(queue, index=False)
    again = core.train(
        "classify", tmp_path / "t.csv", labels=queue, from_run=run.folder, out=tmp_path / "again"
    )
    for each, texts in ((run, 100), (again, 120)):
        results = each._open().results()
        assert (results.measure, len(results.rows)) == ("mean_error", texts)


def test_the_rating_given_is_the_median_and_not_the_likeliest():
    logits = np.log([[0.4, 0.05, 0.2, 0.2, 0.15]])
    assert Rating("12345").decide(logits).argmax() == 2


def test_ratings_are_ranked_by_their_mean_error_and_each_is_given(tmp_path):
    rows = reviews(shares=(1, 2, 4, 8, 20), count=1200)
    run = trained(tmp_path, rows, ["majority", "svm"], ("text", "rating"), check_labels=False)
    held_out = run._open().results().predictions.rows
    error = (held_out["label"].astype(int) - held_out["predicted"].astype(int)).abs().mean()
    assert run.manifest["metrics"]["svm"]["mean_error"] == pytest.approx(error)
    assert error < run.manifest["metrics"]["majority"]["mean_error"] / 2
    assert run.manifest["best"] == "svm"
    assert set(run.apply(written(tmp_path, rows, name="new.csv"))["predicted"]) == set("12345")

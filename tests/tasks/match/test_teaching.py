"""What decisions on two tables teach, which are asked for first, and how a score adds up."""

import random

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from core.tasks.match.resolution.questions import question_turns
from tests.tasks.match.tables import files_of, matches_of, named, titled, trained_on


def catalogues(count):
    """Every pair is worded alike. Those that say "kelp" on both sides are no matches."""
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("bdfgklmnprst", k=6))

    names = [f"{word()} {('kelp', 'fern')[n % 2]}" for n in range(count)]
    return [[f"{name} {word()}" for name in names] for _ in range(2)]


def test_decisions_teach_a_word_that_both_sides_have_and_it_is_said(tmp_path):
    files = files_of(tmp_path, *named(*catalogues(60)))
    first = trained_on(tmp_path, files)
    assert len({(n, n) in matches_of(first.linkage) for n in range(60)}) == 1
    for n in range(24):
        first.linkage.record(n, n, n % 2 == 1)
    later = trained_on(tmp_path, files, earlier=first)
    assert matches_of(later.linkage) == [(n, n) for n in range(1, 60, 2)]
    lessons = dict(later.lessons().to_numpy())
    assert lessons["Words in 0.csv that speak against a match, by your decisions"].startswith(
        "kelp"
    )

    pairs = later.linkage.pairs.query("left == right")
    totals = [sum(parts.values()) for parts in later.score_parts(pairs)]
    np.testing.assert_allclose(expit(totals), pairs["score"])
    # The stored model, restored, gives the scores that the trained one did.
    scores = later.model.score(later.tables, pairs[["left", "right"]].to_numpy())
    np.testing.assert_allclose(scores, pairs["score"])


def test_a_pairs_parts_are_the_models_own(tmp_path):
    titles = ["Crow saw ZQ-5500", "Swan chisel 12 mm"], ["CROW SAW ZQ5500", "Swan chisel 18 mm"]
    results = trained_on(tmp_path, files_of(tmp_path, *named(*titles)))
    pairs = results.linkage.pairs.query("left == right").sort_values("left")
    saw, chisel = results.score_parts(pairs)
    assert saw["Model codes"] > 0 > chisel["Sizes and numbers"]
    alone = results.model.logistic.pair_logits(results.tables, np.array([[0, 0]]))[0]
    assert sum(saw.values()) - saw["Its rivals"] == pytest.approx(alone, abs=1e-4)


def test_the_first_question_stands_for_many_and_the_next_for_others(tmp_path):
    titles = ["lone awl", *["kelp saw"] * 4, *["fern hose"] * 3]
    tables, rows = titled(tmp_path, titles, titles), np.arange(len(titles))
    pairs = pd.DataFrame({"left": rows, "right": rows, "score": 0.4})
    turns = question_turns(pairs.assign(needs_review=1, decision=np.nan), tables, 0.4)
    assert [titles[row] for row in np.argsort(turns)[:2]] == ["kelp saw", "fern hose"]
    assert sorted(turns) == list(rows)

"""The statistics, against SciPy and against sums that can be done on paper."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from core.corpus.chance import adjusted, chance_of
from core.corpus.corpus import Corpus
from core.corpus.keyness import log_odds
from core.corpus.question import Question
from core.corpus.rates import share_with_interval
from core.corpus.reader import Reader, moved_table


def reader(texts, groups, **choices):
    corpus = Corpus.of_rows(texts, pd.DataFrame({"group": groups}, dtype="str"))
    return Reader(corpus, Question.parse({"by": "group", **choices}))


def filler(rng, count):
    return [f"w{n}" for n in rng.zipf(1.3, count) % 300]


def test_log_odds_are_monroes():
    # 30 uses in 1,000 words against 10 in 3,000. The rate of both is 1%, so the priors are 1 and 3.
    delta, z = log_odds(np.array([[30], [10]]), np.array([1000, 3000]))
    assert delta[0] == pytest.approx(math.log(31 / 1069) - math.log(13 / 3287))
    assert z[0] == pytest.approx(delta[0] / math.sqrt(1 / 31 + 1 / 13))


def test_q_values_are_scipys():
    p = np.random.default_rng(0).random(500) ** 3
    np.testing.assert_allclose(adjusted(p), stats.false_discovery_control(p))


@pytest.mark.parametrize(("first", "second"), [(12, 1), (20, 5), (9, 0), (3, 25)])
def test_a_word_that_documents_use_once_gets_about_fishers_p(first, second):
    has = np.r_[np.arange(50) < first, np.arange(50) < second]
    [p] = chance_of(sparse.csr_array(has[:, None] * 1), np.full(100, 80), np.arange(100) < 50)
    exact = stats.fisher_exact([[first, 50 - first], [second, 50 - second]]).pvalue
    assert exact / 1.5 < p < exact * 1.5


def test_a_bursty_word_gets_about_the_p_of_shuffling_documents():
    rng = np.random.default_rng(1)
    uses = rng.negative_binomial(0.5, np.repeat([0.12, 0.4], [20, 40]))
    [p] = chance_of(sparse.csr_array(uses[:, None]), np.full(60, 500), np.arange(60) < 20)
    due = 1 + uses.mean()
    damped = np.log1p(uses / due)
    shuffled = stats.permutation_test(
        (damped[:20], damped[20:]), lambda a, b, axis: a.sum(axis), n_resamples=200_000, rng=rng
    )
    assert shuffled.pvalue < 0.02
    assert shuffled.pvalue / 1.5 < p < shuffled.pvalue * 1.5


def test_evenly_spread_uses_have_wilsons_interval_and_a_burst_a_wider_one():
    sizes, wilson = np.full(10, 1000), stats.binomtest(50, 10_000).proportion_ci(method="wilson")
    assert share_with_interval(np.full(10, 5), sizes) == pytest.approx((0.005, *wilson), rel=1e-3)
    _, low, high = share_with_interval(np.array([50, *[0] * 9]), sizes)
    assert high - low > 5 * (wilson.high - wilson.low)


def test_log_dice_is_rychlys():
    texts = ["strong tea"] * 3 + ["strong wind", "green tea", "green tea", "old tea"]
    table = reader(texts, ["a"] * 7, words="tea").collocates().table.set_index("collocate")
    assert table.loc["strong", "log_dice"] == pytest.approx(14 + math.log2(2 * 3 / (6 + 4)))


def test_a_word_that_one_long_document_repeats_is_not_the_groups():
    rng = np.random.default_rng(0)
    texts = [filler(rng, 200) + ["harbour"] * 2 * (n < 30) for n in range(60)]
    texts[0] += filler(rng, 3000) + ["whale", "w1"] * 300
    table = (
        reader(list(map(" ".join, texts)), ["a"] * 30 + ["b"] * 30, first="a", terms="words")
        .keyness()
        .table
    )
    terms = table.set_index("term")
    assert terms.loc["whale", "z"] > terms.loc["harbour", "z"]  # Counts alone would prefer it.
    assert table["term"][table["is_distinctive"] == 1].tolist() == ["harbour"]
    harbour = terms.loc["harbour"]
    assert (harbour["uses_in_first"], harbour["documents_in_first"]) == (60, 30)


def test_a_word_that_only_grows_commoner_has_not_moved_and_one_with_new_company_has():
    rng, subjects = np.random.default_rng(0), "abcdefghij"

    def document(is_later):
        sentences = []
        for subject in rng.choice(list(subjects), 40):
            words = [f"{subject}{n}" for n in rng.integers(0, 8, 8)]
            if subject == "a" and rng.random() < (0.95 if is_later else 0.12):
                words[4] = "growing"
            if subject == "bc"[is_later] and rng.random() < 0.5:
                words[4] = "moving"
            sentences.append(" ".join(words))
        return ". ".join(sentences)

    asked = reader([document(n >= 40) for n in range(80)], ["x"] * 40 + ["y"] * 40, first="x")
    table = moved_table(asked.sides(asked.groups), lambda done: None).set_index("word")
    assert table.loc["growing", "uses_in_second"] > 5 * table.loc["growing", "uses_in_first"]
    assert table.index[table["is_beyond_chance"] == 1].tolist() == ["moving"]
    assert table.loc["moving", "neighbours_in_second"].startswith("c")

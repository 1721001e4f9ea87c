"""What a historian and an analyst must find in the public data, and must not."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.corpus.corpus import Corpus
from core.corpus.question import Question
from core.corpus.reader import Reader, moved_table

pytestmark = pytest.mark.data

WORDS = (
    "liberty energy war peace congress america freedom tax the of children soviet atomic "
    "health budget women nation world jobs zebra"
)


@pytest.fixture(scope="module")
def table(public_data):
    return pd.read_csv(public_data / "topics/state-of-the-union/all.csv", dtype="str")


@pytest.fixture(scope="module")
def addresses(table):
    return Corpus.of_rows(table["text"], table[["year", "president"]])


def moved(corpus, **choices):
    reader = Reader(corpus, Question.parse(choices))
    return moved_table(reader.sides(reader.periods), lambda done: None)


def test_addresses_dealt_at_random_differ_in_nothing(addresses):
    quiet = 0
    for seed in range(10):
        deal = np.random.default_rng(seed).permutation(["a", "b"] * 55)
        dealt = addresses.with_columns({"deal": deal})
        terms = Reader(dealt, Question(by="deal", function_words=True)).keyness().table
        quiet += not (
            terms["is_distinctive"].any() or moved(dealt, by="deal")["is_beyond_chance"].any()
        )
    assert quiet >= 9


def test_ten_addresses_against_ten_differ_in_under_one_term_by_chance(addresses):
    found = 0
    for seed in range(10):
        deal = np.random.default_rng(seed).permutation(["a", "b"] * 10 + [""] * 90)
        dealt = Reader(addresses.with_columns({"deal": deal}), Question(by="deal"))
        found += dealt.keyness().table["is_distinctive"].sum()
    assert found < 10


def test_the_words_that_moved_replicate_and_swapped_ones_are_found(table, addresses):
    first, second = moved(addresses), moved(replace(addresses, seed=1))
    assert len(set(first["word"][:20]) & set(second["word"][:20])) >= 14
    uses = first[["uses_in_first", "uses_in_second"]].min(axis=1)
    assert abs(first["moved"].corr(uses, method="spearman")) < 0.2

    middling = first["word"][uses.between(40, 150) & first["word"].str.isalpha()]
    pairs = np.random.default_rng(5).choice(sorted(middling), (10, 2), replace=False).tolist()
    swap = dict(pairs) | {b: a for a, b in pairs}
    pattern = re.compile(rf"\b({'|'.join(swap)})\b", re.IGNORECASE)
    swapped = table["text"].str.replace(pattern, lambda word: swap[word[0].lower()], regex=True)
    texts = swapped.where(table["year"] >= "1970", table["text"])
    found = moved(Corpus.of_rows(texts, table[["year"]])).query("is_beyond_chance == 1")
    assert sum(set(pair) <= set(found["word"]) for pair in pairs) >= 8


def test_a_run_counts_as_a_regular_expression_does_and_follows_energy(table, tmp_path):
    run = core.train("corpus", table, out=tmp_path / "run")
    whole = " ".join(table["text"])
    for word in WORDS.split():
        uses = re.findall(rf"(?<![^\W_]){word}(?![^\W_])", whole, re.IGNORECASE)
        assert run.table("concordance", word)["match"].tolist() == uses
    near = run.table("neighbours", "energy").groupby("period")["neighbour"].agg(set)
    assert "atomic" in near["1950s"]
    assert not {"atomic", "atom", "nuclear"} & near["2010s"]
    assert {"clean", "renewable"} <= near["2010s"]
    assert "jobs" in run.table("keyness", by="president", first="obama")["term"][:5].tolist()


def test_fit_and_returns_lead_the_unhappy_reviews(public_data, tmp_path):
    reviews = public_data / "classification/clothing-reviews/train.csv"
    run = core.train("corpus", reviews, out=tmp_path / "run")
    leading = run.table("keyness", by="rating", first=[1, 2], terms="phrases")[:20]
    assert (leading["is_distinctive"] == 1).all()
    assert leading["term"].str.contains("back|return").sum() >= 2
    assert leading["term"].str.contains("flattering|huge|fit|too ").sum() >= 2

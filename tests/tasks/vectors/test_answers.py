"""What finished word vectors say of repeated words, empty sums, their stability and their worth."""

import random

import numpy as np
import pandas as pd
import pytest

import core
from core.errors import InputError
from core.files.gensim_data import gensim_data
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.tasks.vectors.query import parse_words
from tests import fixtures
from tests.stored.record import FOLDER


@pytest.fixture
def directions(runs):
    return StoredRun(runs["vectors"].folder).results("skipgram").directions


def test_a_word_typed_in_two_ways_counts_once(directions):
    pairs = [("apple", "saw"), ("wren", "crow")]
    twice = directions.axis([*pairs, ("Apple", "SAW")], parse_words("pear, Pear"))
    assert twice.to_dict() == directions.axis(pairs, ["pear"]).to_dict()
    assert len(twice) == len(directions.relation(*pairs[0], ["pear", "Pear"], multiply=False)) == 1
    assert not {"apple", "saw"} & set(directions.axis([("Apple", "Saw")], []).index)


@pytest.mark.parametrize("model", ["skipgram", "ppmi"])
@pytest.mark.parametrize("query", ["saw - saw", "Saw - saw", "saw + pear - saw - pear"])
def test_a_sum_that_cancels_out_is_refused(runs, model, query):
    with pytest.raises(InputError, match="cancel out"):
        runs["vectors"].ask(query, model=model)


def test_an_axis_a_relation_and_a_product_that_cancel_out_are_refused(directions):
    with pytest.raises(InputError, match="cancel out"):
        directions.axis([("saw", "pear"), ("pear", "saw")], [])
    with pytest.raises(InputError, match="cancel out"):
        directions.relation("saw", "Saw", ["pear"], multiply=False)
    with pytest.raises(InputError, match="cancel out"):
        directions.analogy("saw - saw", multiply=True, keep_terms=False)


def test_a_stable_cosine_lies_within_its_range(runs, tmp_path):
    for kind in ("stability", "neighbours"):
        runs["vectors"].export(tmp_path / f"{kind}.csv", format=kind, model="ppmi")
    table = pd.read_csv(tmp_path / "stability.csv")
    assert table["cosine"].between(table["lowest"], table["highest"]).all()
    assert (table["lowest"] < table["highest"]).all()
    assert table["cosine_in_model"].equals(pd.read_csv(tmp_path / "neighbours.csv")["cosine"])


def test_vectors_that_pass_no_test_are_called_unfit(tmp_path):
    files = ("questions-words.txt", "simlex999.txt")
    words = {word for file in files for word in gensim_data(file).read_text().lower().split()}
    rng = np.random.default_rng(0)
    lines = [f"{word} {' '.join(map(str, rng.normal(size=20).round(3)))}" for word in sorted(words)]
    path = fixtures.write_lines(tmp_path / "noise.vec", lines)
    run = core.train("vectors", path, out=tmp_path / "run")
    with pytest.warns(UserWarning, match="imported is not fit to use.*no better than chance"):
        run.ask("king")


def test_vectors_that_the_tests_do_not_cover_are_not_called_unfit(runs):
    assert StoredRun(runs["vectors"].folder).results().unfit() is None


def test_names_with_signs_are_words_in_a_sum(tmp_path):
    rng, words = random.Random(0), "C C++ C# java code runs fast slow".split()
    lines = [" ".join(rng.choices(words, k=6)) for _ in range(200)]
    path = fixtures.write_lines(tmp_path / "t.txt", lines)
    run = core.train("vectors", path, out=tmp_path / "run", models="ppmi-svd")
    assert {word for word, _ in run.ask("C++ - C + java")} == {"c#", "code", "runs", "fast", "slow"}


def test_a_stored_run_splits_words_as_it_was_trained_to():
    path, workspace = FOLDER / "format-1" / "vectors.zip", Workspace.local()
    run = core.open_run(workspace.run(workspace.import_run(path.name, path.read_bytes())).folder)
    assert run.ask("apple++") == run.ask("apple")

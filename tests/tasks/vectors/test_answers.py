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
from core.tasks.vectors import views
from tests import fixtures
from tests.stored.record import FOLDER


@pytest.fixture
def space(runs):
    return StoredRun(runs["vectors"].folder).results("skipgram").model


def test_a_word_typed_in_two_ways_counts_once(space):
    pairs = [("apple", "saw"), ("wren", "crow")]
    once = views.along_axis(space, pairs, ["pear"])
    twice = views.along_axis(space, [*pairs, ("Apple", "SAW")], views.listed_words("pear, Pear"))
    assert twice.to_dict() == once.to_dict()
    assert (
        len(twice)
        == len(views.relation_table(space, pairs[0], ["pear", "Pear"], multiply=False))
        == 1
    )
    assert not {"apple", "saw"} & set(views.along_axis(space, [("Apple", "Saw")], []).index)


@pytest.mark.parametrize("model", ["skipgram", "ppmi"])
@pytest.mark.parametrize("query", ["saw - saw", "Saw - saw", "saw + pear - saw - pear"])
def test_a_sum_that_cancels_out_is_refused(runs, model, query):
    with pytest.raises(InputError, match="cancel out"):
        runs["vectors"].ask(query, model=model)


def test_an_axis_a_relation_and_a_product_that_cancel_out_are_refused(space):
    with pytest.raises(InputError, match="cancel out"):
        views.along_axis(space, [("saw", "pear"), ("pear", "saw")], [])
    with pytest.raises(InputError, match="cancel out"):
        views.relation_table(space, ("saw", "Saw"), ["pear"], multiply=False)
    with pytest.raises(InputError, match="cancel out"):
        space.neighbours(space.parse("saw - saw"), multiply=True)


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
    run = core.train(
        "vectors", fixtures.write_lines(tmp_path / "noise.vec", lines), out=tmp_path / "r"
    )
    with pytest.warns(UserWarning, match="imported is not fit to use.*no better than chance"):
        run.ask("king")


def test_vectors_that_the_tests_do_not_cover_are_not_called_unfit(runs):
    run = StoredRun(runs["vectors"].folder)
    assert run.task.unfit(run.results()) is None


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

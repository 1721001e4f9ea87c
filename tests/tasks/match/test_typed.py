"""Two descriptions that someone types are judged by the run's model."""

import pytest

from core.runs.run import StoredRun
from core.tasks.match.catalogue import MATCH


def test_a_pair_is_judged_by_its_words_though_the_tables_hold_it_already(runs):
    results = StoredRun(runs["match"].folder).results("self-taught")
    pairs = results.with_titles(results.linkage.matched)
    same = results.compare(pairs["left_title"].iloc[0], pairs["right_title"].iloc[0], results.key)
    other = results.compare("Heron KX-1000 kettle 1.7 l", "Heron KX-2500 kettle 3 l", results.key)
    assert (same.is_match, other.is_match) == (True, False)
    assert max(word.saliency for side in same.words for word in side) == 1
    assert "conflict" in other.reason


@pytest.mark.parametrize("model", [model.key for model in MATCH.models])
@pytest.mark.parametrize("texts", [("?", "!"), ("<b>x</b>", "漢字 12"), ("a " * 500, "a")])
def test_every_model_scores_anything_that_is_typed(runs, model, texts):
    results = StoredRun(runs["match"].folder).results(model)
    assert 0 <= results.compare(*texts, results.explaining_model([])).score <= 1

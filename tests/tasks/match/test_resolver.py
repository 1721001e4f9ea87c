import numpy as np
import pandas as pd
import pytest

from core.tasks.match.options import Policy
from core.tasks.match.resolution.groups import group_table
from core.tasks.match.resolution.resolver import resolve
from tests.tasks.match.tables import pairs_in, titled


def resolved(tables, scores, relation="one-to-one", columns=None, **rules):
    scored = pd.DataFrame(list(scores), columns=["left", "right"]).assign(score=scores.values())
    usual = {f"{name}_conflict": False for name in ("brands", "numbers", "quantities", "barcodes")}
    usual |= {"may_be_variant": False, "left_price": 1.0, "right_price": 1.0, "decision": np.nan}
    policy = Policy(relation=relation, threshold=0.5, doubt=1, **rules)
    return resolve(scored.assign(**usual | (columns or {})), tables, policy)


@pytest.fixture
def tables(tmp_path):
    return titled(tmp_path, ["pan", "pot"], ["pan", "pot"])


CROSSED = {(0, 0): 0.95, (0, 1): 0.94, (1, 0): 0.93, (1, 1): 0.01}


def test_the_best_whole_assignment_wins_and_is_marked_for_review(tables):
    chosen = resolved(tables, CROSSED).query("is_match == 1")
    assert (pairs_in(chosen), chosen["needs_review"].tolist()) == ([(0, 1), (1, 0)], [1, 1])


@pytest.mark.parametrize(
    ("relation", "expected"),
    [
        ("one-to-many", [(0, 0), (0, 1)]),
        ("many-to-one", [(0, 0), (1, 0)]),
        ("many-to-many", [(0, 0), (0, 1), (1, 0)]),
    ],
)
def test_the_relation_says_who_may_have_several_partners(tables, relation, expected):
    assert pairs_in(resolved(tables, CROSSED, relation).query("is_match == 1")) == expected


def test_a_yes_overrides_the_model_and_removes_its_rivals(tables):
    verdicts = resolved(tables, CROSSED, columns={"decision": [np.nan, np.nan, np.nan, 1]})
    assert pairs_in(verdicts.query("is_match == 1")) == [(0, 0), (1, 1)]


@pytest.mark.parametrize(("decision", "doubtful"), [([1, np.nan], []), ([np.nan, 1], [(0, 0)])])
def test_a_favourite_that_a_yes_ousts_goes_to_review(tables, decision, doubtful):
    verdicts = resolved(tables, {(0, 0): 0.99, (0, 1): 0.6}, columns={"decision": decision})
    assert pairs_in(verdicts.query("needs_review == 1 and is_match == 0")) == doubtful


@pytest.mark.parametrize(
    ("rule", "columns"),
    [
        ({"brands_must_agree": True}, {"brands_conflict": [True, False]}),
        ({"numbers_must_agree": True}, {"numbers_conflict": [True, False]}),
        ({"price_factor": 2}, {"right_price": [2.1, 0.5]}),
        ({"price_factor": 2}, {"right_price": [0.4, np.nan]}),
    ],
)
def test_a_ticked_rule_bars_the_pairs_that_break_it(tables, rule, columns):
    scores = {(0, 0): 0.99, (1, 1): 0.99}
    assert resolved(tables, scores, columns=columns)["is_match"].tolist() == [1, 1]
    assert resolved(tables, scores, columns=columns, **rule)["is_match"].tolist() == [0, 1]


def test_a_chain_of_fifty_links_makes_no_giant_group(tmp_path):
    tables = titled(tmp_path, [f"part {n}" for n in range(51)])
    verdicts = resolved(tables, {(n, n + 1): 0.99 - n / 1000 for n in range(50)})
    assert group_table(verdicts, tables.left)["size"].max() == 2
    assert verdicts.query("is_match == 0")["needs_review"].all()


def test_a_group_shows_its_weakest_pair(tmp_path):
    tables = titled(tmp_path, ["pan", "a pan", "the pan"])
    verdicts = resolved(tables, {(0, 1): 0.99, (0, 2): 0.8, (1, 2): 0.9})
    groups = group_table(verdicts, tables.left).drop(columns=["row", "record"]).drop_duplicates()
    assert groups.to_numpy().tolist() == [[1, 3, 0, "1 and 3", 0.8]]

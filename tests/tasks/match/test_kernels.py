"""The compiled and blockwise steps of matching, each against its plain definition."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from core.maths.sparse_rows import unit_rows
from core.tasks.match.features.blocking import nearest
from core.tasks.match.features.ngrams import NgramIndex
from core.tasks.match.features.propagation import messages_to_pairs
from core.tasks.match.features.rivals import margins
from core.tasks.match.resolution import assignment
from tests.tasks.match.tables import titled


def _vectors(rows, seed):
    return unit_rows(
        sparse.random_array((rows, 400), density=0.03, format="csr", dtype="f4", rng=seed)
    )


def test_with_no_budget_the_nearest_are_exact():
    queries, records = _vectors(2_100, 0), _vectors(300, 1)
    cosines, found = (queries @ records.T).toarray(), nearest(queries, records, 3, budget=10**6)
    expected = np.sort(cosines)[:, ::-1][:, :3]
    np.testing.assert_allclose(cosines[*found.T], expected[expected > 0], atol=1e-6)


def test_a_small_budget_is_spent_on_the_rarest_features():
    records = sparse.csr_array(np.array([[9, 0], [9, 0], [9, 0], [0, 1]], "f4"))
    query = sparse.csr_array(np.ones((1, 2), "f4"))
    assert nearest(query, records, 1, budget=0).tolist() == [[0, 3]]
    assert nearest(query, records, 1, budget=1).tolist() == [[0, 0]]


@pytest.mark.parametrize("most_dense_cells", [0, 10**6])
def test_matching_contest_by_contest_gains_as_much_as_all_at_once(most_dense_cells, monkeypatch):
    monkeypatch.setattr(assignment, "_MOST_DENSE_CELLS", most_dense_cells)
    table = sparse.random_array((900, 1_000), density=0.0013, rng=0)
    pairs = np.stack(table.coords, axis=1).astype(int)
    chosen = assignment.choose(pairs, table.data, (0, 1))
    assert all(len(set(side)) == chosen.sum() for side in pairs[chosen].T)
    best = table.toarray()[linear_sum_assignment(table.toarray(), maximize=True)].sum()
    assert table.data[chosen].sum() == pytest.approx(best)


def test_a_texts_vector_is_shortened_by_the_ngrams_that_no_record_has(tmp_path):
    index = NgramIndex(titled(tmp_path, ["acme kettle"], ["blue toaster"]))
    kettle = index.sides["left"].toarray()[0]
    exact, longer = (index.vector(t).toarray()[0] for t in ("acme kettle", "acme kettle zzyzx"))
    assert exact @ kettle == pytest.approx(1)
    assert longer @ kettle == pytest.approx(np.linalg.norm(longer))
    assert 0.5 < longer @ kettle < 0.9


def test_on_a_tree_of_pairs_the_beliefs_are_the_exact_marginals():
    records, odds = np.array([[0, 0, 1, 2], [0, 1, 1, 1]], np.uint32), np.array([3, 0.5, 8, 1])
    priors, worlds = np.array([[2, 0.05], [1.5, 0.3]]), np.array(list(product([0, 1], repeat=4)))
    weights = (odds**worlds).prod(axis=1)
    for side, (first, further) in zip(records, priors, strict=True):
        partners = worlds @ np.eye(3)[side]
        weights *= np.where(partners, first * further ** (partners - 1), 1).prod(axis=1)
    believed = odds * messages_to_pairs(records, odds, priors, 3)[0].prod(axis=0)
    np.testing.assert_allclose(believed / (1 + believed), weights @ worlds / weights.sum())


def test_a_record_with_many_sure_rivals_does_not_overflow():
    records = np.array([[0] * 200, range(200)], np.uint32)
    found = messages_to_pairs(records, np.full(200, np.exp(30)), np.ones((2, 2)) * [9, 0.1], 200)
    assert np.isfinite(found).all()


def test_a_margin_is_over_the_best_other_candidate_even_in_a_tie():
    candidates, scores = np.array([[0, 0], [0, 1], [0, 2], [1, 2]]), np.array([0.5, 0.5, 0.25, 1])
    asked = np.vstack([candidates, [[1, 0]]])
    expected = [[0, np.inf], [0, np.inf], [-0.25, -0.75], [np.inf, 0.75], [-1, -0.5]]
    assert margins(candidates, scores, asked, np.append(scores, 0)).tolist() == expected

"""The CRF against a list of every sequence."""

from itertools import pairwise, product

import pytest
import torch

from core.nn.batches import mask_of
from core.nn.crf import ConditionalRandomField

LENGTHS = [5, 1, 3]


@pytest.fixture
def crf():
    torch.manual_seed(0)
    allowed = torch.ones(4, 3, dtype=torch.bool)
    allowed[0, 2] = allowed[-1, 2] = False
    crf = ConditionalRandomField(allowed).requires_grad_(False)
    crf.follows.normal_()
    crf.ends.normal_()
    return crf


def every_sequence(crf, emissions):
    return {
        tags: crf.follows[-1, tags[0]]
        + sum(emissions[t, tag] for t, tag in enumerate(tags))
        + sum(crf.follows[a, b] for a, b in pairwise(tags))
        + crf.ends[tags[-1]]
        for tags in product(range(3), repeat=len(emissions))
        if tags[0] != 2 and (0, 2) not in pairwise(tags)
    }


def test_the_partition_function_scores_and_best_path_are_those_of_brute_force(crf):
    emissions, mask = 2 * torch.randn(3, 5, 3), mask_of(torch.tensor(LENGTHS))
    partitions, best = crf.log_partition(emissions, mask), crf.decode(emissions, mask)
    for row, length in enumerate(LENGTHS):
        scores = every_sequence(crf, emissions[row, :length])
        total = torch.stack(list(scores.values())).logsumexp(dim=0)
        assert float(partitions[row]) == pytest.approx(float(total), abs=1e-4)
        assert tuple(best[row, :length].tolist()) == max(scores, key=scores.get)
        score = float(crf.score(emissions, best, mask)[row])
        assert score == pytest.approx(float(max(scores.values())), abs=1e-4)


def test_a_forbidden_move_is_never_taken(crf):
    tempting = torch.tensor([[[0, 0, 50.0], [50, 0, 0], [0, 0, 20]]])
    path = crf.decode(tempting, torch.ones(1, 3, dtype=torch.bool))[0].tolist()
    assert path[0] != 2
    assert path[1:] != [0, 2]

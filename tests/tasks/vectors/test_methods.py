"""What is particular to each way of making vectors, against an independent reference."""

import random
from collections import Counter

import numpy as np
import pytest
import torch
from scipy import sparse

from core.errors import InputError
from core.model import Context
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.engines import trees
from core.tasks.vectors.engines.brown import brown_clusters
from core.tasks.vectors.engines.hogwild import KernelEngine
from core.tasks.vectors.engines.windows import Windows
from core.tasks.vectors.models import glove
from core.tasks.vectors.models.networks import Ranking
from core.tasks.vectors.models.postprocessing import whitened
from core.tasks.vectors.options import GloveOptions, VectorOptions, WindowNetworkOptions
from core.tasks.vectors.query import Term
from tests import fixtures

COUNTS = np.array([40, 20, 9, 8, 5, 3, 2, 1, 1])
TREES = {
    "full": trees.flat(9),
    "two-level": trees.two_level(trees.by_frequency(COUNTS)),
    "random": trees.two_level(trees.at_random(9, seed=0)),
    "huffman": trees.huffman(COUNTS),
}


@pytest.fixture
def data(tmp_path):
    return fixtures.read("vectors", fixtures.corpus_file(tmp_path))


def test_cooccurrences_are_weighted_by_distance_and_stay_within_a_text(tmp_path):
    data = fixtures.read("vectors", fixtures.write_lines(tmp_path / "t.txt", ["a c b", "b a"]))
    table = EncodedCorpus(data.source, VectorOptions()).cooccurrences([1, 0.5], Context())
    assert table.toarray().tolist() == [[0, 0.5, 1], [1, 0, 0], [0, 1, 0]]


def test_ppmi_and_its_svd_follow_their_definitions(data):
    values = {"window": 1, "smoothing": 1, "dimensions": 40}
    model = fixtures.fit("vectors", "ppmi", data, **values)
    counts, row = np.zeros((29, 29)), model.vocabulary.index
    for words in (text.split() for text, _ in fixtures.topic_rows(900)):
        np.add.at(counts, ([row[w] for w in words[:-1]], [row[w] for w in words[1:]]), 1)
    counts += counts.T
    ppmi = np.log(np.maximum(counts * counts.sum() / np.outer(counts.sum(0), counts.sum(0)), 1))
    units = ppmi / np.linalg.norm(ppmi, axis=1, keepdims=True)
    np.testing.assert_allclose(model.cosines(model.vocabulary.words), units @ units.T, atol=1e-5)

    u, sigma, _ = np.linalg.svd(ppmi)
    ours, theirs = fixtures.fit("vectors", "ppmi-svd", data, **values).matrix, u * np.sqrt(sigma)
    theirs -= theirs.mean(axis=0)
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-3)


def test_one_hot_words_are_all_unrelated(data):
    model = fixtures.fit("vectors", "one-hot", data)
    assert {cosine for _, cosine in model.neighbours([Term(1, "saw")], 28)} == {0}


def test_glove_fits_the_logarithms_of_the_counts():
    rows = np.random.default_rng(0).normal(0, 0.1, (6, 5)).astype(np.float32)
    (words, contexts), logs = np.indices((3, 3)).reshape(2, 9), np.log(COUNTS, dtype=np.float32)
    squares = np.ones(6, np.float32)
    for _ in range(2000):
        glove._update(rows, squares, words, contexts + 3, logs, np.ones(9, np.float32), 0.2)
    fitted = rows[:3, :-1] @ rows[3:, :-1].T + rows[:3, -1:] + rows[3:, -1]
    np.testing.assert_allclose(fitted.ravel(), logs, atol=0.01)


def test_glove_fits_only_pairs_that_met_unless_unseen_ones_are_given_a_weight():
    table, rng = sparse.coo_array(np.diag([5, 20, 10]).astype("f")), np.random.default_rng(0)
    words, contexts, logs, weights = glove._pairs(table, COUNTS[:3], GloveOptions(), rng)
    order = words.argsort()
    assert (words == contexts).all()
    np.testing.assert_allclose(
        [np.exp(logs[order]), weights[order]], [[5, 20, 10], [0.5**0.75, 1, 1]], 1e-6
    )
    *_, logs, weights = glove._pairs(table, COUNTS[:3], GloveOptions(unseen_weight=0.25), rng)
    assert weights[logs < 0].tolist() == [0.25] * 3


def test_huffman_gives_the_shortest_codes():
    assert np.diff(trees.huffman(np.array([8, 4, 2, 1, 1])).starts).tolist() == [1, 2, 3, 4, 4]


def log_probability(tree, word, h, outputs):
    steps = tree.branches[tree.starts[word] : tree.starts[word + 1]]
    scores = (torch.cat([outputs[first:][:rows] @ h, torch.zeros(1)]) for first, rows, _ in steps)
    return sum(node.log_softmax(0)[child] for node, child in zip(scores, steps[:, 2], strict=True))


@pytest.mark.parametrize("averaged", [False, True], ids=["skipgram", "cbow"])
@pytest.mark.parametrize("tree", TREES.values(), ids=TREES)
def test_a_softmax_tree_sums_to_one_and_its_step_follows_the_gradient(tree, averaged):
    start = np.random.default_rng(0).normal(size=(2, 9, 5)).astype(np.float32)
    inputs, outputs = (torch.tensor(matrix, requires_grad=True) for matrix in start)
    every = torch.stack([log_probability(tree, word, inputs[0], outputs) for word in range(9)])
    assert every.exp().sum().item() == pytest.approx(1, abs=1e-5)

    engine = KernelEngine(start[0], tree, averaged=averaged)
    engine._outputs[:, :5] = start[1]
    engine.update(Windows(np.array([2, 7, 4], np.int32), np.array([0, 1, 0], np.int32), None), 1e-3)
    # As in word2vec, each word of a CBOW window gets the whole of the mean's gradient.
    contexts = [(inputs[2] + inputs[4]) / 2] if averaged else [inputs[2], inputs[4]]
    sum(log_probability(tree, 7, h, outputs) for h in contexts).backward()
    moved = (engine.vectors() - start[0]) / 1e-3
    np.testing.assert_allclose(moved, inputs.grad * (1 + averaged), atol=0.02)
    np.testing.assert_allclose((engine._outputs[:, :5] - start[1]) / 1e-3, outputs.grad, atol=0.02)


@pytest.mark.slow
def test_brown_clusters_find_the_classes_of_a_class_bigram_model():
    rng, classes = random.Random(0), [0, 0, 1, 2, 1, 1, 2, 0, 0, 2, 2, 1]
    members = [[w for w, c in enumerate(classes) if c == n] for n in range(3)]
    words = [rng.choice(members[n % 3]) for n in range(3000)]
    found = brown_clusters(sparse.csr_array((np.ones(2999), (words[:-1], words[1:]))), 3)
    assert sorted(Counter(zip(classes, found, strict=True)).values()) == [4, 4, 4]


@pytest.mark.parametrize("clusters", ["random", "brown"])
def test_every_kind_of_cluster_learns_topics(data, clusters):
    model = fixtures.fit("vectors", "skipgram-two-level", data, clusters=clusters, sample=0)
    assert {w for w, _ in model.neighbours([Term(1, "saw")], 5)} <= set(fixtures.TOPICS["tools"])


def test_the_ranking_loss_is_a_hinge_on_a_swapped_middle_word():
    network = Ranking(COUNTS, WindowNetworkOptions(window=1, dimensions=4, hidden=3))
    real = torch.tensor([[9 - n, 1 + n, 5] for n in range(9)])
    pairs = [(ids, [ids[0], other, ids[2]]) for ids in real.tolist() for other in range(1, 10)]
    right, wrong = torch.tensor([pair for pair in pairs if pair[0] != pair[1]]).unbind(1)
    margins = network.score(network(right)) - network.score(network(wrong))
    torch.testing.assert_close(network.loss(real), (1 - margins).clamp(min=0).mean())


def test_fasttext_answers_for_a_word_that_it_never_saw(data):
    model = fixtures.fit("vectors", "fasttext", data, sample=0, epochs=10, dimensions=20)
    assert model.neighbours(model.parse("hammmer"), 1)[0][0] in fixtures.TOPICS["tools"]


def test_a_full_softmax_over_very_many_words_is_refused_with_its_estimate(tmp_path):
    path = fixtures.write_lines(tmp_path / "many.txt", [" ".join(f"w{n}" for n in range(200_000))])
    with pytest.raises(InputError, match=r"about \d+ hours on two cores.*full softmax"):
        fixtures.fit("vectors", "skipgram-full", fixtures.read("vectors", path), min_count=1)


def test_whitening_takes_that_power_off_each_strong_direction():
    vectors = np.random.default_rng(0).normal(5, [4, 2, 1, 0.01], (4000, 4))
    half, whole = (whitened(vectors, power) for power in (0.25, 0.5))
    assert abs(whole.mean(axis=0)).max() < 1e-3
    np.testing.assert_allclose(half.std(axis=0)[:3] / half[:, 2].std(), [2, 2**0.5, 1], rtol=0.03)
    np.testing.assert_allclose(whole.std(axis=0)[:3] / whole[:, 2].std(), 1, rtol=0.03)
    assert whole[:, 3].std() == pytest.approx(0.01, rel=0.05)

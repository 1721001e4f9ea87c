import copy
from itertools import combinations, product

import numpy as np
import pytest
import torch
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from scipy.special import expit, logit
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, precision_recall_curve
from sklearn.svm import SVC

from core.maths.forest import forest_mean
from core.model import Context
from core.runs.run import StoredRun
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.comparison import compare_candidates
from core.tasks.match.features.rivals import Beliefs, DegreePrior, margins
from core.tasks.match.grouping.agglomerative import agglomerate
from core.tasks.match.metrics import best_f1
from core.tasks.match.models.boosting import fit_boosted
from core.tasks.match.models.logistic import LogisticModel
from core.tasks.match.models.magellan import LEARNERS
from core.tasks.match.models.nemo import ALIGNMENT, SPELLING
from core.tasks.match.models.similarities import (
    MISSING,
    attributes_of,
    commonest_attributes,
    pair_features,
)
from core.tasks.match.options import BoostedOptions
from core.tasks.match.records.words import plain_text
from tests import fixtures
from tests.tasks.match.tables import tables_of, titled


@pytest.fixture
def data(tmp_path):
    left, right, labels = fixtures.product_files(tmp_path)
    return fixtures.read("match", left, right, labels=labels)


def test_beliefs_on_a_tree_equal_the_sum_over_all_matchings(tmp_path):
    pairs, logits = np.array([[0, 0], [0, 1], [1, 1], [2, 1]]), np.array([1.0, 0.5, 2.0, -1.0])
    priors = DegreePrior(3, 0.2), DegreePrior(2, 0.05)

    def weight(chosen):
        degrees = [np.bincount(records) for records in pairs[chosen].T]
        of_records = (
            h.first * h.further ** (d[d > 0] - 1) for h, d in zip(priors, degrees, strict=True)
        )
        return np.exp(logits[chosen].sum()) * np.prod(np.concatenate(list(of_records)))

    matchings = np.array(list(product([False, True], repeat=len(pairs))))
    weights = np.array([weight(chosen) for chosen in matchings])
    beliefs = Beliefs.propagate(titled(tmp_path, ["x"] * 3, ["y"] * 2), pairs, logits, priors)
    assert beliefs.probabilities == pytest.approx(weights @ matchings / weights.sum())


def test_a_margin_is_the_lead_over_the_best_other_candidate():
    candidates, scores = np.array([[0, 0], [0, 1], [1, 1]]), np.array([5.0, 3.0, 4.0])
    asked = np.array([[0, 0], [0, 1], [1, 0]])
    found = margins(candidates, scores, asked, np.array([5.0, 3.0, 1.0]))
    assert found.tolist() == [[2, np.inf], [-2, -1], [-3, -4]]


def test_refitted_weights_are_those_of_logistic_regression(data):
    start = LogisticModel.prior(data.tables)
    design = start.design(data.tables, compare_candidates(data.tables))[np.arange(300)]
    y = np.random.default_rng(0).random(300) < design.features[:, 0]
    fitted = zero = LogisticModel(start.features, start.words, 0 * start.weights)
    for _ in range(5):
        fitted = fitted.refit(design, y, np.ones(300), zero, (1, 1))
    x = np.hstack([np.ones((300, 1)), design.features, design.words.toarray()])
    expected = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=999).fit(x, y).coef_[0]
    np.testing.assert_allclose(fitted.weights, expected, atol=0.01)


@pytest.mark.parametrize("pairs", [300, 3_000])
def test_boosted_trees_lose_what_scikit_learns_do_on_few_pairs_and_on_many(pairs):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(pairs, 8)).astype(np.float32)
    y = x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=pairs) > 1
    steps = []
    trees = fit_boosted(x, y, BoostedOptions(trees=60), Context(report=steps.append))
    losses = [step.loss for step in steps]
    loss = log_loss(y, expit(forest_mean(trees, x)[:, 0]))
    assert [round(6 * step.done) for step in steps] == [1, 2, 3, 4, 5, 6]
    assert loss < 0.9 * losses[0]
    # On few pairs, its loss is that of a sample of them.
    assert loss == pytest.approx(losses[-1], rel=0.1 if pairs < 2_000 else 1e-6)


def test_the_stored_trees_sum_as_scikit_learns(data, monkeypatch):
    fitted = {}
    for learner in (GradientBoostingClassifier, ExtraTreesClassifier):

        def fit(self, *arguments, fit=learner.fit, **named):
            return fitted.setdefault(type(self), fit(self, *arguments, **named))

        monkeypatch.setattr(learner, "fit", fit)
    model = fixtures.fit("match", "boosted-trees", data, trees=20)
    pairs = candidates_of(data.tables)
    booster, forest = fitted[GradientBoostingClassifier], fitted[ExtraTreesClassifier]
    x = model.features(data.tables, pairs)
    votes = forest.predict_proba(x)[:, 1].clip(0.003, 0.997)
    expected = expit((booster.decision_function(x) + logit(votes)) / 2)
    np.testing.assert_allclose(model.score(data.tables, pairs), expected)


def test_groups_merge_as_in_scipys_average_linkage():
    points = np.random.default_rng(0).normal(size=(40, 3))
    pairs, distances = np.array(list(combinations(range(40), 2))), pdist(points)
    found = agglomerate(40, pairs, -distances, lambda _, links: links.totals / links.counts, -99)
    expected = hierarchy.average(distances)
    np.testing.assert_allclose(-found.levels(pairs), hierarchy.cophenet(expected))
    ours, theirs = found.clusters(-1.5), hierarchy.fcluster(expected, 1.5, "distance")
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


@pytest.mark.parametrize("key", ["nemo-plain", "siamese"])
@pytest.mark.parametrize("values", [("average", "words"), ("attention", "characters")])
def test_each_encoder_and_embedding_learns(data, key, values):
    model = fixtures.fit("match", key, data, encoder=values[0], embeddings=values[1], epochs=5)
    assert best_f1(model.score(data.tables, data.train.rows), data.train.is_match) > 0.8
    pairs = data.valid.rows[:9]
    alone = [model.score(data.tables, pair[None])[0] for pair in pairs]
    assert model.score(data.tables, pairs) == pytest.approx(alone, abs=1e-5)


def test_the_siamese_score_rises_with_the_cosine_of_its_embeddings(runs):
    results = StoredRun(runs["match"].folder).results("siamese")
    tables, rows = results.tables, np.arange(12)
    a, b = np.split(results.model.embed(tables, {"left": 0 * rows, "right": rows}), 2)
    cosines = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    scores = results.model.score(tables, np.stack([0 * rows, rows], axis=1))
    assert np.argsort(scores).tolist() == np.argsort(cosines).tolist()


def test_attributes_are_extracted_and_ranked_by_how_many_records_have_them(tmp_path):
    left = ["Heron KX-1000 black camera, 10 megapixels, 2 GB", "Swan red kettle 1.5 l"]
    tables = titled(tmp_path, left, ["Heron camera 10-megapixel Black", "Swan kettle, red"])
    found = {"brand": "heron", "model": "kx1000", "colour": "black", "resolution": "10"}
    assert attributes_of(tables)[0][0] == found | {"storage": "2"}
    assert commonest_attributes(tables, 5) == ["brand", "colour", "resolution"]


def test_magellan_compares_the_extracted_attributes_too(data):
    model = fixtures.fit("match", "magellan", data, attributes=5, learner="logistic")
    plain = fixtures.fit("match", "magellan", data, learner="logistic")
    assert model.attributes == ["brand", "model"]
    assert len(model.arrays["weights"]) == len(plain.arrays["weights"]) + 4


def test_similarities_worked_out_on_paper(tmp_path):
    left = [header := ["title", "price"], ["red pan", "$8.00"], ["x", ""]]
    tables = tables_of(tmp_path, left, [header, ["Red pot", "10,00"]])
    features = pair_features(tables, np.array([[0, 0], [1, 0]]), ["title", "price"])
    levenshtein, _, _, exact, jaccard, cosine, overlap, *_, nearness, same_price = features[0]
    expected = [5 / 7, 0, 1 / 3, 0.5, 0.5]
    assert [levenshtein, exact, jaccard, cosine, overlap] == pytest.approx(expected)
    assert (nearness, same_price, features[1, -1]) == (pytest.approx(0.8), 0, MISSING)


def test_trigram_similarities_are_those_of_plain_sets(data):
    pairs, (left, right) = candidates_of(data.tables), data.tables.both

    def jaccard(a, b):
        padded = (
            f"##{plain_text(side.field('title')[n])}$$" for side, n in ((left, a), (right, b))
        )
        ours, theirs = ({text[n : n + 3] for n in range(len(text) - 2)} for text in padded)
        return len(ours & theirs) / len(ours | theirs)

    found = pair_features(data.tables, pairs, ["title"])[:, -3]
    np.testing.assert_allclose(found, [jaccard(*pair) for pair in pairs])


def test_the_stored_svm_decides_as_scikit_learns():
    x = np.random.default_rng(0).normal(size=(200, 3))
    y = np.linalg.norm(x, axis=1) > 1.5
    scores = LEARNERS["svm"].score(LEARNERS["svm"].fit(x, y, 0), x)
    expected = SVC(C=10).fit(x, y).decision_function(x)
    np.testing.assert_allclose(np.log(scores / (1 - scores)) / 2, expected, atol=1e-4)


def test_the_best_f1_is_that_of_the_best_threshold():
    rng = np.random.default_rng(0)
    scores = rng.random(300).round(2)
    truth = rng.random(300) < scores**3
    precision, recall, _ = precision_recall_curve(truth, scores)
    expected = np.max(2 * precision * recall / (precision + recall + 1e-12))
    assert best_f1(scores, truth) == pytest.approx(expected)


def slopes(score, x, columns):
    """For each word, the norm of a central difference over some columns of its input."""

    def slope(word, column):
        nudge = torch.zeros_like(x)
        nudge[0, word, column] = 1e-5
        return (score(x + nudge) - score(x - nudge)).item() / 2e-5

    return [np.linalg.norm([slope(word, n) for n in columns]) for word in range(x.shape[1])]


def test_plain_saliency_is_the_norm_of_a_finite_difference(runs, tmp_path):
    model = StoredRun(runs["match"].folder).results("nemo-plain").model
    left, right = ["heron", "drill", "kx100"], ["drills", "kx200"]
    network = copy.deepcopy(model.network).double()
    a, b = (network.embedder(network.embedder.hashed(w))[None].detach() for w in (left, right))
    masks = torch.ones(1, 3, dtype=torch.bool), torch.ones(1, 2, dtype=torch.bool)
    expected = slopes(lambda a: network.compare(a, b, *masks).sigmoid(), a, range(a.shape[2]))
    ours = model.explain(titled(tmp_path, [" ".join(left)], [" ".join(right)]), 0, 0)[0]
    assert [weight for _, weight in ours] == pytest.approx(expected, rel=1e-3)


def test_nemos_saliency_is_taken_over_the_embeddings(runs):
    results = StoredRun(runs["match"].folder).results("nemo")
    model, tables = results.model, results.tables
    network = copy.deepcopy(model.network).double()
    words = model.examples(tables, np.array([[3, 4]])).words.batch(np.arange(1))
    a, *others = network.embedded(*words)
    score = lambda a: network.of_words(a, *others)  # noqa: E731
    expected = slopes(score, a.detach(), range(SPELLING + ALIGNMENT))
    assert [w for _, w in model.explain(tables, 3, 4)[0]] == pytest.approx(expected, rel=1e-3)
    assert min(slopes(score, a.detach(), range(SPELLING))) > 0


def test_nemo_attends_as_torchs_attention_does(runs):
    network = StoredRun(runs["match"].folder).results("nemo").model.network
    width = (network.comparison.in_features - SPELLING) // 2
    a, b = 0.2 * torch.randn(1, 3, width), 0.2 * torch.randn(1, 5, width)
    in_a, in_b = torch.ones(1, 3, dtype=bool), torch.arange(5)[None] < 4
    f_a, f_b = (network.key(words[:, :, :SPELLING]) for words in (a, b))
    attention = torch.nn.functional.scaled_dot_product_attention
    beta, alpha = attention(f_a, f_b[:, :4], b[:, :4], scale=8), attention(f_b, f_a, a, scale=8)
    torch.testing.assert_close(network.attend(a, in_a, b, in_b), (beta, alpha))


def test_nemos_map_puts_a_product_nearest_its_match(runs, tmp_path):
    model = StoredRun(runs["match"].folder).results("nemo").model
    left, right = ["heron drill kx100", "acme kettle zb7"], ["Acme kettles ZB7", "Heron KX-100"]
    vectors = model.embed(titled(tmp_path, left, right), {"left": [0, 1], "right": [0, 1]})
    assert (vectors[:2] @ vectors[2:].T).argmax(axis=1).tolist() == [1, 0]


def test_self_taught_saliency_speaks_for_a_shared_code_and_against_a_conflict(runs, tmp_path):
    model = StoredRun(runs["match"].folder).results("self-taught").model
    tables = titled(tmp_path, ["heron drill kx-1000 black"], ["Heron drill KX1000 white"])
    weights = dict(model.explain(tables, 0, 0)[0])
    assert weights["kx-1000"] > weights["drill"] > 0 > weights["black"]

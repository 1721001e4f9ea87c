"""What is particular to each classifier, against an independent reference."""

import random
from itertools import pairwise
from typing import get_type_hints

import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from core.model import Context, State, WordVectors
from core.nn.poolers import AttentionPooler
from core.pretrained.encoders import encoder, encoder_for
from core.tasks.classify.catalogue import CLASSIFY
from core.tasks.classify.features.cache import FeatureCache
from core.tasks.classify.models import fasttext
from core.tasks.classify.models.networks import padded
from core.tasks.classify.training.trainer import Trainer
from tests import fixtures
from tests.tasks.classify.tables import read

ROWS = [*fixtures.topic_rows(60), ("pear saw", "fruit"), ("crow plum", "tools")]


@pytest.fixture
def data(tmp_path):
    return read(tmp_path, ROWS)


def plain(key, data, context=None, **values):
    """Fit a model on every row, and neither tune nor calibrate it."""
    spec, trainer = CLASSIFY.model(key), Trainer(data, CLASSIFY.settings(), FeatureCache())
    return trainer.fit(spec, spec.options.parse(values), data.rows, context or Context())


def test_each_row_gives_the_options_that_its_class_declares():
    for spec in CLASSIFY.models:
        assert issubclass(spec.options, get_type_hints(spec.load()).get("options", object))


def test_features_are_words_stems_and_pairs_with_the_edges(data):
    def features(text):
        words = ["<s>", *text.split(), "</s>"]
        stems = [f"{word[:5]}-" for word in text.split() if len(word) >= 5]
        return [*text.split(), *stems, *map(" ".join, pairwise(words))]

    ours = plain("svm", data).transform(data.rows.texts)
    theirs = TfidfVectorizer(analyzer=features, sublinear_tf=True).fit_transform(data.rows.texts)
    assert ours.shape == theirs.shape
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-5)


@pytest.mark.parametrize(
    ("key", "reference"),
    [("naive-bayes", MultinomialNB(alpha=0.5)), ("logistic", LogisticRegression(C=30, tol=1e-7))],
)
def test_probabilities_agree_with_scikit_learn(data, key, reference):
    model = plain(key, data)
    x = model.transform(data.rows.texts)
    expected = reference.fit(x, data.rows.y).predict_proba(x)
    np.testing.assert_allclose(model.predict_proba(data.rows.texts), expected, atol=0.01)


def test_ridge_solves_the_normal_equations(data):
    model = plain("ridge", data)
    x, targets = model.transform(data.rows.texts).toarray(), 2 * np.eye(3)[data.rows.y] - 1
    x = x - x.mean(axis=0)
    expected = np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ targets)
    np.testing.assert_allclose(model.arrays["weights"], expected, atol=2e-3)


def test_nbsvm_is_an_svm_on_log_count_ratios_pulled_to_its_mean(data):
    model, is_first = plain("nbsvm", data), data.rows.y == 0
    x = model.transform(data.rows.texts).toarray()
    p, q = 1 + x[is_first].sum(axis=0), 1 + x[~is_first].sum(axis=0)
    r = np.log((p / p.sum()) / (q / q.sum()))
    w = LinearSVC(C=0.3).fit(x * r, is_first).coef_[0]
    np.testing.assert_allclose(
        model.arrays["weights"][:, 0], r * (w + abs(w).mean()) / 2, atol=0.01
    )


@pytest.mark.parametrize(
    ("key", "reference"),
    [
        ("decision-tree", DecisionTreeClassifier(min_samples_leaf=3, random_state=0)),
        ("random-forest", RandomForestClassifier(150, random_state=0)),
    ],
)
def test_trees_as_arrays_answer_as_scikit_learns_do(data, key, reference):
    model = plain(key, data)
    x = model.transform(data.rows.texts)
    expected = reference.fit(x, data.rows.y).predict_proba(x)
    np.testing.assert_allclose(
        np.exp(model.decision_function(data.rows.texts)), expected + 0.02, atol=1e-5
    )


@pytest.mark.parametrize("has", [[0, 0, 1], [1, 0, 1]])
def test_a_fasttext_step_follows_the_gradient(has):
    rng = np.random.default_rng(0)
    vectors, head = (rng.normal(size=shape).astype(np.float32) for shape in ((4, 5), (3, 5)))
    e, w = (torch.tensor(array, requires_grad=True) for array in (vectors, head))
    loss = torch.nn.BCEWithLogitsLoss if sum(has) > 1 else torch.nn.CrossEntropyLoss
    loss(reduction="sum")(w @ (e[1] + e[3]) / 2, torch.tensor(has).float()).backward()
    text = np.array([0, 2]), np.array([1, 3]), np.array([0.5, 0.5])
    fasttext._epoch(
        *text, np.array([has], bool), sum(has) > 1, np.array([0]), np.array([0.1]), vectors, head
    )
    for ours, theirs in ((vectors, e), (head, w)):
        np.testing.assert_allclose(ours, (theirs - 0.1 * theirs.grad).detach(), atol=1e-5)


def test_a_paragraph_vector_predicts_its_own_words(data):
    model = plain("paragraph-vector", data, ngrams=1, epochs=40)
    x = model.transform(["apple pear plum"])
    fit = model._vectors(x)[0] @ model.arrays["outputs"].T
    assert fit[x.indices].min() > fit[model.transform(["saw drill crow swan"]).indices].max()


@pytest.mark.parametrize(
    "key",
    ["naive-bayes", "svm", "nbsvm", "fasttext", "random-forest", "mlp"]
    + [pytest.param(key, marks=pytest.mark.slow) for key in ("kim-cnn", "bilstm")],
)
def test_explanations_point_at_the_telling_word(tmp_path, key):
    model = fixtures.fit("classify", key, read(tmp_path, fixtures.topic_rows()))
    weights = dict(model.explain("the hammer apple", "fruit"))
    assert weights["apple"] > max(0, weights["the"], weights["hammer"])


def test_a_linear_explanation_adds_up_to_the_score(data):
    model, text = plain("svm", data), "the apple apple hammer zzyzx"
    scores = model.decision_function([text])[0] - model.arrays["bias"]
    total = sum(weight for _, weight in model.explain(text, model.labels[1]))
    assert total == pytest.approx(scores[1] - scores.mean(), abs=1e-5)


@pytest.mark.parametrize("key", ["bilstm-attention", "han"])
def test_attention_is_named_and_shares_out_one(data, key):
    model = plain(key, data, epochs=1)
    weights = [weight for _, weight in model.explain("Apple pear. A saw! Crow", "fruit")]
    assert (model.explanation_method, sum(weights)) == ("attention", pytest.approx(1))


def test_hierarchical_attention_is_yangs_and_a_stored_one_without_tanh_answers_as_it_did(data):
    model, texts = plain("han", data, epochs=2), ["Apple pear. A saw! Crow", "plum drill"]
    pooler, h = model.network.pooler.of_words.pooler, torch.randn(1, 3, 128)
    u = torch.tanh(h[0] @ pooler.projection.weight.T + pooler.projection.bias)
    expected = (u @ pooler.importance.weight[0]).softmax(0) @ h[0]
    torch.testing.assert_close(pooler(h, torch.ones(1, 3, dtype=bool))[0], expected)

    for level in (model.network.pooler.of_words, model.network.pooler.of_sentences):
        level.pooler = AttentionPooler(128)
    state = model.state()
    arrays = {name: array for name, array in state.arrays.items() if "pooler" not in name}
    restored = type(model).restore(
        State(arrays | model.network.arrays(), state.strings), model.options
    )
    np.testing.assert_allclose(
        restored.decision_function(texts), model.decision_function(texts), atol=1e-5
    )


def test_a_document_is_cut_at_its_sentences(data):
    ((_, opens),) = plain("han", data, epochs=1, longest=7).encode(["Apple pear. A saw!\nOne crow"])
    assert opens == [1, 0, 0, 1, 0, 0, 1]


@pytest.mark.parametrize(
    ("embeddings", "channels", "moves"),
    [("static", 1, [False]), ("non-static", 1, [True]), ("multichannel", 2, [False, True])],
)
def test_only_the_static_channel_stays_as_it_was(data, embeddings, channels, moves):
    vectors = WordVectors(["apple", "saw", "quince"], np.eye(3, dtype=np.float32))
    model = plain("kim-cnn", data, Context(start_vectors=vectors), embeddings=embeddings, epochs=2)
    apple = model.network.embedder(torch.tensor(model.ids("apple"))).view(channels, 3)
    assert [bool(channel[1:].any()) for channel in apple] == moves
    assert model.recognises("quince")


def test_a_tree_in_the_file_decides_the_composition(tmp_path):
    left, right = "(a (x (x one) (x two)) (x six))", "(b (x one) (x (x two) (x six)))"
    data = fixtures.read("classify", fixtures.write_lines(tmp_path / "t.txt", [left, right] * 20))
    model = plain("rntn", data, epochs=30, dropout=0, word_dropout=0)
    assert (model.predict_proba(data.rows.texts).argmax(axis=1) == data.rows.y).all()
    assert padded(model.encode(["one two six"]))[1].tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("kim-cnn", {}),
        ("lstm", {"pooling": "last", "layers": 2}),
        ("gru", {"pooling": "mean", "directions": 2}),
        ("vdcnn", {"depth": "17", "shortcuts": "highway", "downsampling": "k-max", "filters": 8}),
        ("vdcnn", {"depth": 9, "shortcuts": "none", "downsampling": "convolution", "filters": 8}),
    ],
)
@pytest.mark.slow
def test_sequence_models_learn_word_order(tmp_path, key, values):
    rng, rows = random.Random(0), []
    for number in range(120):
        pair = "cat dog" if number % 2 else "dog cat"
        rows.append((f"{rng.choice(fixtures.TOPICS['birds'])} {pair} {number}", pair))
    data = read(tmp_path, rows)
    model = plain(key, data, epochs=12, batch_size=16, **values)
    assert (model.predict_proba(data.rows.texts).argmax(axis=1) == data.rows.y).mean() > 0.95


@pytest.mark.download
def test_the_encoder_follows_the_language():
    samples = {
        "Please refund the second charge on my account": "english",
        "Bitte erstatten Sie mir die zweite Abbuchung von meinem Konto": "multilingual",
        "Merci de rembourser le deuxième prélèvement sur mon compte": "multilingual",
        "请 退还 第二 笔 费用": "multilingual",
    }
    assert {text: encoder_for(text.lower().split()).key for text in samples} == samples


@pytest.mark.download
def test_the_encoders_last_third_is_the_transformers_mean_state():
    from transformers import AutoModel, AutoTokenizer

    name = encoder("english").checkpoint.name
    inputs = AutoTokenizer.from_pretrained(name)("query: A ripe pear.", return_tensors="pt")
    expected = AutoModel.from_pretrained(name)(**inputs).last_hidden_state.mean(dim=1).detach()
    ours = encoder("english").embed(["A ripe pear."], layers=12, most=64)
    np.testing.assert_allclose(ours[:, -384:], expected, atol=1e-5)


@pytest.mark.download
@pytest.mark.parametrize("language", ["english", "multilingual"])
def test_an_encoder_knows_words_that_training_lacked_but_not_nonsense(data, language):
    model = plain("encoder", data, encoder=language)
    assert model.labels[model.predict_proba(["banana"]).argmax()] == "fruit"
    assert (model.recognises("banana"), model.recognises("zzyzx qwfp")) == (True, False)


@pytest.mark.download
def test_a_frozen_encoder_embeds_each_text_once_for_all_folds(tmp_path, monkeypatch):
    english, seen = encoder("english"), []
    embed = english.embed
    monkeypatch.setattr(
        english, "embed", lambda texts, *rest: seen.extend(texts) or embed(texts, *rest)
    )
    data = read(tmp_path, fixtures.topic_rows(150), folds=3)
    fixtures.fit("classify", "encoder", data, layers=2)
    assert sorted(seen) == sorted(set(data.rows.texts))

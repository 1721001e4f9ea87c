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
from core.pretrained.encoders import Encoder, encoder_for
from core.runs.request import Request
from core.tasks.classify.catalogue import CLASSIFY
from core.tasks.classify.features.cache import FeatureCache
from core.tasks.classify.features.word_vectors import ready_made_vectors
from core.tasks.classify.models import fasttext_kernel, paragraph
from core.tasks.classify.models.networks import padded
from core.tasks.classify.options import WordOptions
from core.tasks.classify.training.trainer import Trainer
from core.tasks.contract import Inputs
from tests import fixtures
from tests.tasks.classify.tables import read

NETWORKS = [spec.key for spec in CLASSIFY.models if issubclass(spec.options, WordOptions)]
ROWS = [*fixtures.topic_rows(60), ("pear saw", "fruit"), ("crow plum", "tools")]


@pytest.fixture
def data(tmp_path):
    return read(tmp_path, ROWS)


def plain(key, data, context=None, **values):
    """Fit a model on every row, download no vectors, and neither tune nor calibrate it."""
    spec, trainer = CLASSIFY.model(key), Trainer(data, CLASSIFY.settings(), FeatureCache())
    values = {"embeddings": "random"} | values if issubclass(spec.options, WordOptions) else values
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
    fasttext_kernel.train_epoch(
        *text, np.array([has], bool), sum(has) > 1, np.array([0]), np.array([0.1]), vectors, head
    )
    for ours, theirs in ((vectors, e), (head, w)):
        np.testing.assert_allclose(ours, (theirs - 0.1 * theirs.grad).detach(), atol=1e-5)


def test_both_halves_of_a_paragraph_vector_predict_its_own_words(data):
    model = plain("paragraph-vector", data, ngrams=1, epochs=40)
    own, others = (model._targets([text]) for text in ("apple pear plum", "saw drill crow swan"))
    halves = np.split(model._vectors(own)[0], 2)
    for vector, half, right, wrong in zip(halves, model._halves(), own, others, strict=True):
        fit = half.outputs @ vector
        assert fit[right.ids].mean() > fit[wrong.ids].max()


def test_a_distributed_memory_step_follows_the_gradient():
    start = np.random.default_rng(0).normal(0, 0.3, (3, 5, 4)).astype(np.float32)
    texts, outputs, inputs = (torch.tensor(matrix, requires_grad=True) for matrix in start)
    words, loss = [0, 1, 2, 3], 0
    for t, word in enumerate(words):
        h = texts[0] + (inputs[words[max(t - 2, 0) : t]].mean(0) if t else 0)
        loss -= (h @ outputs[word]).sigmoid().log() + (-h @ outputs[4]).sigmoid().log()
    loss.backward()
    d, u, v = moved = start.copy()
    paragraph.descend(
        d[:1], np.array([0, 4]), np.array(words), u, v, np.array([4]), 2, 1e-3, 1e-3, 1, 0
    )
    expected = torch.stack([texts.grad, outputs.grad, inputs.grad])
    np.testing.assert_allclose((start - moved) / 1e-3, expected, atol=3e-3)


@pytest.mark.parametrize(
    "key",
    ["naive-bayes", "svm", "nbsvm", "fasttext", "random-forest", "mlp"]
    + [pytest.param(key, marks=pytest.mark.slow) for key in ("kim-cnn", "bilstm")],
)
def test_explanations_point_at_the_telling_word(tmp_path, key):
    model = plain(
        key, read(tmp_path, fixtures.topic_rows()), **({"epochs": 16} if key in NETWORKS else {})
    )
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


def test_bilstm_attention_is_zhous(data):
    pooler, h = plain("bilstm-attention", data, epochs=1).network.pooler.pooler, torch.randn(3, 200)
    alpha = (pooler.importance.weight[0] @ h.T.tanh()).softmax(0)
    ours = pooler(h[None], torch.ones(1, 3, dtype=bool))[0]
    torch.testing.assert_close(ours, (h.T @ alpha).tanh())


def test_kims_four_variants_differ_only_in_their_word_vectors(data):
    keys = ["kim-cnn", *(f"kim-cnn-{kind}" for kind in ("static", "non-static", "multichannel"))]
    plans = Request(task="classify", inputs=Inputs(), models=tuple(keys)).plan(data)
    first, *others = (plans[key].model_dump(exclude={"embeddings"}) for key in keys)
    assert others == [first] * 3
    assert not any(CLASSIFY.model(key).options().adversarial for key in NETWORKS)


@pytest.mark.parametrize("embeddings", ["non-static", "multichannel"])
def test_fine_tuning_moves_an_unseen_word_along_with_its_like(data, embeddings):
    words = [*fixtures.TOPICS["fruit"], "quince", *fixtures.TOPICS["tools"], "adze"]
    kinds = np.repeat(np.eye(2, 6), [len(fixtures.TOPICS[t]) + 1 for t in ("fruit", "tools")], 0)
    context = Context(start_vectors=WordVectors(words, kinds.astype(np.float32)))
    model = plain("kim-cnn", data, context, embeddings=embeddings, epochs=4)
    quince, adze = model.network.embedder(torch.tensor(model.ids("quince adze")))[:, -6:]
    assert quince[2:].abs().min() > 0  # These dimensions were zero.
    torch.testing.assert_close(quince[2:].sign(), -adze[2:].sign())


@pytest.mark.download
def test_a_distilled_vector_is_the_encoders_reading_of_the_word_alone():
    from transformers import AutoModel, AutoTokenizer

    vectors = ready_made_vectors(
        "distilled", ["pear"], ["pear", "unputdownable"], FeatureCache(), Context()
    )
    name = Encoder("english").checkpoint.name
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    words, expected = ["pear", "violin", "unputdownable"], []
    for word in words:
        inputs = tokenizer(f"query: {word}", return_tensors="pt")
        expected.append(model(**inputs, output_hidden_states=True).hidden_states[8][0].mean(0))
    ours = vectors.matrix[list(map(vectors.words.index, words))]
    np.testing.assert_allclose(
        np.diff(ours, axis=0), torch.stack(expected).diff(dim=0).detach(), atol=5e-3
    )
    assert abs(vectors.matrix.mean(axis=0)).max() < 1e-3


@pytest.mark.download
@pytest.mark.parametrize("key", ["lstm", "kim-cnn-static"])
def test_by_default_a_word_network_knows_words_that_training_lacked(tmp_path, key):
    model = fixtures.fit("classify", key, read(tmp_path, fixtures.topic_rows()))
    found = model.predict_proba(["banana peach strawberry", "eagle pigeon parrot"]).argmax(axis=1)
    assert [model.labels[n] for n in found] == ["fruit", "birds"]


TREEBANK = [
    f"({a} (2 film{n}) ({a} ({a} {first}) ({b} (2 not) ({c} {last}))))"
    for n in range(20)
    for a, b, c, first, last in [(4, 3, 0, "fine", "dull"), (0, 1, 4, "poor", "funny")]
]


@pytest.mark.parametrize("key", ["kim-cnn", "lstm", "paragraph-vector"])
def test_a_model_learns_a_treebanks_phrases_under_their_new_names(tmp_path, key):
    file = fixtures.write_lines(tmp_path / "trees.txt", TREEBANK)
    data = fixtures.read("classify", file, values={"rename": "0=bad,4=good"})
    values = {"batch_size": 8, "learning_rate": 0.01} if key in NETWORKS else {"cost": 10}
    model = plain(key, data, context := Context(), epochs=40, **values)
    # Each of the two words occurs only in texts of the other class.
    found = model.decision_function(["dull", "funny"]).argmax(axis=1)
    assert [model.labels[n] for n in found] == ["bad", "good"]
    assert "It also learns from 6 labelled phrases." in context.notes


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

    name = Encoder("english").checkpoint.name
    inputs = AutoTokenizer.from_pretrained(name)("query: A ripe pear.", return_tensors="pt")
    expected = AutoModel.from_pretrained(name)(**inputs).last_hidden_state.mean(dim=1).detach()
    ours = Encoder("english").mean_states(["A ripe pear."], layers=[4, 8, 12], most=64)
    np.testing.assert_allclose(ours[:, -384:], expected, atol=1e-5)


@pytest.mark.download
@pytest.mark.parametrize("language", ["english", "multilingual"])
def test_an_encoder_knows_words_that_training_lacked_but_not_nonsense(data, language):
    model = plain("encoder", data, encoder=language)
    assert model.labels[model.predict_proba(["banana"]).argmax()] == "fruit"
    assert (model.recognises("banana"), model.recognises("zzyzx qwfp")) == (True, False)


@pytest.mark.download
def test_a_frozen_encoder_embeds_each_text_once_for_all_folds(tmp_path, monkeypatch):
    mean_states, seen = Encoder.mean_states, []

    def recorded(encoder, texts, *rest):
        seen.extend(texts)
        return mean_states(encoder, texts, *rest)

    monkeypatch.setattr(Encoder, "mean_states", recorded)
    data = read(tmp_path, fixtures.topic_rows(150), folds=3)
    fixtures.fit("classify", "encoder", data, layers=2)
    assert sorted(seen) == sorted(set(data.rows.texts))

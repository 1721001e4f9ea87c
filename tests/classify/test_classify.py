import random

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import core
from core.classify import scores
from core.classify.calibration import fit_scale
from core.errors import InputError
from tests import fixtures

HEADER = ("text", "label")


def read(tmp_path, rows, header=HEADER, **values):
    return fixtures.read(
        "classify", fixtures.write_csv(tmp_path / "t.csv", [header, *rows]), values=values
    )


def without_held_out(tmp_path):
    """No calibration, so that the weights can be compared with a reference."""
    rows = [
        ("red apple pie", "a"),
        ("green apple", "a"),
        ("red brick wall", "b"),
        ("brick pie", "b"),
    ]
    return read(tmp_path, rows)


def test_naive_bayes_agrees_with_scikit_learn(tmp_path):
    data = without_held_out(tmp_path)
    model = fixtures.fit("classify", "naive-bayes", data)
    texts, y = data.numbered(data.train)
    expected = MultinomialNB().fit(model.presence(texts), y).predict_proba(model.presence(texts))
    np.testing.assert_allclose(model.probabilities(texts), expected, atol=1e-5)


def test_nbsvm_is_an_svm_on_log_count_ratios(tmp_path):
    data = without_held_out(tmp_path)
    model = fixtures.fit("classify", "nbsvm", data)
    texts, y = data.numbered(data.train)
    x = model.presence(texts).toarray()
    p, q = 1 + x[y == 0].sum(axis=0), 1 + x[y == 1].sum(axis=0)
    r = np.log((p / p.sum()) / (q / q.sum()))
    expected = LinearSVC(C=0.1).fit(x * r, y == 0).coef_[0] * r
    np.testing.assert_allclose(model.weights[:, 0], expected, atol=1e-3)


@pytest.mark.parametrize("key", ["naive-bayes", "nbsvm", "kim-cnn", "bilstm"])
def test_explanations_point_at_the_telling_word(tmp_path, key):
    model = fixtures.fit("classify", key, read(tmp_path, fixtures.topic_rows()))
    weights = dict(model.explain("the hammer apple", "fruit"))
    assert weights["apple"] > max(0, weights["the"], weights["hammer"])


def test_calibration_recovers_a_known_temperature():
    logits = np.random.default_rng(0).normal(size=(5000, 3))
    labels = (2 * logits + np.random.default_rng(1).gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_scale(logits, labels)[0] == pytest.approx(2, rel=0.1)


def test_macro_f1_agrees_with_scikit_learn():
    table = pd.DataFrame({"label": list("aaabbc"), "predicted": list("abdbba")})
    expected = f1_score(table["label"], table["predicted"], average="macro")
    assert scores.metrics(table) == {"accuracy": 0.5, "macro_f1": pytest.approx(expected)}


def test_a_class_of_one_is_named_and_trained_on(tmp_path):
    data = read(tmp_path, [*fixtures.topic_rows(99), ("a lone stone", "rocks")])
    assert "“rocks” (1)" in data.remarks.warnings[0]
    assert "rocks" in data.train.labels


def test_labels_that_differ_in_case_or_spacing_are_one_class(tmp_path):
    labels = ["Billing", "billing ", "BILLING", "Billing", "NA", "NA", "1", "1.0"]
    data = read(tmp_path, [(f"text number {n}", label) for n, label in enumerate(labels)])
    assert data.labels == ["Billing", "1", "NA"]
    assert "“Billing”, “billing”, “BILLING” are one class." in data.remarks.notes


def test_typography_changes_neither_the_classes_nor_the_split(tmp_path):
    rows = [(f"it's {text}", topic) for text, topic in fixtures.topic_rows(30)]
    typeset = [(text.replace("'", "’").replace(" ", "\u00a0"), topic) for text, topic in rows]
    typeset[0], typeset[3] = (typeset[0][0], "fruit."), (typeset[3][0], "ｆｒｕｉｔ")
    plain, fancy = read(tmp_path, rows), read(tmp_path, typeset)
    assert fancy.train.labels == plain.train.labels
    assert list(map(fancy.tokenizer, fancy.valid.texts)) == list(
        map(plain.tokenizer, plain.valid.texts)
    )


def test_a_sorted_file_splits_as_a_shuffled_one(tmp_path):
    rows = fixtures.topic_rows()
    shuffled, ordered = read(tmp_path, rows), read(tmp_path, sorted(rows, key=lambda row: row[1]))
    assert (shuffled.train, shuffled.valid) == (ordered.train, ordered.valid)


def test_repeated_texts_with_random_labels_score_at_chance_and_warn(tmp_path):
    rng = random.Random(0)
    texts = [(f"note {rng.random()} about {rng.random()}", rng.choice("ab")) for _ in range(100)]
    spellings = [str, str.upper, str.title, lambda t: f" {t} ", lambda t: t.replace(" ", "  ")]
    rows = [(spell(text), label) for text, label in texts for spell in spellings]
    path = fixtures.write_csv(tmp_path / "t.csv", [HEADER, *rows])
    manifest = core.train("classify", path, out=tmp_path / "run", models="naive-bayes").manifest
    assert manifest["metrics"]["naive-bayes"]["accuracy"] < 0.75
    assert "Nothing beat the baseline" in manifest["warnings"][-1]


def test_columns_are_guessed_or_the_doubt_is_stated(tmp_path):
    rows = [
        (n, text, "2026-01-0" + str(1 + n % 3), topic)
        for n, (text, topic) in enumerate(fixtures.topic_rows(30))
    ]
    guesses = read(tmp_path, rows, ("No", "What they wrote", "When", "Shelf")).guesses
    assert guesses == {"text_column": "What they wrote", "label_column": "Shelf"}
    rows = [(text, topic, topic[0]) for text, topic in fixtures.topic_rows(30)]
    with pytest.raises(InputError, match="any of Shelf, Aisle could be the label"):
        read(tmp_path, rows, ("text", "Shelf", "Aisle"))
    assert read(tmp_path, rows, ("text", "Shelf", "Aisle"), label_column="aisle").labels == list(
        "bft"
    )


def test_one_class_is_refused(tmp_path):
    with pytest.raises(InputError, match="every row has the same label"):
        read(tmp_path, [("one text", "a"), ("another text", "A")])


def test_a_new_file_keeps_every_row_and_flags_what_cannot_be_read(runs, tmp_path):
    rows = [("id", "TEXT"), ("0017", "pear plum"), ("17", ""), ("18", "zzyzx!")]
    with pytest.warns(UserWarning, match="1 text with no known word"):
        runs["classify"].apply(
            fixtures.write_csv(tmp_path / "new.csv", rows), to=tmp_path / "out.csv"
        )
    header, first, blank, unknown = (tmp_path / "out.csv").read_text().splitlines()
    assert header == "id,TEXT,predicted,confidence"
    assert first.startswith("0017,pear plum,fruit,0.")
    assert (blank, unknown[-6:]) == ("17,,,", "0.3333")


def test_a_new_files_encoding_can_be_given(runs, tmp_path):
    (path := tmp_path / "new.csv").write_bytes("id,text\n1,£5 pear\n".encode("cp1252"))
    assert runs["classify"].apply(path, options={"encoding": "cp1252"})["text"][0] == "£5 pear"


def test_a_text_gets_the_same_answer_alone_and_in_a_file(runs, tmp_path):
    table = runs["classify"].apply(fixtures.labelled_file(tmp_path), model="bilstm")
    label, probability = runs["classify"].ask(table["text"][5], model="bilstm")[0]
    assert (label, probability) == (
        table["predicted"][5],
        pytest.approx(table["confidence"][5], abs=1e-4),
    )

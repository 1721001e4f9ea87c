import copy

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import precision_recall_curve
from sklearn.svm import SVC

import core
from core.match.learners import LEARNERS
from core.match.resolver import best_threshold
from core.match.similarities import MISSING, pair_features
from core.runs.run import Run
from tests import fixtures

COLUMNS = ["left_id", "right_id", "score", "is_match", "needs_review"]


def tables_of(tmp_path, left, right):
    paths = [
        fixtures.write_csv(tmp_path / f"{n}.csv", rows) for n, rows in enumerate([left, right])
    ]
    return fixtures.read("match", *paths).tables


def test_without_labels_the_export_has_each_match_and_both_records(tmp_path):
    run = core.train("match", fixtures.product_files(tmp_path)[:2], out=tmp_path / "run")
    run.export(tmp_path / "matches.csv")
    table = pd.read_csv(tmp_path / "matches.csv", dtype=str)
    assert list(table.columns[:7]) == [*COLUMNS, "left_sku", "left_title"]
    matched = table[table["is_match"] == "1"]
    assert set(zip(matched["left_id"], matched["right_id"], strict=True)) == {
        (f"{n:04}", f"R{n}") for n in range(60)
    }


def test_one_table_is_searched_for_its_own_duplicates(tmp_path):
    rows = [["name"], ["Heron drill KX-100"], ["Swan chisel"], ["heron drill kx100"], ["Crow saw"]]
    path = fixtures.write_csv(tmp_path / "t.csv", rows)
    table = core.train("match", path, out=tmp_path / "run").apply(path)
    assert table[table["is_match"] == 1][["left_id", "right_id"]].to_numpy().tolist() == [
        ["1", "3"]
    ]


@pytest.mark.parametrize("model", ["tfidf", "magellan", "nemo-plain"])
def test_labelled_pairs_scored_again_give_the_reported_counts(runs, model):
    run = runs["match"]
    pairs = run.folder.parent / "pairs.csv"
    applied, truth = run.apply(pairs, model=model), pd.read_csv(pairs)["label"]
    reported = run.manifest["test_metrics"][model]
    assert list(applied.columns) == COLUMNS
    assert (applied["is_match"] & truth).sum() == reported["true_positives"] > 0
    assert (applied["is_match"] > truth).sum() == reported["false_positives"]


def test_a_run_matches_two_new_tables(runs, tmp_path):
    table = runs["match"].apply(fixtures.product_files(tmp_path, 20, seed=1)[:2], model="tfidf")
    matched = table[table["is_match"] == 1]
    assert (
        sorted(matched["right_id"].str[1:].astype(int) - matched["left_id"].astype(int)) == [0] * 20
    )


def test_a_description_finds_its_records(runs):
    title = pd.read_csv(runs["match"].folder.parent / "shop.csv")["title"][7]
    assert [row[0] for row in runs["match"].ask(title)[:2]] == ["0007", "R7"]


def test_rows_that_share_one_word_get_a_bounded_number_of_candidates(tmp_path):
    rows = [["name"], *([f"widget {number}"] for number in range(2000))]
    assert len(tables_of(tmp_path, rows, rows).index.candidates(10)) <= 12 * 2000


def test_similarities_worked_out_on_paper(tmp_path):
    header = ["title", "price"]
    tables = tables_of(
        tmp_path, [header, ["red pan", "$8.00"], ["x", ""]], [header, ["Red pot", "10,00"]]
    )
    features = pair_features(tables, np.array([[0, 0], [1, 0]]), ["title", "price"])
    levenshtein, _, _, exact, jaccard, cosine, overlap, *_, nearness, same_price = features[0]
    assert [levenshtein, exact, jaccard, cosine, overlap] == pytest.approx(
        [5 / 7, 0, 1 / 3, 0.5, 0.5]
    )
    assert (nearness, same_price, features[1, -1]) == (pytest.approx(0.8), 0, MISSING)


def test_the_stored_svm_decides_as_scikit_learns():
    x = np.random.default_rng(0).normal(size=(200, 3))
    y = np.linalg.norm(x, axis=1) > 1.5
    scores = LEARNERS["svm"].score(LEARNERS["svm"].fit(x, y, 0), x)
    expected = SVC(C=10).fit(x, y).decision_function(x)
    np.testing.assert_allclose(np.log(scores / (1 - scores)) / 2, expected, atol=1e-4)


def test_the_threshold_has_the_best_f1():
    rng = np.random.default_rng(0)
    scores = rng.random(300).round(2)
    truth = rng.random(300) < scores**3
    precision, recall, _ = precision_recall_curve(truth, scores)
    claimed = scores >= best_threshold(scores, truth)
    f1 = 2 * (claimed & truth).sum() / (claimed.sum() + truth.sum())
    assert f1 == pytest.approx(np.max(2 * precision * recall / (precision + recall + 1e-12)))


def test_saliency_is_the_norm_of_a_finite_difference(runs):
    model = Run(runs["match"].folder).trained("nemo-plain").model
    left, right = ["heron", "drill", "kx100"], ["drills", "kx200"]
    network = copy.deepcopy(model.network).double()
    a, b = (
        network.embedder(network.embedder.hashed(words))[None].detach() for words in (left, right)
    )
    masks = torch.ones(1, 3, dtype=torch.bool), torch.ones(1, 2, dtype=torch.bool)

    def slope(word, dimension):
        nudge = torch.zeros_like(a)
        nudge[0, word, dimension] = 1e-5
        up, down = (network.compare(a + d, b, *masks).sigmoid().item() for d in (nudge, -nudge))
        return (up - down) / 2e-5

    expected = [np.linalg.norm([slope(word, n) for n in range(a.shape[2])]) for word in range(3)]
    ours = [weight for _, weight in model.explain(" ".join(left), " ".join(right))[0]]
    assert ours == pytest.approx(expected, rel=1e-3)

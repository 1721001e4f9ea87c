"""What is particular to each ranker, against an independent reference."""

from collections import Counter

import bm25s
import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.feature_extraction.text import CountVectorizer

from core.maths.neighbours import unit
from core.model import Context, WordVectors
from core.runs.request import Request
from core.tasks.catalogue import TASKS
from core.tasks.contract import Inputs
from core.tasks.search.hits import rankings, search
from core.tasks.search.models.learned import LOSSES, fit_weights
from core.tasks.search.models.links import pagerank
from core.tasks.search.options import LearnedOptions
from tests import fixtures
from tests.fixtures import fit, read, write_csv, write_lines

BY_TERMS = ["bm25", "tfidf", "query-likelihood"]
FOUR = ["red apple", "green apple pie apple", "blue sky", "grey stone wall"]


@pytest.fixture
def four(tmp_path):
    return read("search", write_lines(tmp_path / "four.txt", FOUR))


@pytest.fixture
def judged(tmp_path):
    inputs = fixtures.search_inputs(tmp_path)
    return Request(task="search", inputs=inputs).open_task().read(inputs)


def found(key, data, query, **values):
    return search(fit("search", key, data, **values), data.collection, data.analyzer, query, 10)


def test_bm25_is_that_of_bm25s(judged):
    theirs = bm25s.BM25(k1=1.5, b=0.75, method="lucene")
    theirs.index(list(map(judged.analyzer, judged.collection.texts)), show_progress=False)
    query = "apples pear apple drill"
    ours = fit("search", "bm25", judged).score(query).total
    np.testing.assert_allclose(ours, theirs.get_scores(judged.analyzer(query)), rtol=1e-5)


def test_query_likelihood_follows_its_definition(four):
    def log_likelihood(text):
        words, everything = text.split(), " ".join(FOUR).split()
        return sum(
            np.log((words.count(word) + 5 * everything.count(word) / 11) / (len(words) + 5))
            for word in ("apple", "sky")
        )

    ours = fit("search", "query-likelihood", four, mu=5).score("apple sky").total
    assert np.ptp(ours - list(map(log_likelihood, FOUR))) < 1e-5


def test_tfidf_is_a_cosine(four):
    common, rare = np.log(1 + 2.5 / 2.5), np.log(1 + 3.5 / 1.5)
    ranker = fit("search", "tfidf", four)
    assert ranker.score("apple").total[0] == pytest.approx(common / np.hypot(common, rare))
    assert ranker.score(FOUR[1]).total[1] == pytest.approx(1)


@pytest.mark.parametrize(
    "key", [*BY_TERMS, "lsa", pytest.param("hybrid", marks=pytest.mark.download)]
)
def test_only_documents_with_the_word_are_hits(key, four):
    hits = found(key, four, "Apples")
    assert sorted(hit.id for hit in hits) == ["1", "2"]
    for hit in hits:
        assert 0 < hit.score == pytest.approx(sum(hit.parts.values()))
        assert {word for word, is_marked in hit.snippet if is_marked} == {"apple"}
    assert not found(key, four, "zzyzx")


@pytest.mark.download
@pytest.mark.parametrize("key", ["encoder", "hybrid", "cross-encoder"])
def test_meaning_is_found_without_a_shared_word(key, tmp_path):
    lines = ["The physician treats patients.", "The train leaves at noon.", "Bread needs yeast."]
    assert found(key, read("search", write_lines(tmp_path / "t.txt", lines)), "doctor")[0].id == "1"


def test_word_vectors_find_a_word_that_no_document_has(four):
    matrix = 1 + np.eye(3, dtype="f")[[0, 1, 2, 2]]  # Like real vectors, they share a direction.
    vectors = WordVectors(["apple", "sky", "stone", "granite"], matrix)
    spec = TASKS["search"].model("word-vectors")
    ranker = spec.load().fit(four, spec.options(), Context(start_vectors=vectors))
    assert ranker.score("granite").total.argmax() == 3


def test_word_vectors_are_averaged_as_by_arora_and_older_runs_keep_their_log_counts(four):
    texts, spec = [text.split() for text in FOUR], TASKS["search"].model("word-vectors")
    uses = Counter(word for text in texts for word in text)
    v = dict(zip(uses, np.random.default_rng(0).normal(1, 1, (len(uses), 5)), strict=True))
    given = WordVectors(list(v), np.array(list(v.values()), "f"))
    ranker = spec.load().fit(four, spec.options(), Context(start_vectors=given))
    means = np.array(
        [np.mean([1e-3 / (1e-3 + uses[w] / uses.total()) * v[w] for w in t], 0) for t in texts]
    )
    u = np.linalg.svd(means)[2][0]
    np.testing.assert_allclose(ranker.embed(FOUR), unit(means - np.outer(means @ u, u)), atol=1e-4)

    del (state := ranker.state()).strings["counts"]
    red, apple = (ranker.weighted[ranker.vocabulary.index[word]] for word in ("red", "apple"))
    older = spec.load().restore(state, spec.options()).embed(["red apple apple"])
    np.testing.assert_allclose(older[0], unit(np.log(2) * red + np.log(3) * apple), atol=1e-5)


def test_function_words_are_searched_for_only_alone(tmp_path):
    data = read("search", write_lines(tmp_path / "t.txt", ["The Who played", "a dog played"]))
    assert [hit.id for hit in found("bm25", data, "who")] == ["1"]
    assert [hit.id for hit in found("bm25", data, "who is the dog")] == ["2"]


def test_a_field_can_be_weighted(tmp_path):
    rows = [("title", "text"), ("owl", "a brown bird"), ("bird", "a brown owl")]
    data = read("search", write_csv(tmp_path / "t.csv", rows))
    assert found("bm25", data, "owl", title_weight=3)[0].id == "1"
    assert [hit.id for hit in found("bm25", data, "owl", title_weight=0)] == ["2"]


def test_a_document_is_named_once_at_its_best_passage(tmp_path):
    long = "Rain fell all day. " * 50 + "An owl flew. " + "Rain fell. " * 150 + "Owl, owl, owl."
    data = read("search", write_csv(tmp_path / "t.csv", [("id", "text"), ("a", long), ("b", "x")]))
    (hit,) = found("bm25", data, "owl")
    assert "".join(run for run, _ in hit.snippet).endswith("Owl, owl, owl.")


def test_ties_follow_neither_the_ids_nor_the_file(tmp_path):
    def order(ids):
        rows = [("id", "text"), *((name, "the same words") for name in ids)]
        data = read("search", write_csv(tmp_path / "t.csv", rows))
        return rankings(fit("search", "bm25", data), data.collection, {"q": "words"}, 20)

    ids = [f"{n:02}" for n in range(40)]
    ranked = order(ids)
    assert ranked["document"].equals(order(ids[::-1])["document"])
    assert 5 < (ranked["document"] < "20").sum() < 15
    assert (np.diff(ranked["score"].astype("float32")) < 0).all()


def test_pagerank_solves_its_equation():
    links = np.array([(0, 1), (0, 2), (1, 2), (2, 0), (2, 3)])
    moves = np.array([[0, 1, 1, 0], [0, 0, 2, 0], [1, 0, 0, 1], [0.5] * 4]) / 2
    expected = np.linalg.solve(np.eye(4) - 0.85 * moves.T, np.full(4, 0.15 / 4))
    np.testing.assert_allclose(pagerank(links, 4, 0.85), expected, atol=1e-8)


def test_links_decide_between_equal_documents(tmp_path):
    rows = [("id", "text"), *((name, "same words") for name in "abc")]
    for target in "bc":
        links = write_lines(tmp_path / "links.txt", [f"a {target}"])
        data = read("search", write_csv(tmp_path / "t.csv", rows), links=links)
        assert found("pagerank", data, "words")[0].id == target


@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_has_its_gradient_and_finds_the_telling_feature(loss):
    rng, y = np.random.default_rng(0), np.arange(20) < 3
    s = rng.normal(size=20)
    slope = approx_fprime(s, lambda s: LOSSES[loss](s, y)[0])
    np.testing.assert_allclose(LOSSES[loss](s, y)[1], slope, atol=1e-5)
    lists = [(rng.normal(size=(20, 3)) + np.outer(y, [0, 2, 0]), y) for _ in range(40)]
    weights = fit_weights(lists, 3, LearnedOptions(loss=loss))
    assert weights[1] > 4 * weights[[0, 2]].max()


@pytest.mark.parametrize(
    ("key", "values"), [("ltr-listwise", {"features": "offline"}), ("two-tower", {})]
)
def test_a_querys_own_judgements_never_reach_its_ranking(key, values, judged, tmp_path):
    labels = (tmp_path / "labels.csv").read_text().splitlines()
    changed = [line for line in labels if not line.startswith("q0,")] + ["q0,d1,1", "q0,d6,1"]
    files = {role: tmp_path / f"{role}.csv" for role in ("queries", "links")}
    other = read(
        "search", tmp_path / "files.csv", labels=write_lines(tmp_path / "l.csv", changed), **files
    )
    first, second = (fit("search", key, data, **values) for data in (judged, other))
    query = judged.queries["q0"]
    assert not np.allclose(first.score(query).total, second.score(query).total)
    np.testing.assert_array_equal(
        *(ranker.held_out[query].score(query).total for ranker in (first, second))
    )


def test_word_hashing_counts_letter_trigrams_as_scikit_learn_does(four):
    hashing = fit("search", "two-tower", four).hashing
    counter = CountVectorizer(
        analyzer="char", ngram_range=(3, 3), vocabulary=hashing.trigrams.words
    )
    for term in ("green", "greens", "greeen"):  # Known, of a known stem, and misspelt.
        stem = term.removesuffix("s")
        spelt = hashing.of_texts([term]).toarray()[:, len(hashing.idf) :]
        np.testing.assert_allclose(spelt, counter.transform([f"#{stem}#"]).toarray() / len(stem))


def test_two_towers_find_a_misspelt_word_and_nothing_for_an_unrelated_one(four):
    ranker = fit("search", "two-tower", four)
    assert [ranker.score(query).total.argmax() for query in ("greeen", "stonne")] == [1, 3]
    assert not ranker.embed(["zzyzx", "greenstone"]).any()


def test_rankers_share_the_members_that_have_the_same_options(judged):
    bm25 = fit("search", "bm25", judged)
    assert fit("search", "pagerank", judged).bm25 is bm25
    assert fit("search", "pagerank", judged, k1=2).bm25 is not bm25


def test_a_large_collection_is_spared_the_encoder(tmp_path):
    inputs = Inputs((write_lines(tmp_path / "t.txt", ["some words " * 100] * 11_000),))
    request = Request(task="search", inputs=inputs)
    assert list(request.plan(request.open_task().read(inputs))) == ["bm25"]

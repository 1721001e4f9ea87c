"""Stability, shifts between two corpora, and the other ways to explore word vectors."""

import gzip
import random

import numpy as np
import pandas as pd
import pytest

import core
from core.data.journal import Journal
from core.errors import InputError
from core.files import source
from core.pretrained import wordnet
from core.runs.analyses import AnalysisJob
from core.runs.request import Request
from core.runs.run import StoredRun
from core.tasks.contract import Inputs
from core.tasks.vectors.analyses.two_corpora import TwoCorpora
from core.tasks.vectors.directions import Directions
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.query import Term, parse_pairs
from tests import fixtures


def on_topics(lines, seed, swapped=()):
    """Twenty topics of eight words: a0 to a7, b0 to b7 and so on."""
    rng, swap = random.Random(seed), dict(zip(swapped, reversed(swapped), strict=True))
    for _ in range(lines):
        topic = rng.choice("abcdefghijklmnopqrst")
        yield " ".join(swap.get(w, w) for w in (f"{topic}{rng.randrange(8)}" for _ in range(8)))


def exported(run, file_format, **options):
    run.export(to := run.folder.parent / f"{file_format}.csv", format=file_format, **options)
    return pd.read_csv(to)


def halves(texts):
    pair = TwoCorpora(texts, Journal(None)).chosen()
    return pair.first, pair.second


def test_two_swapped_words_move_most_and_nothing_else_is_flagged(tmp_path):
    rows = [(1998 + n % 2, text) for n, text in enumerate(on_topics(3000, 0))]
    rows += [(2000, text) for text in on_topics(3000, 1, ("a0", "k3"))]
    path = fixtures.write_csv(tmp_path / "t.csv", [("Year", "text"), *rows])
    options = {"group_column": "year", "threads": 1, "epochs": 1}
    table = exported(core.train("vectors", path, out=tmp_path / "run", options=options), "shifts")
    assert set(table["word"][:2]) == {"a0", "k3"}
    assert table["is_beyond_chance"].sum() == 2
    a0 = table.set_index("word").loc["a0"]
    assert (a0["neighbours_in_first"][0], a0["neighbours_in_second"][0]) == ("a", "k")


@pytest.mark.parametrize(
    ("inputs", "files", "expected"),
    [
        ("yyx", ["1.txt", "2.txt", "1.txt"], (["y"], ["x"])),
        ("xxx", ["b/old/1.txt", "b/old/2.txt", "b/new/1.txt"], (["b/new"], ["b/old"])),
        ("xxx", ["b/a.txt", "b/old/1.txt", "b/old/2.txt"], (["b/a.txt"], ["b/old"])),
        ("xyz", ["1.txt", "1.txt", "1.txt"], (["x/1.txt"], ["y/1.txt", "z/1.txt"])),
        ("xxx", ["10.txt", "9.txt", "10.txt"], (["9.txt"], ["10.txt"])),
    ],
)
def test_two_corpora_are_two_inputs_folders_or_runs_of_files(inputs, files, expected):
    texts = pd.DataFrame({"input": list(inputs), "file": files, "group": ""})
    assert halves(texts) == expected


SEASONS = [f"{2000 + n}-{n + 1:02}" for n in range(12)]


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        (["01/02/2020", "16/01/2017", "30/01/2017", "02/02/2020"], ["2017"]),
        (["01/02/20", "16/01/17", "30/01/17", "02/02/20"], ["2017"]),
        (["01/03/2020", "16/01/2020", "17/01/2020"], ["2020-01"]),
        (["Apr 2020", "Jan 2020"], ["2020-01"]),
        (["14/05/99", "13/04/68"], ["1968"]),
        (["1.2.4", "1.2.3"], ["1.2.3"]),
        (["2.0.10", "1.14.30"], ["1.14.30"]),
        (["2011-12", "2011-11"], ["2011-11"]),
        (["2019-20", "2018-19"], ["2018-19"]),
        (SEASONS + ["2012-13"] * 12, SEASONS),
        (["20/01/2020", "9/01/2020"], ["9/01/2020"]),
    ],
)
def test_dates_part_a_corpus_in_time(dates, first):
    texts = pd.DataFrame({"group": dates, "input": "x", "file": "t.csv"})
    assert halves(texts)[0] == first


def test_rows_and_files_without_a_group_are_parts_too():
    files, groups = ["t.csv"] * 3 + ["book.txt"], ["1999", "", "2000", ""]
    texts = pd.DataFrame({"input": "x", "file": files, "group": groups})
    corpora = TwoCorpora(texts, Journal(None))
    assert corpora.partitions["group"].tolist() == ["1999", "(blank)", "2000", "book.txt"]
    assert corpora.left_out(corpora.chosen()) == ["(blank)"]


def test_two_inputs_with_one_name_stay_apart(tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
    data = fixtures.read("vectors", *(fixtures.corpus_file(tmp_path / n) for n in ("old", "new")))
    assert halves(pd.read_parquet(data.texts)) == (["old/corpus.txt"], ["new/corpus.txt"])


def test_true_neighbours_stay_and_those_that_fill_the_list_do_not(tmp_path):
    path = fixtures.write_lines(tmp_path / "t.txt", on_topics(2000, 0))
    options = {"threads": 1, "epochs": 5, "sample": 0}
    run = StoredRun(core.train("vectors", path, out=tmp_path / "run", options=options).folder)
    (request := AnalysisJob(run, run.results().stability_analysis())).start()
    request.job.wait()
    table = request.stored()
    is_true = table["word"].str[0] == table["neighbour"].str[0]
    assert table["stays"][is_true].mean() == 1
    assert table["stays"][~is_true].mean() < 0.3
    assert table["lowest"][is_true].min() > table["highest"][~is_true].max()


def test_a_large_file_is_read_in_pieces_just_as_it_is_whole(tmp_path, monkeypatch):
    text = "\n".join(on_topics(900, 0)) + " naïve"
    (plain := tmp_path / "t.txt").write_text(text, "utf-8")
    (packed := tmp_path / "t.txt.gz").write_bytes(gzip.compress(text.encode()))
    whole = fixtures.read("vectors", plain)
    monkeypatch.setattr(source, "PIECE_BYTES", 1000)
    for path in (plain, packed):
        assert len(list(source.open_sources([path], in_pieces=bool))) > 10
        data = fixtures.read("vectors", path)
        assert (data.counts, data.source.counts) == (whole.counts, whole.source.counts)


def test_phrases_are_joined_and_found_again(tmp_path):
    lines = [text + " New York" * (n % 9 == 0) for n, text in enumerate(on_topics(900, 0))]
    path = fixtures.write_lines(tmp_path / "t.txt", lines)
    run = core.train("vectors", path, out=tmp_path / "run", options={"phrases": True, "epochs": 1})
    assert run.ask("New York") == run.ask("new_york")
    assert StoredRun(run.folder).results().concordance("new_york", 1)[0].word == "New York"
    one = fixtures.write_lines(tmp_path / "one.txt", ["New York"])
    assert run.apply(one)["known_words"][0] == 1


def test_a_language_models_vectors_stand_beside_the_others(runs, tmp_path):
    lines = [text for text, _ in fixtures.topic_rows()] + ["sawing wood"]
    corpus = fixtures.write_lines(tmp_path / "t.txt", lines)
    run = core.train(
        "vectors", corpus, out=tmp_path / "run", models="borrowed", vectors=runs["lm"].folder
    )
    assert len(run.ask("sawing")) == 10  # The language model never saw it.
    assert "char-lstm in the run “lm”" in run.manifest["origins"][0]
    again = Request(
        task="vectors",
        inputs=Inputs((corpus,)),
        vectors=runs["lm"].folder,
        earlier_models=["borrowed"],
    )
    assert list(again.plan(fixtures.read("vectors", corpus))) == ["borrowed"]
    with pytest.raises(InputError, match="it needs a run with word vectors"):
        core.train("vectors", corpus, out=tmp_path / "other", models="borrowed")


def test_the_projectors_files_line_up_and_the_methods_name_the_corpus(runs, tmp_path):
    run = runs["vectors"]
    for name in ("projector", "projector-words", "methods"):
        run.export(tmp_path / name, format=name)
    model = StoredRun(run.folder).results().model
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "projector", delimiter="\t"), model.matrix, 1e-6
    )
    assert (tmp_path / "projector-words").read_text().split("\n")[:-1] == model.vocabulary.words
    assert run.manifest["inputs"][0]["sha256"] in (tmp_path / "methods").read_text("utf-8")


WORDS = ["man", "woman", "king", "queen", "boy", "girl"]
GENDERED = np.array([[sex, *rank] for rank in np.eye(3) for sex in (-0.3, 0.3)], np.float32)
MODEL = WordVectorModel(WORDS, GENDERED, np.ones(6))


def test_3cosmul_follows_its_formula_and_own_words_may_answer():
    terms = [Term(1, "king"), Term(-1, "man"), Term(1, "woman")]
    man, woman, king = (1 + MODEL.units[:3] @ MODEL.units[3]) / 2
    assert MODEL.neighbours(terms, 1, multiply=True) == [
        ("queen", pytest.approx(king * woman / man, abs=1e-4))
    ]
    assert [word for word, _ in MODEL.neighbours(terms, 2, keep_terms=True)] == ["queen", "king"]


@pytest.mark.parametrize(
    "typed", ["man–woman", "man - woman, king:queen", "Man Woman", "man-woman"]
)
def test_an_axis_orders_words_however_its_pairs_are_typed(typed):
    places = Directions(MODEL).axis(parse_pairs(typed), ["girl", "boy"])
    assert places.to_dict() == pytest.approx({"boy": -0.287, "girl": 0.287}, abs=1e-3)


def test_a_relation_is_completed():
    table = Directions(MODEL).relation("man", "woman", ["king", "boy", "zzyzx"], multiply=False)
    assert table["is to"].tolist() == ["queen", "girl", ""]


@pytest.mark.data
def test_wordnet_leads_from_panda_to_entity(require):
    require(wordnet._DEBIANS.is_dir(), "install Debian's wordnet-base")
    sense = wordnet.senses("pandas")[0]
    assert ("giant panda" in sense.synonyms, sense.hypernyms[-1]) == (True, "entity")
    assert "mammal" in sense.hypernyms
    assert wordnet.senses("zzyzx") == []

"""Reading queries, judgements and links; judging on the page; and the scores."""

import shutil

import ir_measures
import numpy as np
import pandas as pd
import pytest
from ir_measures import AP, RR, R, nDCG

import core
from core.errors import InputError
from core.runs.run import StoredRun
from core.tasks.search.metrics import scores_by_query
from tests.fixtures import read, write_csv, write_lines

DOCUMENTS = [("id", "text"), ("d1", "red apple"), ("d2", "blue sky"), ("d 3", "apple pie")]


@pytest.fixture
def with_files(tmp_path):
    def reading(**files):
        given = {"queries": ("q.tsv", "1\tapple\n2\tsky\n3\tpie\n")} | files
        paths = {role: tmp_path / file[0] for role, file in given.items() if file}
        for role, path in paths.items():
            path.write_text(given[role][1], "utf-8")
        return read("search", write_csv(tmp_path / "docs.csv", DOCUMENTS), **paths)

    return reading


@pytest.mark.parametrize(
    "file",
    [
        ("qrels", "1 0 d1 2\n1  Q0\td_3 0\n2 0 d2 1\n"),
        ("q.txt", "1 d1 2\n1 d_3 0\n2 d2 1\n"),
        ("qrels.tsv", "query-id\tcorpus-id\tscore\n1\td1\t2\n1\td 3\t0\n2\td2\t1\n"),
        ("j.csv", "1,d1,2\n1,d 3,-1\n2,d2,1\n1,d1,2\n"),
        ("j.csv", "Our grades\n\nDoc ID;Relevance;Query ID\nD1;2,0;1\nd 3;no;1\nd2;Yes;2\nd1;;2\n"),
        ("qrels", "# Round 5\n1 4.5 d1 2\n1 1 d_3 0\n2 5 d2 1\n"),
        ("j.csv", "query,doc_id,stars\n1,d1,2\n1,d 3,0\n2,d2,1\n"),
        ("j.csv", "query,rank,id,score,relevant\n1,1,d1,12,2\n1,2,d 3,0.6,0\n2,1,d2,3,1\n"),
        ("j.csv", "query,document,grade\napple,d1,2\n,d 3,0\nsky,d2,1\n"),
        ("j.csv", "My grades\n\n1,d1,2\n1,d 3,0\n2,d2,1\n"),
        ("j.csv", "query,document,grade\napple,d1,2\nApple,d 3,0\nsky,d2,1\n"),
    ],
)
def test_judgements_read_alike_however_they_are_saved(file, with_files):
    data = with_files(labels=file)
    rows = data.judged.sort_values(["query_id", "grade"]).to_numpy().tolist()
    assert rows == [["1", "apple", "d 3", 0], ["1", "apple", "d1", 2], ["2", "sky", "d2", 1]]
    assert "Unjudged queries, which no score counts: 3." in data.notices.notes
    assert not data.notices.warnings


@pytest.mark.parametrize(
    "file",
    [
        ("q.txt", "red apple\n\nsky, blue\n"),
        ("q.csv", 'query\nred apple\n"sky, blue"\n'),
        ("q.txt", "1\tred apple\n2\tsky, blue\n"),
        ("q.txt", "My queries\n\n1\tred apple\n2\tsky, blue\n"),
        ("q.txt", "id;text\n1;red apple\n2;sky, blue\n"),
        ("q.csv", "query;number of searches\nred apple;0\nsky, blue;0\n"),
        ("q.json", '{"1": "red apple", "2": "sky, blue"}'),
        (
            "q.xml",
            '<topics><topic number="1"><query>red apple</query></topic>\n'
            '<topic number="2"><query>sky, blue</query></topic></topics>',
        ),
        ("q.csv", "Query;Query ID\nred apple;1\nsky, blue;2\n"),
        ("q.jsonl", '{"_id": "1", "text": "red apple"}\n{"_id": "2", "text": "sky, blue"}\n'),
        (
            "topics",
            "<top><num> Number: 1 <title> red apple <desc> x</top><top><num>2<title>sky, blue",
        ),
    ],
)
def test_queries_read_alike_however_they_are_saved(file, with_files):
    assert with_files(queries=file).queries == {"1": "red apple", "2": "sky, blue"}


@pytest.mark.parametrize(
    "text",
    [
        "d1,d2\nd2,d1\nd1,d2\n",
        "d1 d2\nd2 d1\n",
        "To;From\nd2;d1\nd1;d2\n",
        "My links\n\nd1,d2\nd2,d1\n",
        "# FromNodeId\tToNodeId\nd1\td2\nd2\td1\n",
        "# my links\nd1 d2\nd2 d1\n",
    ],
)
def test_links_read_alike_however_they_are_saved(text, with_files):
    assert with_files(links=("l.csv", text)).links.tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"labels": ("j.txt", "1 0 d1 1\n"), "queries": None}, "--queries"),
        ({"labels": ("j.txt", "1 0 x9 1\n")}, "no document has any of its ids"),
        ({"labels": ("j.csv", "query,doc,grade\n1,d1,good\n")}, "row 2 has the grade “good”"),
        ({"queries": ("q.tsv", "1\tapple\n1\tsky\n")}, "two queries have the id “1”"),
        ({"labels": ("j.txt", "1 Q0 d1 1 0.7 bm25\n1 Q0 d2 2 0.5 bm25\n")}, "it is a TREC run"),
        ({"labels": ("j.csv", "query,doc,grade\n,d1,1\n,d2,0\n")}, "no row has a query"),
        ({"queries": ("q.csv", "id\n1\n2\n")}, "no column of queries"),
        ({"links": ("l.csv", "x1,x2\n")}, "none of its links"),
    ],
)
def test_a_refusal_names_the_cause(files, cause, with_files):
    with pytest.raises(InputError, match=cause):
        with_files(**files)


@pytest.mark.parametrize("text", ["A,red\nB,sky\nC,search\n", "red\nsky\nsearch\n"])
def test_no_query_is_taken_for_a_header(text, with_files):
    assert list(with_files(queries=("q.csv", text)).queries.values()) == ["red", "sky", "search"]


def test_ids_may_follow_the_queries(with_files):
    assert (
        with_files(queries=("q.tsv", "red apple\tq7\nblue sky\tq8\n")).queries["q8"] == "blue sky"
    )


def test_a_tested_query_is_never_learned_from(with_files):
    data = with_files(labels=("j.txt", "1 0 d1 1\n2 0 d2 1\n"), test=("t.txt", "2 0 d2 1\n"))
    assert (list(data.relevant), list(data.test["query"])) == (["apple"], ["sky"])


def test_scores_are_those_worked_out_on_paper():
    ranked = pd.DataFrame({"query_id": "q", "document": list("xayb"), "score": [4.0, 3, 2, 1]})
    judged = pd.DataFrame(
        {"query_id": list("qqqr"), "document": list("abca"), "grade": [1, 3, 1, 1]}
    )
    table = scores_by_query(ranked, judged)
    gains = 1 / np.log2([2, 3, 4, 5])
    assert table.loc["q"].tolist() == pytest.approx(
        [
            gains @ [0, 1, 0, 3] / (gains @ [3, 1, 1, 0]),
            1 / 3,
            1 / 2,
            2 / 3,
            gains[[1, 3]].sum() / gains[:3].sum(),
        ]
    )
    assert not table.loc["r"].any()


def test_every_rankers_scores_agree_with_its_exported_run(runs, tmp_path):
    run, queries = runs["search"], runs["search"].folder.parent / "queries.csv"
    run.export(tmp_path / "j.qrels")
    qrels = list(ir_measures.read_trec_qrels(str(tmp_path / "j.qrels")))
    for model, ours in run.manifest["metrics"].items():
        run.apply(queries, to=tmp_path / "r.trec", model=model)
        hits = list(ir_measures.read_trec_run(str(tmp_path / "r.trec")))
        assert len({hit[:2] for hit in hits}) == len(hits)
        measures = [nDCG @ 10, AP, RR, R @ 100]
        theirs = ir_measures.calc_aggregate(measures, qrels, hits)
        assert list(ours.values()) == pytest.approx([theirs[measure] for measure in measures])


def test_a_judgement_outlives_markup_that_an_earlier_run_kept(tmp_path, monkeypatch):
    rows = [("id", "text"), ("a", "Salt &amp; <b>pepper</b> mill"), ("b", "A garden spade")]
    path = write_csv(tmp_path / "t.csv", rows)
    with monkeypatch.context() as patch:
        patch.setattr("core.files.cells.text_of_cell", str)
        first = core.train("search", path, out=tmp_path / "a", models="bm25")
    StoredRun(first.folder).results().judge("mill", "a", 1)
    again = core.train("search", path, out=tmp_path / "b", from_run=first.folder)
    assert again.manifest["counts"]["judgements"] == 1
    assert StoredRun(again.folder).results().grades("mill") == {"a": 1}


def test_judgements_count_at_once_and_follow_a_documents_words(runs, tmp_path):
    run = StoredRun(shutil.copytree(runs["search"].folder, tmp_path / "run"))
    results = run.results("bm25")
    first, second = (hit.id for hit in results.search("plum crow", 2))
    for document, grade in ((first, 1), (second, 1), (first, None)):
        results.judge("Plum  crow", document, grade)
    judged = results.judgements()
    assert judged.iloc[-1, 1:].tolist() == ["Plum crow", second, 1]
    assert results.grades("plum CROW") == {second: 1}
    assert results._scores_by_query(judged)["mrr"].iloc[-1] == 0.5
    assert results.paired_tests()["p_value"][1:].between(0, 1).all()

    table = pd.read_csv(runs["search"].folder.parent / "files.csv")
    table.assign(id="new-" + table["id"])[::-1].to_csv(tmp_path / "moved.csv", index=False)
    again = core.train(
        "search", tmp_path / "moved.csv", out=tmp_path / "b", from_run=run.folder, models="bm25"
    )
    assert StoredRun(again.folder).results().judgements()["document"].tolist() == [f"new-{second}"]


@pytest.mark.slow
@pytest.mark.worker  # The hub's client reads its variables once, as it is imported.
def test_without_a_network_the_term_rankers_go_on(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    run = core.train(
        "search", write_lines(tmp_path / "t.txt", ["the owl", "a sky"]), out=tmp_path / "run"
    )
    assert run.manifest["best"] == "bm25"
    assert "could not be downloaded" in run.manifest["warnings"][0]
    assert run.ask("owls")[0][0] == "1"
    with pytest.warns(UserWarning, match="no results"):
        assert not run.ask("zzyzx")

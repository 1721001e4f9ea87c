"""What a search finds, what it says of itself, and the files that it gives back."""

import datetime
import json
import shutil

import ir_measures
import openpyxl
import pandas as pd
import pytest

import core
from core.errors import InputError
from core.runs.run import StoredRun
from core.tasks.search.judgements import id_finder
from core.tasks.search.metrics import chance_ndcg, scores_by_query
from core.tasks.search.options import JUDGEMENTS, QUERIES
from tests.fixtures import read, search_inputs, write_csv, write_lines

NAMES = {
    "c": "C developer",
    "c#": "C# developer wanted for the billing team",
    "c++": "C++ developer wanted for games",
    "b": "Vitamin B is a nutrient",
    "d": "Vitamin D deficiency is common in winter",
    "a": "Vitamin A deficiency harms the eyes of young children",
    "hep b": "a hepatitis b vaccine",
    "hep a": "hepatitis a vaccine for travellers going abroad",
    "ii": "World War II began",
    "i": "World War I began long before I was born",
    "moral": "Moral support: it helps",
    "it": "We offer IT support to small local firms",
    "disney+": "Stream it on Disney+ tonight",
    "s21+": "Galaxy S21+ case",
    "s21": "Galaxy S21 case",
    "e minor": "Sonata in E minor",
    "a minor": "Sonata in A minor for solo piano",
}


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    path = write_csv(folder / "t.csv", [("id", "text"), *NAMES.items()])
    return core.train("search", path, out=folder / "run", models=["bm25", "query-likelihood"])


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("C#", "c#"),
        ("disney", "disney+"),
        ("S21", "s21"),
        ("S21+", "s21+"),
        ("c++ developer", "c++"),
        ("vitamin A", "a"),
        ("vitamin\xa0a deficiency", "a"),
        ("vitamin a deficiency", "a"),
        ("Hepatitis A Vaccine", "hep a"),
        ("World War I", "i"),
        ("IT support", "it"),
        ("sonata in A minor", "a minor"),
    ],
)
def test_a_name_with_a_sign_or_of_one_letter_comes_first(query, first, named):
    for model in named.manifest["models"]:
        hits = named.ask(query, model=model)
        assert hits[0][0] == first
        assert len(hits) == 1 or hits[0][1] > hits[1][1]


def test_an_article_is_neither_found_nor_marked(named):
    assert [hit[0] for hit in named.ask("a billing team")] == ["c#"]
    results = StoredRun(named.folder).results()
    hits = {hit.id: hit.passage for hit in results.search("vitamin A C#", 20)}
    assert {name: [text for text, is_hit in hits[name] if is_hit] for name in ("a", "b", "c#")} == {
        "a": ["Vitamin", "A"],
        "b": ["Vitamin"],
        "c#": ["C#"],
    }
    assert "".join(text for text, _ in hits["a"]) == NAMES["a"]


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_html_in_a_cell_is_searched_as_its_text(ending, tmp_path):
    texts = ["Made of <strong>stoneware</strong> &amp; glazed", "A strong rope"]
    table, path = pd.DataFrame({"id": ["mug", "rope"], "text": texts}), tmp_path / f"t.{ending}"
    if ending == "csv":
        table.to_csv(path, index=False)
    else:
        table.to_json(path, orient="records", lines=True)
    run = core.train("search", path, out=tmp_path / "run", models="bm25")
    assert [hit[0] for hit in run.ask("strong")] == ["rope"]
    assert run.ask("stoneware")[0][-1] == "Made of stoneware & glazed"


@pytest.mark.parametrize(("asked", "judged"), [("51", "051"), ("051", "51"), ("Q7", "q007")])
def test_padded_and_plain_numbers_are_one_id(asked, judged, tmp_path):
    data = read(
        "search",
        write_csv(tmp_path / "d.csv", [("id", "text"), ("0017", "red apple"), ("18", "sky")]),
        queries=write_lines(tmp_path / "q.tsv", [f"{asked}\tapple", "100\tsky"]),
        labels=write_lines(tmp_path / "qrels", [f"{judged} 0 17 1", "100 0 18 1"]),
    )
    assert data.judged.to_numpy().tolist() == [[asked, "apple", "0017", 1], ["100", "sky", "18", 1]]
    assert not data.notices.warnings


def test_ids_that_differ_are_not_taken_for_one():
    find = id_finder(["07", "007", "1.05", "100", "3"])
    assert list(map(find, ["7", "007", "1.5", "1", "10", "3.0"])) == [None, "007", *[None] * 3, "3"]


@pytest.mark.parametrize("more", [(), ("file", "page")])
def test_two_documents_with_one_id_are_both_kept_and_named(more, tmp_path):
    rows = [("7", "red owl"), ("7 (2)", "sky"), ("7", "grey owl"), ("7", "red owl")]
    cells = ("a.pdf", "1")[: len(more)]
    path = write_csv(tmp_path / "t.csv", [("id", "text", *more), *(row + cells for row in rows)])
    run = core.train("search", path, out=tmp_path / "run", models="bm25")
    assert {hit[0]: hit[-1] for hit in run.ask("owl")} == {"7": "red owl", "7 (3)": "grey owl"}
    assert "“7” in row 4 became “7 (3)”" in run.manifest["warnings"][0]


def test_the_headline_ndcg_uses_the_grades_as_trec_eval_does(tmp_path):
    documents = [("id", "text"), ("a", "owl owl"), ("b", "owl in a barn"), ("c", "sky")]
    qrels = write_lines(tmp_path / "qrels", ["1 0 a 1", "1 0 b 3", "1 0 c 0"])
    run = core.train(
        "search",
        write_csv(tmp_path / "d.csv", documents),
        out=tmp_path / "run",
        queries=write_lines(tmp_path / "q.tsv", ["1\towl"]),
        labels=qrels,
        models="bm25",
    )
    run.export(tmp_path / "run.trec")
    theirs = ir_measures.calc_aggregate(
        [measure := ir_measures.nDCG @ 10],
        ir_measures.read_trec_qrels(str(qrels)),
        ir_measures.read_trec_run(str(tmp_path / "run.trec")),
    )
    ours = run.manifest["metrics"]["bm25"]
    assert ours["ndcg_at_10"] == pytest.approx(theirs[measure]) == pytest.approx(0.7967, abs=1e-4)
    assert (ours["binary_ndcg_at_10"], ours["map"]) == (1, 1)

    # A stored run whose headline left the grades out goes on being scored so.
    manifest = run.manifest
    manifest["metrics"]["bm25"] = {"ndcg_at_10": 1, "graded_ndcg_at_10": ours["ndcg_at_10"]}
    (run.folder / "manifest.json").write_text(json.dumps(manifest))
    run.export(tmp_path / "board.csv")
    board = pd.read_csv(tmp_path / "board.csv").iloc[0]
    assert [board["ndcg_at_10"], board["graded_ndcg_at_10"]] == pytest.approx([1, theirs[measure]])


def test_the_best_ranker_follows_the_judgements(tmp_path):
    texts = ["owl", "owl owl owl owl barn", "sky", "sea", "field mice hide in tall grass"]
    path = write_lines(tmp_path / "t.txt", texts)
    run = core.train("search", path, out=tmp_path / "run", models=["bm25", "tfidf"])
    tops = {model: run.ask("owl", model=model)[0][0] for model in ("bm25", "tfidf")}
    assert tops == {"bm25": "2", "tfidf": "1"}
    results = StoredRun(run.folder).results()
    for winner, loser in (("tfidf", "bm25"), ("bm25", "tfidf")):
        for model, grade in ((winner, 1), (loser, 0)):
            results.judge("owl", tops[model], grade)
        assert run.manifest["best"] == winner
        assert run.leaderboard()[["model", "ndcg_at_10"]].iloc[0].tolist() == [winner, 1]
        assert run.ask("owl")[0][0] == tops[winner]
    for document in tops.values():
        results.judge("owl", document, None)
    assert "ndcg_at_10" not in run.leaderboard()


def test_a_ranker_no_better_than_chance_says_so_first(runs, tmp_path):
    assert not any("not fit" in warning for warning in runs["search"].manifest["warnings"])
    given = search_inputs(tmp_path)
    queries = pd.read_csv(given[QUERIES][0])
    queries.assign(text=queries["text"].to_numpy()[::-1]).to_csv(given[QUERIES][0], index=False)
    roles = {"queries": given[QUERIES], "labels": given[JUDGEMENTS]}
    run = core.train("search", given.files, out=tmp_path / "run", models="bm25", **roles)
    assert run.manifest["warnings"][0].startswith("bm25 is not fit to use")


def test_chance_is_the_mean_over_every_order():
    judged = pd.DataFrame({"query_id": "q", "document": ["a", "b"], "grade": [2, 1]})
    orders = ["abc", "acb", "bac", "bca", "cab", "cba"]
    hits = (pd.DataFrame({"query_id": "q", "document": [*o], "score": [3.0, 2, 1]}) for o in orders)
    scores = pd.Series([scores_by_query(ranked, judged)["ndcg_at_10"]["q"] for ranked in hits])
    assert chance_ndcg(judged, 3) == pytest.approx((scores.mean(), scores.std(ddof=0)))


def test_a_workbook_of_queries_comes_back_whole_with_its_hits(runs, tmp_path):
    book, day = openpyxl.Workbook(), datetime.datetime(2026, 3, 1)
    rows = [
        ["Searches in March"],
        [],
        ["Asked on", "Customer no", "Query", "Share", "Twice"],
        [day, 650, "pear plum", 0.25, "=D4*2"],
        [],
        [day, 650, "zzyzx", 0.5, "=D6*2"],
        [day, 17, None, 0.1, "=D7*2"],
        [day, 18, "crow", 0.15, "=D8*2"],
    ]
    for row in rows:
        book.active.append(row)
    book.active["D4"].number_format = "0%"
    book.create_sheet("Notes")["A1"] = "Kept by the shop"
    book.save(path := tmp_path / "asked.xlsx")
    with pytest.warns(UserWarning, match="no results for 1"):
        hits = runs["search"].apply(path, to=tmp_path / "out.xlsx", model="bm25")
    back = openpyxl.load_workbook(tmp_path / "out.xlsx")
    for sheet in openpyxl.load_workbook(path):
        for cell in (cell for row in sheet for cell in row):
            again = back[sheet.title][cell.coordinate]
            assert (again.value, again.number_format) == (cell.value, cell.number_format)
    first, second = hits["document"][hits["rank"] == 1]
    added = [cell.value for cell in back.worksheets[0]["F"]][2:]
    assert added == ["best_document", first, None, None, None, second]
    assert back.worksheets[-1].max_row == len(hits) + 1


def test_the_column_of_queries_can_be_named(runs, tmp_path):
    rows = [("query", "reworded"), ("pear", "crow"), ("plum", "wren")]
    path, run = write_csv(tmp_path / "q.csv", rows), runs["search"]
    assert set(run.apply(path, options={"query_column": "reworded"})["query"]) == {"crow", "wren"}
    with pytest.raises(InputError, match="no column “asked”"):
        run.apply(path, options={"query_column": "asked"})


def test_a_run_that_cannot_be_rescored_still_opens_and_says_why(runs, tmp_path):
    folder = shutil.copytree(runs["search"].folder, tmp_path / "run")
    results = StoredRun(folder).results()
    results.judge("a new query", "d1", 1)
    (path := folder / "lsa/strings.json").write_bytes(bytes(path.stat().st_size))
    assert "leave out your latest judgements" in StoredRun(folder).manifest.warnings[-1]

"""A run's named tables: in Python, on the command line, on the page and in the report."""

import subprocess
import sys

import pandas as pd
import pytest

import core
from core.runs.workspace import Workspace
from tests import fixtures
from tests.pages.test_pages import healthy, opened, stored


def report(run, tmp_path):
    run.export(tmp_path / "report.html")
    return (tmp_path / "report.html").read_text("utf-8")


def test_a_trend_counts_each_periods_uses(runs):
    rows = pd.DataFrame(fixtures.dated_rows(), columns=["year", "shelf", "text"])
    words = rows["text"].str.split().explode()
    by_decade = (words == "apple").groupby(rows["year"].reindex(words.index) // 10)
    trend = runs["corpus"].table("trend", "apple", periods="decade")
    assert trend["uses"].tolist() == by_decade.sum().tolist()
    assert trend["rate"].tolist() == pytest.approx((10_000 * by_decade.mean()).tolist())
    assert ((trend["low"] <= trend["rate"]) & (trend["rate"] < trend["high"])).all()
    assert "Korn and Graubard" in trend.attrs["method"]


def test_authors_are_drawn_in_the_order_of_their_dates_and_unjoined_without_any(tmp_path):
    rows = pd.DataFrame(fixtures.dated_rows(), columns=["year", "shelf", "text"])
    rows["author"] = rows["year"].map(lambda year: "Zed" if year < 1970 else "Abe")
    dated = core.train("corpus", rows, out=tmp_path / "a")
    assert dated.table("trend", ["saw"], by="author")["period"].tolist() == ["Zed", "Abe"]
    undated = core.train("corpus", rows.drop(columns="year"), out=tmp_path / "b")
    undated.table("trend", "saw", by="author", to=tmp_path / "chart.html")
    assert "<polygon" not in (tmp_path / "chart.html").read_text("utf-8")
    with pytest.raises(core.InputError, match="no dates"):
        undated.table("changes")


@pytest.mark.parametrize("sides", [{}, {"first": "1990s", "second": "1950s", "periods": "decade"}])
def test_what_rose_and_fell(runs, sides):
    changes = runs["corpus"].table("changes", terms="words", **sides).query("is_distinctive == 1")
    assert set(changes["term"][changes["change"] == "rose"]) == set(fixtures.TOPICS["tools"])
    assert set(changes["term"][changes["change"] == "fell"]) == set(fixtures.TOPICS["fruit"])


@pytest.mark.parametrize("task", ["corpus", "classify", "topics", "search", "vectors"])
def test_every_run_with_texts_has_a_concordance(runs, task):
    lines = runs[task].table("concordance", "apple")
    assert set(lines["match"]) == {"apple"}
    if task in ("classify", "topics"):
        assert len(lines) == sum(text.split().count("apple") for text, _ in fixtures.topic_rows())
        assert set(lines["label"]) == {"fruit"}


@pytest.mark.parametrize(("task", "column"), [("classify", "label"), ("topics", "topic")])
def test_labels_and_topics_are_groups(runs, task, column):
    table = runs[task].table("groups", terms="words", by=column)
    found = {frozenset(words.split(", ")) for words in table["strongest"]}
    assert found == set(map(frozenset, fixtures.TOPICS.values()))


def test_topics_over_time(tmp_path):
    rows = pd.DataFrame(fixtures.dated_rows(), columns=["year", "shelf", "text"])
    run = core.train("topics", rows, out=tmp_path / "run", models="lda", options={"topics": 3})
    table = run.table("over-time", periods="Old: -1969; New: 1970-")
    fruit = table[table["topic"] == run.ask("apple pear plum")[0][0]].set_index("period")
    assert fruit.loc["Old", "low"] > 0.4 > 0.2 > fruit.loc["New", "high"]
    assert table.groupby("period")["share"].sum().tolist() == pytest.approx([1, 1], abs=0.01)
    assert "Topics by 5 years" in report(run, tmp_path)


def test_a_character_models_insides_are_tables_and_in_its_report(runs, tmp_path):
    run = runs["lm"]
    assert list(run.table("neighbours", "apples, hammer").columns[1:]) == ["apples", "hammer"]
    assert run.table("gates", "apple")["median"].between(0, 1).all()
    gains = run.table("gains")
    assert gains["gain"].tolist() == pytest.approx(
        (gains["bits_by_words"] - gains["bits_by_letters"]).tolist()
    )
    page = report(run, tmp_path)
    assert all(f"<h2>{title}</h2>" in page for title in ("Filters", "Gates", "What letters gain"))


def test_the_command_prints_a_table_or_writes_its_chart(runs, tmp_path):
    command = [sys.executable, "-m", "core", "table", runs["corpus"].folder, "trend", "apple, saw"]
    printed = subprocess.run([*command, "--periods", "decade"], capture_output=True, text=True)
    assert [line.split("\t")[:2] for line in printed.stdout.splitlines()[:2]] == [
        ["query", "period"],
        ["apple", "1940s"],
    ]
    runs["corpus"].table("trend", "apple", to=tmp_path / "chart.html", periods="decade")
    assert "<polyline" in (tmp_path / "chart.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "choices", "cause"),
    [
        ("keynes", {}, "no table “keynes”"),
        ("keyness", {"by": "colour"}, "no column “colour”"),
        ("keyness", {"first": "attic"}, "no group “attic”"),
        ("keyness", {"colour": "red"}, "no option “colour”"),
        ("trend", {"words": "a", "first": "top"}, "no use for “first”"),
        ("concordance", {"words": "a", "by": "colour"}, "no column “colour”"),
        ("trend", {}, "no word to follow"),
    ],
)
def test_a_wrong_question_is_refused_with_its_cause(runs, name, choices, cause):
    with pytest.raises(core.InputError, match=cause):
        runs["corpus"].table(name, **choices)


def test_the_report_and_its_methods_hold_what_the_page_last_showed(runs, tmp_path):
    stored(runs, "corpus")
    app = opened("corpus", view="Through time", follow="hammer", periods="25 years")
    assert not healthy(app).error
    assert opened("corpus", view="Through time").text_input[0].value == "hammer"
    page = report(core.open_run(Workspace.local().folder / "runs/corpus"), tmp_path)
    assert "<h2>“hammer” by 25 years</h2>" in page
    assert all(test in page for test in ("Monroe", "Benjamini", "Wilson", "Khodak"))


def test_users_text_stays_text_in_charts_and_tables(tmp_path):
    rows = [
        (1950 + n, fixtures.HOSTILE[n % 4], f"{t} {fixtures.HOSTILE[3]}")
        for n, (t, _) in enumerate(fixtures.topic_rows(60))
    ]
    table = pd.DataFrame(rows, columns=["year", "<b>who</b>", "text"])
    run = core.train("corpus", table, out=tmp_path / "run", options={"text_column": "text"})
    assert not any(tag in report(run, tmp_path) for tag in ("<img", "<b>"))
    run.table("concordance", "apple", to=tmp_path / "lines.csv")
    assert ",=1+1" not in (tmp_path / "lines.csv").read_text("utf-8")


@pytest.mark.parametrize(
    "texts", [["one"], ["Only one short text, with no groups."] * 2, ["the of", "and 4"]]
)
def test_the_smallest_corpora_answer_or_say_why_not(texts, tmp_path):
    run = core.train("corpus", pd.Series(texts), out=tmp_path / "run")
    assert "Every use of" in report(run, tmp_path)
    assert len(run.table("concordance", texts[0].split()[0])) >= 1
    with pytest.raises(core.InputError):
        run.table("moved")

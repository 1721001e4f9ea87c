"""Comparing two corpora, from the command line and on the page."""

import json
import re
import zipfile

import pandas as pd
import pytest

import core
from core.data.journal import JOURNAL
from core.runs.jobs import Job
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.tasks.results import Analysis
from core.tasks.vectors.results import CorpusPair
from tests import fixtures
from tests.pages.test_pages import healthy, opened

QUICK = {"threads": 1, "epochs": 1}
BOOKS = ["loose.txt", "new/a.txt", "new/b.txt", "old/c.txt"]


def moves(folder, *sides):
    files = [fixtures.write_lines(folder / f"{n}.txt", lines) for n, lines in enumerate(sides)]
    run = core.train("vectors", files, out=folder / "run", options=QUICK)
    run.export(folder / "moves.csv", format="shifts")
    return pd.read_csv(folder / "moves.csv")


@pytest.fixture
def plays(public_data):
    """Two stretches of about 27,000 words, a short novel's worth, from different plays."""
    lines = (public_data / "lm/tiny-shakespeare/all.txt").read_text().lower().splitlines()
    return lines[:6000], lines[20_000:26_000]


@pytest.mark.data
def test_two_common_words_swapped_in_one_book_are_found(plays, tmp_path):
    swap = {"make": "such", "such": "make"}
    second = [re.sub(r"\b(make|such)\b", lambda found: swap[found[0]], line) for line in plays[1]]
    table = moves(tmp_path, plays[0], second)
    assert set(swap) <= set(table["word"][:3][table["is_beyond_chance"] == 1])
    assert table["is_beyond_chance"].sum() <= 6
    such = table.set_index("word").loc["such"]
    assert such["by_chance_from"] < such["by_chance"] < such["by_chance_to"] < such["moved"]
    assert "_ a" in such["contexts_in_first"]


@pytest.mark.data
def test_unchanged_halves_raise_no_alarm(plays, tmp_path):
    table = moves(tmp_path, plays[0][::2] + plays[1][::2], plays[0][1::2] + plays[1][1::2])
    assert len(table) > 100
    assert table["is_beyond_chance"].sum() == 0
    assert table["moved"].between(table["by_chance_from"], table["by_chance_to"]).mean() > 0.85


@pytest.fixture
def shelf(tmp_path):
    """A run in the workspace, of a ZIP with a book beside two folders."""
    with zipfile.ZipFile(path := tmp_path / "books.zip", "w") as archive:
        for seed, name in enumerate(BOOKS):
            archive.writestr(name, "\n".join(text for text, _ in fixtures.topic_rows(300, seed)))
    out = Workspace.local().folder / "runs" / "shelf"
    return core.train("vectors", path, out=out, options=QUICK)


def test_a_book_beside_folders_is_compared_and_every_file_can_be_chosen(shelf, tmp_path):
    shelf.export(tmp_path / "moves.csv", format="shifts")
    sides = pd.read_csv(tmp_path / "moves.csv").loc[0, ["first", "second"]]
    assert ", ".join(sides) == "loose.txt, new, old"
    app = opened("vectors", view="Two corpora")
    assert app.multiselect[0].options == ["loose.txt", "new", "old"]
    next(c for c in app.segmented_control if c.label == "Choose among").set_value("file")
    assert healthy(app).multiselect[0].options == BOOKS


def test_the_choice_and_its_ranking_are_there_on_coming_back(shelf):
    app = opened("vectors", view="Two corpora")
    for side, name in enumerate(["old", "new"]):
        app.multiselect[side].set_value([name])
        healthy(app)
    next(button for button in app.button if button.label.startswith("Find the words")).click().run()
    for job in Job(shelf.folder).folder.parent.glob("*two-corpora*"):
        Job(shelf.folder, job.name).wait()

    app = opened("vectors", view="Two corpora")
    assert [box.value for box in app.multiselect] == [["old"], ["new"]]
    assert any("In neither corpus" in c.value and "loose" in c.value for c in app.caption)
    [ranking] = (table.value for table in app.dataframe if "moved" in table.value)
    assert set(ranking["is_beyond_chance"]) == {"no"}
    assert ranking["by_chance"].str.fullmatch(r"-?[\d.]+ \(-?[\d.]+ to [\d.]+\)").all()


def test_a_choice_is_stored_as_it_always_was_and_stays_behind_with_its_run(shelf, tmp_path):
    pair = {"first": ["old"], "second": ["new"], "by": "folder"}
    StoredRun(shelf.folder).results().two_corpora().choose(CorpusPair(**pair))
    assert json.loads((shelf.folder / JOURNAL).read_text()) == {"kind": "corpora", "corpora": pair}
    again = core.train("vectors", tmp_path / "books.zip", out=tmp_path / "r", from_run=shelf.folder)
    assert again.manifest["counts"] == shelf.manifest["counts"]
    assert not StoredRun(again.folder).results().journal.size


def test_a_ranking_by_cosine_distance_that_a_run_holds_is_still_shown(shelf, tmp_path):
    choices = [["loose.txt"], ["new", "old"]]
    analysis = Analysis(model="skipgram", kind="shifts", choices=choices)
    row = {"word": "heron", "moved": 0.5, "by_chance": 0.4, "is_beyond_chance": 0}
    stored = pd.DataFrame([row | {"first": "loose.txt", "second": "new, old"}])
    stored.to_parquet(shelf.folder / "skipgram" / f"{analysis.name}.parquet")
    assert opened("vectors", view="Two corpora").dataframe[0].value["word"].tolist() == ["heron"]
    shelf.export(tmp_path / "report.html")
    assert "Words that moved" in (tmp_path / "report.html").read_text("utf-8")

"""Which topic model is best, what its names go with, and the files that it gives back."""

import datetime
import random
import shutil

import openpyxl
import pandas as pd
import pytest

import core
from core.data.collection.passages import cut
from core.errors import InputError
from core.runs.run import StoredRun
from core.tasks.topics.names import TopicName
from tests.fixtures import TOPICS, read, topic_rows, write_csv, write_lines

BY_WORDS = ["lda", "plsa", "lsa"]


@pytest.fixture
def run(runs, tmp_path):
    return StoredRun(shutil.copytree(runs["topics"].folder, tmp_path / "run"))


@pytest.mark.data
def test_the_best_model_parts_the_documents_and_one_that_does_not_says_so(public_data, tmp_path):
    speeches = pd.read_csv(public_data / "topics/state-of-the-union/all.csv")["text"]
    passages = [(text,) for speech in speeches for text in cut(speech[:9000], 290)[:3]]
    path = write_csv(tmp_path / "t.csv", [("text",), *passages])
    run = core.train("topics", path, out=tmp_path / "run", options={"topics": 8})
    run.export(tmp_path / "shares.csv", format="shares")
    assert pd.read_csv(tmp_path / "shares.csv")["topic"].value_counts().max() < len(passages) / 3
    assert not run.manifest["warnings"]
    with pytest.warns(UserWarning, match="lsa are not fit to use: one of them has"):
        run.ask("the army and the navy", model="lsa")


def test_the_best_model_gives_clean_subjects_their_true_shares(tmp_path):
    rng, common = random.Random(0), [f"word{letter}" for letter in "abcdefghijklmnopqrst"]
    subjects = [
        words
        for words, size in zip(TOPICS.values(), (97, 80, 63), strict=True)
        for _ in range(size)
    ]
    texts = (" ".join(rng.choices(words, k=6) + rng.choices(common, k=9)) for words in subjects)
    path = write_lines(tmp_path / "t.txt", texts)
    run = StoredRun(
        core.train(
            "topics", path, out=tmp_path / "run", models=BY_WORDS, options={"topics": 3}
        ).folder
    )
    shares = run.results().topics()["share"]
    assert sorted(shares) == pytest.approx([63 / 240, 80 / 240, 97 / 240], abs=0.06)


def test_topics_of_words_drawn_at_random_are_called_unfit(runs, tmp_path):
    rng = random.Random(0)
    words = [f"{a}o{b}{c}" for a in "bcdfghjklm" for b in "bcdfghjklm" for c in "kmptx"]
    path = write_lines(tmp_path / "t.txt", (" ".join(rng.sample(words, 12)) for _ in range(200)))
    run = core.train("topics", path, out=tmp_path / "run", models="lda", options={"topics": 10})
    assert run.manifest["metrics"]["lda"]["coherence"] > 0
    assert "no more than in shuffled text" in run.manifest["warnings"][0]
    assert not runs["topics"].manifest["warnings"]


def test_names_with_signs_or_of_one_letter_are_words(tmp_path):
    texts = ["C# job", "C++ job", "vitamin A pill", "vitamin B12 pill", "a loan of 1,200 in 1990s"]
    words = read("topics", write_lines(tmp_path / "t.txt", texts)).lexicon.spellings
    assert set(words) == {"c#", "c++", "job", "vitamin", "A", "b12", "pill", "loan"}


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_share_columns_bear_the_names_and_are_rounded(ending, run, tmp_path):
    run.results("lsa").rename(0, "Orchard")
    run.results("lsa").rename(2, "topic")
    run.export(path := tmp_path / f"shares.{ending}", "lsa", "shares")
    table = pd.read_csv(path) if ending == "csv" else pd.read_excel(path, engine="calamine")
    assert list(table) == ["text", "label", "topic", "Orchard", "topic_2", "3: topic"]
    shares = table.iloc[:, 3:]
    assert shares.equals(shares.round(4))
    assert shares.sum(axis=1).tolist() == pytest.approx([1] * len(table), abs=1e-3)


def test_naming_one_models_topic_renames_none_that_another_has(run):
    lda, words = run.results("lda"), run.results("lda").top_words()[0]
    lda.rename(0, "Mine")
    lda.journal.append([TopicName(words=[*words[:9], "other"], name="Theirs")])
    assert lda.given_names() == ["Mine", "", ""]
    assert lda.unused_names() == [f"Theirs ({', '.join(words[:3])})"]


def workbook(path):
    book = openpyxl.Workbook()
    sheet, day = book.active, datetime.datetime(2026, 3, 1)
    for row in (["Reviews of March"], [], ["Written", "Zip", "Review", "topic", "Twice"]):
        sheet.append(row)
    for number, (text, label) in enumerate(topic_rows(60)):
        sheet.append([day, 650 + number, text, label, f"=B{sheet.max_row + 1}*2"])
        sheet.cell(sheet.max_row, 2).number_format = "00000"
    sheet.insert_rows(6)
    book.create_sheet("Notes")["A1"] = "Kept by the shop"
    book.save(path)
    return path


def test_a_workbook_comes_back_whole_from_apply_and_from_the_export(tmp_path):
    path, options = workbook(tmp_path / "in.xlsx"), {"topics": 3}
    run = core.train("topics", path, out=tmp_path / "run", models="lda", options=options)
    run.apply(path, to=tmp_path / "applied.xlsx")
    run.export(tmp_path / "exported.xlsx", format="shares")
    for name in ("applied.xlsx", "exported.xlsx"):
        back = openpyxl.load_workbook(tmp_path / name)
        for sheet in openpyxl.load_workbook(path):
            for cell in (cell for row in sheet for cell in row):
                again = back[sheet.title][cell.coordinate]
                assert (again.value, again.number_format) == (cell.value, cell.number_format)
        pairs = {(row[3], row[5]) for row in list(back.worksheets[0].values)[3:]}
        assert len(pairs - {(None, None)}) == len({label for label, _ in pairs if label}) == 3


def test_a_semicolon_file_comes_back_as_one(runs, tmp_path):
    path = write_lines(tmp_path / "in.csv", ["price;text", "1,50;pear plum", "2,25;crow wren"])
    runs["topics"].apply(path, to=tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv", sep=";", decimal=",")
    assert table["price"].tolist() == [1.5, 2.25]
    assert table.filter(like="topic_").sum(axis=1).tolist() == pytest.approx([1, 1], abs=1e-3)


def test_only_the_trained_columns_are_read(runs, tmp_path):
    run = runs["topics"]
    titled = write_csv(tmp_path / "a.csv", [("title", "text"), ("crow wren", "pear"), ("", "pear")])
    assert run.apply(titled)["topic"].nunique() == 1
    other = write_csv(tmp_path / "b.csv", [("id", "body"), ("1", "pear plum"), ("2", "crow wren")])
    for files in ([other], [titled, other]):
        with pytest.raises(InputError, match=r"b\.csv: there is no column “text”"):
            run.apply(files)
    assert run.apply(other, options={"text_column": "body"})["topic"].nunique() == 2

"""A file that is tagged comes back as it went in, with its tags."""

import datetime
import json

import conllu
import openpyxl
import pytest

import core
from core.errors import InputError
from tests.fixtures import conll_file, tagged_sentences, write_csv, write_lines

TREEBANK = [
    "# sent_id = 1",
    "# text = theapple pear.",
    "1-2\ttheapple\t_\t_\t_\t_\t_\t_\t_\t_",
    "1\tthe\tthe\t_\tDT\t_\t2\tdet\t_\t_",
    "2\tapple\tapple\tVERB\tNN\t_\t0\troot\t_\tNER=O",
    "3\tpear\tpear\t_\tNN\t_\t2\tdep\t_\tSpaceAfter=No",
]


def baseline(files, out, **options):
    return core.train("tag", files, out=out, models="most-frequent", options=options)


def renamed(names):
    return [[(word, names(tag)) for word, tag in sentence] for sentence in tagged_sentences()]


def test_spans_go_into_the_misc_field_of_conllu(runs, tmp_path):
    runs["tag"].apply(write_lines(tmp_path / "a.conllu", TREEBANK), to=tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_text().split("\n") == [
        *TREEBANK[:3],
        TREEBANK[3][:-1] + "NER=O",
        TREEBANK[4].replace("NER=O", "NER=B-fruit"),
        TREEBANK[5] + "|NER=I-fruit",
        "",
        "",
    ]


def test_word_classes_go_into_the_upos_field_of_conllu(tmp_path):
    sentences = renamed(lambda tag: "DET" if tag == "O" else "NOUN")
    run = baseline(conll_file(tmp_path, sentences), tmp_path / "run")
    run.apply(write_lines(tmp_path / "a.conllu", TREEBANK), to=tmp_path / "b.conllu")
    written = [line.split("\t") for line in (tmp_path / "b.conllu").read_text().split("\n")[2:-2]]
    given = [line.split("\t") for line in TREEBANK[2:]]
    assert [cells.pop(3) for cells in written] == ["_", "DET", "NOUN", "NOUN"]
    assert written == [cells[:3] + cells[4:] for cells in given]


def test_any_file_can_be_written_as_conllu(runs, tmp_path):
    files = [write_lines(tmp_path / "a.txt", ["the apple pear", "one saw"]), conll_file(tmp_path)]
    runs["tag"].apply(files, to=tmp_path / "b.conllu")
    sentences = conllu.parse((tmp_path / "b.conllu").read_text())
    assert len({sentence.metadata["sent_id"] for sentence in sentences}) == 152
    assert [(word["id"], word["form"], word["misc"]["NER"]) for word in sentences[0]] == [
        (1, "the", "O"),
        (2, "apple", "B-fruit"),
        (3, "pear", "I-fruit"),
    ]


def test_a_users_column_keeps_its_name_beside_a_type_of_that_name(tmp_path):
    sentences = renamed(lambda tag: tag.replace("fruit", "Rating"))
    run = baseline(conll_file(tmp_path, sentences), tmp_path / "run")
    table = run.apply(write_csv(tmp_path / "a.csv", [("text", "Rating"), ("the apple", "5")]))
    assert table["Rating"].tolist() == ["5"]
    assert "apple" in table.iloc[0].tolist()


def test_a_workbook_comes_back_whole(runs, tmp_path):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 5, 1)
    rows = [["Stock"], [], ["added", "title", "price"], [day, "the apple", 2.5], []]
    for row in [*rows, [day, None, 3], [day, "some robin", "=C4*2"]]:
        book.active.append(row)
    book.create_sheet("Notes")["A1"] = "Counted in May"
    book.save(tmp_path / "a.xlsx")
    runs["tag"].apply(tmp_path / "a.xlsx", to=tmp_path / "b.xlsx")
    given, written = (openpyxl.load_workbook(tmp_path / name) for name in ("a.xlsx", "b.xlsx"))
    assert written.sheetnames == given.sheetnames
    assert [row[:3] for row in written.active.values] == list(given.active.values)
    assert [cell.value for cell in written.active["D"]] == [
        *(None, None, "birds", None, None, None, "robin")
    ]


def test_a_table_of_tokens_gives_a_row_for_each_row(runs, tmp_path):
    rows = [("sentence", "word"), ("1", "the"), ("", "apple"), ("2", ""), ("", "one"), ("", "saw")]
    table = runs["tag"].apply(write_csv(tmp_path / "a.csv", rows))
    tags = ["O", "B-fruit", "", "O", "B-tools"]
    assert table.to_numpy().tolist() == [[*r, t] for r, t in zip(rows[1:], tags, strict=True)]


def test_a_table_of_lists_gives_a_list_for_each_row(runs, tmp_path):
    records = [{"id": 7, "tokens": tokens} for tokens in ([], ["the", "apple"], ["one", "saw"])]
    table = runs["tag"].apply(write_lines(tmp_path / "a.json", [json.dumps(records)]))
    assert table["id"].tolist() == ["7"] * 3
    assert list(map(json.loads, table["predicted"])) == [[], ["O", "B-fruit"], ["O", "B-tools"]]


def test_the_trained_column_of_tokens_is_used_or_asked_for(tmp_path):
    rows = [row for sentence in tagged_sentences() for row in [*sentence, ()]]
    run = baseline(write_csv(tmp_path / "a.csv", [("Wort", "tag"), *rows]), tmp_path / "run")
    new = [("x", "the", "1"), ("y", "apple", "2")]
    table = run.apply(write_csv(tmp_path / "b.csv", [("Notiz", "Wort", "price"), *new]))
    assert table["predicted"].tolist() == ["O", "B-fruit"]
    with pytest.raises(InputError, match="no column “Wort”"):
        run.apply(write_csv(tmp_path / "c.csv", [("Notiz", "Lemma", "price"), *new]))


def test_the_column_like_the_training_text_is_tagged_or_asked_for(runs, tmp_path):
    blurb = "A wonderful {} that everybody will surely enjoy"
    rows = [(blurb.format("pear"), "the plum"), (blurb.format("plum"), "the pear")]
    table = runs["tag"].apply(write_csv(tmp_path / "a.csv", [("description", "title"), *rows]))
    assert table["fruit"].tolist() == ["plum", "pear"]
    alike = [("title", "name"), ("the plum", "the pear"), ("the pear", "the plum")]
    with pytest.raises(InputError, match=r"“title” or “name”.*text_column"):
        runs["tag"].apply(write_csv(tmp_path / "b.csv", alike))

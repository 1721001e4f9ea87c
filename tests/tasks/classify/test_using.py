import re

import openpyxl
import pandas as pd
import pytest

from core.errors import InputError
from core.tasks.classify.review.corrections import correct
from tests import fixtures
from tests.tasks.classify.tables import cells_of, retrained, trained, workbook, written


def test_flipped_labels_are_flagged_and_corrections_outlive_a_new_file(tmp_path):
    rows = fixtures.topic_rows()
    truth = dict(rows[:12:3])
    rows = [(text, "tools" if text in truth else label) for text, label in rows]
    run = trained(tmp_path, rows)
    suspects = (stored := run._open().results()).suspects()[:4]
    assert dict(zip(suspects["text"], suspects["suggested"], strict=True)) == truth

    correct(stored.journal, truth, {})
    correct(stored.journal, {rows[0][0]: ""}, {})
    run.export(tmp_path / "corrected.csv", format="corrected")
    labels = pd.read_csv(tmp_path / "corrected.csv")["label"]
    assert labels[:12:3].tolist() == ["tools", "fruit", "fruit", "fruit"]

    saved_anew = written(tmp_path, [(text.upper(), label) for text, label in reversed(rows)])
    again = retrained(run, saved_anew)
    assert any("corrections changed 3 labels" in note for note in again.manifest["notes"])
    assert again._open().results().suspects()["text"].tolist() == [rows[0][0].upper()]


def test_the_winner_learns_from_the_held_out_rows_too(tmp_path):
    rows = [(f"{text} only{n}", label) for n, (text, label) in enumerate(fixtures.topic_rows(60))]
    for refit, known in ((True, 60), (False, 48)):
        run = trained(tmp_path, rows, out=str(refit), refit=refit)
        model = run._open().results().model
        assert sum(model.recognises(f"only{n}") for n in range(60)) == known


def test_a_new_file_keeps_every_row_and_flags_what_cannot_be_read(runs, tmp_path):
    path = written(tmp_path, [("0017", "pear plum"), ("17", ""), ("18", "zzyzx!")], ("id", "TEXT"))
    with pytest.warns(UserWarning, match="1 text with no known word"):
        runs["classify"].apply(path, to=tmp_path / "out.csv")
    header, first, blank, unknown = (tmp_path / "out.csv").read_text().splitlines()
    assert header == "id,TEXT,predicted,confidence,needs_review"
    assert re.fullmatch(r"0017,pear plum,fruit,0\.\d+,0", first)
    assert (blank, unknown) == ("17,,,,1", "18,zzyzx!,,,1")


def test_doubtful_rows_are_left_for_a_person(runs, tmp_path):
    texts = ["the pear plum apple lemon grape mango", "pear saw crow", "zzyzx"]
    path = written(tmp_path, [[text] for text in texts], ["text"])
    with pytest.warns(UserWarning, match="no known word"):
        table = runs["classify"].apply(path, options={"precision": 0.95})
    assert table["needs_review"].tolist() == [0, 1, 1]


def test_a_new_files_columns_are_joined_as_in_training(tmp_path):
    header, rows = ("subject", "text", "label"), fixtures.topic_rows(60)
    run = trained(
        tmp_path, [(t, "see above", c) for t, c in rows], header=header, extra_columns="subject"
    )
    new = written(tmp_path, [("see above", "heron wren")], ("Text", "Subject"), "new.csv")
    assert run.apply(new)["predicted"].tolist() == ["birds"]
    with pytest.raises(InputError, match="no column “subject”"):
        run.apply(written(tmp_path, [("1", "see above")], ("id", "text"), "short.csv"))


def test_another_column_never_stands_in_for_the_trained_one(runs, tmp_path):
    rows = [("Ann Crow", "the pear plum"), ("Bob Swan", "one saw drill")]
    path = written(tmp_path, rows, ("Customer", "Request"))
    with pytest.raises(InputError, match=r"no column “text”.*Customer, Request"):
        runs["classify"].apply(path)
    chosen = runs["classify"].apply(path, options={"text_column": "Request"})
    alone = runs["classify"].apply(written(tmp_path, [row[1:] for row in rows], ["Message"]))
    assert chosen["predicted"].tolist() == alone["predicted"].tolist() == ["fruit", "tools"]


def test_a_users_own_predicted_column_keeps_its_name(runs, tmp_path):
    path = written(tmp_path, [("the pear plum", "by Friday")], ("text", "predicted"))
    table = runs["classify"].apply(path, to=tmp_path / "out.csv")
    for found in (table, pd.read_csv(tmp_path / "out.csv")):
        assert found.columns[:2].tolist() == ["text", "predicted"]
        assert found.iloc[0, 1:3].tolist() == ["by Friday", "fruit"]


def test_a_workbook_comes_back_whole_with_its_labels(runs, tmp_path):
    rows = fixtures.topic_rows(9)
    runs["classify"].apply(path := workbook(tmp_path, rows), to=tmp_path / "out.xlsx")
    assert cells_of(path).items() <= cells_of(tmp_path / "out.xlsx").items()
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Tickets"]
    found = [(row[1], row[6]) for row in sheet.iter_rows(min_row=3, values_only=True) if row[6]]
    assert found == [("text", "predicted"), *rows]


@pytest.mark.parametrize("model", ["naive-bayes", "fasttext"])
def test_names_that_differ_in_a_sign_or_a_letter_are_told_apart(tmp_path, model):
    names = ["C", "C#", "C++", "vitamin A", "vitamin D"]
    rows = [
        (f"{text} {names[n % 5]}", names[n % 5])
        for n, (text, _) in enumerate(fixtures.topic_rows(300))
    ]
    run = trained(tmp_path, rows, model)
    assert [run.ask(f"the {name} pear")[0][0] for name in names] == names
    explanation = run._open().results().model.explain("C++ C#", "C#")
    assert [word for word, _ in explanation] == ["c++", "c#"]


def test_a_new_files_encoding_can_be_given(runs, tmp_path):
    (path := tmp_path / "new.csv").write_bytes("id,text\n1,£5 pear\n".encode("cp1252"))
    assert runs["classify"].apply(path, options={"encoding": "cp1252"})["text"][0] == "£5 pear"


def test_a_text_gets_the_same_answer_alone_and_in_a_file(runs, tmp_path):
    table = runs["classify"].apply(fixtures.labelled_file(tmp_path), model="bilstm")
    label, probability = runs["classify"].ask(table["text"][5], model="bilstm")[0]
    assert label == table["predicted"][5]
    assert probability == pytest.approx(table["confidence"][5], abs=1e-4)


def test_a_correction_follows_a_renamed_class_and_touches_no_other_cell(tmp_path):
    rows = fixtures.topic_rows(60)
    run = trained(tmp_path, rows, rename="fruit=food")
    correct(run._open().results().journal, {rows[1][0]: "food"}, {"food": "fruit"})
    run.export(tmp_path / "out.csv", format="corrected")
    labels = pd.read_csv(tmp_path / "out.csv")["label"]
    assert labels[:4].tolist() == ["fruit", "fruit", "birds", "fruit"]
    again = retrained(run, tmp_path / "t.csv", rename="fruit=crops")
    assert {label for label, _ in again.ask("pear")} == {"crops", "tools", "birds"}


def test_a_known_emoji_is_enough_for_an_opinion(tmp_path):
    rows = [(f"thing{n} {'👍👎'[n % 2]}", "ab"[n % 2]) for n in range(30)]
    assert trained(tmp_path, rows).ask("sauna 👎")[0][0] == "b"

import pytest

import core
from core.errors import InputError
from core.tasks.classify.reading.brackets import parse_tree
from core.tasks.classify.splits.repeats import normalise_text
from tests import fixtures
from tests.tasks.classify.tables import folds_of, labels_of, read, written


def numbered(labels):
    return [(f"text{n}", label) for n, label in enumerate(labels)]


def test_a_class_of_one_is_named_and_trained_on(tmp_path):
    data = read(tmp_path, [*fixtures.topic_rows(99), ("a lone stone", "rocks")])
    assert "“rocks” (1)" in data.notices.warnings[0]
    assert folds_of(data)["a lone stone"] == -1


def test_labels_that_differ_in_case_or_spacing_are_one_class(tmp_path):
    data = read(
        tmp_path, numbered(["Billing", "billing ", "BILLING", "Billing", "NA", "NA", "1", "1.0"])
    )
    assert data.labels == ["Billing", "1", "NA"]
    assert "“Billing”, “billing”, “BILLING” are one class." in data.notices.notes


def test_typography_changes_neither_the_classes_nor_the_split(tmp_path):
    rows = [(f"it's {text}", topic) for text, topic in fixtures.topic_rows(30)]
    typeset = [(text.replace("'", "’").replace(" ", "\u00a0"), topic) for text, topic in rows]
    typeset[0], typeset[3] = (typeset[0][0], "fruit."), (typeset[3][0], "ｆｒｕｉｔ")
    plain, fancy = read(tmp_path, rows), read(tmp_path, typeset)
    assert (fancy.labels, fancy.rows.y.tolist()) == (plain.labels, plain.rows.y.tolist())
    assert fancy.fold.tolist() == plain.fold.tolist()


def test_columns_are_guessed_or_the_doubt_is_stated(tmp_path):
    rows = [(n, t, f"2026-01-0{1 + n % 3}", c) for n, (t, c) in enumerate(fixtures.topic_rows(30))]
    guesses = read(tmp_path, rows, ("No", "What they wrote", "When", "Shelf")).guesses
    assert guesses == {
        "text_column": "What they wrote",
        "label_column": "Shelf",
        "label_columns": [],
    }
    rows, header = [(t, c, c[0]) for t, c in fixtures.topic_rows(30)], ("text", "Shelf", "Aisle")
    with pytest.raises(InputError, match="any of Shelf, Aisle could be the label"):
        read(tmp_path, rows, header)
    assert read(tmp_path, rows, header, label_column="aisle").labels == list("bft")


def test_one_class_is_refused(tmp_path):
    with pytest.raises(InputError, match="every row has the same label"):
        read(tmp_path, [("one text", "a"), ("another text", "A")])


def test_text_columns_are_joined(tmp_path):
    rows = [("Refund", "It broke", "a"), ("Hello", "", "b"), ("", "No subject", "b")]
    data = read(tmp_path, rows, ("Subject", "Body", "label"), extra_columns="subject")
    assert sorted(data.rows.texts) == ["Hello", "No subject", "Refund\nIt broke"]


def test_classes_are_merged_renamed_and_left_out(tmp_path):
    data = read(tmp_path, numbered("aabbccdd"), rename="A=B, c=Other, d=")
    assert data.previews["Classes"].to_numpy().tolist() == [["b", 4], ["Other", 2]]
    with pytest.raises(InputError, match="OLD=NEW"):
        read(tmp_path, numbered("ab"), rename="a")


@pytest.mark.parametrize("cell", ["b, a", "B;A", "b | a", "b/a", "b and a", "b、a", '["b", "a"]'])
@pytest.mark.parametrize(
    ("choice", "expected"),
    [(None, "a; b"), ("combine", "a + b"), ("first", "b"), ("leave-out", None)],
)
def test_several_labels_in_a_cell_get_a_message_and_a_choice(tmp_path, cell, choice, expected):
    data = read(tmp_path, numbered([cell, *"aabb"]), several_labels=choice)
    assert labels_of(data).get("text0") == expected
    assert any("Several labels" in line for line in data.notices.notes)


def test_a_name_with_a_separator_in_it_is_one_label(tmp_path):
    labels = ["Food & drink", "Shoes, bags and belts", "Billing/Refund", "Billing/Invoice", "Food"]
    labels += ["Food, with changes", "1", "1,000", "[0, 10)", "[1, 10]"]
    data = read(tmp_path, numbered(labels * 2))
    assert (sorted(data.labels), data.has_several_labels) == (sorted(labels), False)


def test_repeats_and_conflicting_labels_are_shown(tmp_path):
    data = read(tmp_path, [("Where is it?", "a"), ("where is it", "b"), *numbered("aabb")])
    assert data.counts["repeats"] == 1
    assert data.previews["Conflicting labels"]["labels"].tolist() == ["a, b"]


def test_a_tree_is_its_words_merges_and_labels():
    tree = parse_tree("(3 (2 -LRB-) (4 (1 a\u00a0b) (3 fine) (2 film)))")
    assert tree.words == ["(", "a\u00a0b", "fine", "film"]
    assert (tree.merges, tree.root_label) == ([1, 1, 0], "3")
    assert tree.labels == ["2", "1", "3", "2", "", "4", "3"]
    for line in ("(not a tree)", "(1 (2 a) (3 b)", "(1 (2 a)) (3 (4 b))", "plain"):
        assert parse_tree(line) is None


def test_a_file_of_trees_is_labelled_by_its_roots(tmp_path):
    lines = ["(1 (2 a) (1 good))", "", "(0 (2 a) (0 bad))"]
    data = fixtures.read("classify", fixtures.write_lines(tmp_path / "trees.txt", lines))
    assert labels_of(data) == {"a good": "1", "a bad": "0"}
    assert data.rows.texts[0].tree.merges == [0]
    with pytest.raises(InputError, match="do not pair up"):
        fixtures.read("classify", fixtures.write_lines(tmp_path / "cut.txt", [*lines, "(1 (2 a"]))


@pytest.mark.data
def test_the_sms_collection_reads_with_no_option(public_data):
    data = fixtures.read("classify", public_data / "classification/sms-spam/spam.csv")
    assert (data.labels, len(data.rows)) == (["ham", "spam"], 5572)


def test_signs_emoji_and_marks_tell_texts_apart_but_punctuation_does_not():
    texts = "ok 👍|ok 👎|ok :)|ok :(|C++|C#|-50|50|5.0|मेरा दिल|मेरी दाल".split("|")
    assert len(set(map(normalise_text, texts))) == len(texts)
    assert normalise_text("Well, it’s an e-mail: “OK”!") == normalise_text("well its an email ok")


def test_a_merge_reaches_combined_classes_and_spreadsheet_errors_are_no_labels(tmp_path):
    assert read(tmp_path, numbered(["a; b", "#N/A", *"abcc"]), rename="a=b").labels == ["b", "c"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "form",
    [
        "__label__{1} {0}",
        "__label__{1}\t{0}",
        "__label__{1} , {0}",
        "{0} __label__{1}",
        '"__label__{1} {0}"',
    ],
)
def test_fasttexts_lines_are_texts_and_labels(tmp_path, form, encoding):
    rows = [("my bill, again; why?", "billing"), ("café closed", "shop-hours"), ("pay", "billing")]
    lines = [form.format(*row) for row in rows]
    (path := tmp_path / "tickets.train").write_text("\r\n\r\n".join(lines), encoding, newline="")
    assert labels_of(fixtures.read("classify", path)) == dict(rows)


def test_a_fasttext_line_may_have_several_labels_or_none(tmp_path):
    lines = ["__label__a one", "__label__b two", "__label__b __label__a both", "neither"]
    data = fixtures.read("classify", fixtures.write_lines(tmp_path / "t.txt", lines))
    assert labels_of(data) == {"one": "a", "two": "b", "both": "a; b"}
    assert "t.txt: left out 1 row without a label." in data.notices.notes


def test_a_table_with_fasttexts_labels_in_a_column_stays_a_table(tmp_path):
    lines = ["id\ttext\tlabel", *(f"{n}\ttext{n}\t__label__{'ab'[n % 2]}" for n in range(6))]
    data = fixtures.read("classify", fixtures.write_lines(tmp_path / "t.tsv", lines))
    assert labels_of(data)["text1"] == "__label__b"


def test_fasttexts_lines_serve_for_training_validation_testing_and_labelling(tmp_path):
    rows = fixtures.topic_rows(120)
    train, valid, test = (
        fixtures.write_lines(tmp_path / f"{name}.txt", (f"__label__{c} {t}" for t, c in part))
        for name, part in (("train", rows[:90]), ("valid", rows[90:105]), ("test", rows[105:]))
    )
    run = core.train(
        "classify", train, valid=valid, test=test, out=tmp_path / "run", models="naive-bayes"
    )
    assert run.leaderboard().loc[0, ["accuracy", "test_accuracy"]].tolist() == [1, 1]
    table = run.apply(test)
    assert list(zip(table["text"], table["predicted"], strict=True)) == rows[105:]


def test_a_test_file_without_the_text_column_is_refused(tmp_path):
    rows = fixtures.topic_rows(30)
    others = [("Ann Crow of the north", *row) for row in rows[:6]]
    test = written(tmp_path, others, ("Customer", "Request", "label"), "test.csv")
    with pytest.raises(InputError, match=r"test\.csv: it has no column “text”"):
        fixtures.read("classify", written(tmp_path, rows), test=test)

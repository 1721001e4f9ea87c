import random

import pandas as pd
import pytest
from seqeval.metrics import classification_report

import core
from core.runs.run import StoredRun
from core.tasks.tag.metrics import Predictions
from core.tasks.tag.tokenizing import TrainedTokenizer
from core.text.tokenizer import Tokenizer
from tests.fixtures import HOSTILE, conll_file, tagged_sentences, write_csv, write_lines

TEXT = "the apple pear not saw some robin"
TAGS = ["O", "B-fruit", "I-fruit", "O", "O", "O", "B-birds"]


def test_span_scores_are_seqevals():
    rng, tags = random.Random(0), ["O", "O", "B-a", "I-a", "B-b-c", "I-b-c"]
    right = [rng.choices(tags, k=rng.randint(1, 9)) for _ in range(300)]
    found = [[tag if rng.random() < 0.7 else rng.choice(tags) for tag in s] for s in right]
    rows = [(n, a, b, True) for n, s in enumerate(right) for a, b in zip(s, found[n], strict=True)]
    table = pd.DataFrame(rows, columns=["sentence", "tag", "predicted", "is_seen"])
    theirs = classification_report(right, found, output_dict=True)

    predictions = Predictions(table, has_spans=True)
    ours = predictions.by_type().set_index("type")
    for kind in ("a", "b-c"):
        measured = ours.loc[kind, ["precision", "recall", "f1", "true"]].tolist()
        assert measured == pytest.approx(list(theirs[kind].values()))
    assert predictions.metrics()["span_f1"] == pytest.approx(theirs["micro avg"]["f1-score"])


def test_unseen_words_and_confusions_are_those_counted_by_hand():
    rows = [(1, "we", "P", "P", True), (1, "run", "V", "N", True), (2, "zork", "V", "N", False)]
    table = pd.DataFrame(rows, columns=["sentence", "token", "tag", "predicted", "is_seen"])
    scored = Predictions(table, has_spans=False)
    assert scored.metrics() == {"accuracy": 1 / 3, "unseen_accuracy": 0}
    assert scored.confusions().to_numpy().tolist() == [["V", "N", 2, "run, zork", "we [run]"]]


@pytest.mark.parametrize(
    ("counts", "tokens"),
    [
        ({"-": 9, "e-mail": 1, "n't": 3, "#": 1}, "I|do|n't|like|t|-|shirts|(|e-mail|)|#|sale|."),
        ({"-": 1, "x-y": 5, "#a": 1}, "I|don't|like|t-shirts|(|e-mail|)|#sale|."),
    ],
)
def test_raw_text_is_split_as_the_training_file_was(counts, tokens):
    text = "I don't like t-shirts (e-mail) #sale."
    (offsets,) = TrainedTokenizer(counts, Tokenizer()).sentences(text)
    assert "|".join(text[start:end] for start, end in offsets) == tokens


def test_offsets_survive_emoji_and_many_sentences():
    text = "😀 Nice one. See http://a.b/c?d=1, then. " * 12
    sentences = TrainedTokenizer({}, Tokenizer()).sentences(text)
    assert len(sentences) > 12
    assert "".join(text[a:b] for s in sentences for a, b in s) == text.replace(" ", "")
    assert "http://a.b/c?d=1" in {text[a:b] for s in sentences for a, b in s}


def test_context_beats_the_most_frequent_tag(runs):
    metrics = runs["tag"].manifest["metrics"]
    assert metrics["most-frequent"]["span_f1"] < 0.8 < metrics["bilstm-crf"]["span_f1"]
    assert runs["tag"].ask(TEXT) == list(zip(TEXT.split(), TAGS, strict=True))


@pytest.mark.parametrize("name", ["new.conll", "new.txt"])
@pytest.mark.parametrize("more", ["", " NN X", "\tX"])
def test_tokens_come_back_as_they_were_with_a_last_column(runs, name, more, tmp_path):
    lines = [f"{word}{more}" for word in TEXT.split()]
    path = write_lines(tmp_path / name, ["# sent_id = 1", *lines, "", "", *lines])
    runs["tag"].apply(path, to=tmp_path / "out.txt")
    tagged = [f"{line}{more[:1] or chr(9)}{tag}" for line, tag in zip(lines, TAGS, strict=True)]
    written = (tmp_path / "out.txt").read_text().splitlines()
    assert written == ["# sent_id = 1", *tagged, "", "", *tagged]


def test_a_tables_texts_gain_a_column_for_each_type(runs, tmp_path):
    texts = ["some Apple  pear the robin one plum", "", *HOSTILE]
    path = write_csv(tmp_path / "new.csv", [("sku", "title"), *enumerate(texts, 17)])
    table = runs["tag"].apply(path, to=tmp_path / "out.parquet")
    assert list(table) == ["sku", "title", "birds", "fruit", "tools"]
    assert table["title"].tolist() == texts
    assert table.iloc[:2, 2:].to_numpy().tolist() == [["robin", "Apple  pear; plum", ""], [""] * 3]
    assert pd.read_parquet(tmp_path / "out.parquet")["fruit"][0] == "Apple  pear; plum"


def test_lines_of_as_many_words_are_still_texts(runs, tmp_path):
    path = write_lines(tmp_path / "new.txt", ["the apple", "some robin", "one saw"])
    assert runs["tag"].apply(path)["birds"].tolist() == ["", "robin", ""]


def test_no_token_of_a_very_long_sentence_is_lost(runs, tmp_path):
    path = write_lines(tmp_path / "new.conll", ["the", "robin"] * 500)
    assert runs["tag"].apply(path)["predicted"].tolist()[::2] == ["O"] * 500


@pytest.mark.parametrize(
    ("name", "cell"), [("url", "https://shop.invalid/products/item-{}"), ("form", "round{}")]
)
def test_a_tables_titles_are_tagged_whatever_its_other_columns(name, cell, runs, tmp_path):
    rows = [(f"the {word} pear", cell.format(word)) for word in ("apple", "plum", "lemon")]
    table = runs["tag"].apply(write_csv(tmp_path / "t.csv", [("title", name), *rows]))
    assert table["fruit"].tolist() == ["apple pear", "plum pear", "lemon pear"]


@pytest.mark.parametrize(("known", "tokens"), [(["C#"], ["F#"]), (["C", "#"], ["F", "#"])])
def test_a_name_keeps_its_sign_if_such_names_did_in_training(known, tokens, tmp_path):
    sentences = [*tagged_sentences(30), *([(t, "O") for t in (*known, w)] for w in "abc")]
    files, out = conll_file(tmp_path, sentences), tmp_path / "run"
    run = core.train("tag", files, out=out, models="most-frequent")
    assert [token for token, _ in run.ask("F# G++ apple")][: len(tokens) + 1] == [
        *tokens,
        "G++" if tokens == ["F#"] else "G",
    ]


def test_a_network_that_is_no_better_than_the_baseline_is_unfit(runs, tmp_path):
    options = {"epochs": 1, "hidden": 8, "learning_rate": 1e-5, "threads": 1}
    models = ["most-frequent", "bilstm-crf"]
    core.train("tag", conll_file(tmp_path), out=tmp_path / "run", models=models, options=options)
    poor = StoredRun(tmp_path / "run")
    assert "No network beat" in poor.results().unfit()
    assert "bilstm-crf is no better" in poor.results("bilstm-crf").unfit()
    assert StoredRun(runs["tag"].folder).results().unfit() is None

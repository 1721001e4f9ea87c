import numpy as np
import pytest

from core.errors import InputError
from core.lm import char_lstm
from core.runs.run import Run
from core.text.stream import TokenStream, tokenize_all
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END, UNKNOWN
from tests import fixtures


@pytest.fixture
def model(runs):
    return Run(runs["lm"].folder).trained().model


def after(model, prompt, word):
    tokens = [*prompt, word]
    return model.log_probabilities(TokenStream([END, *tokens], np.arange(1, len(tokens) + 1)))[-1]


def test_next_word_probabilities_sum_to_one(model):
    logs = [after(model, ["the", "apple"], word) for word in model.vocabulary.words]
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-5)


def test_a_text_is_scored_as_one_however_it_is_cut(model, monkeypatch):
    stream = tokenize_all([text for text, _ in fixtures.topic_rows(20)], Tokenizer())
    whole = model.log_probabilities(stream)
    monkeypatch.setattr(char_lstm, "_SCORED_AT_ONCE", 7)
    np.testing.assert_allclose(model.log_probabilities(stream), whole, atol=1e-5)


def test_applied_lines_add_up_to_the_reported_perplexity(runs):
    run = runs["lm"]
    table = run.apply(run.folder.parent / "corpus.txt")
    assert list(table.columns) == ["text", "tokens", "log_prob"]
    assert table["tokens"].tolist() == [len(text.split()) + 1 for text in table["text"]]
    perplexity = np.exp(-table["log_prob"].sum() / table["tokens"].sum())
    assert perplexity == pytest.approx(run.manifest["test_metrics"]["char-lstm"]["perplexity"])


def test_temperature_zero_takes_the_likeliest_word_and_others_vary(model):
    words = [word for word in model.vocabulary.words if word not in (END, UNKNOWN)]
    likeliest = max(words, key=lambda word: after(model, ["the"], word))
    assert {model.continuation(["the"], 1, 0, seed)[0] for seed in range(5)} == {likeliest}
    drawn = model.continuation(["the"], 300, 5, seed=0)
    assert set(drawn) == {*words, END}


@pytest.mark.parametrize("after_highways", [False, True])
def test_a_word_never_seen_has_neighbours(model, after_highways):
    assert model.neighbours("hammmmmer", 1, after_highways=after_highways)[0][0] == "hammer"


def test_split_text_keeps_its_words_and_its_unknown_mark(tmp_path):
    lines = [f"The <unk> n't rare{number}" for number in range(60)]
    path = fixtures.write_lines(tmp_path / "split.txt", lines)
    data = fixtures.read("lm", path, valid=path, values={"tokenizer": "spaces"})
    assert (len(data.train), len(data.vocabulary)) == (300, 64)
    assert "tokenizer=spaces" in fixtures.read("lm", path).remarks.warnings[0]


def test_one_long_line_is_split_without_losing_a_word(tmp_path):
    words = [f"w{number % 300}" for number in range(30_000)]
    data = fixtures.read("lm", fixtures.write_lines(tmp_path / "line.txt", [" ".join(words)]))
    assert len(data.train) + len(data.valid) == 30_001
    assert len(data.valid) == pytest.approx(3000, rel=0.01)


def test_too_little_text_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"short\.txt: it has 3 tokens"):
        fixtures.read("lm", fixtures.write_lines(tmp_path / "short.txt", ["two words"]))

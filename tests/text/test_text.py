from collections import Counter

import pytest

from core.text.stream import tokenize_all
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END, UNKNOWN, Vocabulary


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("आधुनिक मानक हिन्दी", ["आधुनिक", "मानक", "हिन्दी"]),
        ("caf\u00e9 cafe\u0301 CAFÉ", ["café"] * 3),
        ("Don’t stop, it's 3.5!", ["don't", "stop", ",", "it's", "3.5", "!"]),
        ("_very_ ﬁne 😀 day", ["very", "fine", "😀", "day"]),
    ],
)
def test_words(text, tokens):
    assert Tokenizer()(text) == tokens


def test_a_script_without_spaces_is_split_and_joined_again():
    tokens = Tokenizer()("国際標準化に関する動向")
    assert len(tokens) >= 3
    assert Tokenizer().join(tokens) == "国際標準化に関する動向"


def test_joining_restores_ordinary_spacing():
    text = 'He said "well-known (mostly)", and left.'
    assert Tokenizer(lowercase=False).join(Tokenizer(lowercase=False)(text)) == text


def test_text_that_is_already_split_is_taken_as_it_is():
    assert Tokenizer("spaces")("The <unk> n't U.S.") == ["The", "<unk>", "n't", "U.S."]


@pytest.mark.parametrize(
    "tokenizer", [Tokenizer(), Tokenizer(punctuation=False), Tokenizer("spaces")]
)
def test_a_stream_is_each_text_tokenized_alone(tokenizer):
    texts = [
        "",
        "One, two\u00a0three.",
        "...",
        "国際標準化 \t x\u2028y\x1fz",
        " ",
        "last " * 30_000,
    ]
    expected = [token for text in texts if tokenizer(text) for token in [*tokenizer(text), END]]
    assert tokenize_all(texts, tokenizer).tokens() == expected


def test_a_vocabulary_is_ordered_by_count_and_then_spelling():
    vocabulary = Vocabulary.from_counts(Counter("bbaacccd"), min_count=2, reserved=[UNKNOWN])
    assert vocabulary.words == [UNKNOWN, "c", "a", "b"]
    assert vocabulary.encode("bd") == [3, 0]

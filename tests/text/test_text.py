import re
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings, strategies

from core.text import stream, tokenizer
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


@pytest.mark.parametrize("punctuation", [False, True])
def test_the_short_cut_for_punctuated_words_agrees_with_unicodes_rules(punctuation, monkeypatch):
    marks = ["".join(pair) for pair in product(["", *"([\"'.,;:!?)]"], repeat=2)]
    pieces = list(map("".join, product(marks, ["a", "NET", "Dogs"], marks)))
    split = Tokenizer(punctuation=punctuation, lowercase=False).split_piece
    pieces = list(filter(tokenizer._PUNCTUATED_WORD.fullmatch, pieces))
    quick = [list(split(piece)) for piece in pieces]
    monkeypatch.setattr(tokenizer, "_PUNCTUATED_WORD", re.compile("(?!)"))
    assert len(pieces) > 1_000
    assert quick == [list(split(piece)) for piece in pieces]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C, C++ and (C#).", "c c++ and c#"),
        ("C/C++17, F♯ or C＃-Entwickler", "c c++ 17 f# or c# entwickler"),
        ("熟悉C++和C#", "熟悉 c++ 和 c#"),
        ("Galaxy S21+ on Disney+, rated A+++", "galaxy s21+ on disney+ rated a+++"),
        ("groups O-, AB− and B+", "groups o- ab- and b+"),
        (".NET, ASP.NET and a net", ".net asp.net and a net"),
        ("vitamin A", "vitamin a"),
        ("salt+pepper for 18+ in order# 12 #sale", "salt pepper for 18 in order 12 sale"),
        ("pre- and post-war e-mail...net", "pre and post war e mail net"),
    ],
)
def test_a_sign_is_kept_where_it_is_part_of_a_name(text, words):
    assert Tokenizer(punctuation=False)(text) == words.split()


def test_names_with_signs_are_joined_again():
    text = "We use C#, C++ and .NET."
    assert Tokenizer(lowercase=False).join(Tokenizer(lowercase=False)(text)) == text


def test_a_tokenizer_is_restored_as_it_was_stored():
    assert Tokenizer.from_strings(["unicode", "lowercase"])("C# C++") == ["c", "c"]
    assert Tokenizer.from_strings(Tokenizer().to_strings())("C# C++") == ["c#", "c++"]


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


@pytest.mark.parametrize("remembered", [0, 3, 1000])
def test_a_piece_has_the_same_ids_in_every_block(monkeypatch, remembered):
    monkeypatch.setattr(stream, "_BLOCK_CHARACTERS", 10)
    monkeypatch.setattr(stream, "_MOST_REMEMBERED", remembered)
    tokenizer = Tokenizer(punctuation=False)
    texts = ["One two, three", "... two-four ONE", " " * 20, "five three ...", "two-four five six"]
    numbering = stream.Numbering(tokenizer)
    ids = [n for _ in range(2) for block in numbering.id_blocks(texts) for n in block]
    expected = [token for text in texts if tokenizer(text) for token in [*tokenizer(text), END]]
    assert list(numbering.index) == [END, "one", "two", "three", "four", "five", "six"]
    assert ids == [numbering.index[token] for token in expected] * 2


def test_a_vocabulary_is_ordered_by_count_and_then_spelling():
    vocabulary = Vocabulary.from_counts(Counter("bbaacccd"), min_count=2, reserved=[UNKNOWN])
    assert vocabulary.words == [UNKNOWN, "c", "a", "b"]
    assert vocabulary.encode("bd") == [3, 0]


@settings(max_examples=2_000)
@given(strategies.text("abcNETnetß1 +＋#＃♯♭-−._", max_size=7))
def test_the_quick_look_for_a_sign_misses_no_signed_name(text):
    assert tokenizer._SIGN.search(text) or not tokenizer.SIGNED.search(text)

"""What holds for any input. The examples are seeded, so a failure repeats."""

import csv
import io
import itertools
import unicodedata
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from core.data.splits import hold_out_by_content
from core.errors import InputError
from core.files.source import Source
from core.files.table import parse_table
from core.options import FileSettings
from core.tasks.match.records.tables import Records, Tables
from core.tasks.tag.formats.conll import Conll
from core.tasks.vectors.query import parse_query
from core.text.tokenizer import Tokenizer
from tests.fuzz import PARSERS
from tests.tasks.match.test_resolver import resolved

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")

WORDS = st.text("abcdefgé国", min_size=1, max_size=6)
CELLS = st.text("ab1 ,;\t\"'é=#\n", max_size=12).map(lambda cell: f"x{cell}y")
SCRAPS = st.lists(st.sampled_from([*',;\t\n "{}[]:#01', "text", "id", "B-x", "é", "\r", "\0"]))


@given(
    st.lists(st.tuples(CELLS, WORDS), min_size=1, max_size=8),
    st.sampled_from(",;"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "Tickets for May\n\n"]),
)
@example([("x;y", "a"), ("x;y", "b")], ",", "utf-8", "Tickets for May\n\n")
def test_a_table_reads_back_as_it_was_saved(rows, separator, encoding, title):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("text", "label"), *rows])
    source = Source("t.csv", (title + text.getvalue()).encode(encoding))
    table = parse_table(source, FileSettings(encoding=encoding))
    assert table.columns == ["text", "label"]
    assert list(table.frame.itertuples(index=False, name=None)) == rows


@given(st.lists(st.lists(st.tuples(WORDS | st.just("#a"), WORDS), min_size=1), min_size=1))
def test_conll_reads_back_as_it_was_saved(sentences):
    text = "\n".join("".join(f"{token}\t{tag}\n" for token, tag in own) for own in sentences)
    conll = Conll.parse("t.conll", text)
    assert conll.table.frame.to_numpy().tolist() == [list(row) for own in sentences for row in own]
    assert conll.starts_sentence == [n == 0 for own in sentences for n in range(len(own))]


@settings(max_examples=400)
@given(st.sampled_from(sorted(PARSERS)), SCRAPS.map("".join))
def test_a_parser_reads_or_refuses_and_never_crashes(parser, text):
    with suppress(InputError):
        PARSERS[parser](text.encode())


@given(st.text(), st.text())
def test_tokens_have_no_spaces_and_do_not_reach_across_one(first, second):
    tokenizer = Tokenizer()
    tokens = tokenizer(f"{first} {second}")
    assert tokens == tokenizer(first) + tokenizer(second)
    assert all(token and token == token.strip() for token in tokens)


@given(st.text("aAéÉñ한글国際 .,'-1"))
def test_tokens_keep_every_letter_however_it_is_composed(text):
    tokens = Tokenizer(lowercase=False)(unicodedata.normalize("NFD", text))
    assert "".join(tokens) == text.replace(" ", "")


@given(st.lists(st.tuples(st.sampled_from([1, -1]), WORDS), min_size=1, max_size=5), st.booleans())
def test_a_query_parses_back_into_its_terms(terms, is_spaced):
    text = " ".join(f"{'+' if sign > 0 else '-'}{' ' * is_spaced}{word}" for sign, word in terms)
    known = {word for _, word in terms}
    assert parse_query(text.removeprefix("+"), known.__contains__) == terms


@given(
    st.lists(WORDS, min_size=2, max_size=40), st.floats(0.1, 0.5), st.randoms(), st.integers(0, 9)
)
def test_a_split_keeps_repeats_together_whatever_the_order(texts, share, rng, seed):
    def held(texts):
        is_held = hold_out_by_content(texts, [len(text) % 2 for text in texts], share, seed)
        return [
            {text for text, own in zip(texts, is_held, strict=True) if own == n} for n in (0, 1)
        ]

    kept, out = held(texts)
    assert kept
    assert kept.isdisjoint(out)
    assert held(rng.sample(texts, len(texts))) == [kept, out]


PAIRS = st.tuples(st.integers(0, 2), st.integers(0, 2))


@given(st.dictionaries(PAIRS, st.floats(0.01, 0.99), min_size=1), PAIRS)
def test_the_resolver_finds_the_best_one_to_one_matching_that_obeys_a_no(scores, refused):
    fields = pd.DataFrame({"id": list("abc"), "title": list("abc")})
    tables = Tables(Records("left", fields, fields), Records("right", fields, fields))
    decisions = [0 if pair == refused else np.nan for pair in scores]
    matched = resolved(tables, scores, columns={"decision": decisions}).query("is_match == 1")
    assert matched["left"].is_unique
    assert matched["right"].is_unique
    gains = {pair: max(score - 0.5, 0) for pair, score in scores.items() if pair != refused}
    ways = (enumerate(rights) for rights in itertools.permutations(range(3)))
    best = max(sum(gains.get(pair, 0) for pair in way) for way in ways)
    assert (matched["score"] - 0.5).sum() == pytest.approx(best, abs=1e-5)

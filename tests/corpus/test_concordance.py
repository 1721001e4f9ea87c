"""Finding words, phrases and patterns, and quoting them."""

import pandas as pd
import pytest

from core.corpus.corpus import Corpus
from core.corpus.question import Question
from core.corpus.reader import Reader
from core.errors import InputError

TEXTS = [
    "Liberty, and the nation's liberty! We defend civil rights and civil-service reform.",
    "LIBERTY or death.\nOur civil  liberties\tare civil. Rights come next; l'état, c'est moi.",
    "Zebras like freedom--and free trade in C++ and C, at $1,000.",
    "rights",
]
COLUMNS = pd.DataFrame({"author": ["Ann", "Bo", "ann", "Bo"], "left": list("wxyz")}, dtype="str")


def lines(words, texts=TEXTS, columns=COLUMNS, **choices):
    question = Question.parse({"words": words, **choices})
    return Reader(Corpus.of_rows(texts, columns), question).concordance().table


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ("liberty", ["Liberty", "liberty", "LIBERTY"]),
        ("LIBERT*", ["Liberty", "liberty", "LIBERTY", "liberties"]),
        ("nation", ["nation"]),
        ("nation's", ["nation's"]),
        ("état", ["état"]),
        ("civil rights", ["civil rights"]),  # Not across the full stop.
        ("civil service", ["civil-service"]),
        ("civil *", ["civil rights", "civil-service", "civil liberties"]),
        ("freedom | free trade", ["freedom", "free trade"]),
        ("/free(dom)?/", ["freedom", "free"]),
        ("c++", ["C++"]),
        ("$1,000", ["1,000"]),
        ("£1,000", []),
        (r"/[\w]+TAT|\wtat/", ["état"]),
        ("liberty, and", ["Liberty, and"]),
        ("1,000 rights", []),  # Nor across documents.
        ("unheard", []),
    ],
)
def test_a_query_finds_these(query, matches):
    assert lines(query)["match"].tolist() == matches


def test_a_line_has_its_documents_columns_and_reads_as_the_text_does():
    [line] = lines("death").to_dict("records")
    assert (line["author"], line["left"]) == ("Bo", "x")
    assert line["left (2)"] + line["match"] + line["right"] == " ".join(TEXTS[1].split())


@pytest.mark.parametrize(
    ("order", "rows"), [("document", "wxyz"), ("left", "zxyw"), ("right", "ywzx")]
)
def test_lines_sort_by_the_nearest_words_on_either_side(order, rows):
    texts = ["a zoo cat bit", "z Éel cat zips", "b fox cat Ate", "cat bit it"]
    assert "".join(lines("cat", texts, sort=order)["left"]) == rows


def test_a_group_is_one_in_any_letter_case():
    assert lines("and", by="Author", first="ANN")["left"].tolist() == list("wwyy")


@pytest.mark.parametrize(
    ("query", "cause"),
    [("/(/", "not a regular expression"), ("?!", "no word to look for"), ("a" * 501, "over 500")],
)
def test_a_bad_query_is_refused_with_its_cause(query, cause):
    with pytest.raises(InputError, match=cause):
        lines(query)


def test_a_pattern_that_would_backtrack_for_ever_answers():
    assert lines("/(a+)+b/", ["a" * 200] * 4).empty

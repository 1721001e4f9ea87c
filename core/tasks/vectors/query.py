"""Queries such as `king - man + woman`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from core.errors import InputError

_MINUS_SIGNS = str.maketrans("−–—", "---")


class Term(NamedTuple):
    sign: int
    word: str


def parse_query(query: str, is_known: Callable[[str], bool]) -> list[Term]:
    """A known word is taken whole, so `e-mail` and `c++` are words where the vocabulary has them.
    So is `father-in-law`, unless the query is plainly a sum. Words with no sign between them are
    added."""
    query = (
        query.translate(_MINUS_SIGNS).strip().removesuffix("?").strip().removesuffix("=").strip()
    )
    if query and _is_word(query, is_known):
        return [Term(1, query)]
    terms, sign, is_sum = [], 1, re.search(r"\+|(^|\s)-|-(\s|$)", query)
    for piece in query.split():
        for part in (
            [piece]
            if not is_sum or _is_word(piece, is_known)
            else re.findall(r"[-+]|[^-+]+", piece)
        ):
            if part == "-":
                sign = -1
            elif part != "+":
                terms.append(Term(sign, part))
                sign = 1
    if not terms:
        remedy = "Type a word, or a sum such as king - man + woman."
        raise InputError("The query", "it has no words", remedy)
    return terms


def _is_word(text: str, is_known: Callable[[str], bool]) -> bool:
    return not re.search(r"(^|\s)[-+]", text) and is_known(text)

"""Parsing what users type: a sum such as `king - man + woman`, a list of words, or of pairs."""

import re
from collections.abc import Callable
from typing import NamedTuple

from core.errors import InputError

_MINUS_SIGNS = str.maketrans("−–—", "---")


class Term(NamedTuple):
    sign: int
    word: str


def parse_query(query: str, is_known: Callable[[str], bool]) -> list[Term]:
    """Split a sum into its terms. Words with no sign between them are added.

    A known word such as `c++` stays whole, and so does `father-in-law` if there is no other sign.
    """
    query = query.translate(_MINUS_SIGNS).strip().removesuffix("?").strip()
    query = query.removesuffix("=").strip()
    if query and _is_word(query, is_known):
        return [Term(1, query)]
    terms, sign, is_sum = [], 1, re.search(r"\+|(^|\s)-|-(\s|$)", query)
    for piece in query.split():
        is_whole = not is_sum or _is_word(piece, is_known)
        for part in [piece] if is_whole else re.findall(r"[-+]|[^-+]+", piece):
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


def parse_words(typed: str) -> list[str]:
    separators = r"[,;\n]" if re.search(r"[,;\n]", typed) else r"\s"
    return list(dict.fromkeys(filter(None, map(str.strip, re.split(separators, typed)))))


def parse_pairs(typed: str) -> list[tuple[str, str]]:
    pairs = []
    for item in filter(None, map(str.strip, re.split(r"[,;\n]", typed))):
        for separator in (r"\s*[–—:/→]\s*|\s+-\s+", r"\s+", "-"):
            if len(words := re.split(separator, item)) == 2 and all(words):
                pairs.append((words[0], words[1]))
                break
        else:
            raise InputError(f"“{item}”", "it is not a pair of words", "Write it as rich–poor.")
    return pairs

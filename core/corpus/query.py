"""Finding a word, a phrase or a pattern: `liberty`, `civil rights`, `libert*`, `/free(dom)?/`."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.corpus.corpus import Corpus
from core.corpus.index import Index, tokens_of
from core.errors import InputError

LONGEST_QUERY = 500

_PIECE = re.compile(r"(?<![^\s|])/(?P<pattern>[^/\s]+)/(?![^\s|])|\||[^\s|]+")
_ANY = "ǂ"  # A letter stands in for * while a piece is cut into words.
_CLASS, _LETTERS = re.compile(r"\[(?:\\.|[^\]])*\]|\\."), r"\pL\pM\pN"
_SIGNS = re.compile(r"([$£€¥₹#@§]*).*?([%‰°€]*)")  # They are no part of a word, but are meant.
_REMEDY = "Give a word or a phrase. * stands for any letters, and | parts alternatives."


class Hits(NamedTuple):
    first: np.ndarray  # Each hit's first token, ascending.
    last: np.ndarray

    def where(self, is_kept: np.ndarray) -> "Hits":
        return Hits(self.first[is_kept], self.last[is_kept])


class _Slot(NamedTuple):
    fits: np.ndarray  # (words,)
    may_follow_mark: bool
    before: str = ""
    after: str = ""


def find(corpus: Corpus, query: str) -> Hits:
    """Find every use, in any letter case. Of alternatives that start together, the longest."""
    if len(query) > LONGEST_QUERY:
        raise InputError("The query", f"it has over {LONGEST_QUERY} characters", _REMEDY)
    if not (phrases := sorted(_parsed(corpus.index, query), key=len, reverse=True)):
        raise InputError(f"“{query}”", "it has no word to look for", _REMEDY)
    found = [_starts(corpus, slots) for slots in phrases]
    lengths = np.repeat(list(map(len, phrases)), list(map(len, found)))
    if len(found) == 1:
        return Hits(found[0], found[0] + lengths - 1)
    first, places = np.unique(np.concatenate(found), return_index=True)
    return Hits(first, first + lengths[places] - 1)


def _starts(corpus: Corpus, slots: list[_Slot]) -> np.ndarray:
    ids, document = corpus.index.ids, corpus.token_document
    at = np.flatnonzero(slots[0].fits[ids[: max(len(ids) - len(slots) + 1, 0)]])
    for offset, slot in enumerate(slots[1:], 1):
        at = at[slot.fits[ids[at + offset]]]
        in_one_document = document[at + offset] == document[at]
        at = at[in_one_document if slot.may_follow_mark else corpus.is_joined[at + offset]]
    for offset, slot in enumerate(slots):
        if slot.before or slot.after:
            at = at[[_has_signs(corpus, token, slot) for token in (at + offset).tolist()]]
    return at


def _has_signs(corpus: Corpus, token: int, slot: _Slot) -> bool:
    text, start = corpus.passages[corpus.index.passage_of[token]], int(corpus.index.starts[token])
    end = start + int(corpus.index.lengths[token])
    return text.endswith(slot.before, 0, start) and text.startswith(slot.after, end)


def _parsed(index: Index, query: str) -> list[list[_Slot]]:
    phrases: list[list[_Slot]] = [[]]
    after_mark = False
    for piece in _PIECE.finditer(query):
        if piece[0] == "|":
            phrases.append([])
        elif piece["pattern"]:
            phrases[-1].append(_Slot(_matching(index, piece["pattern"]), after_mark))
            after_mark = False
        elif piece[0].lower() in index.numbers:
            phrases[-1].append(_Slot(_fitting(index, piece[0].lower()), after_mark))
            after_mark = False
        else:  # Word vectors write a phrase as new_york.
            tokens, ends_in_mark = tokens_of(piece[0].replace("*", _ANY).replace("_", "-"))
            for token in tokens:
                phrases[-1].append(
                    _Slot(_fitting(index, token.word), after_mark or token.follows_mark)
                )
                after_mark = False
            if len(tokens) == 1 and (signs := _SIGNS.fullmatch(piece[0])):
                phrases[-1][-1] = phrases[-1][-1]._replace(before=signs[1], after=signs[2])
            after_mark = ends_in_mark
    return [slots for slots in phrases if slots]


def _fitting(index: Index, word: str) -> np.ndarray:
    if _ANY in word:
        return _matching(index, ".*".join(map(re.escape, word.split(_ANY))))
    return np.asarray(np.arange(len(index.words)) == index.numbers.get(word, -1))


def _matching(index: Index, pattern: str) -> np.ndarray:
    """Match whole words. Arrow's expressions take linear time, whatever a visitor types."""
    unicode_aware = _CLASS.sub(
        lambda found: f"[{_LETTERS}]" if found[0] == r"\w" else found[0].replace(r"\w", _LETTERS),
        pattern,
    )
    try:
        found = pc.match_substring_regex(
            pa.array(index.words, pa.string()), f"^(?:{unicode_aware})$", ignore_case=True
        )
    except pa.ArrowInvalid as error:
        cause = f"it is not a regular expression ({str(error).split(':')[1].strip()})"
        raise InputError(f"/{pattern}/", cause, "Mend it, or use * for any letters.") from None
    return np.asarray(found.to_numpy(zero_copy_only=False))

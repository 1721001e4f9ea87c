"""Why two records look alike or not: word by word, and in a sentence."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from core.tasks.match.alignment import FOUND, Aligned, align
from core.tasks.match.evidence import sign_conflict, word_evidence
from core.tasks.match.products import stock_of
from core.tasks.match.quantities import compare, is_multipack
from core.tasks.match.records import Tables
from core.tasks.match.words import Kind

_NAMED_WORDS = 3


class Marked(NamedTuple):
    shown: str
    standing: Literal["same", "alike", "spare", "conflict"]
    counterpart: str  # The word of the other headline that it is aligned with, if any.
    kind: int
    rarity: float


MarkedPair = tuple[list[Marked], list[Marked]]


def marked_words(tables: Tables, pairs: np.ndarray) -> Iterator[MarkedPair]:
    stock, sides = stock_of(tables), align(tables, pairs)
    ends = [np.searchsorted(side.pair, np.arange(len(pairs) + 1)).tolist() for side in sides]

    def kinds(side: Aligned) -> np.ndarray:
        """A short code with no counterpart conflicts as a number does."""
        is_code = stock.is_short_code[side.word] & (side.best >= FOUND)
        return np.where(is_code, Kind.CODE, stock.kinds[side.word])

    facts = [
        np.stack([s.best, s.counterpart, kinds(s), stock.rarity[s.word]], axis=1) for s in sides
    ]
    names = ["numbers conflict", "quantities conflict", "codes conflict", "brands conflict"]
    conflicts = word_evidence(tables, pairs, sides).matrix(names).tolist()
    for n, (numbers, quantities, codes, brands) in enumerate(conflicts):
        a, b = pairs[n]
        words = stock.left.words(a), stock.right.words(b)
        clashing = {Kind.WORD: False, Kind.NUMBER: numbers or quantities, Kind.CODE: codes}
        marked: MarkedPair = [], []
        for side, brand in enumerate((stock.left.brands[a], stock.right.brands[b])):
            rows = facts[side][ends[side][n] : ends[side][n + 1]].tolist()
            for word, (best, place, kind, rarity) in zip(words[side], rows, strict=True):
                if best >= FOUND:
                    other = words[1 - side][int(place)].shown if place >= 0 else ""
                    standing: Literal["same", "alike"] = "same" if best == 1 else "alike"
                    marked[side].append(Marked(word.shown, standing, other, kind, rarity))
                elif clashing[kind] or (brands and word.plain == stock.words[brand]):
                    marked[side].append(Marked(word.shown, "conflict", "", kind, rarity))
                else:
                    marked[side].append(Marked(word.shown, "spare", "", kind, rarity))
        yield marked


def reasons(tables: Tables, pairs: np.ndarray) -> list[str]:
    stock, sentences = stock_of(tables), []
    for (a, b), (left, right) in zip(pairs.tolist(), marked_words(tables, pairs), strict=True):
        parts, barcodes = [], {stock.left.barcodes[a], stock.right.barcodes[b]}
        if 0 not in barcodes:
            parts.append("same barcode" if len(barcodes) == 1 else "different barcodes")
        quantities = stock.left.quantities[a], stock.right.quantities[b]
        _, _, sizes, same = compare(*quantities)
        if same:
            parts.append(f"same {same[0].measure}: {same[0].shown} and {same[1].shown}")
        if is_multipack(quantities[0]) != is_multipack(quantities[1]):
            parts.append("only one is said to be a pack of several")
        if sizes:
            parts.append(f"{sizes[0].measure} conflict: {sizes[0].shown} against {sizes[1].shown}")
        if signs := sign_conflict(stock, a, b):
            parts.append(f"name conflict: {signs[0]} against {signs[1]}")
        for kind, name in ((Kind.CODE, "code"), (Kind.NUMBER, "number"), (Kind.WORD, "brand")):
            ours, theirs = (_named(words, "conflict", kind) for words in (left, right))
            if ours and theirs and not (sizes and kind == Kind.NUMBER):
                parts.append(f"{name} conflict: {ours} against {theirs}")
        sentence = "; ".join([*parts, *_likeness(left, right)])
        sentences.append(sentence[:1].upper() + sentence[1:] + ".")
    return sentences


def _likeness(left: list[Marked], right: list[Marked]) -> Iterator[str]:
    if code := _named(left, "same", Kind.CODE, 1) or _named(right, "same", Kind.CODE, 1):
        yield f"same code {code}"
    for word in [w for w in left if w.standing == "alike" and w.kind == Kind.CODE][:1]:
        other = _bare(word.counterpart) or "one in the description"
        yield f"codes differ a little: {_bare(word.shown)} against {other}"
    shared = sum(word.standing in ("same", "alike") for word in (*left, *right))
    yield f"{shared / max(len(left) + len(right), 1):.0%} of the words are in both"
    for side, words in (("left", left), ("right", right)):
        if spare := _named(words, "spare"):
            yield f"only the {side} has {spare}"


def _named(
    words: list[Marked], standing: str, kind: Kind | None = None, most: int = _NAMED_WORDS
) -> str:
    """The rarest of such words."""
    chosen = [w for w in words if w.standing == standing and kind in (None, w.kind)]
    chosen.sort(key=lambda word: -word.rarity)
    return ", ".join(list(dict.fromkeys(_bare(word.shown) for word in chosen))[:most])


def _bare(shown: str) -> str:
    return shown.strip(",;/()[]-")

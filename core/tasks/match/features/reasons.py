"""Saying why two records look alike or not, word by word and in a sentence."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from core.tasks.match.features.alignment import FOUND, Aligned, align
from core.tasks.match.features.comparison import compare_words, sign_conflict
from core.tasks.match.model import WeightedWords
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.quantities import compare_sizes, is_multipack
from core.tasks.match.records.tables import Tables
from core.tasks.match.records.words import Kind

_NAMED_WORDS = 3
_CLASHES = (Kind.CODE, "code"), (Kind.NUMBER, "number"), (Kind.WORD, "brand")
_Agreement = Literal["same", "alike", "spare", "conflict"]


class MarkedWord(NamedTuple):
    shown: str
    agreement: _Agreement
    counterpart: str  # The word of the other headline that it is aligned with, if any.
    kind: int
    rarity: float
    saliency: float = 0  # From 0 to 1, if a model has explained the pair.


MarkedPair = tuple[list[MarkedWord], list[MarkedWord]]


def marked_words(tables: Tables, pairs: np.ndarray) -> Iterator[MarkedPair]:
    parsed, sides = parse_records(tables), align(tables, pairs)
    ends = [np.searchsorted(side.pair, np.arange(len(pairs) + 1)).tolist() for side in sides]

    def kinds(side: Aligned) -> np.ndarray:
        """Return each word's kind. A short code with no counterpart conflicts as a number does."""
        is_code = parsed.is_short_code[side.word] & (side.best >= FOUND)
        return np.where(is_code, Kind.CODE, parsed.kinds[side.word])

    facts = [
        np.stack([s.best, s.counterpart, kinds(s), parsed.rarity[s.word]], axis=1) for s in sides
    ]
    names = ["numbers conflict", "quantities conflict", "codes conflict", "brands conflict"]
    conflicts = compare_words(tables, pairs, sides).matrix(names).tolist()
    for n, (numbers, quantities, codes, brands) in enumerate(conflicts):
        a, b = pairs[n].tolist()
        words = parsed.left.words(a), parsed.right.words(b)
        clashing = False, numbers or quantities, codes  # By kind.
        marked: MarkedPair = [], []
        for side, brand in enumerate((parsed.left.brands[a], parsed.right.brands[b])):
            rows = facts[side][ends[side][n] : ends[side][n + 1]].tolist()
            for word, (best, place, kind, rarity) in zip(words[side], rows, strict=True):
                is_brand = brands and word.plain == parsed.words[brand]
                agreement: _Agreement = "conflict" if clashing[int(kind)] or is_brand else "spare"
                other = words[1 - side][int(place)].shown if best >= FOUND and place >= 0 else ""
                if best >= FOUND:
                    agreement = "same" if best == 1 else "alike"
                marked[side].append(MarkedWord(word.shown, agreement, other, kind, rarity))
        yield marked


def add_saliency(marked: MarkedPair, weights: list[WeightedWords]) -> None:
    """Give each word the size of its weight, as a share of the largest in the pair."""
    largest = max((abs(weight) for side in weights for _, weight in side), default=0) or 1
    for words, side in zip(marked, weights, strict=True):
        for n, (_, weight) in enumerate(side[: len(words)]):
            words[n] = words[n]._replace(saliency=abs(weight) / largest)


def reasons(tables: Tables, pairs: np.ndarray) -> list[str]:
    parsed, sentences = parse_records(tables), []
    for (a, b), (left, right) in zip(pairs.tolist(), marked_words(tables, pairs), strict=True):
        parts, barcodes = [], {parsed.left.barcodes[a], parsed.right.barcodes[b]}
        if 0 not in barcodes:
            parts.append("same barcode" if len(barcodes) == 1 else "different barcodes")
        quantities = parsed.left.quantities[a], parsed.right.quantities[b]
        *_, sizes, same = compare_sizes(*quantities)
        if same:
            parts.append(f"same {same[0].measure}: {same[0].shown} and {same[1].shown}")
        if is_multipack(quantities[0]) != is_multipack(quantities[1]):
            parts.append("only one is said to be a pack of several")
        if sizes:
            parts.append(f"{sizes[0].measure} conflict: {sizes[0].shown} against {sizes[1].shown}")
        if signs := sign_conflict(parsed, a, b):
            parts.append(f"name conflict: {signs[0]} against {signs[1]}")
        clashing = [
            [word for word in side if word.agreement == "conflict"] for side in (left, right)
        ]
        for kind, name in _CLASHES if all(clashing) else ():
            ours, theirs = (_named(words, "conflict", kind) for words in clashing)
            if ours and theirs and not (sizes and kind == Kind.NUMBER):
                parts.append(f"{name} conflict: {ours} against {theirs}")
        sentence = "; ".join([*parts, *_likeness(left, right)])
        sentences.append(sentence[:1].upper() + sentence[1:] + ".")
    return sentences


def _likeness(left: list[MarkedWord], right: list[MarkedWord]) -> Iterator[str]:
    if code := _named(left, "same", Kind.CODE, 1) or _named(right, "same", Kind.CODE, 1):
        yield f"same code {code}"
    for word in [w for w in left if w.agreement == "alike" and w.kind == Kind.CODE][:1]:
        other = _bare(word.counterpart) or "one in the description"
        yield f"codes differ a little: {_bare(word.shown)} against {other}"
    shared = sum(word.agreement in ("same", "alike") for word in (*left, *right))
    yield f"{shared / max(len(left) + len(right), 1):.0%} of the words are in both"
    for side, words in (("left", left), ("right", right)):
        if spare := _named(words, "spare"):
            yield f"only the {side} has {spare}"


def _named(
    words: list[MarkedWord], agreement: str, kind: Kind | None = None, most: int = _NAMED_WORDS
) -> str:
    """List the rarest of the words that have some agreement and kind."""
    if not (chosen := [w for w in words if w.agreement == agreement and kind in (None, w.kind)]):
        return ""
    chosen.sort(key=lambda word: -word.rarity)
    return ", ".join(list(dict.fromkeys(_bare(word.shown) for word in chosen))[:most])


def _bare(shown: str) -> str:
    return shown.strip(",;/()[]-")

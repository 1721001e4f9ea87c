"""Saying why two records look alike or not, word by word and in a sentence."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from core.tasks.match.features.alignment import FOUND, align
from core.tasks.match.features.comparison import compare_words, sign_conflict
from core.tasks.match.model import WeightedWords
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.quantities import SizeComparison, compare_sizes
from core.tasks.match.records.tables import SIDES, Tables
from core.tasks.match.records.words import Kind

_NAMED_WORDS = 3
_CLASHES = {Kind.CODE: "code", Kind.NUMBER: "number", Kind.WORD: "brand"}
_PUNCTUATION = ",;/()[]-"
_Agreement = Literal["same", "alike", "spare", "conflict"]


class MarkedWord(NamedTuple):
    shown: str
    agreement: _Agreement
    counterpart: str  # The word of the other headline that it is aligned with, if any.
    saliency: float = 0  # From 0 to 1, if a model has explained the pair.


MarkedPair = tuple[list[MarkedWord], list[MarkedWord]]


class _Marks(NamedTuple):
    """These have an entry for each word of one side's headlines, for pair after pair."""

    pair: np.ndarray
    shown: np.ndarray
    agreement: np.ndarray
    counterpart: np.ndarray
    kind: np.ndarray
    rarity: np.ndarray
    starts: np.ndarray  # (pairs + 1,)

    def are(self, agreement: _Agreement, kind: Kind | None = None) -> np.ndarray:
        of_kind = True if kind is None else self.kind == kind
        return np.asarray((self.agreement == agreement) & of_kind)

    def named(self, are_chosen: np.ndarray, most: int = _NAMED_WORDS) -> list[str]:
        """List, for each pair, the rarest of the chosen words."""
        places = np.flatnonzero(are_chosen)
        places = places[np.lexsort([-self.rarity[places], self.pair[places]])]
        words = [shown.strip(_PUNCTUATION) for shown in self.shown[places].tolist()]
        starts = self.pair[places].searchsorted(np.arange(len(self.starts))).tolist()
        return [
            ", ".join(list(dict.fromkeys(words[start:end]))[:most]) if start < end else ""
            for start, end in pairwise(starts)
        ]


def _marks(tables: Tables, pairs: np.ndarray) -> tuple[_Marks, _Marks]:
    parsed, sides = parse_records(tables), align(tables, pairs)
    names = ["numbers conflict", "quantities conflict", "codes conflict", "brands conflict"]
    numbers, quantities, codes, brands = compare_words(tables, pairs, sides).matrix(names).T > 0
    clashing = np.stack([np.zeros_like(codes), numbers | quantities, codes])  # (kinds, pairs)
    starts = [side.pair.searchsorted(np.arange(len(pairs) + 1)) for side in sides]
    shown = [records.shown(rows) for records, rows in zip(parsed.both, pairs.T, strict=True)]

    def of_side(n: int) -> _Marks:
        side, best = sides[n], sides[n].best
        is_found = best >= FOUND
        # A short code with no counterpart conflicts as a number does.
        is_code = parsed.is_short_code[side.word] & is_found
        kind = np.where(is_code, Kind.CODE, parsed.kinds[side.word])
        is_brand = side.word == parsed.both[n].brands[pairs[side.pair, n]]
        clashes = clashing[kind, side.pair] | brands[side.pair] & is_brand
        agreement = np.select(
            [best == 1, is_found, clashes], ["same", "alike", "conflict"], "spare"
        )
        has_other = is_found & (side.counterpart >= 0)
        others = np.where(has_other, starts[1 - n][side.pair] + side.counterpart, -1)
        counterpart = np.append(shown[1 - n], "")[others]
        rarity = parsed.rarity[side.word]
        return _Marks(side.pair, shown[n], agreement, counterpart, kind, rarity, starts[n])

    return of_side(0), of_side(1)


def marked_words(tables: Tables, pairs: np.ndarray) -> Iterator[MarkedPair]:
    def of_side(side: _Marks) -> Iterator[list[MarkedWord]]:
        words = list(map(MarkedWord, side.shown, side.agreement.tolist(), side.counterpart))
        return (words[start:end] for start, end in pairwise(side.starts))

    left, right = _marks(tables, pairs)
    return zip(of_side(left), of_side(right), strict=True)


def add_saliency(marked: MarkedPair, weights: list[WeightedWords]) -> None:
    """Give each word the size of its weight, as a share of the largest in the pair."""
    largest = max((abs(weight) for side in weights for _, weight in side), default=0) or 1
    for words, side in zip(marked, weights, strict=True):
        for n, (_, weight) in enumerate(side[: len(words)]):
            words[n] = words[n]._replace(saliency=abs(weight) / largest)


def reasons(tables: Tables, pairs: np.ndarray) -> list[str]:
    parsed, (left, right), sentences = parse_records(tables), _marks(tables, pairs), []
    clashes = [
        zip(*(side.named(side.are("conflict", kind)) for side in (left, right)), strict=True)
        for kind in _CLASHES
    ]
    likenesses = _likenesses(left, right)
    for (a, b), likeness, *clashing in zip(pairs.tolist(), likenesses, *clashes, strict=True):
        parts, barcodes = [], {parsed.left.barcodes[a], parsed.right.barcodes[b]}
        if 0 not in barcodes:
            parts.append("same barcode" if len(barcodes) == 1 else "different barcodes")
        quantities = parsed.left.quantities[a], parsed.right.quantities[b]
        *_, sizes, same = compare_sizes(*quantities) if all(quantities) else SizeComparison()
        if same:
            parts.append(f"same {same[0].measure}: {same[0].shown} and {same[1].shown}")
        if parsed.left.is_multipack[a] != parsed.right.is_multipack[b]:
            parts.append("only one is said to be a pack of several")
        if sizes:
            parts.append(f"{sizes[0].measure} conflict: {sizes[0].shown} against {sizes[1].shown}")
        if signs := sign_conflict(parsed, a, b):
            parts.append(f"name conflict: {signs[0]} against {signs[1]}")
        for (kind, name), (ours, theirs) in zip(_CLASHES.items(), clashing, strict=True):
            if ours and theirs and not (sizes and kind == Kind.NUMBER):
                parts.append(f"{name} conflict: {ours} against {theirs}")
        sentence = "; ".join([*parts, likeness])
        sentences.append(sentence[:1].upper() + sentence[1:] + ".")
    return sentences


def _likenesses(left: _Marks, right: _Marks) -> Iterator[str]:
    sides, count = (left, right), len(left.starts) - 1
    codes = [side.named(side.are("same", Kind.CODE), 1) for side in sides]
    spare = [side.named(side.are("spare")) for side in sides]
    alike = np.flatnonzero(left.are("alike", Kind.CODE))[::-1]
    first_alike = dict(zip(left.pair[alike].tolist(), alike, strict=True))
    shared = sum(np.bincount(s.pair, s.are("same") | s.are("alike"), count) for s in sides)
    shares = shared / np.diff(left.starts + right.starts).clip(min=1)
    for n, share in enumerate(shares.tolist()):
        parts = [f"same code {code}"] if (code := codes[0][n] or codes[1][n]) else []
        if (place := first_alike.get(n)) is not None:
            ours, theirs = (c[place].strip(_PUNCTUATION) for c in (left.shown, left.counterpart))
            theirs = theirs or "one in the description"
            parts.append(f"codes differ a little: {ours} against {theirs}")
        parts.append(f"{share:.0%} of the words are in both")
        for side, words in zip(SIDES, spare, strict=True):
            if words[n]:
                parts.append(f"only the {side} has {words[n]}")
        yield "; ".join(parts)

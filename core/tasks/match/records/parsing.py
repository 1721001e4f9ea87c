"""Parsing each record into its words, brand, barcode, price and quantities."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from core.files.numbers import read_prices
from core.tasks.match.records.barcodes import barcodes_of
from core.tasks.match.records.quantities import (
    Quantity,
    is_multipack,
    read_quantities,
    with_decimals,
)
from core.tasks.match.records.tables import Records, Tables, once_per_tables
from core.tasks.match.records.words import COLOURS, OPTIONS, Kind, Word, signed_words, words_of

_NAME_WORDS, _DETAIL_WORDS, _WORD_LETTERS = 48, 80, 40  # The most that are read.
_UNSEEN_RECORDS = 20  # So that no word of a tiny table looks common.
_MARKED_PRICE = re.compile(r"[$€£] ?\d[\d.,]*\d|\b\d[\d.,]*\d ?[$€£]")
_SHORT_CODE = re.compile(r"\d{3,4}[a-z]{1,2}")
_CLOSING_DECIMAL = re.compile(r"(?<!\S)\d+[.,]\d\d?(?=$| [^\d]*$)")


class WordLists(NamedTuple):
    """List n is `ids[starts[n] : starts[n + 1]]`."""

    ids: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, lists: Iterable[Iterable[int]]) -> "WordLists":
        ids, starts = array("i"), array("q", [0])
        for own in lists:
            ids.extend(own)
            starts.append(len(ids))
        return cls(np.array(ids, np.int32), np.array(starts, np.int64))

    def matrix(self, words: int) -> sparse.csr_array:
        """Return a (lists, words) matrix, with 1 where a list has a word."""
        parts = np.ones(len(self.ids), np.float32), self.ids.copy(), self.starts.astype(np.int32)
        counts = sparse.csr_array(parts, shape=(len(self.starts) - 1, words))
        counts.sum_duplicates()
        return counts.sign()


@dataclass(eq=False)
class ParsedRecords:
    """These are one table's records, parsed."""

    headlines: list[str]  # Without a price that had strayed into one.
    names: WordLists  # Of the headlines.
    details: WordLists
    brands: np.ndarray  # The id of the brand's first word, or -1.
    barcodes: np.ndarray  # 0 for none.
    prices: np.ndarray  # NaN for none.
    quantities: list[tuple[Quantity, ...]]

    @cached_property
    def signed(self) -> list[dict[str, str]]:
        """These are each record's words that bear a sign, such as C++ or S21+, as written."""
        return list(map(signed_words, self.headlines))

    @cached_property
    def is_signed(self) -> np.ndarray:
        return np.array(list(map(bool, self.signed)), bool)

    @cached_property
    def is_multipack(self) -> np.ndarray:
        return np.array(list(map(is_multipack, self.quantities)), bool)

    @cached_property
    def distinct_quantities(self) -> tuple[np.ndarray, list[tuple[Quantity, ...]]]:
        """These are each record's place in a list of the distinct quantities, and that list."""
        places: dict[tuple[Quantity, ...], int] = {}
        return np.array([places.setdefault(q, len(places)) for q in self.quantities]), list(places)

    def words(self, row: int) -> list[Word]:
        return _first_words(self.headlines[row], _NAME_WORDS)

    def shown(self, rows: np.ndarray) -> np.ndarray:
        """Return the words of these records' headlines as they are written, one after another."""
        words = {row: [word.shown for word in self.words(row)] for row in set(rows.tolist())}
        return np.array(list(chain.from_iterable(map(words.__getitem__, rows.tolist()))), object)


@dataclass(eq=False)
class ParsedTables:
    """These are the products of both tables, over one vocabulary."""

    words: list[str]
    kinds: np.ndarray
    records_with: np.ndarray  # How many headlines have each word.
    rarity: np.ndarray  # Inverse document frequency, from 0 to 1.
    sides: list[ParsedRecords]  # One, if a table is de-duplicated.

    def __post_init__(self) -> None:
        self.left, self.right = self.both = self.sides[0], self.sides[-1]
        self.is_colour = pd.Index(self.words).isin(COLOURS)
        self.is_option = pd.Index(self.words).isin(OPTIONS) | self.is_colour

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def is_long_word(self) -> np.ndarray:
        return np.array([len(word) > 3 for word in self.words]) & (self.kinds == Kind.WORD)

    @cached_property
    def is_short_code(self) -> np.ndarray:
        """This masks the numbers whose letters are no unit, such as 9500i."""
        found = [bool(_SHORT_CODE.fullmatch(w)) and not read_quantities(w) for w in self.words]
        return np.array(found) & (self.kinds == Kind.NUMBER)

    @cached_property
    def in_other_records(self) -> tuple[np.ndarray, np.ndarray]:
        """These mask, for each side, the words that some possible partner's headline has."""
        if self.left is self.right:
            return self.records_with > 1, self.records_with > 1
        words = np.arange(len(self.words))
        return np.isin(words, self.right.names.ids), np.isin(words, self.left.names.ids)


@once_per_tables
def parse_records(tables: Tables) -> ParsedTables:
    ids: dict[str, int] = {}
    brands = {_brand_word(cell) for side in tables.sides.values() for cell in side.field("brand")}
    sides = [
        _read(records, barcodes, ids, brands)
        for records, barcodes in zip(tables.sides.values(), barcodes_of(tables), strict=True)
    ]
    ids.setdefault("", len(ids))  # Even tables without a word have one.

    records = _UNSEEN_RECORDS + tables.record_count
    records_with = sum(side.names.matrix(len(ids)).sum(axis=0) for side in sides)
    # A word in two records is as rare as can be: they may be the two that match.
    rarity = np.log(records / np.maximum(records_with, 2)) / np.log(records / 2)
    kinds = np.array([Kind.of(word) for word in ids], np.int8)
    for side in tables.sides.values():
        codes = (words_of(cell) for cell in side.field("code"))
        named = [words[0].plain for words in codes if len(words) == 1 and len(words[0].plain) > 3]
        kinds[[ids[code] for code in named if code in ids and not code.isalpha()]] = Kind.CODE
    return ParsedTables(list(ids), kinds, np.asarray(records_with), rarity, sides)


def _read(
    records: Records, barcodes: np.ndarray, ids: dict[str, int], known_brands: set[str]
) -> ParsedRecords:
    def numbered(texts: Iterable[str], most: int) -> WordLists:
        lists = (_first_words(text, most) for text in texts)
        return WordLists.of(
            [ids.setdefault(w.plain[:_WORD_LETTERS], len(ids)) for w in words] for words in lists
        )

    headlines, prices = _with_prices_taken_out(records)
    headlines = [name or text for name, text in zip(headlines, records.details, strict=True)]
    names = numbered(headlines, _NAME_WORDS)
    # Without a brand of its own, a record has the known brand that its title opens with.
    brands = (
        [
            _brand_word(cell)
            or (opening if (opening := _brand_word(headline)) in known_brands else "")
            for cell, headline in zip(records.field("brand"), headlines, strict=True)
        ]
        if any(known_brands)
        else [""] * len(headlines)
    )
    shared: dict[tuple[Quantity, ...], tuple[Quantity, ...]] = {}  # Many records have the same.
    quantities = (read_quantities(headline[:1000]) for headline in headlines)
    return ParsedRecords(
        headlines=headlines,
        names=names,
        details=numbered(records.details, _DETAIL_WORDS),
        brands=np.array([ids.get(brand, -1) if brand else -1 for brand in brands]),
        barcodes=barcodes,
        prices=prices,
        quantities=[shared.setdefault(own, own) for own in quantities],
    )


def _first_words(text: str, most: int) -> list[Word]:
    return words_of(with_decimals(text[: most * _WORD_LETTERS]))[:most]


def _brand_word(text: str) -> str:
    return next((word.plain for word in words_of(text[:60]) if word.plain != "the"), "")


def _with_prices_taken_out(records: Records) -> tuple[list[str], np.ndarray]:
    """Return the headlines and the prices. A price that its column lacks may be in the title."""
    cells, titles = records.field("price"), records.field("title")
    headlines = list(records.headlines)
    unpriced = [row for row, cell in enumerate(cells) if not cell]
    # 8.1 at the end of a title is a version, unless titles without a price mostly end that way.
    closing = {row: _CLOSING_DECIMAL.search(titles[row]) for row in unpriced}
    found_often = sum(map(bool, closing.values())) > 10 + len(closing) / 2
    is_usual = found_often and "price" in records.fields
    for row in unpriced:
        if found := _MARKED_PRICE.search(titles[row]) or (is_usual and closing[row]):
            cells[row] = found[0]
            headlines[row] = headlines[row][: found.start()] + headlines[row][found.end() :]
    prices = read_prices(cells)
    return headlines, np.where(prices > 0, prices, np.nan)  # Exports write 0 for "unknown".

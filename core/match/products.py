"""What is read from each record: its words, brand, barcode, price and quantities."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from core.files.numbers import read_numbers
from core.match.barcodes import is_gtin, read_barcode
from core.match.quantities import Quantity, read_quantities
from core.match.records import Records, Tables, once_per_tables
from core.match.words import COLOURS, Kind, Word, kind_of, words_of

_NAME_WORDS, _DETAIL_WORDS, _WORD_LETTERS = 48, 80, 40  # The most that are read.
_UNSEEN_RECORDS = 20  # So that no word of a tiny table looks common.
_MARKED_PRICE = re.compile(r"[$€£] ?\d[\d.,]*\d|\b\d[\d.,]*\d ?[$€£]")
_CLOSING_DECIMAL = re.compile(r"(?<!\S)\d+[.,]\d\d?(?=$| [^\d]*$)")


class WordLists(NamedTuple):
    """List n is `ids[starts[n] : starts[n + 1]]`."""

    ids: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "WordLists":
        starts = np.cumsum([0, *map(len, lists)])
        return cls(np.fromiter(chain.from_iterable(lists), np.int32, starts[-1]), starts)

    def matrix(self, words: int) -> sparse.csr_array:
        """(lists, words), with 1 where a list has a word."""
        parts = np.ones(len(self.ids), np.float32), self.ids.copy(), self.starts.astype(np.int32)
        counts = sparse.csr_array(parts, shape=(len(self.starts) - 1, words))
        counts.sum_duplicates()
        return counts.sign()


@dataclass(frozen=True, eq=False)
class Products:
    """One table's records."""

    headlines: list[str]  # Without a price that had strayed into one.
    names: WordLists  # Of the headlines.
    details: WordLists
    brands: np.ndarray  # The id of the brand's first word, or -1.
    barcodes: np.ndarray  # 0 for none.
    prices: np.ndarray  # NaN for none.
    quantities: list[tuple[Quantity, ...]]

    def words(self, row: int) -> list[Word]:
        return words_of(self.headlines[row])[:_NAME_WORDS]


@dataclass(frozen=True, eq=False)
class Stock:
    """The products of both tables, over one list of words."""

    words: list[str]
    kinds: np.ndarray
    records_with: np.ndarray  # How many headlines have each word.
    rarity: np.ndarray  # Inverse document frequency, from 0 to 1.
    left: Products
    right: Products

    @cached_property
    def is_long_word(self) -> np.ndarray:
        return np.array([len(word) > 3 for word in self.words]) & (self.kinds == Kind.WORD)

    @cached_property
    def is_colour(self) -> np.ndarray:
        colours = frozenset(COLOURS)
        return np.array([word in colours for word in self.words])


@once_per_tables
def stock_of(tables: Tables) -> Stock:
    ids: dict[str, int] = {}
    brands = {_brand_word(cell) for side in tables.sides.values() for cell in side.field("brand")}
    sides = [_read(records, ids, brands) for records in tables.sides.values()]
    ids.setdefault("", len(ids))  # Even tables without a word have one.

    records = _UNSEEN_RECORDS + sum(map(len, tables.sides.values()))
    records_with = sum(side.names.matrix(len(ids)).sum(axis=0) for side in sides)
    # A word in two records is as rare as can be: they may be the two that match.
    rarity = np.log(records / np.maximum(records_with, 2)) / np.log(records / 2)
    kinds = np.array([kind_of(word) for word in ids], np.int8)
    for side in tables.sides.values():
        codes = (words_of(cell) for cell in side.field("code"))
        named = [words[0].plain for words in codes if len(words) == 1 and len(words[0].plain) > 3]
        kinds[[ids[code] for code in named if code in ids and not code.isalpha()]] = Kind.CODE
    return Stock(list(ids), kinds, np.asarray(records_with), rarity, sides[0], sides[-1])


def _read(records: Records, ids: dict[str, int], known_brands: set[str]) -> Products:
    def numbered(texts: Iterable[str], most: int) -> WordLists:
        lists = (words_of(text[: most * _WORD_LETTERS])[:most] for text in texts)
        return WordLists.of(
            [[ids.setdefault(w.plain[:_WORD_LETTERS], len(ids)) for w in words] for words in lists]
        )

    headlines, prices = _with_prices_taken_out(records)
    headlines = [
        headline or text for headline, text in zip(headlines, records.details, strict=True)
    ]
    names = numbered(headlines, _NAME_WORDS)
    # Without a brand of its own, a record has the known brand that its title opens with.
    brands = [
        _brand_word(cell) or (opening if (opening := _brand_word(headline)) in known_brands else "")
        for cell, headline in zip(records.field("brand"), headlines, strict=True)
    ]
    barcodes = [
        read_barcode(cell) or int(next(filter(is_gtin, re.findall(r"\b\d{11,14}\b", text)), 0))
        for cell, text in zip(records.field("barcode"), records.texts, strict=True)
    ]
    return Products(
        headlines=headlines,
        names=names,
        details=numbered(records.details, _DETAIL_WORDS),
        brands=np.array([ids.get(brand, -1) if brand else -1 for brand in brands]),
        barcodes=np.array(barcodes, np.int64),
        prices=prices,
        quantities=[read_quantities(headline[:1000]) for headline in headlines],
    )


def _brand_word(text: str) -> str:
    return next((word.plain for word in words_of(text[:60]) if word.plain != "the"), "")


def _with_prices_taken_out(records: Records) -> tuple[list[str], np.ndarray]:
    """A price that is missing from its column may be in the title."""
    cells, headlines, titles = (
        records.field("price"),
        list(records.headlines),
        records.field("title"),
    )
    unpriced = [row for row, cell in enumerate(cells) if not cell]
    # 8.1 at the end of a title is a version, unless titles without a price mostly end that way.
    closing = {row: _CLOSING_DECIMAL.search(titles[row]) for row in unpriced}
    is_habit = (
        "price" in records.fields and sum(map(bool, closing.values())) > 10 + len(closing) / 2
    )
    for row in unpriced:
        if found := _MARKED_PRICE.search(titles[row]) or (is_habit and closing[row]):
            cells[row] = found[0]
            headlines[row] = headlines[row][: found.start()] + headlines[row][found.end() :]
    prices = read_numbers(cells)
    return headlines, np.where(prices > 0, prices, np.nan)  # Exports write 0 for "unknown".

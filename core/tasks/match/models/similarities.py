"""Magellan's features: string and number similarities of columns and extracted attributes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from types import ModuleType

import numpy as np
import pandas as pd
from rapidfuzz import distance, process

from core.compute.parallel import threads_allowed
from core.files.numbers import read_numbers
from core.maths.sparse_rows import row_products
from core.tasks.match.records.parsing import WordLists, parse_records
from core.tasks.match.records.quantities import read_quantities
from core.tasks.match.records.tables import Tables, once_per_tables, pair_keys
from core.tasks.match.records.words import COLOURS, Kind, plain_text

_BY_WORD = {
    word: attribute
    for attribute, words in {
        "colour": " ".join(COLOURS),
        "material": """steel aluminium aluminum plastic wood wooden glass leather cotton wool nylon
            ceramic rubber copper brass""",
        "platform": "windows win mac macintosh linux android ios xbox playstation",
        "edition": "standard professional pro premium deluxe upgrade academic home student",
        "condition": "new used refurbished",
    }.items()
    for word in words.split()
}
_COUNTED = re.compile(r"(?<![\w.-])(\d+(?:\.\d+)?)[ -]?([a-z]{2,}?)s?\b")  # 10 megapixels, 5-disc
_NO_UNITS = {*"and for with the to in of or by at on".split(), *_BY_WORD}
_LONGEST = 1_000  # Characters read.

Attributes = dict[str, str]
MISSING = -1.0
_MEASURES = distance.Levenshtein, distance.JaroWinkler, distance.LCSseq

_Split = Callable[[np.ndarray], WordLists]


@once_per_tables
def attributes_of(tables: Tables) -> tuple[list[Attributes], list[Attributes]]:
    """Extract the attributes of each record of the left table, and of the right."""
    parsed, sides = parse_records(tables), []
    codes = {parsed.words[n] for n in np.flatnonzero(parsed.kinds == Kind.CODE)}
    for records, products in zip(tables.sides.values(), parsed.sides, strict=True):
        found = []
        for row, text in enumerate(records.texts):
            words = [word.plain for word in products.words(row)]
            brand = parsed.words[products.brands[row]] if products.brands[row] >= 0 else ""
            named = {
                "brand": brand or next(iter(words), ""),
                "model": max((word for word in words if word in codes), key=len, default=""),
            }
            in_text = _in_text(text[:_LONGEST].casefold())
            found.append(in_text | {name: value for name, value in named.items() if value})
        sides.append(found)
    return sides[0], sides[-1]


def commonest_attributes(tables: Tables, count: int) -> list[str]:
    """Return the attributes that the most records of both tables have."""
    left, right = (Counter(chain.from_iterable(side)) for side in attributes_of(tables))
    return sorted(left & right, key=lambda name: (-left[name] * right[name], name))[:count]


def _in_text(text: str) -> Attributes:
    """Return the first mention of each attribute."""
    mentions = [(_BY_WORD[word], word) for word in re.findall(r"\w+", text) if word in _BY_WORD]
    for quantity in read_quantities(text):
        mentions.append((quantity.measure, f"{quantity.size:.3g}"))
        text = text.replace(quantity.shown, " ")
    mentions += [(unit, number) for number, unit in _COUNTED.findall(text) if unit not in _NO_UNITS]
    return dict(reversed(mentions))


def pair_features(
    tables: Tables, pairs: np.ndarray, fields: Sequence[str], attributes: Sequence[str] = ()
) -> np.ndarray:
    """Return (pairs, features), each from 0 to 1, or MISSING where either cell is empty."""
    features = []
    for field in fields:
        if field == "price":
            a, b = (prices[rows] for prices, rows in zip(_prices_of(tables), pairs.T, strict=True))
            difference = np.abs(a - b) / np.maximum(np.abs(a), np.abs(b)).clip(min=1e-9)
            features += [1 - difference.clip(max=1), 1 - np.sign(difference)]
        else:
            cells = [_plain(side.field(field), pairs[:, n]) for n, side in enumerate(tables.both)]
            features += _of_strings(cells, _MEASURES, (_words, _trigrams))
    for name in attributes:
        sides = zip(attributes_of(tables), pairs.T.tolist(), strict=True)
        cells = [[found[row].get(name, "") for row in rows] for found, rows in sides]
        features += _of_strings(cells, (distance.Levenshtein,), ())
    return np.nan_to_num(np.stack(features, axis=1), nan=MISSING)


@once_per_tables
def _prices_of(tables: Tables) -> list[np.ndarray]:
    return [read_numbers(side.field("price")) for side in tables.both]


def _plain(cells: list[str], rows: np.ndarray) -> list[str]:
    given = [cells[row] for row in rows.tolist()]
    plain = {cell: plain_text(cell[:_LONGEST]) for cell in set(given)}
    return list(map(plain.__getitem__, given))


def _of_strings(
    cells: list[list[str]], measures: Sequence[ModuleType], splits: Sequence[_Split]
) -> list[np.ndarray]:
    """Compare the left cells with the right ones, and each distinct pair of them only once."""
    numbers, texts = pd.factorize(np.array(cells[0] + cells[1], object))
    every = numbers.reshape(2, -1).T
    _, firsts, places = np.unique(pair_keys(every), return_index=True, return_inverse=True)
    pairs = every[firsts]
    left, right = texts[pairs.T]
    compare = partial(process.cpdist, left, right, workers=threads_allowed())
    features = [compare(scorer=measure.normalized_similarity) for measure in measures]
    features.append((left == right).astype(float))
    for split in splits:
        features += _of_sets(split(texts), pairs)
    return [np.where((left == "") | (right == ""), np.nan, f)[places] for f in features]


def _of_sets(parts: WordLists, pairs: np.ndarray) -> list[np.ndarray]:
    """Return the Jaccard, cosine and overlap coefficients."""
    sets = parts.matrix(parts.ids.max(initial=0) + 1)
    both, (a, b) = row_products(sets, sets, pairs), np.diff(sets.indptr).clip(min=1)[pairs.T]
    return [both / (a + b - both), both / np.sqrt(a * b), both / np.minimum(a, b)]


def _words(texts: np.ndarray) -> WordLists:
    ids: dict[str, int] = {}
    return WordLists.of([ids.setdefault(word, len(ids)) for word in text.split()] for text in texts)


def _trigrams(texts: np.ndarray) -> WordLists:
    joined = "".join(f"##{text}$$" for text in texts)
    letters = np.frombuffer(joined.encode("utf-32-le"), np.uint32).astype(np.int64)
    counts = np.fromiter(map(len, texts), int, len(texts)) + 2
    # A text's last two letters start no trigram.
    firsts = np.arange(counts.sum()) + 2 * np.arange(len(texts)).repeat(counts)
    # A code point has 21 bits, so three fit in one number.
    trigrams = letters[firsts] << 42 | letters[firsts + 1] << 21 | letters[firsts + 2]
    return WordLists(pd.factorize(trigrams)[0].astype(np.int32), np.append(0, counts.cumsum()))

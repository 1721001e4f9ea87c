"""Magellan's features: string and number similarities of columns and extracted attributes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from types import ModuleType

import numpy as np
from rapidfuzz import distance, process

from core.files.numbers import read_numbers
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.quantities import read_quantities
from core.tasks.match.records.tables import Tables, once_per_tables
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

_Split = Callable[[str], list[str]]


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
        left, right = tables.left.field(field), tables.right.field(field)
        if field == "price":
            a, b = read_numbers(left)[pairs[:, 0]], read_numbers(right)[pairs[:, 1]]
            difference = np.abs(a - b) / np.maximum(np.abs(a), np.abs(b)).clip(min=1e-9)
            features += [1 - difference.clip(max=1), 1 - np.sign(difference)]
        else:
            left, right = _plain(left, pairs[:, 0]), _plain(right, pairs[:, 1])
            features += _of_strings(left, right, _MEASURES, (str.split, _trigrams))
    for name in attributes:
        sides = zip(attributes_of(tables), pairs.T.tolist(), strict=True)
        left, right = ([found[row].get(name, "") for row in rows] for found, rows in sides)
        features += _of_strings(left, right, (distance.Levenshtein,), ())
    return np.nan_to_num(np.stack(features, axis=1), nan=MISSING)


def _plain(cells: list[str], rows: np.ndarray) -> list[str]:
    plain = {row: plain_text(cells[row][:_LONGEST]) for row in set(rows.tolist())}
    return [plain[row] for row in rows.tolist()]


def _of_strings(
    left: list[str], right: list[str], measures: Sequence[ModuleType], splits: Sequence[_Split]
) -> list[np.ndarray]:
    features = [process.cpdist(left, right, scorer=m.normalized_similarity) for m in measures]
    features.append(np.array([a == b for a, b in zip(left, right, strict=True)], dtype=float))
    for parts in splits:
        features += _of_sets(left, right, parts)
    is_missing = [not (a and b) for a, b in zip(left, right, strict=True)]
    return [np.where(is_missing, np.nan, feature) for feature in features]


def _of_sets(left: list[str], right: list[str], parts: _Split) -> list[np.ndarray]:
    """Return the Jaccard, cosine and overlap coefficients."""
    sets = {text: frozenset(parts(text)) for text in {*left, *right}}
    ours, theirs = (list(map(sets.__getitem__, side)) for side in (left, right))
    both = np.array(list(map(len, map(frozenset.intersection, ours, theirs))))
    a, b = (np.array(list(map(len, side))).clip(min=1) for side in (ours, theirs))
    return [both / (a + b - both), both / np.sqrt(a * b), both / np.minimum(a, b)]


def _trigrams(text: str) -> list[str]:
    padded = f"##{text}$$"
    return [padded[start : start + 3] for start in range(len(padded) - 2)]

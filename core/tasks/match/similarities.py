"""Magellan's features: string and number similarities, column by column."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rapidfuzz import distance, process

from core.files.numbers import read_numbers
from core.tasks.match.attributes import attributes_of
from core.tasks.match.records import Tables
from core.tasks.match.words import plain_text

MISSING = -1.0
_LONGEST = 1_000  # Characters compared.
_MEASURES = distance.Levenshtein, distance.JaroWinkler, distance.LCSseq

Split = Callable[[str], list[str]]


def pair_features(
    tables: Tables, pairs: np.ndarray, fields: Sequence[str], attributes: Sequence[str] = ()
) -> np.ndarray:
    """(pairs, features), each from 0 to 1, or MISSING where either cell is empty."""
    features = []
    for field in fields:
        left, right = tables.left.field(field), tables.right.field(field)
        if field == "price":
            features += _of_numbers(
                read_numbers(left)[pairs[:, 0]], read_numbers(right)[pairs[:, 1]]
            )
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


def _of_numbers(a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
    difference = np.abs(a - b) / np.maximum(np.abs(a), np.abs(b)).clip(min=1e-9)
    return [1 - difference.clip(max=1), 1 - np.sign(difference)]


def _of_strings(
    left: list[str], right: list[str], measures: Sequence[Any], splits: Sequence[Split]
) -> list[np.ndarray]:
    features = [process.cpdist(left, right, scorer=m.normalized_similarity) for m in measures]
    features.append(np.array([a == b for a, b in zip(left, right, strict=True)], dtype=float))
    for parts in splits:
        features += _of_sets(left, right, parts)
    is_missing = [not (a and b) for a, b in zip(left, right, strict=True)]
    return [np.where(is_missing, np.nan, feature) for feature in features]


def _of_sets(left: list[str], right: list[str], parts: Split) -> list[np.ndarray]:
    """Jaccard, cosine and overlap."""
    sets = {text: frozenset(parts(text)) for text in {*left, *right}}
    both = np.array([len(sets[a] & sets[b]) for a, b in zip(left, right, strict=True)])
    a, b = (np.array([len(sets[text]) or 1 for text in side]) for side in (left, right))
    return [both / (a + b - both), both / np.sqrt(a * b), both / np.minimum(a, b)]


def _trigrams(text: str) -> list[str]:
    padded = f"##{text}$$"
    return [padded[start : start + 3] for start in range(len(padded) - 2)]

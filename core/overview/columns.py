"""A column's kind, how full it is, and how its values are spread."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from core.data.columns import TEXT, ColumnRole
from core.data.groups import groups_of
from core.files.numbers import read_numbers
from core.overview.histogram import histogram
from core.overview.sampling import some_rows
from core.overview.texts import words_of
from core.overview.timeline import Timeline, timeline_of
from core.tasks.classify.reading.labels import normalise_label

Kind = Literal["text", "category", "number", "date", "id", "empty"]
Counts = list[tuple[str, int]]

_ID = ColumnRole(
    """id uuid guid sku key ref reference no number index code isbn ean upc gtin barcode asin url
    link file handle email phone zip postcode"""
)
_CLASS = ColumnRole("label labels class category target intent topic")
_CODE = r"[A-Za-z]+[-_]?\d+|0\d+|\d+\.\d\d?\.\d+"  # These would also read as amounts.
_NEARLY_ALL = 0.95
_FEW_NUMBERS, _FEW_VALUES = 10, 30
_SHORT_WORDS = 5
_ROWS_TO_JUDGE_BY = 1000


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    filled: int
    distinct: int
    # A category's values, the commonest first; or ranges of numbers, dates or lengths, in order.
    spread: Counts
    example: str = ""
    numbers: tuple[float, float, float] | None = None  # The lowest, the median and the highest.
    mean_words: float = 0
    timeline: Timeline | None = None


def describe_column(name: str, cells: pd.Series) -> Column:
    filled = cells[cells != ""].reset_index(drop=True)
    if filled.empty:
        return Column(name, "empty", 0, 0, [])
    size, distinct, example = len(filled), filled.nunique(), filled.iloc[0][:200]
    if timeline := timeline_of(name, filled):
        spread = timeline.with_gaps()
        return Column(name, "date", size, distinct, spread, example, timeline=timeline)
    some = filled.iloc[some_rows(size, _ROWS_TO_JUDGE_BY)].str[:2000]
    lengths = np.array([len(words_of(cell)) for cell in some])
    match kind := _kind_of(name, some, size, distinct, lengths.mean()):
        case "category":
            counts = _categories(filled)
            return Column(name, kind, size, len(counts), counts[:_FEW_VALUES], example)
        case "number":
            return _of_numbers(name, filled, distinct)
        case "text":
            spread = histogram(lengths)
            return Column(name, kind, size, distinct, spread, example, mean_words=lengths.mean())
    return Column(name, kind, size, distinct, [], example)


def _kind_of(name: str, some: pd.Series, size: int, distinct: int, mean_words: float) -> Kind:
    repeats = distinct <= size / 2
    is_unspaced = some.str.fullmatch(r"[!-~]+|[\d ()+/-]+").mean() >= _NEARLY_ALL
    if is_unspaced and _ID.fits(name) and not (repeats and distinct <= _FEW_VALUES):
        return "id"
    numbers = read_numbers(some.str[:100])
    is_number = np.isfinite(numbers) & ~some.str.fullmatch(_CODE).to_numpy()
    if is_number.mean() >= _NEARLY_ALL:
        are_whole = (numbers[is_number] % 1 == 0).all()
        if are_whole and repeats and (distinct <= _FEW_NUMBERS or _CLASS.fits(name)):
            return "category"  # Such as stars, or 0 and 1.
        counts_rows = are_whole and distinct == size > 2 and _count_up(numbers, size)
        return "id" if counts_rows else "number"
    is_named_text = TEXT.fits(name) and (distinct > _FEW_VALUES or mean_words > 2)
    if repeats and mean_words <= _SHORT_WORDS and not is_named_text:
        return "category"
    is_code = is_unspaced and some.str.contains(r"[\d/@]").mean() >= 0.8
    return "id" if is_code else "text"


def _count_up(numbers: np.ndarray, size: int) -> bool:
    return bool((np.diff(numbers) > 0).all() and numbers[-1] - numbers[0] < size)


def _categories(cells: pd.Series) -> Counts:
    """Count "Billing" and "billing." as one, as a classifier does, under the commoner spelling."""
    spellings, counts = dict[str, str](), Counter[str]()
    for cell, count in Counter(cells.tolist()).most_common():
        counts[spellings.setdefault(normalise_label(cell), cell[:200])] += count
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _of_numbers(name: str, filled: pd.Series, distinct: int) -> Column:
    values = filled.unique()
    numbers = filled.map(dict(zip(values, read_numbers(values), strict=True))).astype(float)
    numbers = numbers[np.isfinite(numbers)]
    if numbers.nunique() <= _FEW_VALUES:
        groups = groups_of(filled[numbers.index].iloc[some_rows(len(numbers))])
        spread = [(str(group), int(n)) for group, n in groups.value_counts(sort=False).items() if n]
    else:  # There `groups_of` gives tenths, whose bars would all be of one height.
        spread = histogram(numbers.to_numpy())
    ends = float(numbers.min()), float(numbers.median()), float(numbers.max())
    return Column(name, "number", len(filled), distinct, spread, filled.iloc[0], numbers=ends)

"""A column's values as a few ordered groups, to count or compare its rows by."""

import pandas as pd

from core.files.dates import periods_of
from core.files.numbers import read_numbers

MOST_GROUPS = 30
_MOST_YEARS = 100
_YEAR = r"(?<!\d)((?:1[5-9]|20)\d\d)(?!\d)"
OTHERS, EMPTY = "(others)", "(empty)"


def groups_of(cells: pd.Series) -> pd.Series:
    """Dates go by year or month, many numbers by tenths, and rare values go together."""
    filled = cells[cells != ""]
    numbers, periods = _numbers_in(filled), periods_of(filled)
    if periods is None:
        periods = _years_in(filled, numbers)
    if periods is not None:
        labels, order = periods.fillna(OTHERS), sorted(periods.dropna().unique())
    elif numbers.notna().all() and filled.nunique() > MOST_GROUPS:
        tenths = numbers.groupby(pd.qcut(numbers, 10, labels=False, duplicates="drop").fillna(0))
        low, high = (tenths.transform(end).map("{:.12g}".format) for end in ("min", "max"))
        labels = low + " to " + high
        order = list(labels[numbers.sort_values().index].unique())
    else:
        commonest = filled.value_counts().sort_index().sort_values(kind="stable", ascending=False)
        spellings = {str(cell).casefold(): cell for cell in commonest.index[::-1]}
        labels = filled.map({cell: spellings[str(cell).casefold()] for cell in commonest.index})
        labels = labels.astype("str")
        common = labels[labels.isin(labels.value_counts().index[:MOST_GROUPS])]
        by = numbers if numbers.notna().all() else labels.str.casefold()
        order = list(common[by[common.index].sort_values().index].unique())
        labels = common.reindex(filled.index, fill_value=OTHERS)
    categories = list(dict.fromkeys([*order, OTHERS, EMPTY]))
    return labels.reindex(cells.index, fill_value=EMPTY).astype(pd.CategoricalDtype(categories))


def is_quantity(cells: pd.Series) -> bool:
    """Return whether a column holds numbers or dates, whose groups have an order."""
    some = cells[cells != ""].drop_duplicates().head(2000)
    return len(some) > 2 and (bool(_numbers_in(some).notna().all()) or periods_of(some) is not None)


def _numbers_in(cells: pd.Series) -> pd.Series:
    distinct = cells.unique()
    return cells.map(dict(zip(distinct, read_numbers(distinct), strict=True))).astype(float)


def _years_in(cells: pd.Series, numbers: pd.Series) -> pd.Series | None:
    """Read the year in each value, which may be a name such as "Spring 2021"."""
    years = cells.str.extract(_YEAR)[0]
    if years.isna().any() or not 1 < years.nunique() <= _MOST_YEARS:
        return None
    return years if numbers.isna().any() or numbers.eq(years.astype(int)).all() else None

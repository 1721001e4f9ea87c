"""A column's values as a few ordered groups, to count or compare its rows by."""

import pandas as pd

from core.files.dates import periods_of
from core.files.numbers import read_numbers

MOST_GROUPS = 30
_MOST_YEARS = 100
_YEAR = r"(?<!\d)((?:1[5-9]|20)\d\d)(?!\d)"
_OTHERS, _EMPTY = "(others)", "(empty)"


def groups_of(cells: pd.Series) -> pd.Series:
    """Dates go by year or month, many numbers by tenths, and rare values go together."""
    filled = cells[cells != ""]
    numbers, periods = pd.Series(read_numbers(filled), filled.index), periods_of(filled)
    if periods is None:
        periods = _years_in(filled, numbers)
    if periods is not None:
        labels, order = periods.fillna(_OTHERS), sorted(periods.dropna().unique())
    elif numbers.notna().all() and filled.nunique() > MOST_GROUPS:
        tenths = numbers.groupby(pd.qcut(numbers, 10, labels=False, duplicates="drop").fillna(0))
        low, high = (tenths.transform(end).map("{:.12g}".format) for end in ("min", "max"))
        labels = low + " to " + high
        order = list(labels[numbers.sort_values().index].unique())
    else:
        labels = filled.groupby(filled.str.casefold()).transform(lambda own: own.mode().iloc[0])
        common = labels[labels.isin(labels.value_counts().index[:MOST_GROUPS])]
        by = numbers if numbers.notna().all() else labels.str.casefold()
        order = list(common[by[common.index].sort_values().index].unique())
        labels = common.reindex(filled.index, fill_value=_OTHERS)
    categories = list(dict.fromkeys([*order, _OTHERS, _EMPTY]))
    return labels.reindex(cells.index, fill_value=_EMPTY).astype(pd.CategoricalDtype(categories))


def _years_in(cells: pd.Series, numbers: pd.Series) -> pd.Series | None:
    """Read the year in each value, which may be a name such as "Spring 2021"."""
    years = cells.str.extract(_YEAR)[0]
    if years.isna().any() or not 1 < years.nunique() <= _MOST_YEARS:
        return None
    return years if numbers.isna().any() or numbers.eq(years.astype(int)).all() else None

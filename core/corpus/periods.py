"""A column of dates or years, cut into periods: days to centuries, or eras that a user names."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from core.errors import InputError
from core.files.dates import periods_of, read_dates
from core.files.header import name_words

AUTO = "auto"
STEPS = "day", "month", "quarter", "year", "5 years", "decade", "25 years", "century"

_FREQUENCIES = {"day": "D", "month": "M", "quarter": "Q"}
_YEARS = {"year": 1, "decade": 10, "century": 100}
_PLURALS = {"daily": "day", "centuries": "century", "annual": "year"}
_MOST_BY_DEFAULT, _MOST_PERIODS = 16, 500
_NEARLY_ALL = 0.9
_YEAR = r"(?:^|[^\d.,]|\D[.,])(1\d{3}|20\d\d)(?:\.0)?(?:$|[^\d.,]|[.,]\D)"
_YEAR_NAMES = {"year", "jahr", "année", "annee", "año", "ano", "anno", "jaar", "rok"}
_QUANTITY_NAMES = {"count", "words", "length", "size", "number", "id", "price", "amount", "total"}
_BOUND = r"\d{4}-\d\d-\d\d|\d{4}-(?:0[1-9]|1[0-2])(?!\d)|\d{3,4}s?"
_ERA = re.compile(
    rf"(?:(?P<name>.*?)\s*[:=]?\s*)??\(?(?:(?P<start>{_BOUND})?\s*(?P<to>[-–—]|to|\.\.)\s*"
    rf"(?P<end>{_BOUND}|\d\d)?|(?P<only>{_BOUND}))\)?"
)
_EXAMPLE = "Give year, decade or 25 years, or eras such as “War: 1939-1945; After: 1946-”."


@dataclass(frozen=True)
class Periods:
    of_rows: pd.Series  # Categorical, in the order of time. A row outside every period is missing.
    step: str  # One such as “decade”, or “era”.


def years_of(cells: pd.Series) -> pd.Series | None:
    """Return each cell's year, or None if the column does not hold dates or years."""
    distinct = cells[cells != ""].drop_duplicates()
    if len(distinct) < 2:
        return None
    if (periods := periods_of(distinct)) is not None:
        years = periods.str[:4].astype(float)
    elif _YEAR_NAMES & set(name_words(str(cells.name))):
        years = distinct.str.extract(r"(?<!\d)(\d{3,4})(?!\d)")[0].astype(float)
    elif _QUANTITY_NAMES & set(name_words(str(cells.name))):
        return None
    else:
        years = distinct.str.extract(_YEAR)[0].astype(float)
        # Counters and prices pass through the same numbers, but start low or run past today.
        if not years.dropna().between(1400, pd.Timestamp.now().year + 1).all():
            return None
    found = cells.map(dict(zip(distinct, years, strict=True))).astype(float)
    if found[cells != ""].notna().mean() >= _NEARLY_ALL and (
        found.nunique() > 1 or _dates_or_none(cells) is not None
    ):
        return found
    dates = _dates_or_none(cells)  # Those of a single month are not among `periods_of`.
    return None if dates is None else dates.dt.year.astype(float)


def cut(cells: pd.Series, years: pd.Series, periods: str) -> Periods:
    """Put each cell in its period. `periods` is a step, a list of eras, or "auto"."""
    step = " ".join(periods.lower().split()) or AUTO
    step = _PLURALS.get(step) or re.sub(r"^(\D+?)(?:s|ly)$", r"\1", step)
    if step == AUTO:
        return _by_default(cells, years)
    if step in _FREQUENCIES:
        labels = _dates(cells).dt.to_period(_FREQUENCIES[step]).astype("str")
        found = Periods(_ordered(labels, labels), step)
    elif length := _YEARS.get(step) or int(re.sub(r"^(\d{1,3})(?: ?years?)?$|.+", r"0\1", step)):
        starts = years // length * length
        labels = starts.map({start: _span(int(start), length) for start in starts.dropna()})
        name = next((name for name in _YEARS if _YEARS[name] == length), f"{length} years")
        found = Periods(_ordered(labels, starts), name)
    else:
        return Periods(_eras(cells, years, periods), "era")
    if (count := len(found.of_rows.cat.categories)) > _MOST_PERIODS:
        cause = f"that makes {count:,} periods, and {_MOST_PERIODS} are the most"
        raise InputError(f"periods={periods}", cause, "Choose longer ones.")
    return found


def _by_default(cells: pd.Series, years: pd.Series) -> Periods:
    """Take the shortest step that gives few enough periods to read."""
    span = years.max() - years.min()
    if span < 4 and (dates := _dates_or_none(cells)) is not None:
        for step, frequency in _FREQUENCIES.items():
            if dates.dt.to_period(frequency).nunique() <= _MOST_BY_DEFAULT * (1 + (step == "day")):
                return cut(cells, years, step)
    lengths = (n for n in (1, 5, 10, 25) if span // n < _MOST_BY_DEFAULT + 10 * (n == 10))
    return cut(cells, years, str(next(lengths, 100)))


def _span(start: int, length: int) -> str:
    if length == 1:
        return str(start)
    return f"{start}s" if length == 10 else f"{start}–{start + length - 1}"


def _ordered(labels: pd.Series, by: pd.Series) -> pd.Series:
    order = labels[by.sort_values().index].dropna().unique()
    return labels.astype(pd.CategoricalDtype(list(order)))


def _dates(cells: pd.Series) -> pd.Series:
    subject = f"The column “{cells.name}”"
    if (dates := read_dates(cells[cells != ""], subject)) is None:
        raise InputError(subject, "it holds only years", "Choose periods of a year or more.")
    return dates.reindex(cells.index)


def _dates_or_none(cells: pd.Series) -> pd.Series | None:
    try:
        return _dates(cells)
    except InputError:
        return None


def _eras(cells: pd.Series, years: pd.Series, written: str) -> pd.Series:
    """Read eras, whose ends are included. A date is compared as a number such as 19450508."""
    eras = sorted(map(_era, filter(str.strip, re.split(r"[;\n]|(?<=[\ds)–-]),", written))))
    subject = f"periods={written}"
    for (_, end, earlier), (start, _, later) in pairwise(eras):
        if start <= end or earlier == later:
            remedy = "Give each a name and years of its own. An era includes its last year."
            raise InputError(subject, f"“{earlier}” and “{later}” overlap", remedy)
    days = years * 10_000 + 701
    if any(start % 10_000 or end % 10_000 != 9999 for start, end, _ in eras):
        days = _dates(cells).dt.strftime("%Y%m%d").astype(float)
    within = [(days.between(start, end), name) for start, end, name in eras]
    labels = pd.Series(np.nan, cells.index, "str").case_when(within)
    if labels.isna().all():
        cause = f"no document is in them: the dates run from {years.min():.0f} to {years.max():.0f}"
        raise InputError(subject, cause, _EXAMPLE)
    return _ordered(labels, days)


def _era(written: str) -> tuple[int, int, str]:
    found = _ERA.fullmatch(written := written.strip())
    if not found or not (found["only"] or found["start"] or found["end"]):
        raise InputError(f"periods={written}", "it is no length of time, and no era", _EXAMPLE)
    start, end = (found["only"] or found[side] for side in ("start", "end"))
    if start and end and len(end) == 2:  # As in 1939-45.
        end = str(int(start[:2]) + (end < start[2:4])) + end
    if end and end.endswith("s"):
        end = str(int(end[:-1]) + 9)
    low, high = _day(start or "0", "0"), _day(end or "9999", "9")
    if high < low:
        raise InputError(f"periods={written}", "it ends before it starts", _EXAMPLE)
    return low, high, found["name"] or written


def _day(bound: str, filler: str) -> int:
    year, *rest = bound.removesuffix("s").split("-")
    return int(year + "".join(rest).ljust(4, filler))

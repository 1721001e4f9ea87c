"""The range of a column of dates, and its rows over time."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from core.data.columns import ColumnRole
from core.errors import InputError
from core.files.dates import periods_of, read_dates
from core.overview.sampling import some_rows

Period = Literal["day", "month", "year"]

_YEAR = ColumnRole(words="year yr jahr année año anno jaar")
_MOST_DAYS, _MOST_MONTHS = 184, 72
_MOST_BARS = 300
_MOST_DISTINCT = 50_000  # Dates that are not in ISO's form are parsed one by one.
_ISO: dict[Period, str] = {"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}


@dataclass(frozen=True)
class Timeline:
    first: str
    last: str
    period: Period
    rows: list[tuple[str, int]]  # For each period that has any, in order and in ISO's form.
    note: str = ""  # Why it is less exact than it might be.

    def with_gaps(self) -> list[tuple[str, int]]:
        """List the empty periods too, unless a stray date would make them very many."""
        counts, (first, _), (last, _) = dict(self.rows), self.rows[0], self.rows[-1]
        periods = pd.period_range(first, last, freq=self.period[0].upper()).astype(str)
        return [(p, counts.get(p, 0)) for p in periods] if len(periods) <= _MOST_BARS else self.rows


def timeline_of(name: str, filled: pd.Series) -> Timeline | None:
    """Return None unless nearly all the cells are dates."""
    some = filled.iloc[some_rows(len(filled), 200)]
    if some.str.len().median() > 50 or some.str.contains(r"\d").mean() < 0.8:
        return None
    if _YEAR.fits(name) and (is_year := filled.str.fullmatch(r"[12]\d{3}(\.0)?")).mean() >= 0.9:
        return _by_year(filled[is_year].str[:4])
    note = ""
    if filled.nunique() > _MOST_DISTINCT:
        filled = filled.iloc[some_rows(len(filled))]
        note = f"The dates in “{name}” are those of {len(filled):,} rows, taken at random."
    try:
        dates = read_dates(filled, f"The column “{name}”")
    except InputError as doubt:
        return _roughly(filled, doubt)
    return None if dates is None else _of_dates(dates.dropna(), note)


def _of_dates(dates: pd.Series, note: str) -> Timeline:
    first, last = dates.min(), dates.max()
    days, has_days = (last - first).days, bool((dates.dt.day != 1).any())
    period: Period = "month" if days <= 30.5 * _MOST_MONTHS else "year"
    period = "day" if has_days and days <= _MOST_DAYS else period
    ends = [f"{date.day} " * has_days + f"{date:%b %Y}" for date in (first, last)]
    return Timeline(ends[0], ends[1], period, _counted(dates.dt.strftime(_ISO[period])), note)


def _roughly(filled: pd.Series, doubt: InputError) -> Timeline | None:
    """Count by year, which is the same whichever of the day and the month is first."""
    periods = periods_of(filled)
    years = filled.str.extract(r"(?<!\d)([12]\d{3})(?!\d)")[0] if periods is None else periods
    if years.notna().mean() < 0.9:
        return None
    return _by_year(years.dropna().str[:4], f"{doubt} Until then, its rows are counted by year.")


def _by_year(years: pd.Series, note: str = "") -> Timeline:
    return Timeline(years.min(), years.max(), "year", _counted(years), note)


def _counted(periods: pd.Series) -> list[tuple[str, int]]:
    return [(str(period), int(n)) for period, n in periods.value_counts().sort_index().items()]

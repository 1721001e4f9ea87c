"""A column of dates, however a spreadsheet or a person wrote them.

pandas parses them. Alone it fails test_dates_sort_however_they_are_spelt, and so does dateparser.
"""

import warnings
from typing import Literal

import pandas as pd

from core.errors import InputError
from core.files.header import name_words

_TWO_SMALL_NUMBERS_FIRST = r"^(?:[^\W\d]+,? )?(\d{1,2})([-/.])(\d{1,2})[-/.]\d{2}"
# Weeks, years, a spreadsheet's day numbers, and seconds since 1970.
_COUNTED = r"\d{1,4}(?:\.0)?|\d{5}(?:\.\d+)?|\d{9,13}(?:\.\d+)?"
_COUNTS: dict[str, tuple[Literal["D", "s", "ms"], str]] = {
    r"[1-6]\d{4}": ("D", "1899-12-30"),
    r"[12]?\d{9}": ("s", "unix"),
    r"[12]?\d{12}": ("ms", "unix"),
}
_DATE_NAMES = {"date", "datum", "fecha", "day", "timestamp", "created", "published", "posted"}
_RESPELLINGS = {
    r"^(\d{1,2})[-/.](\d{4})$": r"\2-\1-1",
    r"^(\d{4})[-/.]?(\d{2}|\b\d)$": r"\1-\2-1",
    r"^([^\W\d]{3,9})(?:-| ?['’])(\d{2})$": r"1 \1 20\2",  # Excel's Nov-25
}
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATED = (
    rf"^(?:\d+[-/.]){{2}}\d\d|^\d{{4}}[-/.]\d+[-/.]\d|^\d\d?[-/.]\d{{4}}$"
    rf"|^\d{{4}}-(?:0\d|1[0-2])$|^(?:19|20)\d{{6}}$"
    rf"|^(?:\w+,? )?(?:\d+\w*[ -])?{_MONTH},?[ -]\d"
)
_NEARLY_ALL = 0.9
_REMEDY = "Write the dates with the year first, as in 2026-03-04."


def date_sort_keys(cells: pd.Series, file_name: str) -> pd.Series:
    """Return numbers that sort as the dates do, and NaN for an empty cell."""
    distinct = pd.Series(cells[cells != ""].unique(), dtype="str")
    if distinct.str.fullmatch(_COUNTED).all():
        numbers = pd.to_numeric(distinct)
    else:
        respelt = distinct.replace(_RESPELLINGS, regex=True)
        numbers = _as_dates(respelt, f"{file_name}, column “{cells.name}”").rank(method="dense")
    return cells.map(dict(zip(distinct, numbers, strict=True))).astype(float)


def are_dates(cells: pd.Series) -> bool:
    if not (len(cells) and _is_dated(cells).all()):
        return False
    # Version numbers may look like dates, but seldom all read as one.
    return bool(_parsed(cells.replace(_RESPELLINGS, regex=True), day_first=False).notna().all())


def _is_dated(cells: pd.Series) -> pd.Series:
    years = cells.str.extract(r"^\d\d(\d\d)-(\d\d)$").astype(float)
    is_season = (years[0] + 1) % 100 == years[1]  # As in 2011-12.
    return cells.str.contains(_DATED) & ~(is_season & (is_season.mean() >= _NEARLY_ALL))


def periods_of(cells: pd.Series) -> pd.Series | None:
    """Return each date's year, or its month if all share a year; None if many are not dates."""
    is_dated = _is_dated(cells)
    if not len(cells) or is_dated.mean() < _NEARLY_ALL:
        return None
    written = cells[is_dated].drop_duplicates()
    respelt = written.replace(_RESPELLINGS, regex=True).reset_index(drop=True)
    try:
        dates, has_months = _as_dates(respelt, ""), True
    except InputError:  # Whichever of the day and the month is first, the year is the same.
        dates, has_months = _parsed(respelt, day_first=False), False
    dates = dates.where(dates.dt.year >= 1000)
    periods = dates.dt.strftime("%Y-%m" if has_months and dates.dt.year.nunique() == 1 else "%Y")
    found = cells.map(dict(zip(written, periods, strict=True)))
    return found if found.notna().mean() >= _NEARLY_ALL and found.nunique() > 1 else None


def read_dates(cells: pd.Series, subject: str) -> pd.Series | None:
    """Return each cell's date, or None if many are not dates. Refuse any that could be two."""
    distinct = cells.drop_duplicates()
    written = distinct[_is_dated(distinct)]
    if not len(cells) or cells.isin(written).mean() < _NEARLY_ALL:
        return None
    respelt = written.replace(_RESPELLINGS, regex=True).reset_index(drop=True)
    dates = _as_dates(respelt, subject).dt.tz_localize(None)
    # Dates that sort alike either way pass `_as_dates`, but 01/02 and 01/03 may be a month apart.
    parts = respelt.str.extract(_TWO_SMALL_NUMBERS_FIRST).dropna()
    first, second = (pd.to_numeric(parts[n]) for n in (0, 2))
    is_settled = (first > 12).any() or (second > 12).any() or (parts[1] == ".").any()
    if not is_settled and len(unclear := respelt[parts.index][first != second]):
        cause = f"in “{unclear.iloc[0]}” either the day or the month may be first"
        raise InputError(subject, cause, _REMEDY)
    return dates.set_axis(pd.Index(written)).reindex(pd.Index(cells)).set_axis(cells.index)


def with_counts_spelt(cells: pd.Series) -> pd.Series:
    """Spell out a spreadsheet's day numbers, or seconds since 1970, if the column is named so."""
    filled = cells[cells != ""]
    if len(filled) and _DATE_NAMES & set(name_words(str(cells.name))):
        for pattern, (unit, origin) in _COUNTS.items():
            if filled.str.fullmatch(rf"{pattern}(?:\.\d+)?").all():
                dates = pd.to_datetime(pd.to_numeric(filled), unit=unit, origin=origin)
                return dates.dt.strftime("%Y-%m-%d").reindex(cells.index, fill_value="")
    return cells


def _as_dates(cells: pd.Series, subject: str) -> pd.Series:
    parts = cells.str.extract(_TWO_SMALL_NUMBERS_FIRST)
    first, second = (pd.to_numeric(parts[n]) for n in (0, 2))
    has_day_first, has_month_first = (first > 12).any(), (second > 12).any()
    if has_day_first and has_month_first:
        raise InputError(subject, "some dates have the day first and others the month", _REMEDY)

    def read(*, day_first: bool) -> pd.Series:
        # Told that days come first, pandas would also turn 2026-03-04 round.
        rest = _parsed(cells[first.isna()], day_first=False)
        return pd.concat([rest, _parsed(cells[first.notna()], day_first=day_first)]).sort_index()

    is_day_first = bool(has_day_first or (not has_month_first and (parts[1] == ".").any()))
    dates = read(day_first=is_day_first)
    is_date = dates.dt.year >= 1000  # Without a year, a date is read as one of the year 1.
    if not is_date.all():
        raise InputError(subject, f"“{cells[~is_date].iloc[0]}” is not a whole date", _REMEDY)
    year_first = pd.to_datetime(cells.str[:8], format="%y-%m-%d", errors="coerce")
    may_start_with_year = year_first.notna().all() and cells.str.match(r"\d\d-\d\d-\d\d\b").all()
    if may_start_with_year and not dates.dt.date.rank().equals(year_first.rank()):
        cause = f"in “{cells.iloc[0]}” the year may be first or last"
        raise InputError(subject, cause, _REMEDY)
    is_open = not is_day_first and not has_month_first and first.notna().any()
    if is_open and not dates.rank().equals(read(day_first=True).rank()):
        cause = f"in “{cells[first.notna()].iloc[0]}” either the day or the month may be first"
        raise InputError(subject, cause, _REMEDY)
    return dates


def _parsed(cells: pd.Series, *, day_first: bool) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):  # About time zones that it does not know.
        dates = pd.to_datetime(cells, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    # Pandas puts a year of two digits up to fifty years ahead, and texts are of the past.
    is_far_ahead = ~cells.str.contains(r"\d{4}") & (dates.dt.year > pd.Timestamp.now().year + 10)
    return dates.mask(is_far_ahead, dates[is_far_ahead] - pd.DateOffset(years=100))

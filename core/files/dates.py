"""A column of dates, however a spreadsheet or a person wrote them."""

import warnings

import pandas as pd

from core.errors import InputError

_TWO_SMALL_NUMBERS_FIRST = r"^(?:[^\W\d]+,? )?(\d{1,2})([-/.])(\d{1,2})[-/.]\d{2}"


def order_of_dates(cells: pd.Series, file_name: str) -> pd.Series:
    """Numbers that sort as the dates do, and NaN for an empty cell."""
    distinct = pd.Series(cells[cells != ""].unique(), dtype="str")
    numbers = pd.to_numeric(distinct, errors="coerce")  # Years, or a spreadsheet's day numbers.
    if numbers.isna().any():
        numbers = _as_dates(distinct, f"{file_name}, column “{cells.name}”").rank(method="dense")
    return cells.map(dict(zip(distinct, numbers, strict=True))).astype(float)


def _as_dates(cells: pd.Series, subject: str) -> pd.Series:
    parts = cells.str.extract(_TWO_SMALL_NUMBERS_FIRST)
    first, second = (pd.to_numeric(parts[n]) for n in (0, 2))
    has_day_first, has_month_first = (first > 12).any(), (second > 12).any()
    remedy = "Write the dates with the year first, as in 2026-03-04."
    if has_day_first and has_month_first:
        raise InputError(subject, "some dates have the day first and others the month", remedy)

    def read(*, day_first: bool) -> pd.Series:
        # Told that days come first, pandas would also turn 2026-03-04 round.
        rest = _parsed(cells[first.isna()], day_first=False)
        return pd.concat([rest, _parsed(cells[first.notna()], day_first=day_first)]).sort_index()

    is_day_first = bool(has_day_first or (not has_month_first and (parts[1] == ".").any()))
    dates = read(day_first=is_day_first)
    if dates.isna().any():
        raise InputError(subject, f"“{cells[dates.isna()].iloc[0]}” is not a date", remedy)
    is_open = not is_day_first and not has_month_first and first.notna().any()
    if is_open and not dates.rank().equals(read(day_first=True).rank()):
        cause = f"in “{cells[first.notna()].iloc[0]}” either the day or the month may be first"
        raise InputError(subject, cause, remedy)
    return dates


def _parsed(cells: pd.Series, *, day_first: bool) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):  # About time zones that it does not know.
        return pd.to_datetime(cells, format="mixed", dayfirst=day_first, errors="coerce", utc=True)

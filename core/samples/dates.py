"""Dates in many spellings, each with its ISO form."""

from __future__ import annotations

import random
from collections.abc import Callable
from datetime import date, timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# Not the calendar module's, which follow the computer's language.
_MONTHS = """January February March April May June July August September October November
    December""".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
# Slashes put the month first and dots the day, so that no spelling has two readings.
_SPELLINGS = (
    "{d} {month} {y}",
    "{month} {d}, {y}",
    "{mon} {d} {y}",
    "{d} {mon} {y}",
    "{dd}-{mon}-{y}",
    "{nth} of {month} {y}",
    "{month} {nth}, {y}",
    "{day}, {d} {mon} {y}",
    "{weekday} {month} {d} {y}",
    "{m}/{d}/{y}",
    "{mm}/{dd}/{y}",
    "{d}.{m}.{y}",
    "{dd}.{mm}.{y}",
    "{y}/{m}/{d}",
    "{y} {mon} {d}",
)
_CASES: list[Callable[[str], str]] = [str, str, str.lower, str.upper]
_FIRST, _LAST = date(1950, 1, 1), date(2049, 12, 31)


def spelt_dates(count: int, seed: int = 0) -> pd.DataFrame:
    """Generate dates in many spellings. None comes twice, so a held-out date is wholly unseen."""
    import pandas as pd  # Home lists the samples, and draws without it.

    rng, rows = random.Random(seed), []
    for offset in rng.sample(range((_LAST - _FIRST).days + 1), count):
        day = _FIRST + timedelta(offset)
        recase = rng.choice(_CASES)
        rows.append((recase(rng.choice(_SPELLINGS).format(**_parts(day))), day.isoformat()))
    return pd.DataFrame(rows, columns=["written", "iso"])


def _parts(day: date) -> dict[str, object]:
    month, weekday = _MONTHS[day.month - 1], _DAYS[day.weekday()]
    ending = {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10 * (day.day // 10 != 1), "th")
    return {
        "y": day.year,
        "m": day.month,
        "mm": f"{day.month:02}",
        "month": month,
        "mon": month[:3],
        "d": day.day,
        "dd": f"{day.day:02}",
        "nth": f"{day.day}{ending}",
        "weekday": weekday,
        "day": weekday[:3],
    }

import pandas as pd
import pytest

from core.errors import InputError
from core.files.dates import date_sort_keys


def order(*cells):
    return date_sort_keys(pd.Series(cells, name="when", dtype="str"), "t.csv")


@pytest.mark.parametrize(
    "ascending",
    [
        ("2026-01-09", "2026-02-01 08:00", "2026-02-01T09:00:00Z", "2026/03/01"),
        ("9/1/2026", "1/2/2026", "13/2/2026", "2026-03-01"),
        ("1/9/26", "2/1/26", "2/13/26 9:00 AM", "2/13/26 1:00 PM"),
        ("09.01.2026", "01.02.2026"),
        ("9 Jan 2026", "February 1, 2026", "13-Feb-26", "Mon, 02 Mar 2026 10:00:00 +0100"),
        ("1/1/2025", "1/1/2026"),
        ("Nov-25", "Dec-25", "Jan-26"),
        ("9.2025", "11.2025", "01.2026"),
        ("2025.9", "2025.10", "202511", "2025-12", "20260101"),
        ("999", "2025", "46000.5"),
    ],
)
def test_dates_sort_however_they_are_spelt(ascending):
    numbers = order(*ascending, "")
    assert (numbers.diff()[1:-1] > 0).all()
    assert pd.isna(numbers.iloc[-1])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (("9/1/2026", "1/2/2026"), "either the day or the month"),
        (("13/1/2026", "1/13/2026"), "some dates have the day first"),
        (("2026-01-01", "soon"), "“soon” is not a whole date"),
        (("Dec 25", "Jan 3"), "not a whole date"),
        (("30122025", "01012026"), "not a whole date"),
        (("25-12-31", "26-01-01", "25-12-01", "24-12-31"), "year may be first or last"),
    ],
)
def test_doubtful_dates_are_refused_with_the_cause(cells, cause):
    with pytest.raises(InputError, match=cause):
        order(*cells)

"""Numbers as people write them, read by each column's own convention.

price-parser and Babel fail test_prices_follow_their_column: one drops signs, the other currencies.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import compress

import numpy as np

_AMOUNT = re.compile(
    r"(?P<open>[(\-−])? ?(?:[A-Z]{0,3} ?[^\w\s().,\-−]? ?)(?P<minus>[-−])?"
    r"(?P<digits>\d[\d.,' ]*\d|[.,]?\d+)(?P<exponent>[eE][-+]?\d{1,3})?(?:[.,]-)?"
    r" ?(?:[^\W\d]{1,3}\.?|[^\w\s().,\-−])? ?(?P<close>[)\-])?"
)
_DIGITS = re.compile(r"(?<![^\W\d])\d+(?:[.,']\d+| \d{3}(?!\d))*(?![^\W\d])")


def read_numbers(cells: Iterable[str]) -> np.ndarray:
    """Read `$1,299.00`, `1.299,00 €` and `12,5` as floats, and any other cell as NaN."""
    counts = Counter(cells := list(cells))
    amounts = [_AMOUNT.fullmatch(unicodedata.normalize("NFKC", cell).strip()) for cell in counts]
    marks = [_decimal_mark(amount["digits"]) if amount else None for amount in amounts]
    commas, points = (sum(compress(counts.values(), (m == mark for m in marks))) for mark in ",.")
    usual_mark = "," if commas > points else "."
    values = dict(zip(counts, map(_value, amounts, [m or usual_mark for m in marks]), strict=True))
    return np.array([values[cell] for cell in cells], float)


def read_prices(cells: Iterable[str]) -> np.ndarray:
    """Read prices as shops write them, such as `1.199,-` and `117,00 €* incl. 19% VAT`. Where no
    cell shows a decimal mark, `1.199` is over a thousand, since few prices have three decimals."""
    amounts = list(map(cache(_only_amount), cells))
    if decimal_mark(digits for cell in amounts for digits in _DIGITS.findall(cell)) is None:
        amounts = [re.sub(r"(?<=\d)[.,](?=\d{3}(?![\deE]))", "", cell) for cell in amounts]
    return read_numbers(amounts)


def _only_amount(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell).strip()
    if _AMOUNT.fullmatch(cell):
        return cell
    found = _DIGITS.findall(re.sub(r"[\d.,]+ ?%", "", cell))
    return found[0] if len(found) == 1 else ""


def decimal_mark(cells: Iterable[str]) -> str | None:
    digits = (amount["digits"] for cell in cells if (amount := _AMOUNT.fullmatch(cell)))
    # Dates and versions have several marks too, but not before groups of three digits.
    numbers = (number for number in digits if not re.search(r"[.,]\d\d?[.,]", number))
    marks = Counter(filter(None, map(_decimal_mark, numbers)))
    return marks.most_common(1)[0][0] if marks else None


def _decimal_mark(digits: str) -> str | None:
    """Return the decimal mark that one number implies. `1,299` and `12` imply none."""
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return None
    last = str(marks[-1])
    if marks.count(last) > 1:
        return "." if last == "," else ","
    could_be_thousands = re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits)
    return None if could_be_thousands else last


def _value(amount: re.Match[str] | None, mark: str) -> float:
    if amount is None:
        return math.nan
    plain = re.sub(rf"[^\d{mark}]", "", amount["digits"]).replace(",", ".")
    try:
        size = float(plain + (amount["exponent"] or ""))
    except ValueError:
        return math.nan
    return -size if amount["open"] or amount["minus"] or amount["close"] else size

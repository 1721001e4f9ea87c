"""Numbers as people write them, read by each column's own convention."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np

_AMOUNT = re.compile(
    r"(?P<open>[(\-−])? ?(?:[A-Z]{0,3} ?[^\w\s().,\-−]? ?)(?P<minus>[-−])?"
    r"(?P<digits>\d[\d.,' ]*\d|[.,]?\d+)(?P<exponent>[eE][-+]?\d{1,3})?(?:[.,]-)?"
    r" ?(?:[^\W\d]{1,3}\.?|[^\w\s().,\-−])? ?(?P<close>[)\-])?"
)


def read_numbers(cells: Iterable[str]) -> np.ndarray:
    """`$1,299.00`, `1.299,00 €` and `12,5` as floats; NaN where a cell holds no number."""
    amounts = [_AMOUNT.fullmatch(unicodedata.normalize("NFKC", cell).strip()) for cell in cells]
    marks = [_decimal_mark(amount["digits"]) if amount else None for amount in amounts]
    usual_mark = "," if marks.count(",") > marks.count(".") else "."
    values = [
        _value(amount, mark or usual_mark) if amount else math.nan
        for amount, mark in zip(amounts, marks, strict=True)
    ]
    return np.array(values, dtype=np.float64)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the numbers among the cells have, if any shows one."""
    digits = (amount["digits"] for cell in cells if (amount := _AMOUNT.fullmatch(cell)))
    # Dates and versions have several marks too, but not before groups of three digits.
    numbers = (number for number in digits if not re.search(r"[.,]\d\d?[.,]", number))
    marks = Counter(filter(None, map(_decimal_mark, numbers)))
    return marks.most_common(1)[0][0] if marks else None


def _decimal_mark(digits: str) -> str | None:
    """What one number shows of the convention. `1,299` and `12` show nothing."""
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return None
    last = str(marks[-1])
    if marks.count(last) > 1:
        return "." if last == "," else ","
    could_be_thousands = re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits)
    return None if could_be_thousands else last


def _value(amount: re.Match[str], mark: str) -> float:
    plain = re.sub(rf"[^\d{mark}]", "", amount["digits"]).replace(",", ".")
    try:
        size = float(plain + (amount["exponent"] or ""))
    except ValueError:
        return math.nan
    return -size if amount["open"] or amount["minus"] or amount["close"] else size

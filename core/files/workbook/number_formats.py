"""Numbers as a spreadsheet's format shows them, where that is a part of what they mean."""

import re
from collections.abc import Callable
from functools import lru_cache

_COLOUR_OR_PADDING = re.compile(r"\[[^\]$]*\]|\[\$-[^\]]*\]|[_*].")
_PIECE = re.compile(r'"([^"]*)"|\\(.)|(.)')
_CODE = re.compile(r'(?:"[^"]*"|\\.|[0#() /+-])+')
_CONDITION = re.compile(r"\[<=(\d+)\]")


def shown(value: float, number_format: str) -> str | None:
    """Return a code such as 0017, a percentage, or 1.10; None if the plain number says as much.
    A value is never rounded, and loses its currency and thousands marks."""
    first, *others = number_format.split(";")
    limit = _CONDITION.match(first)  # As in the formats of telephone numbers.
    return _formatter(others[0] if limit and others and value > int(limit[1]) else first)(value)


@lru_cache(maxsize=256)
def _formatter(section: str) -> Callable[[float], str | None]:
    section = _COLOUR_OR_PADDING.sub("", section).strip()
    symbols = "".join(symbol for _, _, symbol in _PIECE.findall(section))
    decimals = len(found[1]) if (found := re.search(r"\.(0+)", symbols)) else 0
    if "%" in symbols:
        return lambda value: f"{_with_decimals(value * 100, decimals)}%"
    if decimals and "e" not in symbols.lower():
        return lambda value: _with_decimals(value, decimals)
    if _CODE.fullmatch(section) and ("00" in symbols or re.search(r"[0#]\W+[0#]", symbols)):
        return lambda value: _as_code(int(value), section) if value % 1 == 0 <= value else None
    return lambda value: None


def _with_decimals(value: float, decimals: int) -> str:
    exact, fixed = f"{value:.15g}", f"{value:.{decimals}f}"
    return fixed if float(fixed) == float(exact) else exact


def _as_code(number: int, section: str) -> str:
    """Fill the format's placeholders from the right. The first takes all the digits left."""
    digits, pieces = list(str(number)), _PIECE.findall(section)
    first = next(n for n, (_, _, symbol) in enumerate(pieces) if symbol in ("0", "#"))
    written = []
    for n, (quoted, escaped, symbol) in reversed(list(enumerate(pieces))):
        if symbol not in ("0", "#"):
            written.append(quoted + escaped + symbol)
        elif digits:
            written.append("".join(digits) if n == first else digits.pop())
        elif symbol == "0":
            written.append("0")
    return "".join(reversed(written))

"""Keeping text from being run as a formula when a spreadsheet opens a CSV file."""

import re
from typing import TypeVar

_Cell = TypeVar("_Cell")
_OPERAND = r'(?:\d[\d.,]*(?:E[-+]?\d+)?%?|\$?[A-Z]{1,3}\$?\d+|"[^"]*")'
_SIGNED = rf"[-+(\s]*+{_OPERAND}[)\s]*+"
_NUMBER = re.compile(r"[-+]?\d[\d.,]*(?:E[-+]?\d+)?%?", re.IGNORECASE)
_SUM = re.compile(rf"@?{_SIGNED}(?:[-+*/^&<>=:]++{_SIGNED})*+", re.IGNORECASE)
_REACHES_OUT = re.compile(
    r"""[^\W\d][\w.]{0,60}\(  # A function,
    | [-+@*/^&<>=(]\s*+[^\W\d][\w.]{0,60}\s+\(  # also with a space before its bracket;
    | \|[^|]{0,2000}!  # another program;
    | [\w'\]]![$\w']  # another sheet or file.""",
    re.VERBOSE,
)


def is_formula(text: str) -> bool:
    """Return whether a spreadsheet would run the text: `+A1` it would, `- call back` not."""
    text = text.strip()
    if text.startswith(("=", "＝")):
        return True
    if not text.startswith(("+", "-", "@")) or _NUMBER.fullmatch(text):
        return False
    return bool(_SUM.fullmatch(text) or _REACHES_OUT.search(text))


def guarded(cell: _Cell) -> _Cell | str:
    return f"'{cell}" if isinstance(cell, str) and is_formula(cell) else cell


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and is_formula(text[1:]) else text

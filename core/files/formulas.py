"""Keeping text from being run as a formula when a spreadsheet opens a CSV file."""

import re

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
    """`=1+1`, `+A1` and `@SUM(A1)` are. `+44 20 7946 0001`, `- call back` and `-2.5` are not."""
    text = text.strip()
    if text.startswith(("=", "＝")):
        return True
    if not text.startswith(("+", "-", "@")) or _NUMBER.fullmatch(text):
        return False
    return bool(_SUM.fullmatch(text) or _REACHES_OUT.search(text))


def guarded(text: str) -> str:
    return f"'{text}" if is_formula(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and is_formula(text[1:]) else text

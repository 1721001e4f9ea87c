"""EAN, UPC and ISBN numbers, which spreadsheets strip of their leading zeros."""

import re


def is_gtin(text: str) -> bool:
    """Long enough to be no accident, and with the right check digit."""
    if not re.fullmatch(r"[0-9]{11,14}", text):
        return False
    return sum(int(d) * (3 if n % 2 else 1) for n, d in enumerate(reversed(text))) % 10 == 0


def read_barcode(cell: str) -> int:
    """0 for none, and for what is typed where there is none: 999999999999 or 1234567890123."""
    digits = re.fullmatch(r"'?([0-9]{6,14})(?:[.,]0+|X)?", re.sub(r"[\s-]", "", cell))
    if not digits or len(set(digits[1])) == 1 or digits[1].lstrip("0") in "1234567890" * 2:
        return 0
    return int(digits[1])

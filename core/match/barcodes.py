"""EAN, UPC and ISBN numbers, which spreadsheets strip of their leading zeros."""

import re


def is_gtin(text: str) -> bool:
    """Long enough to be no accident, and with the right check digit."""
    if not re.fullmatch(r"[0-9]{11,14}", text):
        return False
    return sum(int(d) * (3 if n % 2 else 1) for n, d in enumerate(reversed(text))) % 10 == 0


def read_barcode(cell: str) -> int:
    """0 for none."""
    digits = re.fullmatch(r"'?([0-9]{6,14})(?:[.,]0+|X)?", re.sub(r"[\s-]", "", cell))
    return int(digits[1]) if digits else 0

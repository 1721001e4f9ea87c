"""EAN, UPC and ISBN numbers, each read as its GTIN, with or without its leading zeros.

python-stdnum checks the digits and converts ISBNs. It has no UPC-E, and rejects a number that has
lost its leading zeros, so alone it fails `test_one_barcode_in_its_short_and_long_forms`.
"""

import re

import numpy as np
from stdnum import ean, isbn

from core.tasks.match.records.tables import Records, Tables

_IN_CELL = re.compile(
    r"'?(?:(?:ISBN(?:1[03](?=:|[0-9X]{10}(?:[0-9]{3})?$))?|EAN|UPC|GTIN):?)?"
    r"(?P<digits>[0-9]{6,14}X?)(?:[.,]0+)?"
)
_IN_TEXT = re.compile(
    r"\b[0-9]{11,14}\b|\b97[89](?:-?[0-9]){10}\b"
    r"|\bISBN(?:-?10\b)?:? ?(?:[0-9]-?){9}[0-9X]\b",
    re.IGNORECASE,
)
_SPACING = re.compile(r"[\s\-‐‑–]")


def barcodes_of(tables: Tables) -> list[np.ndarray]:
    """Return a GTIN, or 0, for each record of each side. A cell that can be read in several ways is
    read as the barcode that another record surely has, if there is one."""
    sides = [_readings_of(records) for records in tables.sides.values()]
    sure = {readings[0] for side in sides for readings in side if len(readings) == 1}
    return [
        np.array([max(readings, key=sure.__contains__, default=0) for readings in side], np.int64)
        for side in sides
    ]


def read_barcode(cell: str) -> list[int]:
    """Return the GTINs that a cell may stand for, the likeliest first. A placeholder, such as
    999999999999 or 1234567890123, stands for none."""
    if not (written := _digits_in(cell)):
        return []
    digits = written.lstrip("0")
    if len(set(written)) == 1 or digits in "1234567890" * 2:
        return []
    as_written = int(digits.removesuffix("X") or 0)
    if _is_gtin(written):
        return [as_written]
    unchecked = _upc_a(digits.zfill(7)) if len(digits) <= 6 else ""  # A UPC-E's middle digits.
    return [int(gtin) for gtin in (*_lengthened(digits), str(as_written), unchecked) if gtin]


def _is_gtin(text: str) -> bool:
    """Return whether the text is long enough to be no accident, and has the right check digit."""
    return bool(re.fullmatch(r"[0-9]{11,14}", text)) and ean.is_valid(text.zfill(14))


def has_check_digit(cell: str) -> bool:
    """Return whether the cell is a whole barcode of any kind, with the right check digit."""
    written = _digits_in(cell)
    if len(written) == 8:
        return ean.is_valid(written) or _upc_a(written[:-1]).endswith(written[-1])
    return isbn.is_valid(written) if len(written) == 10 else _is_gtin(written)


def _readings_of(records: Records) -> list[list[int]]:
    return [
        read_barcode(cell)
        or read_barcode(next(filter(has_check_digit, _IN_TEXT.findall(text)), ""))
        for cell, text in zip(records.field("barcode"), records.texts, strict=True)
    ]


def _digits_in(cell: str) -> str:
    found = _IN_CELL.fullmatch(_SPACING.sub("", cell).upper())
    return found["digits"] if found else ""


def _lengthened(digits: str) -> list[str]:
    """Return the GTINs whose UPC-E or ISBN-10 may be these digits, with leading zeros lost."""
    upc_a, book = _upc_a(digits.zfill(8)[:-1]), digits.zfill(10)
    gtins = [upc_a] if upc_a.endswith(digits[-1]) else []
    return [*gtins, isbn.to_isbn13(book)] if len(book) == 10 and isbn.is_valid(book) else gtins


def _upc_a(upc_e: str) -> str:
    """Expand a UPC-E's number system and six digits into a UPC-A, or return an empty string. The
    last of the six says where the zeros go."""
    if not re.fullmatch(r"[01][0-9]{6}", upc_e):
        return ""
    system, body, last = upc_e[0], upc_e[1:6], int(upc_e[6])
    if last <= 2:
        number = f"{system}{body[:2]}{last}0000{body[2:]}"
    elif last <= 4:
        number = f"{system}{body[:last]}00000{body[last:]}"
    else:
        number = f"{system}{body}0000{last}"
    return number + ean.calc_check_digit(number)

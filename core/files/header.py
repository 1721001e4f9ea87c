"""Finding the row of column names among titles, notes and data."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

Row = list[str]
NumberedRows = list[tuple[int, Row]]

SCANNED_ROWS = 200
_MOST_TITLE_ROWS = 20
_NUMBER = re.compile(r"[-+]?[$€£]?\d[\d.,]*")
_USUAL_NAMES = frozenset(
    """id sku text texts label labels class category title name description price brand message
    body comment comments review sentence date subject content product match question
    item artikel bezeichnung preis produit prix producto precio""".split()
)
_QUALIFIERS = frozenset("customer item ticket support user email full raw short long the".split())


def name_words(name: str) -> list[str]:
    """Split a name: `Product_Name`, `productName` and `PRODUCT NAME` give ["product", "name"]."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def has_usual_name(row: Row) -> bool:
    return any(0 < len(words) <= 2 and words[-1] in _USUAL_NAMES for words in map(name_words, row))


def could_be_name(cell: str) -> bool:
    return len(cell.split()) <= 4 and not cell.rstrip().endswith((".", "!", "?"))


def _is_usual_name(cell: str) -> bool:
    """Return whether all words suit a header, as in "Product name" but not "Wrong price"."""
    words = name_words(cell)
    return bool(words) and words[-1] in _USUAL_NAMES and set(words) <= _USUAL_NAMES | _QUALIFIERS


def find_header(rows: Sequence[Row]) -> tuple[int, bool]:
    """Return where the table starts among non-empty rows, and whether that row is a header."""
    rows = rows[:SCANNED_ROWS]
    widths = [sum(map(bool, row)) for row in rows]
    if max(widths) == 1:
        start = next((n for n, row in enumerate(rows[:4]) if _is_usual_name("".join(row))), 0)
        return start, _names_one_column("".join(rows[start]), rows[start + 1 :])

    usual_width = Counter(widths).most_common(1)[0][0]
    start = _first_full_row(rows, widths, max(usual_width, 2))
    evidence = [
        _usual_names_in(rows, number) * (widths[number] >= usual_width - 1)
        for number in range(min(len(rows), _MOST_TITLE_ROWS))
    ]
    named = max(range(len(evidence)), key=evidence.__getitem__)
    follows_a_title = named == start + 1 and not _are_names(rows[start])
    is_index_and_name = named == start - 1 and not rows[named][0]
    if evidence[named] >= (1 if named == start or follows_a_title or is_index_and_name else 2):
        return named, True
    return start, _holds_names(rows[start], rows[start + 1 :])


def _are_names(row: Row) -> bool:
    return all(could_be_name(cell) and any(map(str.isalpha, cell)) for cell in row if cell)


def _usual_names_in(rows: Sequence[Row], number: int) -> int:
    """Count a row's usual column names, except one that recurs below as a label: "question"."""
    row = rows[number]
    others = [other for other in rows if other != row]
    return _are_names(row) * sum(
        _is_usual_name(cell) and not any(other[place : place + 1] == [cell] for other in others)
        for place, cell in enumerate(row)
    )


def _names_one_column(first: str, below: Sequence[Row]) -> bool:
    lengths = [len("".join(row)) for row in below]
    is_one_word = first.replace("_", "").isalnum() and not first.isdigit()
    return _is_usual_name(first) or not below or (is_one_word and 2 * len(first) <= median(lengths))


def _first_full_row(rows: Sequence[Row], widths: list[int], usual_width: int) -> int:
    top = range(min(len(rows), _MOST_TITLE_ROWS))
    for number in top:
        row = rows[number]
        if row[0].startswith("# ") or row[0].endswith(":"):
            continue  # "# Exported by…", or "Source:" beside its value
        # pandas and R leave the name of their index column blank.
        lacks_index_name = not row[0] and widths[number] == usual_width - 1 > 1
        if widths[number] >= usual_width or lacks_index_name:
            return number
        following = rows[number + 1 : number + 2]
        is_named = widths[number] > 1 and has_usual_name(row)
        if is_named and not any(map(has_usual_name, following)):
            return number  # Some columns have no name.
    return 0


def digit_pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip())


def _is_one_of_the_codes(cell: str, values: Row) -> bool:
    """Return whether the cell is a code like the values below it, as D0 is above D1 and D2."""
    shapes = set(map(digit_pattern, [cell, *values]))
    return len(values) > 1 and len(shapes) == 1 and bool(re.search(r"[^\W\d].*\d", cell))


def _holds_names(first: Row, below: Sequence[Row]) -> bool:
    columns = [
        (cell, [row[place] for row in below if place < len(row) and row[place]])
        for place, cell in enumerate(first)
        if cell
    ]
    header_recurs = any(row == first for row in below)  # Files pasted one after another.
    if not header_recurs and any(cell in values for cell, values in columns):
        return False
    if any(_is_one_of_the_codes(cell, values) for cell, values in columns):
        return False
    if has_usual_name(first) or not below:
        return True
    is_number = [bool(_NUMBER.fullmatch(cell)) for cell, _ in columns]
    above_numbers = [all(map(_NUMBER.fullmatch, values)) for _, values in columns]
    # A year may name a column of numbers. Any other number there is one of them.
    is_year = [bool(re.fullmatch(r"(19|20)\d\d", cell)) for cell, _ in columns]
    evidence = zip(is_number, above_numbers, is_year, strict=True)
    if is_number[0] or any(number and above and not year for number, above, year in evidence):
        return False
    return any(could_be_name(cell) and not _NUMBER.fullmatch(cell) for cell, _ in columns)

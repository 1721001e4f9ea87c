"""Finding the row of column names among titles, notes and data."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

Row = list[str]

SCANNED_ROWS = 200
_MOST_TITLE_ROWS = 20
_NUMBER = re.compile(r"[-+]?[$€£]?\d[\d.,]*")
_USUAL_NAMES = frozenset(
    """id sku text texts label labels class category title name description price brand message
    body comment comments review sentence date subject content product match question""".split()
)


def name_words(name: str) -> list[str]:
    """`Product_Name`, `productName` and `PRODUCT NAME ` are all ["product", "name"]."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def has_usual_name(row: Row) -> bool:
    return any(0 < len(words) <= 2 and words[-1] in _USUAL_NAMES for words in map(name_words, row))


def could_be_name(cell: str) -> bool:
    return len(cell.split()) <= 4 and not cell.rstrip().endswith((".", "!", "?"))


def find_header(rows: Sequence[Row]) -> tuple[int, bool]:
    """Where the table starts among non-empty rows, and whether that row holds column names."""
    rows = rows[:SCANNED_ROWS]
    widths = [sum(map(bool, row)) for row in rows]
    usual_width = Counter(widths).most_common(1)[0][0]
    if max(widths) == 1:
        start = _start_of_single_column(rows)
    else:
        start = _first_full_row(rows, widths, max(usual_width, 2))
    return start, _holds_names(rows[start], rows[start + 1 :])


def _start_of_single_column(rows: Sequence[Row]) -> int:
    exact = (n for n, row in enumerate(rows[:4]) if "".join(row).casefold() in _USUAL_NAMES)
    return next(exact, 0)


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


def _holds_names(first: Row, below: Sequence[Row]) -> bool:
    columns = [
        (cell, [row[place] for row in below if place < len(row) and row[place]])
        for place, cell in enumerate(first)
        if cell
    ]
    header_recurs = any(row == first for row in below)  # Files pasted one after another.
    if not header_recurs and any(cell in values for cell, values in columns):
        return False
    if has_usual_name(first) or not below:
        return True
    is_number = [bool(_NUMBER.fullmatch(cell)) for cell, _ in columns]
    if all(is_number) or is_number[0]:
        return False
    if len(columns) > 1:
        return any(could_be_name(cell) and not _NUMBER.fullmatch(cell) for cell, _ in columns)
    cell, values = columns[0]
    return could_be_name(cell) and 2 * len(cell) <= median(map(len, values or [cell]))

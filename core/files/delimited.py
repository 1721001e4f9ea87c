"""CSV and its relatives, as people really save them.

csv.Sniffer and CleverCSV both find a separator in one column of sentences, a common input here:
they fail test_short_clauses_with_commas_are_one_column.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile

from core.errors import InputError
from core.files import header
from core.files.header import NumberedRows, Row, could_be_name, digit_pattern, has_usual_name
from core.files.source import check_row_count

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\0"  # Decoding drops NULs, so this parts nothing.
_MOST_NOTES = 5
_FEWEST_TYPED_ROWS = 10  # Fewer sentences may have one comma each by chance.
_QUOTED = re.compile(r'"(?:[^"]|"")*"')

csv.field_size_limit(2**31 - 1)


def split_rows(name: str, text: str, notes: list[str]) -> tuple[NumberedRows, str | None]:
    """Return the rows, each with the number of the line that it starts on, and the separator."""
    # A code fence or a `sep=` line is blanked rather than cut, to keep the line numbers true.
    text = re.sub(r"(?m)\A\s*?```\w*$|^```\s*\Z", lambda fence: "\n" * fence[0].count("\n"), text)
    if declared := re.match(r'"?sep=(.)"?.*', text, flags=re.IGNORECASE):
        text = text[declared.end() :]
    separator = declared[1] if declared else find_separator(text)
    rows = _parse(name, text, separator or _NO_SEPARATOR)
    return _split_joined_rows(name, text, separator or _NO_SEPARATOR, rows, notes), separator


def find_separator(text: str) -> str | None:
    """Return the character that gives most rows the header's width, or None for one column."""
    lines = [line for line in text[:1_000_000].split("\n")[: header.SCANNED_ROWS] if line.strip()]
    lines = [*dropwhile(lambda line: line.startswith("# "), lines)] or lines
    fits = {separator: _fit(lines, separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] >= 0.6 else None


def _fit(lines: list[str], separator: str) -> float:
    readings = [csv.reader(lines, delimiter=separator)]
    if separator == "\t":  # Where quotes are often just characters.
        readings.append(csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE))
    fit = max(_agreement(list(rows), separator) for rows in readings)
    return max(fit, _is_typed_table(lines, separator))


def _is_typed_table(lines: list[str], separator: str) -> bool:
    """Return whether one-word names, such as `english, french`, head many rows of their width."""
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    if len(rows) < _FEWEST_TYPED_ROWS or len(rows[0]) < 2:
        return False
    return all(map(str.isalpha, rows[0])) and all(len(row) == len(rows[0]) for row in rows)


def _agreement(rows: list[Row], separator: str) -> float:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width = widths.most_common(1)[0][0]
    start = next(number for number, row in enumerate(rows) if len(row) == width)
    first, body = rows[start], rows[start:]
    if len(rows[0]) > 1 and all(map(could_be_name, rows[0])) and has_usual_name(rows[0]):
        # The header is evidence enough, even if the rows below it are ragged.
        return 1 + sum(len(row) == len(rows[0]) for row in rows) / len(rows)
    share = widths[width] / max(len(body), len(rows) - 20)
    if start and (len(body) < 2 or not all(map(could_be_name, first))):
        share = widths[width] / len(rows) / 2  # What looked like titles above a header is data.
    # In sentences a comma is followed by a space; between cells it seldom is.
    later_cells = [cell for row in body for cell in row[1:]]
    spaced = sum(cell.startswith(" ") for cell in later_cells) > 0.7 * len(later_cells)
    if spaced and separator in ",;":
        is_regular = start == 0 and share > 0.9 and _has_column_of_values(body[1:])
        # A short question, such as "same?", may name a column of answers.
        names = [cell.rstrip("? ") if len(cell.split()) <= 2 else cell for cell in first]
        return share * (all(map(could_be_name, names)) and (has_usual_name(first) or is_regular))
    # Below a title, a header still outweighs a rival separator that every row's text has.
    return share + (share > 0.9 and has_usual_name(first) and all(map(could_be_name, first)))


def _has_column_of_values(rows: list[Row]) -> bool:
    """Return whether a column has single words or repeated labels, unlike clauses of prose."""
    return any(
        all(len(cell.split()) <= 1 for cell in column) or 2 * len(set(column)) <= len(column)
        for column in zip(*rows, strict=False)
    )


def _parse(name: str, text: str, separator: str) -> NumberedRows:
    """Split text into rows. Quotes are honoured, unless stray ones would swallow whole rows."""
    rows, filled = [], 0
    for row in _read(text, separator):
        rows.append(row)
        filled += any(row[1])
        if len(rows) % 10_000 == 0:  # So that a table far past the limit is refused at once.
            check_row_count(name, filled - header.SCANNED_ROWS)
    spanning = {line: cell for line, row in rows for cell in row if "\n" in cell}
    if separator == _NO_SEPARATOR:
        is_stray = name.lower().endswith(".tsv") and bool(spanning)
    else:  # Tab-separated files are often written with no quoting at all.
        is_stray = separator == "\t" and any("\t" in cell for cell in spanning.values())
    if _is_well_formed(text, separator) and not is_stray:
        return rows
    literal = _split_literally(text, separator)
    if _is_tabular(literal):
        return literal
    if not spanning or _is_well_formed(text, separator):
        return rows
    cause = f'a quotation mark (") at or after line {min(spanning)} is never closed'
    raise InputError(name, cause, "Remove or double it, or save the table as XLSX.")


def _split_joined_rows(
    name: str, text: str, separator: str, rows: NumberedRows, notes: list[str]
) -> NumberedRows:
    """Split the rows that a stray quote joined when a later inch mark, as in 12", closed it."""
    spanning = {line: row for line, row in rows if any("\n" in cell for cell in row)}
    if not spanning:
        return rows
    lines, plain = text.split("\n"), [row for line, row in rows if row and line not in spanning]
    width = Counter(map(len, plain or spanning.values())).most_common(1)[0][0]
    full = [row for row in plain if len(row) == width]
    columns = [{digit_pattern(row[n]) for row in full} - {""} for n in range(width)]
    found: dict[int, NumberedRows] = {}
    messages = []
    for start, row in spanning.items():
        end = start + sum(cell.count("\n") for cell in row)
        opened = next(place for place, cell in enumerate(row) if "\n" in cell)
        apart = [lines[start - 1].split(separator)]
        apart += [next(_read(line, separator))[1] for line in lines[start:end] if line]
        if any(len(cells) != width for cells in apart):
            continue
        others = [(n, cell) for cells in apart for n, cell in enumerate(cells) if n != opened]
        fits_a_column = any(
            all(digit_pattern(cell) in columns[n] for n, cell in others if n == place)
            for place, _ in others
        )
        # A sound record of several lines, such as an address, may fit too.
        if len(row) != width or (fits_a_column and len(apart) > 2 and row[opened][-1].isdigit()):
            numbers = [n for n in range(start, end + 1) if lines[n - 1]]
            found[start] = list(zip(numbers, apart, strict=True))
            messages.append(
                f"{name}: a stray quotation mark in row {start} would have joined it to the rows "
                f"up to {end}. They were read apart."
            )
        elif (width > 1 and len(apart) > 2) or row[opened][-1].isdigit():
            messages.append(
                f"{name}: quotation marks make one row of lines {start} to {end}. If these are "
                f"rows of their own, remove the mark that opens in line {start}."
            )
    notes += messages[:_MOST_NOTES]
    return [split for line, row in rows for split in found.get(line, [(line, row)])]


def _read(text: str, separator: str, *, strict: bool = False) -> Iterator[tuple[int, Row]]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ", strict=strict
    )
    line = 1
    for row in reader:
        yield line, row
        line = reader.line_num + 1


def _is_well_formed(text: str, separator: str) -> bool:
    if '"' not in text:
        return True
    try:
        tidied = re.sub(rf'" +(?={re.escape(separator)}|\n|\Z)', '"', text)
        list(_read(tidied, separator, strict=True))
    except csv.Error:
        return False
    return True


def _split_literally(text: str, separator: str) -> NumberedRows:
    def unquoted(cell: str) -> str:
        return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell

    lines = enumerate(text.split("\n"), 1)
    return [(n, list(map(unquoted, line.split(separator))) if line else []) for n, line in lines]


def _is_tabular(rows: NumberedRows) -> bool:
    """Return whether no row is wider than the header, and most are as wide."""
    widths = [len(row) for _, row in rows if "".join(row).strip()]
    first, *body = widths[next((n for n, width in enumerate(widths) if width > 1), 0) :]
    return max(body, default=0) <= first and body.count(first) >= len(body) / 2


def is_tab_separated(text: str) -> bool:
    """Return whether text is a tab-separated table, which Excel saves as .txt."""
    top = text[:20_000].split("\n")[:5]
    header = next((line.split("\t") for line in top if "\t" in line.strip()), None)
    if header is None or find_separator(text) != "\t":
        return False
    return has_usual_name(header) or all(cell.strip() and could_be_name(cell) for cell in header)

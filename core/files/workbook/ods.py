"""OpenDocument spreadsheets: how their cells are displayed, and writing cells into them."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy

from lxml.etree import Element, SubElement
from xlsxwriter.utility import xl_col_to_name

from core.files.workbook.cells import Changes, Display, Value
from core.files.workbook.package import Package

CONTENT = "content.xml"
_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
_ROW, _CELL, _STYLE = _TABLE + "table-row", _TABLE + "table-cell", _TABLE + "style-name"
_ROWS_REPEATED, _CELLS_REPEATED = (_TABLE + f"number-{n}-repeated" for n in ("rows", "columns"))
_SPANS = [_TABLE + f"number-{n}-spanned" for n in ("rows", "columns")]
_FORMULA = _TABLE + "formula"
# Padded codes, percentages, truth values and errors mean more than the values behind them.
_MEANINGFUL = re.compile(r"0\d[\d -]*|.*%|TRUE|FALSE|#[A-Z/0]+[!?]?")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_display(data: bytes, sheet: str) -> Display:
    display = Display()
    for numbers, row in _rows(_sheet(Package(data).read(CONTENT), sheet)):
        filled = [(at, cell) for at, cell in _cells(row) if len(cell) or cell.get(_FORMULA)]
        if filled and row.get(_TABLE + "visibility", "visible") != "visible":
            display.hidden_rows.update(numbers)
        for columns, cell in filled:
            text = "".join(part for p in cell.iterchildren(_TEXT + "p") for part in p.itertext())
            height, width = (int(cell.get(span, 1)) for span in _SPANS)
            for place in ((number, column) for number in numbers for column in columns):
                if _MEANINGFUL.fullmatch(text):
                    display.texts[place] = text
                if cell.get(_FORMULA):
                    display.formulas.add(place)
                    if not len(cell) and not cell.get(_OFFICE + "value"):
                        display.unsaved.add(place)
                if height * width > 1:
                    display.merged.append((place, (place[0] + height - 1, place[1] + width - 1)))
    return display


def changed(data: bytes, changes: Changes) -> bytes:
    package = Package(data)
    content = package.edit(CONTENT)
    sheet = _sheet(content, changes.sheet)
    for number, row in _split_runs(_rows(sheet), changes.rows, _ROWS_REPEATED):
        _write_cells(row, changes.rows[number], is_header=number == changes.header_row)
    for area in content.iter(_TABLE + "database-range"):
        _widen(area, changes)
    for name, rows in changes.new_sheets.items():
        added = Element(_TABLE + "table", {_TABLE + "name": name})
        sheet.getparent().findall(_TABLE + "table")[-1].addnext(added)
        SubElement(added, _TABLE + "table-column", {_CELLS_REPEATED: str(len(rows[0]))})
        for values in rows:
            _write_cells(SubElement(added, _ROW), dict(enumerate(values)), is_header=False)
    return package.saved()


def _sheet(content: Element, name: str) -> Element:
    (sheet,) = (t for t in content.iter(_TABLE + "table") if t.get(_TABLE + "name") == name)
    return sheet


def _rows(sheet: Element) -> list[tuple[range, Element]]:
    return _runs(sheet.iter(_ROW), _ROWS_REPEATED, 1)


def _cells(row: Element) -> list[tuple[range, Element]]:
    return _runs(row.iterchildren(_CELL, _TABLE + "covered-table-cell"), _CELLS_REPEATED, 0)


def _runs(elements: Iterable[Element], repeated: str, start: int) -> list[tuple[range, Element]]:
    """Pair each element with the run of identical rows or cells that it stands for."""
    runs = []
    for element in elements:
        runs.append((range(start, start := start + int(element.get(repeated, 1))), element))
    return runs


def _split_runs(
    runs: list[tuple[range, Element]], wanted: Iterable[int], repeated: str
) -> Iterator[tuple[int, Element]]:
    """Split the runs so that each wanted number has an element to itself."""
    waiting = sorted(wanted, reverse=True)
    for numbers, element in runs:
        start, single = numbers.start, []
        while waiting and waiting[-1] < numbers.stop:
            number = waiting.pop()
            for size in filter(None, (number - start, 1)):
                element.addprevious(piece := deepcopy(element))
                piece.set(repeated, str(size))
            del piece.attrib[repeated]
            single.append((number, piece))
            start = number + 1
        if start == numbers.stop:
            element.getparent().remove(element)
        elif single:
            element.set(repeated, str(numbers.stop - start))
        yield from single


def _write_cells(row: Element, values: dict[int, Value], *, is_header: bool) -> None:
    runs = _cells(row)
    named = [cell for _, cell in runs if len(cell)]
    if (missing := max(values) + 1 - (runs[-1][0].stop if runs else 0)) > 0:
        SubElement(row, _CELL, {_CELLS_REPEATED: str(missing)})
    for column, cell in _split_runs(_cells(row), values, _CELLS_REPEATED):
        style = (named[-1] if is_header and named else cell).get(_STYLE)
        comments = cell.findall(_OFFICE + "annotation")
        cell.clear()
        cell.extend(comments)
        cell.attrib.update({_STYLE: style} if style else {})
        _fill(cell, values[column])


def _fill(cell: Element, value: Value) -> None:
    if value is None:
        return
    kind = "string" if isinstance(value, str) else "boolean" if isinstance(value, bool) else "float"
    cell.set(_OFFICE + "value-type", kind)
    if kind != "string":
        cell.set(_OFFICE + ("value" if kind == "float" else "boolean-value"), str(value).lower())
    for line in _NOT_XML.sub("", str(value)).split("\n"):
        SubElement(cell, _TEXT + "p").text = line


def _widen(area: Element, changes: Changes) -> None:
    """Take the new columns into a filtered range, or sorting would leave them behind."""
    old, new = map(xl_col_to_name, (changes.first_column - 1, changes.last_column))
    name = f"'?{re.escape(changes.sheet)}'?"
    filtered = rf"^({name}\.[A-Z]+{changes.header_row}:{name}\.){old}(?=\d)"
    attribute = _TABLE + "target-range-address"
    area.set(attribute, re.sub(filtered, rf"\g<1>{new}", area.get(attribute, "")))

"""Finding the way through an XLSX file, and reading how its cells are displayed.

calamine gives values alone. openpyxl shows a formula or its value but not both, and hidden rows
only with the whole workbook in memory, so the sheet's markup is walked here, a row at a time.
"""

import posixpath
from collections.abc import Iterable, Iterator

from lxml.etree import Element, iterparse
from openpyxl.packaging.relationship import get_rels_path
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string

from core.files.workbook.cells import Display
from core.files.workbook.package import PARSING, Package


def related(package: Package, part: str, kind: str) -> dict[str, str]:
    """Return the parts of one kind that a part refers to, by their relationship ids."""
    if (listing := get_rels_path(part)) not in package.names:
        return {}
    folder = posixpath.join("/", posixpath.dirname(part))
    return {
        link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
        for link in package.read(listing).iterfind("{*}Relationship")
        if link.get("Type").endswith(f"/{kind}")
    }


def workbook_part(package: Package) -> str:
    (part,) = related(package, "", "officeDocument").values()
    return part


def sheet_part(package: Package, name: str) -> str:
    workbook = workbook_part(package)
    (link,) = package.read(workbook).xpath(
        "*/*[local-name()='sheet'][@name=$name]/@*[local-name()='id']", name=name
    )
    return related(package, workbook, "worksheet")[link]


def row_events(package: Package, part: str) -> iterparse:
    """Return a parser that yields each row as it ends, and then has the rest as `root`."""
    return iterparse(package.archive.open(part), tag="{*}row", **PARSING)


def numbered_rows(events: Iterable[tuple[str, Element]]) -> Iterator[tuple[int, Element]]:
    """Yield each row and then take it out of the tree, so that a large sheet fits in memory."""
    number = 0
    for _, row in events:
        number = int(row.get("r", number + 1))
        yield number, row
        row.clear()
        row.getparent().remove(row)


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    column = -1
    for cell in row.iterchildren("{*}c"):
        letters = cell.get("r", "").rstrip("0123456789")
        column = column_index_from_string(letters) - 1 if letters else column + 1
        yield column, cell


def read_display(data: bytes, sheet: str) -> Display:
    package = Package(data)
    display, formats = Display(), _number_formats(package)
    for number, row in numbered_rows(row_events(package, sheet_part(package, sheet))):
        display.last_row = number
        if row.get("hidden") in ("1", "true"):
            display.hidden_rows.add(number)
        for column, cell in numbered_cells(row):
            kind, style, place = cell.get("t", "n"), cell.get("s", "0"), (number, column)
            if kind == "e":
                display.texts[place] = cell.findtext("{*}v") or ""
            elif kind == "n" and style in formats:
                display.formats[place] = formats[style]
            if len(cell) and cell[0].tag.endswith("}f"):
                display.formulas.add(place)
                if kind != "str" and not cell.findtext("{*}v"):
                    display.unsaved.add(place)
    return display


def _number_formats(package: Package) -> dict[str, str]:
    """Return the number format of each style that has one, by the style's number."""
    formats = {}
    for part in related(package, workbook_part(package), "styles").values():
        styles = package.read(part)
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items() if number}
        for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
            codes[custom.get("numFmtId")] = custom.get("formatCode", "")
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            if (code := codes.get(style.get("numFmtId"), "General")) != "General":
                formats[str(number)] = code
    return formats

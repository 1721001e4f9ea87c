"""Writing cells into an XLSX file, and leaving all else in it as it was.

Saving through openpyxl would drop charts, shapes and the saved value of every formula.
"""

import posixpath
import re
from collections import deque
from copy import deepcopy
from itertools import count

from lxml.etree import Element, QName, SubElement, tostring
from openpyxl.packaging.relationship import get_rels_path
from openpyxl.utils import range_boundaries

from core.files.workbook import xlsx
from core.files.workbook.cells import Changes, Value, address
from core.files.workbook.package import Package, as_xml

_CONTENT_TYPES = "[Content_Types].xml"
_TYPE_OF = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
# What XML cannot hold is spelt _x0001_, and so text that looks like that is escaped in turn.
_ESCAPED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ROWS_GO_HERE = "wordbench-rows"
_LEAST_WIDTH = 14


def changed(data: bytes, changes: Changes, *, keeps_macros: bool) -> bytes:
    package = Package(data)
    part = xlsx.sheet_part(package, changes.sheet)
    package.put(part, _changed_sheet(package, part, changes))
    for table in xlsx.related(package, part, "table").values():
        _widen_table(package.edit(table), changes)
    for name, rows in changes.new_sheets.items():
        _add_sheet(package, name, rows)
    if not keeps_macros:
        _remove_macros(package)
    return package.saved()


def _changed_sheet(package: Package, part: str, changes: Changes) -> bytes:
    events, waiting, written = xlsx.row_events(package, part), deque(sorted(changes.rows)), []
    for number, row in xlsx.numbered_rows(events):
        while waiting and waiting[0] <= number:
            due = waiting.popleft()
            target = row if due == number else row.makeelement(row.tag, nsmap=row.nsmap)
            _write_cells(target, due, changes.rows[due], is_header=due == changes.header_row)
            if target is not row:  # An empty row is not in the file.
                written.append(tostring(target, encoding="UTF-8"))
        written.append(tostring(row, encoding="UTF-8", with_tail=False))

    sheet = events.root
    for area in sheet.iterchildren("{*}autoFilter"):  # Sorting must move the new columns too.
        _widen(area, changes)
    for area in sheet.iterchildren("{*}dimension"):
        _, _, right, bottom = range_boundaries(area.get("ref"))
        right = max(right or 0, changes.last_column + 1)
        area.set("ref", f"A1:{address(max([bottom or 1, *changes.rows]), right - 1)}")
    _set_widths(sheet, changes)
    sheet.find("{*}sheetData").text = _ROWS_GO_HERE
    return as_xml(sheet).replace(_ROWS_GO_HERE.encode(), b"".join(written), 1)


def _write_cells(row: Element, number: int, values: dict[int, Value], *, is_header: bool) -> None:
    cells = dict(xlsx.numbered_cells(row))
    named = [cell for cell in cells.values() if len(cell)]
    for column, value in values.items():
        model = named[-1] if is_header and named else cells.get(column)
        cells[column] = _cell(row, value, None if model is None else model.get("s"))
    for column, cell in cells.items():
        cell.set("r", address(number, column))
    row[:] = [cells[column] for column in sorted(cells)]
    row.set("r", str(number))
    row.attrib.pop("spans", None)


def _cell(row: Element, value: Value, style: str | None) -> Element:
    cell = _append(row, "c", {"s": style} if style else {})
    if isinstance(value, str):
        cell.set("t", "inlineStr")
        _append(_append(cell, "is"), "t", {_SPACE: "preserve"}).text = _escaped(value)
    elif value is not None:
        cell.set("t", "b" if isinstance(value, bool) else "n")
        _append(cell, "v").text = repr(+value)
    return cell


def _escaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _append(parent: Element, name: str, attributes: dict[str, str] | None = None) -> Element:
    return SubElement(parent, parent.tag[: parent.tag.index("}") + 1] + name, attributes)


def _widen(area: Element, changes: Changes) -> bool:
    """Take the new columns into a range that starts at the header and ends just before them."""
    left, top, right, bottom = range_boundaries(area.get("ref", "A1"))
    if not (left and top and bottom) or (top, right) != (changes.header_row, changes.first_column):
        return False
    area.set("ref", f"{address(top, left - 1)}:{address(bottom, changes.last_column)}")
    return True


def _widen_table(table: Element, changes: Changes) -> None:
    columns = table.find("{*}tableColumns")
    names = [name.casefold() for name in [*(old.get("name") for old in columns), *changes.names]]
    is_ordinary = table.get("tableType", "worksheet") == "worksheet"  # Not filled by a query.
    if is_ordinary and len(set(names)) == len(names) and _widen(table, changes):
        for area in table.iterchildren("{*}autoFilter"):
            _widen(area, changes)
        for number, name in enumerate(changes.names, max(int(c.get("id")) for c in columns) + 1):
            _append(columns, "tableColumn", {"id": str(number), "name": _escaped(name)})
        columns.set("count", str(len(columns)))


def _set_widths(sheet: Element, changes: Changes) -> None:
    """Give the new columns a width, cutting them out of any span that would hide them."""
    if not changes.names:
        return
    if (spans := sheet.find("{*}cols")) is None:
        sheet.find("{*}sheetData").addprevious(spans := _append(sheet, "cols"))
    first, last = changes.first_column + 1, changes.last_column + 1
    for span in list(spans):
        low, high = int(span.get("min")), int(span.get("max"))
        for start, end in ((low, min(high, first - 1)), (max(low, last + 1), high)):
            if start <= end:
                spans.append(piece := deepcopy(span))
                piece.attrib.update({"min": str(start), "max": str(end)})
        spans.remove(span)
    for number, name in enumerate(changes.names, first):
        values = (cells.get(number - 1) for cells in list(changes.rows.values())[:200])
        longest = max([len(name), *(len(value) for value in values if isinstance(value, str))])
        size = {"width": str(min(max(longest + 3, _LEAST_WIDTH), 60)), "customWidth": "1"}
        _append(spans, "col", {"min": str(number), "max": str(number), **size})
    spans[:] = sorted(spans, key=lambda span: int(span.get("min")))


def _add_sheet(package: Package, name: str, rows: list[list[Value]]) -> None:
    workbook_part = xlsx.workbook_part(package)
    workbook = package.edit(workbook_part)
    namespace = QName(workbook).namespace
    sheet = Element(f"{{{namespace}}}worksheet", nsmap={None: namespace})
    _append(sheet, "sheetFormatPr", {"defaultColWidth": "20", "defaultRowHeight": "15"})
    body = _append(sheet, "sheetData")
    for number, values in enumerate(rows, 1):
        _write_cells(_append(body, "row"), number, dict(enumerate(values)), is_header=False)

    folder, taken = posixpath.dirname(workbook_part), package.names
    parts = (posixpath.join(folder, f"worksheets/sheet{number}.xml") for number in count(1))
    part = next(free for free in parts if free not in taken)
    package.put(part, as_xml(sheet))
    kind = {"PartName": f"/{part}", "ContentType": _TYPE_OF.format("worksheet")}
    _append(package.edit(_CONTENT_TYPES), "Override", kind)

    sheets = workbook.find("{*}sheets")
    reference = next(QName(key) for key in sheets[0].attrib if key.endswith("}id"))
    links = package.edit(get_rels_path(workbook_part))
    ids = {link.get("Id") for link in links}
    link_id = next(f"rId{number}" for number in count(1) if f"rId{number}" not in ids)
    link = {"Id": link_id, "Type": f"{reference.namespace}/worksheet", "Target": f"/{part}"}
    _append(links, "Relationship", link)
    sheet_id = max(int(listed.get("sheetId")) for listed in sheets) + 1
    _append(sheets, "sheet", {"name": name, "sheetId": str(sheet_id), reference.text: link_id})


def _remove_macros(package: Package) -> None:
    """Remove the macros, since Excel refuses a file named .xlsx that says it may hold any."""
    workbook = xlsx.workbook_part(package)
    macros = xlsx.related(package, workbook, "vbaProject")
    for link in list(links := package.edit(get_rels_path(workbook))):
        if link.get("Id") in macros:
            package.put(macros[link.get("Id")], None)
            links.remove(link)
    for listed in list(types := package.edit(_CONTENT_TYPES)):
        if "macroEnabled.main" in listed.get("ContentType", ""):
            listed.set("ContentType", _TYPE_OF.format("sheet.main"))
        elif listed.get("PartName", "").lstrip("/") in macros.values():
            types.remove(listed)

"""XML product feeds, such as Google Merchant's RSS and Atom, as rows with a column for each tag."""

import io

from lxml import etree

from core.errors import InputError
from core.files.header import NumberedRows, Row
from core.files.source import Source, check_row_count
from core.files.structured import as_text

_ITEMS = [f"{{*}}{tag}" for tag in ("item", "entry", "product", "offer", "SHOPITEM")]


def feed_rows(source: Source) -> tuple[NumberedRows, Row]:
    """Return each item's cells, and the tags' names without their namespace. Of a tag that an item
    repeats, the first counts. Entities are not expanded, so a feed cannot read other files."""
    items: list[dict[str, str]] = []
    data = io.BytesIO(source.data.lstrip(b" \t\r\n"))
    try:
        for _, item in etree.iterparse(data, tag=_ITEMS, resolve_entities=False):
            cells = {"id": item.get("id")} if "id" in item.attrib else {}
            for child in item.iterchildren(etree.Element):
                text = " ".join(filter(None, map(str.strip, child.itertext())))
                cells.setdefault(etree.QName(child).localname, text or child.get("href", ""))
            items.append({name: as_text(cell) for name, cell in cells.items()})
            check_row_count(source.name, len(items))
            item.clear()
    except etree.XMLSyntaxError as fault:
        cause = f"line {fault.lineno} is not valid XML ({fault.msg.partition(', line')[0]})"
        raise InputError(source.name, cause, "Export the feed again.") from None
    if not any(items):
        cause = "it has no <item>, <entry>, <product> or <offer> with fields"
        raise InputError(source.name, cause, "Export it as a product feed, or as CSV.")
    names = list(dict.fromkeys(name for item in items for name in item))
    return [(n, [item.get(name, "") for name in names]) for n, item in enumerate(items, 1)], names

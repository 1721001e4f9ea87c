"""Cells that hold HTML, as shops and help desks export it."""

import html
import re
from html.entities import html5

from lxml.html import defs

from core.files.documents import html_paragraphs

_BLOCKS = "p|div|ul|ol|li|table|tr|td|h[1-6]|blockquote|pre|body|html"
_INLINE = "a|b|i|u|s|em|strong|span|font|small|sub|sup|code|mark"
_BREAK = re.compile(rf"<br\s*/?>|^<(?:{_BLOCKS})[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(?P<end>/?)(?P<name>[a-z][^\s<>/]*)(?P<rest>[^<>]*)>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d+;|#[xX][\da-fA-F]+;|\w+;)")


def text_of_cell(cell: str) -> str:
    """Return the text that a browser would show for a cell of HTML.

    A cell that only mentions a tag, or is one word such as a label or an id, stays as typed.
    """
    tags = [(tag["end"], tag["name"].lower()) for tag in _TAG.finditer(cell)]
    elements = {name for end, name in tags if end} & {name for end, name in tags if not end}
    telling = f"{_BLOCKS}|{_INLINE}" if len(cell.split()) > 1 else _BLOCKS
    if not (_BREAK.search(cell) or any(re.fullmatch(telling, name) for name in elements)):
        return _ENTITY.sub(lambda e: html.unescape(e[0]) if _is_entity(e[1]) else e[0], cell)

    def escaped_unless_markup(tag: re.Match[str]) -> str:
        name, rest = tag["name"].lower(), tag["rest"].strip(" /")
        is_known = name in defs.tags and (not rest or "=" in rest)
        return tag[0] if is_known or name in elements else html.escape(tag[0])

    cell = _ENTITY.sub(lambda e: e[0] if _is_entity(e[1]) else html.escape(e[0]), cell)
    return "\n".join(html_paragraphs(_TAG.sub(escaped_unless_markup, cell)))


def _is_entity(name: str) -> bool:
    return name.startswith("#") or name in html5

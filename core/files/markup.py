"""Cells that hold HTML, as shops and help desks export it."""

import html
import re

from core.files.documents import html_paragraphs

_BLOCKS = "p|div|ul|ol|li|table|tr|td|h[1-6]|blockquote|pre|body|html"
_INLINE = "a|b|i|u|s|em|strong|span|font|small|sub|sup|code|mark"
_BLOCK = re.compile(rf"</(?:{_BLOCKS})>|<br\s*/?>|^<(?:{_BLOCKS})[\s>]", re.IGNORECASE)
_INLINE_END = re.compile(rf"</(?:{_INLINE})>", re.IGNORECASE)
_TAG = re.compile(r"</?([a-z][^\s<>/]*)[^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_TAG_NAME = re.compile(r"[a-z][a-z\d]*(?:[:-][a-z\d]+)*", re.IGNORECASE)


def text_of_cell(cell: str) -> str:
    """A cell that only mentions a tag, or is one word such as a label or an id, stays as typed."""
    is_phrase = len(cell.split()) > 1
    if _BLOCK.search(cell) or (is_phrase and _INLINE_END.search(cell)):
        lines = html_paragraphs(_TAG.sub(_escaped_unless_tag, cell))
        return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)


def _escaped_unless_tag(found: re.Match[str]) -> str:
    """An address in angle brackets is text."""
    return found[0] if _TAG_NAME.fullmatch(found[1]) else html.escape(found[0])

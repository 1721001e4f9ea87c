"""The words of formatted documents: PDF, Markdown and HTML."""

import io
import logging
import unicodedata
from collections.abc import Iterable

from lxml import etree, html

from core.errors import InputError, some_of
from core.files.source import Source, damaged
from core.files.wrapping import PAGE_BREAK, mend_hyphens

_HTML_BLOCKS = "p div li br tr td th h1 h2 h3 h4 h5 h6 blockquote pre title".split()
# Ligatures such as ﬁ become their letters. NFKC on the whole text would also turn m² into m2.
_PLAIN_LETTERS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PLAIN_LETTERS[ord(PAGE_BREAK)] = "\n"


def pdf_pages(source: Source, notes: list[str]) -> list[str]:
    """Return each page's text. A PDF that only forbids printing or copying needs no password."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # It reports each harmless oddity.
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(source.data)).pages]
    except pypdf.errors.FileNotDecryptedError:
        raise InputError(source.name, "it is encrypted", "Save it without a password.") from None
    except Exception:  # A broken PDF can fail anywhere inside the parser, with any error.
        raise damaged(source.name, "PDF") from None
    if not any(map(str.strip, pages)):
        cause = "it has no text, only pictures of pages"
        raise InputError(source.name, cause, "Run it through text recognition (OCR) first.")
    text = PAGE_BREAK.join(page.translate(_PLAIN_LETTERS) for page in pages)
    text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    pages = mend_hyphens(text).replace("\xad", "").split(PAGE_BREAK)
    if blank := [number for number, page in enumerate(pages, 1) if not page.strip()]:
        notes.append(f"{source.name}: no text on page {some_of(blank)}.")
    return pages


def markdown_paragraphs(text: str) -> list[str]:
    """Return the prose, without markup, link addresses or code blocks."""
    from markdown_it import MarkdownIt

    return html_paragraphs(MarkdownIt().enable("table").render(text), "pre")


def html_paragraphs(markup: str, *skipped_tags: str) -> list[str]:
    root = etree.fromstring(markup.encode(), html.HTMLParser(encoding="utf-8", huge_tree=True))
    if root is None:
        return []
    etree.strip_elements(root, "script", "style", *skipped_tags, with_tail=False)
    for block in root.iter(*_HTML_BLOCKS):
        block.text = f"\u2029{block.text or ''}"
        block.tail = f"\u2029{block.tail or ''}"
    return tidy(root.text_content().split("\u2029"))


def tidy(paragraphs: Iterable[str]) -> list[str]:
    return [" ".join(words) for paragraph in paragraphs if (words := paragraph.split())]

"""The words of formatted documents: PDF, Word, Markdown and HTML."""

import io
import logging
import unicodedata

from core.errors import InputError
from core.files.hyphens import PAGE_BREAK, mend_hyphens
from core.files.source import Source, damaged

SUFFIXES = frozenset({".pdf", ".docx", ".md", ".markdown", ".html", ".htm"})
_HTML_BLOCKS = "p div li br tr td th h1 h2 h3 h4 h5 h6 blockquote pre title".split()
# Ligatures such as ﬁ become their letters. NFKC on the whole text would also turn m² into m2.
_PLAIN_LETTERS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PLAIN_LETTERS[ord(PAGE_BREAK)] = "\n"


def is_pdf(source: Source) -> bool:
    return source.suffix == ".pdf" or source.data.startswith(b"%PDF-")


def pdf_pages(source: Source) -> list[str]:
    """Each page's text. A PDF that forbids printing or copying opens without a password."""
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
    return mend_hyphens(text).replace("\xad", "").split(PAGE_BREAK)


def docx_paragraphs(source: Source) -> list[str]:
    from core.files import word

    return [unicodedata.normalize("NFC", text) for text in word.paragraphs(source)]


def markdown_paragraphs(text: str) -> list[str]:
    """Prose without its markup, link addresses or code blocks."""
    from markdown_it import MarkdownIt

    html = MarkdownIt().enable("table").render(text)
    return html_paragraphs(html, skipped=("script", "style", "pre"))


def html_paragraphs(html: str, skipped: tuple[str, ...] = ("script", "style")) -> list[str]:
    import lxml.etree
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = lxml.etree.fromstring(html.encode(), parser)
    if root is None:
        return []
    lxml.etree.strip_elements(root, *skipped, with_tail=False)
    for block in root.iter(*_HTML_BLOCKS):
        block.text = f"\u2029{block.text or ''}"
        block.tail = f"\u2029{block.tail or ''}"
    return str(root.text_content()).split("\u2029")

"""The paragraphs of a Word document, as Word shows them with every change accepted."""

import io
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from lxml.etree import Element, XPath, iterwalk

from core.errors import InputError
from core.files.documents import tidy
from core.files.kinds import OLD_OFFICE
from core.files.source import Source, check_packed_size, damaged

_NAMESPACES = nsmap | {"mc": "http://schemas.openxmlformats.org/markup-compatibility/2006"}
_UNSHOWN = XPath(
    """.//w:del[w:r] | .//w:moveFrom[w:r] | .//w:tr[w:trPr/w:del] | .//w:tc[w:tcPr/w:cellDel]
    | .//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false' or @w:val='off')]]
    | .//w:rt | .//w:pPr/w:tabs | .//mc:Choice/following-sibling::*""",
    namespaces=_NAMESPACES,
)
_RUNS_ON = XPath(
    "w:pPr/w:rPr[w:del or w:moveFrom] and following-sibling::*[1][self::w:p]", namespaces=nsmap
)
_PARAGRAPH, _BOX, _FIELD, _ID = map(qn, ("w:p", "w:txbxContent", "w:fldChar", "w:id"))
_TEXTS = (qn("w:t"), qn("m:t"))
_CHARACTERS = {qn(f"w:{tag}"): " " for tag in ("br", "cr", "tab", "ptab")}
_CHARACTERS[qn("w:noBreakHyphen")] = "-"
_NOTES = {
    RELATIONSHIP_TYPE.FOOTNOTES: qn("w:footnoteReference"),
    RELATIONSHIP_TYPE.ENDNOTES: qn("w:endnoteReference"),
}


def paragraphs(source: Source) -> list[str]:
    """Return the paragraphs in reading order, with each text box and note after its own."""
    if source.data.startswith(OLD_OFFICE):
        cause = "it needs a password, or is in Word's old format"
        raise InputError(source.name, cause, "Save it as DOCX, without a password.")
    check_packed_size(source)
    try:
        document = docx.Document(io.BytesIO(source.data))
        notes = {
            (_NOTES[link.reltype], note.get(_ID)): note
            for link in document.part.rels.values()
            if link.reltype in _NOTES
            for note in _accepted(parse_xml(link.target_part.blob))
        }
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise damaged(source.name, "Word document") from None
    found = _paragraphs(_accepted(document.element), notes)
    return tidy(unicodedata.normalize("NFC", paragraph) for paragraph in found)


def _accepted(root: Element) -> Element:
    """Remove what is deleted or hidden, phonetic guides, and each drawing's second copy."""
    for element in _UNSHOWN(root):
        element.getparent().remove(element)
    return root


def _paragraphs(story: Element, notes: Mapping[tuple[str, str], Element]) -> Iterator[str]:
    """Yield the paragraphs of the body, a text box or a note, whatever elements wrap the text."""
    pieces: list[str] = []
    asides: list[str] = []
    in_code: list[bool] = []  # For each open field, whether its code or its result is being read.
    walk = iterwalk(story, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if event == "end":
            if tag == _PARAGRAPH and not _RUNS_ON(element):
                yield from ["".join(pieces), *asides]
                pieces, asides, in_code = [], [], []  # A field's end may have been deleted.
        elif tag == _BOX and element is not story:
            walk.skip_subtree()
            asides += _paragraphs(element, notes)
        elif tag in _NOTES.values() and (note := notes.get((tag, element.get(_ID)))) is not None:
            asides += _paragraphs(note, {})
        elif tag == _FIELD:
            kind = element.get(qn("w:fldCharType"))
            in_code[-1:] = {"begin": [*in_code[-1:], True], "separate": [False]}.get(kind, [])
        elif (tag in _TEXTS or tag in _CHARACTERS) and not any(in_code):
            pieces.append(_CHARACTERS.get(tag) or element.text or "")

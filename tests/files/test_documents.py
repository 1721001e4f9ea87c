"""Word, PDF and ZIP files give what their own programs show."""

import io
import unicodedata
import zipfile

import docx
import pypdf
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from fpdf import FPDF
from pypdf.generic import NameObject, read_object

from core.data.corpus import read_corpus
from core.errors import InputError, Notices
from core.files.table import read_tables
from core.options import CorpusSettings, FileSettings
from tests.fixtures import pdf_bytes

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)


def texts_of(path, content):
    path.write_bytes(content)
    return read_corpus([path], CorpusSettings(), Notices()).texts


def w(tag, *content, **attributes):
    written = "".join(f' w:{name}="{value}"' for name, value in attributes.items())
    return f"<w:{tag}{written}>{''.join(content)}</w:{tag}>"


def r(text, *properties):
    return w("r", w("rPr", *properties), f'<w:t xml:space="preserve">{text}</w:t>')


def p(*content):
    return w("p", *content)


def table(*rows):
    return w("tbl", *(w("tr", row) for row in rows))


def field(code, result):
    begin, separate, end = (
        w("r", w("fldChar", fldCharType=kind)) for kind in ("begin", "separate", "end")
    )
    return begin + code + separate + result + end


def code(text):
    return w("r", w("instrText", text))


def word_file(body, **notes):
    document, saved = docx.Document(), io.BytesIO()
    document.element.body[:0] = parse_xml(f"<w:body {NAMESPACES}>{body}</w:body>")
    for kind, content in notes.items():
        part = Part(
            PackURI(f"/word/{kind}.xml"),
            getattr(CONTENT_TYPE, f"WML_{kind.upper()}"),
            f"<w:{kind} {NAMESPACES}>{content}</w:{kind}>".encode(),
            document.part.package,
        )
        document.part.relate_to(part, getattr(RELATIONSHIP_TYPE, kind.upper()))
    document.save(saved)
    return saved.getvalue()


BOX = w("txbxContent", p(r("In the box")))
DRAWN = f'<mc:Choice Requires="v">{w("drawing", BOX)}</mc:Choice>'
FALLBACK = (
    f"<mc:Fallback>{w('pict', f'<v:shape><v:textbox>{BOX}</v:textbox></v:shape>')}</mc:Fallback>"
)
DELETED = w("del", w("r", w("delText", "never "), w("tab")))
MARK_DELETED = w("pPr", w("rPr", w("del")))
WORD_CASES = {
    "insertion": (p(r("shall "), w("ins", r("not ")), r("pay")), ["shall not pay"]),
    "deletion": (p(r("shall "), DELETED, w("ins", DELETED), r("pay")), ["shall pay"]),
    "move": (p(w("moveFrom", r("Soon ")), r("we pay"), w("moveTo", r(" soon"))), ["we pay soon"]),
    "joined paragraphs": (p(MARK_DELETED, r("We shall ")) + p(r("pay")), ["We shall pay"]),
    "deleted row": (
        table(w("tc", p(MARK_DELETED, r("Kept"))), w("trPr", w("del")) + w("tc", p(r("Gone"))))
        + p(r("After")),
        ["Kept", "After"],
    ),
    "content controls": (
        p(r("Pay "), w("sdt", w("sdtContent", r("Acme"))), w("smartTag", r(" today")))
        + w("sdt", w("sdtContent", p(r("Signed")))),
        ["Pay Acme today", "Signed"],
    ),
    "simple field": (p(r("Due "), w("fldSimple", r("1 May"), instr="DATE")), ["Due 1 May"]),
    "nested field": (
        p(r("Dear "), field(code("IF ") + field(code("REF sex"), r("f")), r("Madam")), r(",")),
        ["Dear Madam,"],
    ),
    "link": (p(r("See "), w("hyperlink", w("ins", r("the terms")), anchor="a")), ["See the terms"]),
    "nested table": (
        table(w("tc", p(r("Outer")), table(w("tc", p(w("ins", r("Inner"))))), p(r("Last")))),
        ["Outer", "Inner", "Last"],
    ),
    "text box": (
        p(r("Before "), w("r", f"<mc:AlternateContent>{DRAWN}{FALLBACK}</mc:AlternateContent>"))
        + p(r("One "), w("r", f"<mc:AlternateContent>{DRAWN}</mc:AlternateContent>"), r("two")),
        ["Before", "In the box", "One two", "In the box"],
    ),
    "hidden": (p(r("Shown"), r(" not", w("vanish")), r(" too", w("vanish", val=0))), ["Shown too"]),
    "breaks": (
        p(r("one"), w("r", w("br", type="page")), r("e"), w("r", w("noBreakHyphen")), r("mail")),
        ["one e-mail"],
    ),
    "ruby": (
        p(w("r", w("ruby", w("rt", r("とうきょう")), w("rubyBase", r("東京")))), w("dir", r("へ"))),
        ["東京へ"],
    ),
    "equation": (p(r("Let "), "<m:oMath><m:r><m:t>x=2</m:t></m:r></m:oMath>"), ["Let x=2"]),
}


@pytest.mark.parametrize("case", WORD_CASES)
def test_a_word_document_reads_as_with_its_changes_accepted(tmp_path, case):
    body, shown = WORD_CASES[case]
    assert texts_of(tmp_path / "a.docx", word_file(body)) == shown


def test_a_note_follows_the_paragraph_that_cites_it(tmp_path):
    footnote, gone = (w("r", w("footnoteReference", id=n)) for n in (1, 2))
    content = word_file(
        p(r("Pay"), footnote, w("del", gone), r(" now"))
        + p(r("End"), w("r", w("endnoteReference", id=1))),
        footnotes=w("footnote", p(r("In "), w("ins", r("euros"))), id=1)
        + w("footnote", p(r("Withdrawn")), id=2),
        endnotes=w("endnote", p(r("Sources")), id=1),
    )
    assert texts_of(tmp_path / "a.docx", content) == ["Pay now", "In euros", "End", "Sources"]


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("mainte-\nnance", "maintenance"),
        ("MAINTE-\nNANCE,", "MAINTENANCE,"),
        ("mainte\xad\nnance", "maintenance"),
        ("there-\nfore", "therefore"),
        ("hyperpara-\nmeters", "hyperparameters"),
        ("well-\nknown", "well-known"),
        ("state-of-\nthe-art", "state-of-the-art"),
        ("e-\nmail", "e-mail"),
        ("COVID-\n19", "COVID-19"),
        ("anti-\nZorbian", "anti-Zorbian"),
        ("GPU-\nbased", "GPU-based"),
        ("USB-\nKabel", "USB-Kabel"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("co-\noperate and co-operate", "co-operate and co-operate"),
        ("word-\nbench and wordbench", "wordbench and wordbench"),
    ],
)
def test_only_a_typesetters_hyphen_is_taken_out_of_a_pdf(tmp_path, broken, mended):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica")
    for number, line in enumerate(f"Please read about {broken} before lunch".split("\n")):
        pdf.text(10, 20 + 6 * number, line)
    texts = texts_of(tmp_path / "a.pdf", bytes(pdf.output()))
    assert " ".join(texts) == f"Please read about {mended} before lunch"


@pytest.mark.parametrize(
    ("pages", "word"),
    [
        (["The pump needs mainte-\n7", "nance every year"], "maintenance"),
        (["Wir müssen leider draußen war-\nten, sagte sie gestern"], "warten,"),
        (["Nous viendrons peut-\nêtre demain avec notre voiture"], "peut-être"),
    ],
)
def test_a_word_is_mended_across_pages_and_in_other_languages(tmp_path, pages, word):
    assert word in " ".join(texts_of(tmp_path / "a.pdf", pdf_bytes(*pages))).split()


def test_a_pdfs_ligatures_are_letters(tmp_path):
    writer = pypdf.PdfWriter(io.BytesIO(pdf_bytes("The oÿce has 9 m²")))
    for font in writer.pages[0]["/Resources"]["/Font"].values():
        glyphs = io.BytesIO(b"<< /BaseEncoding /WinAnsiEncoding /Differences [255 /ffi] >>")
        font.get_object()[NameObject("/Encoding")] = read_object(glyphs, None)
    writer.write(saved := io.BytesIO())
    assert "ﬃ" in pypdf.PdfReader(saved).pages[0].extract_text()
    assert texts_of(tmp_path / "a.pdf", saved.getvalue()) == ["The office has 9 m²"]


@pytest.mark.parametrize("cipher", ["RC4-128", "AES-128", "AES-256"])
def test_only_a_pdf_that_needs_a_password_to_open_is_refused(tmp_path, cipher):
    def locked(password):
        writer, saved = pypdf.PdfWriter(io.BytesIO(pdf_bytes("Not for print"))), io.BytesIO()
        writer.encrypt(password, "owner", permissions_flag=0, algorithm=cipher)
        writer.write(saved)
        return saved.getvalue()

    assert texts_of(tmp_path / "a.pdf", locked("")) == ["Not for print"]
    with pytest.raises(InputError, match="password"):
        texts_of(tmp_path / "a.pdf", locked("secret"))


class Unflagged(zipfile.ZipInfo):
    encoding = "utf-8"

    def _encodeFilenameFlags(self):
        return self.filename.encode(self.encoding), self.flag_bits


class FromDos(Unflagged):
    encoding = "cp437"


LITTER = """desktop.ini Grüße/Desktop.ini café/Thumbs.db café/a.txt~ café/a.txt:Zone.Identifier
    café/~WRL0001.tmp $RECYCLE.BIN/S-1/old.txt café/@eaDir/a.txt""".split()


@pytest.mark.parametrize(
    ("entry", "others"),
    [
        (Unflagged, []),
        (FromDos, []),
        (lambda name: Unflagged(unicodedata.normalize("NFD", name)), []),
        (lambda name: zipfile.ZipInfo(name.replace("/", "\\")), ["café/"]),
        (lambda name: zipfile.ZipInfo(f"./{name}"), [""]),
        (zipfile.ZipInfo, [*LITTER, "café/Icon\r"]),
    ],
    ids="unflagged dos decomposed backslashes dotted litter".split(),
)
def test_any_programs_zip_gives_the_same_names_and_labels(tmp_path, entry, others):
    with zipfile.ZipFile(tmp_path / "mail.zip", "w") as archive:
        for name in ["café/a.txt", "Grüße/é.txt", *others]:
            archive.writestr(entry(name), "some words")
    assert read_tables([tmp_path / "mail.zip"], FileSettings()).frame.to_numpy().tolist() == [
        ["Grüße/é.txt", "some words", "Grüße"],
        ["café/a.txt", "some words", "café"],
    ]

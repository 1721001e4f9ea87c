import bz2
import gzip
import textwrap
import zipfile

import docx
import pytest
from fpdf import FPDF

from core.data.corpus import read_corpus
from core.errors import InputError, Notices
from core.options import CorpusSettings

PARAGRAPHS = [
    f"The keeper of light number {number} climbed the stairs at dusk, as he had on every evening "
    "for thirty years. He trimmed the wick and wound the clockwork, and then he sat by the window "
    "and counted the boats that came home round the point before the weather turned."
    for number in range(4)
]
PLAIN = "\n".join(PARAGRAPHS).encode()


def read(*paths, **settings):
    notices = Notices()
    return read_corpus(paths, CorpusSettings(**settings), notices), notices


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", PLAIN),
        ("a.txt", PLAIN.decode().replace("\n", "\r\n\r\n").encode("utf-16")),
        ("a.txt", "\n\n".join(textwrap.fill(p, 70) for p in PARAGRAPHS).encode()),
        ("a.txt.gz", gzip.compress(PLAIN)),
        ("a.txt.bz2", bz2.compress(PLAIN)),
        ("a.md", PLAIN.replace(b"\n", b"\n\n").replace(b"wick", b"[**wick**](http://127.0.0.1)")),
        ("a.html", b"<script>x</script><p>" + PLAIN.replace(b"\n", b"</p><p>") + b"</p>"),
        ("a.csv", "\n".join(["id;body", *(f"{n};{p}" for n, p in enumerate(PARAGRAPHS))]).encode()),
        (
            "a.txt",
            "\n".join(["id\ttext", *(f"{n}\t{p}" for n, p in enumerate(PARAGRAPHS))]).encode(),
        ),
    ],
    ids="plain utf16 wrapped gzip bz2 markdown html table tabs".split(),
)
def test_any_way_of_saving_gives_the_same_texts(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name)[0].texts == PARAGRAPHS


def test_word_and_pdf_documents_give_every_word(tmp_path):
    document, pdf = docx.Document(), FPDF()
    pdf.add_page()
    pdf.set_font("helvetica")
    for paragraph in PARAGRAPHS:
        document.add_paragraph(paragraph)
        pdf.multi_cell(0, 8, paragraph, new_x="LMARGIN")
    document.save(tmp_path / "a.docx")
    pdf.output(tmp_path / "a.pdf")
    assert read(tmp_path / "a.docx")[0].texts == PARAGRAPHS
    assert " ".join(read(tmp_path / "a.pdf")[0].texts).split() == PLAIN.decode().split()


def test_the_layout_is_stated_and_can_be_overruled(tmp_path):
    wrapped = "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in PARAGRAPHS)
    (path := tmp_path / "book.txt").write_text(wrapped)
    assert "hard-wrapped" in read(path)[1].notes[0]
    assert read(path, layout="lines")[0].texts == list(filter(None, wrapped.split("\n")))


@pytest.mark.parametrize("packed", [False, True])
def test_a_bad_file_among_many_is_listed_and_the_rest_are_read(tmp_path, packed):
    files = {
        "a.txt": b"first text",
        "sub/b.txt": b"second text",
        "c.pdf": b"%PDF-",
        "d.txt.gz": b"cut",
        ".DS_Store": b"\0",
    }
    (tmp_path / "books/sub").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "books.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            (tmp_path / "books" / name).write_bytes(content)
    corpus, notices = read(tmp_path / ("books.zip" if packed else "books"))
    assert corpus.frame().to_numpy().tolist() == [
        ["a.txt", "first text"],
        ["sub/b.txt", "second text"],
    ]
    assert all(part in notices.warnings[0] for part in ("2 files", "c.pdf", "d.txt.gz"))


def test_blank_cells_are_counted_and_never_become_nan(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,text\n1,some words\n2,\n3,more words\n")
    corpus, notices = read(path)
    assert corpus.texts == ["some words", "more words"]
    assert "t.csv: 1 row without text." in notices.notes


def test_a_scanned_pdf_says_so(tmp_path):
    pdf = FPDF()
    pdf.add_page()
    pdf.output(tmp_path / "scan.pdf")
    with pytest.raises(InputError, match=r"scan\.pdf: it has no text.*OCR"):
        read(tmp_path / "scan.pdf")


def test_a_guess_of_utf16_is_stated(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(PLAIN.decode().encode("utf-16-le"))
    corpus, notices = read(path)
    assert corpus.texts == PARAGRAPHS
    assert "read as utf-16-le" in notices.notes[0].lower()

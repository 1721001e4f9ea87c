import pytest

from core.files.kinds import may_unpack
from core.files.source import Source

VECTORS = b"cat 0.1 0.2 0.3\ndog 0.4 0.5 0.6\n"


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.CSV", b"id,text", "delimited"),
        ("shop.xls", b"id\ttext", "delimited"),
        ("book.csv", b"PK\x03\x04", "workbook"),
        ("stored.xlsx", b"PAR1 PAR1", "parquet"),
        ("a.ndjson", b"{}", "json"),
        ("download", b"%PDF-1.7", "pdf"),
        ("a.docx", b"PK\x03\x04", "word"),
        ("a.odt", b"PK\x03\x04", "other document"),
        ("glove.txt", VECTORS, "vectors"),
        ("glove.txt", VECTORS.decode().encode("utf-16"), "vectors"),
        ("notes", b"It rained.", "text"),
    ],
)
def test_the_kind_of_a_file_follows_its_name_unless_its_bytes_show_another(name, data, kind):
    assert Source(name, data).kind == kind


def test_only_plain_text_is_sure_not_to_unpack():
    assert not may_unpack(b"id,text\n1,It rained.")
    assert all(map(may_unpack, (b"PK\x03\x04\x14\0", b"%PDF-1.7")))


@pytest.mark.parametrize("word", ["BMW", "MZ", "OTTO", "ID3"])
def test_text_that_opens_like_the_signature_of_a_binary_format_is_text(word):
    text = f"{word} sells well in Köln.\n"
    assert Source("a.txt", text.encode()).text(None, []) == text


def test_an_accent_far_into_a_file_decides_its_encoding():
    text = "plain words\n" * 30_000 + "café\n"
    assert Source("a.txt", text.encode()).text(None, []) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_chosen_encoding_drops_the_mark(encoding):
    """Excel's "CSV UTF-8" and Notepad's "UTF-16 LE" and "UTF-16 BE" all write one."""
    assert Source("a.csv", "\ufeffid,text".encode(encoding)).text(encoding, []) == "id,text"

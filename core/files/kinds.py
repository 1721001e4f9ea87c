"""What kind of file a name and its bytes make. Every format's signature is looked for here."""

import re
from pathlib import PurePosixPath
from typing import Literal

TableKind = Literal["delimited", "json", "parquet", "workbook", "feed"]
DocumentKind = Literal["pdf", "word", "markdown", "html"]
Kind = Literal[TableKind, DocumentKind, "text", "vectors", "other document", "archive"]

SUFFIXES: dict[Kind, frozenset[str]] = {
    "delimited": frozenset({".csv", ".tsv", ".tab"}),
    "json": frozenset({".json", ".jsonl", ".ndjson"}),
    "parquet": frozenset({".parquet"}),
    "workbook": frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}),
    "pdf": frozenset({".pdf"}),
    "word": frozenset({".docx"}),
    "markdown": frozenset({".md", ".markdown"}),
    "html": frozenset({".html", ".htm"}),
    "vectors": frozenset({".bin", ".vec", ".kv", ".model", ".pkl"}),
    "other document": frozenset({".doc", ".rtf", ".odt", ".epub", ".pages", ".pptx"}),
    "archive": frozenset({".zip", ".tar"}),
}
TABLES: tuple[Kind, ...] = ("delimited", "json", "parquet", "workbook", "feed")
DOCUMENTS: tuple[Kind, ...] = ("pdf", "word", "markdown", "html")

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # XLS, DOC, and any Office file that has a password.
PAGE_START = re.compile(r"\s*(<!doctype|<html|<\?xml|<table|%PDF)", re.IGNORECASE)
_FEED = re.compile(rb"<(rss|feed)\b[^>]*base\.google\.com/ns/")
MISTAKEN_FOR_VECTORS = {
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code if it were opened",
    ZIP: "a ZIP or a PyTorch checkpoint",
    rb"(?i)\s*<(!doctype|html|\?xml|head)": "a web page, probably from a failed download",
    rb"\xba\x16\x4f\x2f": "a whole fastText model",
    rb"version https://git-lfs": "a Git LFS pointer, not the file that it points to",
}
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|nan|-?inf")


def suffix_of(name: str, data: bytes) -> str:
    """Return a file's ending. A run stores a table as Parquet under the user's name for it."""
    is_parquet = data.startswith(b"PAR1") and data.endswith(b"PAR1")
    return ".parquet" if is_parquet else PurePosixPath(name).suffix.lower()


def kind_of(suffix: str, data: bytes) -> Kind:
    """Return the kind that the ending names, unless the bytes show another."""
    named: Kind = next((kind for kind in SUFFIXES if suffix in SUFFIXES[kind]), "text")
    if _FEED.search(data[:4000].replace(b"\0", b"")):
        return "feed"
    if named in TABLES:  # Exports are often misnamed: a workbook as .csv, or CSV as .xls.
        return "workbook" if is_workbook(data) else "delimited" if named == "workbook" else named
    if data.startswith(b"%PDF-"):
        return "pdf"
    return "vectors" if holds_vectors(suffix, data) else named


def is_workbook(data: bytes) -> bool:
    """Return whether a file that should be a table is packed as workbooks are."""
    return data.startswith((ZIP, OLD_OFFICE))


def is_utf16(data: bytes) -> bool:
    """Return whether a text file has the zeros that UTF-16 puts between ASCII letters."""
    return b"\0" in data[:2000]


def may_unpack(data: bytes) -> bool:
    """Return whether reading could take far more memory than the file's size suggests."""
    return b"\0" in data or b"%PDF" in data  # Packed formats hold zero bytes.


def holds_vectors(suffix: str, data: bytes) -> bool:
    """Return whether the first lines are each a word and as many numbers as the others."""
    head = data[:100_000].decode(errors="ignore").replace("\0", "")
    lines = [line for line in head.splitlines()[:8] if line.strip()]
    has_header = bool(lines) and re.fullmatch(r"\W*\d+\s+\d+\s*", lines[0]) is not None
    body = lines[has_header:][:5]
    widths = [trailing_numbers(line) for line in body]
    if not widths or min(widths) < 2 or suffix == ".tsv":
        return False
    return has_header or (max(widths) - min(widths) <= 1 and all("." in line for line in body))


def trailing_numbers(line: str) -> int:
    fields = line.split()[:0:-1]  # The first is the word, even if it looks like a number.
    return next((n for n, field in enumerate(fields) if not _FLOAT.fullmatch(field)), len(fields))

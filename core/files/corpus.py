"""Any files of text as a list of texts that remember their file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.errors import InputError, Notices, counted, some_of
from core.files import documents
from core.files.delimited import find_separator
from core.files.header import could_be_name, has_usual_name
from core.files.source import Source, open_sources
from core.files.table import TABLE_SUFFIXES, Table, parse_table
from core.files.vectors import is_vector_file
from core.files.wrapping import is_hard_wrapped, unwrap
from core.options import CorpusSettings, Settings

_UNREAD_FORMATS = frozenset({".doc", ".rtf", ".odt", ".epub", ".pages", ".pptx", ".zip", ".tar"})
_GUTENBERG_MARK = re.compile(r"\*\*\* ?(?:START|END) OF TH(?:E|IS) PROJECT GUTENBERG[^*]*\*\*\*")


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    files: list[tuple[str, int]]  # Each file's name, and how many of the texts are its own.
    column: str | None = None  # The column of texts, if all its tables have the same one.

    @property
    def name(self) -> str:
        return some_of((name for name, _ in self.files), shown=2)

    def frame(self) -> pd.DataFrame:
        names, sizes = zip(*self.files, strict=True)
        numbers, distinct = pd.factorize(pd.Index(names))
        file = pd.Categorical.from_codes(np.repeat(numbers, sizes), distinct)
        return pd.DataFrame({"file": file, "text": self.texts})

    def preview(self, rows: int = 50) -> pd.DataFrame:
        """The start of texts from all through the corpus."""
        ends = np.cumsum([size for _, size in self.files])
        places = np.unique(np.linspace(0, len(self.texts) - 1, rows).astype(int))
        files = [self.files[number][0] for number in np.searchsorted(ends, places, side="right")]
        return pd.DataFrame({"file": files, "text": [self.texts[n][:300] for n in places]})


class Part(NamedTuple):
    """A file's texts, or some of a large file's."""

    input: str  # The file, folder or ZIP that the user gave.
    file: str
    texts: list[str]
    groups: list[str]  # Each text's cell in the group column, if there is one.
    column: str | None = None  # The column of texts, if the file is a table.


def read_corpus(
    paths: Sequence[Path], settings: CorpusSettings, notices: Notices, *, keep_blank: bool = False
) -> Corpus:
    parts = list(corpus_parts(paths, settings, notices, keep_blank=keep_blank))
    by_file = groupby(parts, lambda part: (part.input, part.file))
    files = [(file, sum(len(part.texts) for part in own)) for (_, file), own in by_file]
    columns = {part.column for part in parts} - {None}
    texts = [text for part in parts for text in part.texts]
    return Corpus(texts, files, columns.pop() if len(columns) == 1 else None)


def corpus_parts(
    paths: Sequence[Path],
    settings: CorpusSettings,
    notices: Notices,
    group_column: str | None = None,
    *,
    keep_blank: bool = False,
) -> Iterator[Part]:
    """A file inside a folder or ZIP that cannot be read is listed, and the others go on."""
    reader, has_text = TextReader(settings, notices, group_column), False
    skipped: list[InputError] = []
    for source in open_sources(paths, skipped, in_pieces=is_plain_text):
        try:
            reader.groups, reader.column = [], None
            found = [text.strip() for text in reader.texts(source)]
            if not any(found):
                raise no_text(source.name)
        except InputError as problem:
            if not source.bundled:
                raise
            skipped.append(problem)
            continue
        if group_column and not reader.groups:
            reader.note("There is no group column in", source.name)
        has_text, kept = True, [True] * len(found) if keep_blank else found
        texts, groups = (list(compress(cells, kept)) for cells in (found, reader.groups))
        yield Part(source.given, source.name, texts, groups, reader.column)
    if not has_text:
        raise skipped[0]
    list_skipped(skipped, notices)
    for how, names in reader.treatments.items():
        notices.notes.append(f"{how} {some_of(dict.fromkeys(names))}.")


def no_text(name: str) -> InputError:
    return InputError(name, "it holds no text", "Check that it is the right file.")


def list_skipped(skipped: Sequence[InputError], notices: Notices) -> None:
    if skipped:
        causes = some_of((f"{problem.subject}, as {problem.cause}" for problem in skipped), 20)
        notices.warnings.append(f"Left out {counted(len(skipped), 'file')}: {causes}.")


def is_plain_text(start: Source) -> bool:
    """Whether a file that starts so can be read a piece at a time. UTF-16 cannot."""
    if start.suffix not in ("", ".txt", ".text", ".tokens") or b"\0" in start.data[:2000]:
        return False
    opening = start.data[:20_000].decode(errors="ignore")
    return not (
        opening.startswith("%PDF-") or is_vector_file(start) or is_table_in_disguise(opening)
    )


def table_in(source: Source, settings: Settings) -> Table | None:
    """The table that a file holds, or None if it holds prose or is a document."""
    if source.suffix in TABLE_SUFFIXES:
        return parse_table(source, settings)
    is_other = source.suffix in documents.SUFFIXES | _UNREAD_FORMATS or documents.is_pdf(source)
    if is_other or settings.tokenizer == "spaces" or b"\t" not in source.data[:80_000]:
        return None
    if is_vector_file(source) or not is_table_in_disguise(source.text(settings.encoding, [])):
        return None
    return parse_table(source, settings)


class TextReader:
    def __init__(
        self, settings: CorpusSettings, notices: Notices, group_column: str | None = None
    ) -> None:
        self.settings, self.notices, self.group_column = settings, notices, group_column
        self.groups: list[str] = []  # Of the table last read.
        self.column: str | None = None  # Its column of texts.
        self.treatments: dict[str, list[str]] = {}  # What was done, and to which files.

    def texts(self, source: Source) -> list[str]:
        if source.suffix in _UNREAD_FORMATS:
            cause = f"{source.suffix} files cannot be read here"
            raise InputError(source.name, cause, "Save it as text, DOCX or PDF.")
        if (table := table_in(source, self.settings)) is not None:
            return self._column(table)
        if is_vector_file(source):
            cause = "it holds word vectors or a model, not text"
            raise InputError(source.name, cause, "Give it to the word-vector task on its own.")
        if source.suffix == ".docx":
            return _tidy(documents.docx_paragraphs(source))
        if documents.is_pdf(source):
            pages = documents.pdf_pages(source)
            if blank := [number for number, page in enumerate(pages, 1) if not page.strip()]:
                self.notices.notes.append(f"{source.name}: no text on page {some_of(blank)}.")
            return self._plain(source.name, "\n".join(page.strip("\n") for page in pages))

        text = source.text(self.settings.encoding, self.notices.notes)
        if source.suffix in {".md", ".markdown"}:
            return _tidy(documents.markdown_paragraphs(text))
        if source.suffix in {".html", ".htm"}:
            return _tidy(documents.html_paragraphs(text))
        return self._plain(source.name, text)

    def _column(self, table: Table) -> list[str]:
        column = self.column = table.text_column(self.settings.text_column)
        texts = table.frame[column].tolist()
        if self.group_column:
            self.groups = table.frame[table.column(self.group_column)].tolist()
        self.notices.notes += table.notes
        self.note(f"The text is the column “{column}” of", table.name)
        if blank := texts.count(""):
            self.notices.notes.append(f"{table.name}: {counted(blank, 'row')} without text.")
        return texts

    def _plain(self, name: str, text: str) -> list[str]:
        if "PROJECT GUTENBERG" in text and len(parts := _GUTENBERG_MARK.split(text)) == 3:
            self.note("Project Gutenberg's header and licence were left out of", name)
            text = parts[1]
        layout = self.settings.layout
        may_guess = layout == "auto" and self.settings.tokenizer != "spaces"
        if layout == "wrapped" or (may_guess and is_hard_wrapped(text)):
            self.note("Read as hard-wrapped prose, a text for each paragraph:", name)
            return unwrap(text)
        self.note("Read as a text for each line:", name)
        return text.removesuffix("\n").split("\n")

    def note(self, treatment: str, name: str) -> None:
        self.treatments.setdefault(treatment, []).append(name)


def is_table_in_disguise(text: str) -> bool:
    """Excel saves tab-separated tables as .txt."""
    top = text[:20_000].split("\n")[:5]
    header = next((line.split("\t") for line in top if "\t" in line.strip()), None)
    if header is None or find_separator(text) != "\t":
        return False
    return has_usual_name(header) or all(cell.strip() and could_be_name(cell) for cell in header)


def _tidy(paragraphs: list[str]) -> list[str]:
    return [" ".join(words) for paragraph in paragraphs if (words := paragraph.split())]

"""Any files of text as a list of texts that remember their file."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from core.data.columns import guess_text_column
from core.errors import InputError, Notices, counted, some_of
from core.files import documents, kinds
from core.files.delimited import is_tab_separated
from core.files.source import Source, open_sources
from core.files.table import Table, parse_table
from core.files.wrapping import is_hard_wrapped, unwrap
from core.options import CorpusSettings, Settings

_Read = TypeVar("_Read")
_GUTENBERG_MARK = re.compile(r"\*\*\* ?(?:START|END) OF TH(?:E|IS) PROJECT GUTENBERG[^*]*\*\*\*")


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    files: list[tuple[str, int]]  # Each file's name, and how many of the texts come from it.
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
        ends = np.cumsum([size for _, size in self.files])
        places = np.unique(np.linspace(0, len(self.texts) - 1, rows).astype(int))
        files = [self.files[number][0] for number in np.searchsorted(ends, places, side="right")]
        return pd.DataFrame({"file": files, "text": [self.texts[n][:300] for n in places]})


class FileTexts(NamedTuple):
    """Holds the texts of one file, or of one piece of a large file."""

    input: str  # The file, folder or ZIP that the user gave.
    file: str
    texts: list[str]
    groups: list[str]  # Each text's cell in the group column, if there is one.
    column: str | None = None  # The column of texts, if the file is a table.


def read_corpus(paths: Sequence[Path], settings: CorpusSettings, notices: Notices) -> Corpus:
    parts = list(corpus_parts(paths, settings, notices))
    by_file = groupby(parts, lambda part: (part.input, part.file))
    files = [(file, sum(len(part.texts) for part in pieces)) for (_, file), pieces in by_file]
    columns = {part.column for part in parts} - {None}
    texts = [text for part in parts for text in part.texts]
    return Corpus(texts, files, columns.pop() if len(columns) == 1 else None)


def corpus_parts(
    paths: Sequence[Path],
    settings: CorpusSettings,
    notices: Notices,
    group_column: str | None = None,
) -> Iterator[FileTexts]:
    """Yield each file's texts that are not blank."""
    reader = TextReader(settings, notices)

    def without_blanks(source: Source) -> FileTexts:
        part = reader.part(source, group_column)
        if not any(texts := [text.strip() for text in part.texts]):
            raise no_text(source.name)
        if group_column and not part.groups:
            reader.note("There is no group column in", source.name)
        return part._replace(texts=[*filter(None, texts)], groups=[*compress(part.groups, texts)])

    yield from read_each(paths, without_blanks, notices)
    for how, names in reader.treatments.items():
        notices.notes.append(f"{how} {some_of(dict.fromkeys(names))}.")


def read_each(
    paths: Sequence[Path], read: Callable[[Source], _Read], notices: Notices
) -> Iterator[_Read]:
    """Yield what `read` makes of each file. An unreadable one in a folder or ZIP is only listed."""
    skipped, has_read = list[InputError](), False
    for source in open_sources(paths, skipped, in_pieces=is_plain_text):
        try:
            yield read(source)
            has_read = True
        except InputError as problem:
            if not source.is_in_folder:
                raise
            skipped.append(problem)
    if not has_read:
        raise skipped[0]
    list_skipped(skipped, notices)


def no_text(name: str) -> InputError:
    return InputError(name, "it holds no text", "Check that it is the right file.")


def list_skipped(skipped: Sequence[InputError], notices: Notices) -> None:
    if skipped:
        causes = some_of((f"{problem.subject}, as {problem.cause}" for problem in skipped), 20)
        notices.warnings.append(f"Left out {counted(len(skipped), 'file')}: {causes}.")


def is_plain_text(start: Source) -> bool:
    """Return whether a file that starts like this can be read in pieces. UTF-16 cannot."""
    if start.suffix not in ("", ".txt", ".text", ".tokens") or kinds.is_utf16(start.data):
        return False
    opening = start.head(20_000).decode(errors="ignore")
    return start.kind == "text" and not is_tab_separated(opening)


def table_in(source: Source, settings: Settings) -> Table | None:
    """Return the table that a file holds, or None if it holds prose or is a document."""
    may_be_table = source.kind == "text" and settings.tokenizer != "spaces"
    has_tabs = may_be_table and b"\t" in source.head(80_000)
    if source.is_table or (has_tabs and is_tab_separated(source.text(settings.encoding, []))):
        return parse_table(source, settings)
    return None


class TextReader:
    def __init__(self, settings: CorpusSettings, notices: Notices) -> None:
        self.settings, self.notices = settings, notices
        self.treatments: dict[str, list[str]] = {}  # What was done, and to which files.

    def texts(self, source: Source) -> list[str]:
        return self.part(source).texts

    def part(self, source: Source, group_column: str | None = None) -> FileTexts:
        if (table := table_in(source, self.settings)) is None:
            return FileTexts(source.given, source.name, self._prose(source), [])
        column = guess_text_column(table, self.settings.text_column)
        texts = table.frame[column].tolist()
        groups = table.frame[table.column(group_column)].tolist() if group_column else []
        self.notices.notes += table.notes
        self.note(f"The text is the column “{column}” of", table.name)
        if blank := texts.count(""):
            self.notices.notes.append(f"{table.name}: {counted(blank, 'row')} without text.")
        return FileTexts(source.given, source.name, texts, groups, column)

    def _prose(self, source: Source) -> list[str]:
        if source.kind in ("other document", "archive"):
            cause = f"{source.suffix} files cannot be read here"
            raise InputError(source.name, cause, "Save it as text, DOCX or PDF.")
        if source.kind == "vectors":
            cause = "it holds word vectors or a model, not text"
            raise InputError(source.name, cause, "Give it to the word-vector task on its own.")
        if source.kind == "word":
            from core.files import word

            return word.paragraphs(source)
        if source.kind == "pdf":
            pages = documents.pdf_pages(source, self.notices.notes)
            return self._plain(source.name, "\n".join(page.strip("\n") for page in pages))
        text = source.text(self.settings.encoding, self.notices.notes)
        if source.kind == "markdown":
            return documents.markdown_paragraphs(text)
        if source.kind == "html":
            return documents.html_paragraphs(text)
        return self._plain(source.name, text)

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

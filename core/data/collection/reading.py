"""Files and tables as documents."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pandas as pd

from core.data.collection.columns import document_columns, trained_columns
from core.data.collection.documents import PASSAGE_COLUMNS, Collection
from core.data.collection.languages import NO_LANGUAGE, guess_language
from core.data.collection.passages import cut
from core.data.collection.rows import Detail, UncutPassage, is_kept, rows_of, stored_rows, table_ids
from core.data.collection.settings import CollectionSettings
from core.data.corpus import TextReader, list_skipped, no_text
from core.errors import InputError, Notices, counted, some_of
from core.files import documents, kinds
from core.files.delimited import is_tab_separated
from core.files.source import Source, check_row_count, open_sources
from core.files.table import Table, parse_table
from core.files.wrapping import is_hard_wrapped, unwrap
from core.text.tokenizer import Tokenizer

_BEIR_ROLES = {
    "files": r"corpus\.\w+",
    "queries": r"queries\.\w+",
    "labels": r"qrels[^/]*|qrels/[^/]+",
    "links": r"links\.\w+",
}
_ID_AND_TEXT = re.compile(r"\S*\d\S*\t")


def sources_by_role(paths: Sequence[Path], skipped: list[InputError]) -> dict[str, list[Source]]:
    """Sort the files into the roles of a BEIR data set. In any other layout all are "files"."""
    sources = list(open_sources(paths, skipped))
    by_role = {
        role: [s for s in sources if re.search(rf"(^|/)({pattern})$", s.name, re.IGNORECASE)]
        for role, pattern in _BEIR_ROLES.items()
    }
    by_role["files"] = [s for s in by_role["files"] if s.is_table]
    home = {PurePosixPath(source.name).parent for source in by_role["files"]}
    by_role["queries"] = [s for s in by_role["queries"] if PurePosixPath(s.name).parent in home]
    if not by_role["files"] or not (by_role["queries"] or by_role["labels"]):
        return {"files": sources}
    taken = {source.name for found in by_role.values() for source in found}
    remedy = "Put its documents in the corpus file."
    others = (source.name for source in sources if source.name not in taken)
    skipped += (InputError(name, "it is no part of BEIR's layout", remedy) for name in others)
    return by_role


@dataclass(frozen=True)
class ParsedCollection:
    collection: Collection
    guesses: dict[str, str]  # Settings that were worked out from the files.
    tables: list[Table]  # The user's tables, if every document is a row of one.


def read_collection(
    sources: Sequence[Source | Table],
    settings: CollectionSettings,
    notices: Notices,
    skipped: list[InputError],
    *,
    is_applied: bool = False,
) -> ParsedCollection:
    """Read files as documents. One unreadable file among several is only listed, unless it is a
    table that a trained model is applied to: its rows would be missing from the result."""
    reader = _Reader(settings, notices, len(sources) + len(skipped) > 1, is_applied)
    parts, details = [], []
    for source in sources:
        try:
            file_parts, file_details = reader.rows(source)
        except InputError as problem:
            if is_applied and isinstance(source, Source) and source.is_table:
                raise
            skipped.append(problem)
            continue
        parts += file_parts
        details += file_details
    if not parts:
        raise skipped[0]
    list_skipped(skipped, notices)
    passages = [
        (*about, passage) for *about, text in parts for passage in cut(text, settings.passage_words)
    ]
    check_row_count(some_of((source.name for source in sources), 2), len(passages))
    collection = Collection.of(pd.DataFrame(passages, columns=PASSAGE_COLUMNS), details)
    if empty := int((~collection.has_text.groupby(collection.passages["id"]).any()).sum()):
        notices.notes.append(f"Kept {counted(empty, 'document')} without text.")
    language = _language(collection, settings, notices)
    are_rows = sum(len(table.frame) for table in reader.tables) == len(details)
    return ParsedCollection(
        collection, reader.columns | {"language": language}, reader.tables * are_rows
    )


class _Reader:
    def __init__(
        self, settings: CollectionSettings, notices: Notices, is_many: bool, is_applied: bool
    ) -> None:
        self.is_applied = is_applied
        self.settings, self.notices, self.is_many = settings, notices, is_many
        self.by_file = settings.documents == "files" or (settings.documents == "auto" and is_many)
        self.columns: dict[str, str] = {}  # The role of each column in the first table.
        self.tables: list[Table] = []
        self._ids: set[str] = set()

    def rows(self, source: Source | Table) -> tuple[list[UncutPassage], list[Detail]]:
        if isinstance(source, Table):
            return self._of_table(source)
        if self._is_table(source):
            return self._of_table(parse_table(source, self.settings))
        pages = self._pages(source)
        if not any(text.strip() for _, text in pages):
            raise no_text(source.name)
        path = PurePosixPath(source.name)
        about = {"file": source.name} | ({"folder": path.parent.name} if path.parent.name else {})
        if self.by_file:
            (name,) = self._unique_ids([source.name], source.given)
            title = path.stem.replace("_", " ")
            return [(name, title, "", source.name, *page) for page in pages], [(name, about)]
        texts = [(page, text) for page, whole in pages for text in self._parts(source, whole)]
        numbered = [(n, page, text) for n, (page, text) in enumerate(texts, 1) if text.strip()]
        ids = self._unique_ids([str(n) for n, _, _ in numbered], source.name, is_row_number=True)
        parts = [(i, "", "", source.name, *row[1:]) for i, row in zip(ids, numbered, strict=True)]
        return parts, [(part[0], about | {"text": part[-1]}) for part in parts]

    def _is_table(self, source: Source) -> bool:
        if source.suffix not in ("", ".txt") or b"\t" not in source.head(20_000):
            return source.is_table
        text = source.text(self.settings.encoding, [])
        lines = filter(str.strip, text[:100_000].split("\n")[:-1] or [""])
        return is_tab_separated(text) or all(_ID_AND_TEXT.match(line) for line in lines)

    def _pages(self, source: Source) -> list[tuple[int, str]]:
        """Return the numbered pages that have text. A file without pages is all page 0."""
        if source.kind != "pdf":
            return [(0, "\n".join(TextReader(self.settings, self.notices).texts(source)))]
        pages = enumerate(documents.pdf_pages(source, self.notices.notes), 1)
        return [(number, "\n".join(unwrap(text))) for number, text in pages if text.strip()]

    def _parts(self, source: Source, text: str) -> list[str]:
        is_by_line = self.settings.layout == "lines" or (
            self.settings.layout == "auto"
            and source.kind not in kinds.DOCUMENTS
            and not is_hard_wrapped(source.text(self.settings.encoding, []))
        )
        self.notices.notes.append(
            f"Each {'line' if is_by_line else 'passage'} of {source.name} is a document."
        )
        return text.split("\n") if is_by_line else cut(text, self.settings.passage_words)

    def _of_table(self, table: Table) -> tuple[list[UncutPassage], list[Detail]]:
        if is_kept(table) and not self.is_applied:
            kept = table.as_written()  # Its text is plain already, whatever tags it speaks of.
            return stored_rows(kept.assign(id=self._unique_ids(kept["id"].tolist(), table.name)))
        columns = (trained_columns if self.is_applied else document_columns)(table, self.settings)
        if ids := table_ids(table, columns, self.settings.repeated_ids, self.notices):
            ids = self._unique_ids(ids, table.name)
        else:
            numbers = [str(n + 1) for n in range(len(table.frame))]
            ids = self._unique_ids(numbers, table.name, is_row_number=True)
        rows = rows_of(table, columns, ids, self.notices)
        self.columns = self.columns or columns
        self.tables.append(table)
        return rows

    def _unique_ids(self, ids: list[str], file: str, *, is_row_number: bool = False) -> list[str]:
        """Put the file's name before each id that another file has, or may have."""
        if is_row_number and self.is_many:
            ids = [f"{file}#{id_}" for id_ in ids]
        while not self._ids.isdisjoint(ids):
            taken = some_of(dict.fromkeys(name for name in ids if name in self._ids))
            ids = [f"{file}/{id_}" if id_ in self._ids else id_ for id_ in ids]
            self.notices.warnings.append(
                f"Another file has these ids too, so in {file} they start with its name: {taken}."
            )
        self._ids.update(ids)
        return ids


def _language(collection: Collection, settings: CollectionSettings, notices: Notices) -> str:
    if settings.language != "auto":
        return settings.language
    language = guess_language(sample_words(collection.texts))
    notices.notes.append(
        "The language was not recognised, so words are matched without stemming."
        if language == NO_LANGUAGE
        else f"The language seems to be {language.capitalize()}."
    )
    return language


def sample_words(texts: Sequence[str]) -> list[str]:
    spread: Iterable[str] = texts[:: 1 + len(texts) // 300]
    return Tokenizer(punctuation=False)(" ".join(text[:600] for text in spread))

"""Any files as a few tables, each read by the reader that a task would use."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal

import pandas as pd

from core.data.corpus import TextReader, list_skipped, no_text, table_in
from core.errors import InputError, Notices, counted
from core.files.source import Source, open_sources
from core.files.table import Table, stack
from core.files.vectors import is_vector_file, parse_vectors
from core.files.workbook.sheets import Workbook
from core.options import CorpusSettings
from core.tasks.classify.reading.columns import texts_of
from core.tasks.classify.reading.line_files import table_of_lines
from core.tasks.search.formats.squad import is_squad, read_squad
from core.tasks.tag.formats.conll import SUFFIXES
from core.tasks.tag.formats.token_files import TOKEN, TokenFile, read_tokens
from core.tasks.tag.options import TagSettings

Shape = Literal["table", "labelled lines", "questions", "tagged", "vectors", "prose", "documents"]

_UNITS: dict[Shape, str] = {
    "table": "row",
    "labelled lines": "line",
    "questions": "passage",
    "tagged": "sentence",
    "vectors": "word",
    "prose": "text",
    "documents": "document",
}
_MOST_APART = 4  # More files than this are one table, if their columns are alike.
_OPENING = 30_000  # Characters.


@dataclass(frozen=True)
class Part:
    shape: Shape
    table: Table
    given: str  # The file, folder or ZIP that it came in.
    counts: dict[str, int] = field(default_factory=dict)  # Besides its rows.
    tags: pd.Series | None = None  # Each token's, in a tagged file.

    @property
    def unit(self) -> str:
        return _UNITS[self.shape]


@dataclass(frozen=True)
class Contents:
    parts: list[Part]
    notices: Notices
    sheets: list[str]  # Those of a lone workbook, if it has several.
    sheet: str | None  # The one of them that was read.


def read_contents(paths: Sequence[Path], sheet: str | None = None) -> Contents:
    notices, skipped = Notices(), list[InputError]()
    sources = list(open_sources(paths, skipped))
    if len(sources) == 1 and sources[0].kind == "workbook":
        return _of_workbook(sources[0], sheet)
    reader, parts = TextReader(CorpusSettings(), notices), []
    for source in sources:
        try:
            parts.append(_part_of(source, reader))
        except InputError as problem:
            if not source.is_in_folder:
                raise
            skipped.append(problem)
    if not parts:
        raise skipped[0]
    list_skipped(skipped, notices)
    if sum(part.shape == "prose" for part in parts) == 1:
        notices.notes += [f"{how} {names[0]}." for how, names in reader.treatments.items()]
    return Contents(_gathered(parts), notices, [], None)


def _of_workbook(source: Source, sheet: str | None) -> Contents:
    """Read the chosen sheet, or else the one that is meant, or else the first that has a table."""
    sheets, refusals = list(Workbook(source).visible), []
    others = sheets if len(sheets) > 1 else []
    for name in [sheet] if sheet in others else [None, *others]:
        reader = TextReader(CorpusSettings(sheet=name), Notices())
        try:
            part = _part_of(source, reader)
        except InputError as problem:
            refusals.append(problem)
        else:
            read = name or (part.table.origin.sheet if part.table.origin else None)
            return Contents([part], reader.notices, others, read if others else None)
    if sheet in others:  # The user must still be able to choose another.
        contents = _of_workbook(source, None)
        contents.notices.warnings.append(f"The sheet “{sheet}” cannot be shown. {refusals[0]}")
        return contents
    raise refusals[-1]


def _part_of(source: Source, reader: TextReader) -> Part:
    name, notices, sheet = source.name, reader.notices, reader.settings.sheet

    def part(shape: Shape, **columns: Sequence[object]) -> Part:
        return Part(shape, Table(name, pd.DataFrame(columns, dtype="str")), source.given)

    if not source.is_structured and is_vector_file(source):
        vectors = parse_vectors(source, notices)
        dimensions = {"dimensions": vectors.matrix.shape[1]}
        return replace(part("vectors", word=vectors.words), counts=dimensions)
    if is_squad(source):
        questions = read_squad(source)
        titles = {question.passage: question.title for question in questions}
        passages = part("questions", title=list(titles.values()), text=list(titles))
        return replace(passages, counts={"questions": len(questions)})
    if source.kind in ("text", "delimited"):
        if lines := table_of_lines(source, None):
            notices.notes += lines.notes
            texts = list(map(str, texts_of(lines, "text", ())))
            return part("labelled lines", text=texts, label=lines.frame["label"].tolist())
        if source.suffix in SUFFIXES or _opens_with_tags(source):
            return _tagged(source, read_tokens(source, TagSettings(), notices))
    if table := table_in(source, reader.settings):
        if source.is_structured and TOKEN.find(table):
            with suppress(InputError):
                if _is_tagged(file := read_tokens(source, TagSettings(sheet=sheet), Notices())):
                    notices.notes += table.notes
                    return _tagged(source, file)
        notices.notes += table.notes
        return Part("table", table, source.given)
    if not (texts := [text.strip() for text in reader.texts(source) if text.strip()]):
        raise no_text(name)
    return part("prose", text=texts)


def _opens_with_tags(source: Source) -> bool:
    """Try the tagger's reader on the first lines, which spares it the whole of a long book."""
    text = source.text(None, [])
    opening = text if len(text) <= _OPENING else text[:_OPENING].rpartition("\n")[0]
    with suppress(InputError):
        start = Source(source.name, opening.encode("utf-8-sig"))
        return _is_tagged(read_tokens(start, TagSettings(), Notices()))
    return False


def _is_tagged(file: TokenFile) -> bool:
    """That reader takes almost any table, so ask for sentences of single words with few tags."""
    if file.table.has_header and not TOKEN.find(file.original):
        return False
    tokens, tags = (file.table.frame[name] for name in (file.token_column, file.tag_column(None)))
    sentences = sum(file.starts_sentence)
    are_words = tokens.str.contains(" ").mean() < 0.05 and tokens.str.isdecimal().mean() < 0.5
    has_few_tags = 1 < tags.nunique() <= min(len(tags) / 3, tokens.nunique())
    return bool(are_words and has_few_tags and 1 < sentences <= len(tokens) / 2)


def _tagged(source: Source, file: TokenFile) -> Part:
    tags = file.table.frame[file.tag_column(None)]
    texts = [" ".join(tokens) for tokens in file.sentences(file.token_column)]
    frame = pd.DataFrame({"text": texts}, dtype="str")
    table = Table(source.name, frame, origin=file.original.origin)
    return Part("tagged", table, source.given, {"tokens": len(tags), "tags": tags.nunique()}, tags)


def _gathered(parts: list[Part]) -> list[Part]:
    """Make documents of several files of prose, and one table of many that are alike."""
    prose, tables = ([p for p in parts if p.shape == shape] for shape in ("prose", "table"))
    # Two files with as many lines may be translations, so each is described by itself.
    are_aligned = len(parts) == len(prose) == 2 and len({len(p.table.frame) for p in prose}) == 1
    if len(prose) > 1 and not (are_aligned and len(prose[0].table.frame) >= 20):
        parts = [_documents(prose), *(part for part in parts if part.shape != "prose")]
    if len(tables) > _MOST_APART:
        with suppress(InputError):
            table = replace(stack([p.table for p in tables]), name=counted(len(tables), "table"))
            others = (part for part in parts if part.shape != "table")
            parts = [Part("table", table, tables[0].given), *others]
    return parts


def _documents(files: list[Part]) -> Part:
    names = [file.table.name for file in files]
    columns = {"file": names, "text": ["\n".join(file.table.frame["text"]) for file in files]}
    if len(set(folders := [PurePosixPath(name).parent.name for name in names])) > 1:
        columns["folder"] = folders
    table = Table(counted(len(files), "document"), pd.DataFrame(columns, dtype="str"))
    return Part("documents", table, files[0].given)

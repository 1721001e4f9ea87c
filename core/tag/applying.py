"""Tagging whole files. Tokens gain a last column, and texts a column for each type of span."""

from pathlib import Path

import numpy as np
import pandas as pd

from core.catalogue import CorpusSettings
from core.errors import InputError
from core.files.atomic import write_text
from core.files.corpus import TextReader, is_table_in_disguise
from core.files.source import Source, open_sources
from core.files.table import TABLE_SUFFIXES, Table, parse_table
from core.files.write import with_columns, write_table
from core.remarks import Remarks
from core.tag import conll
from core.tag.catalogue import TagSettings
from core.tag.reading import TOKEN_NAMES, TokenFile, read_tokens
from core.tag.texts import has_spans, span_columns, tag_texts
from core.task import Trained
from core.text.tokenizer import Tokenizer

# What the table carries with it: the result as CoNLL, and whether the input was that too.
_AS_CONLL, _WAS_CONLL = "as_conll", "was_conll"
_DOCUMENTS = (".pdf", ".docx", ".md", ".html", ".htm")
_NEARLY_ALL = 0.9


def tag_files(
    trained: Trained, files: tuple[Path, ...], settings: TagSettings, remarks: Remarks
) -> pd.DataFrame:
    parts = [
        _with_tags(trained, _tokens(source, settings, remarks))
        if _holds_tokens(source, settings)
        else _with_spans(trained, _texts(source, settings, remarks), settings)
        for source in open_sources(files)
    ]
    table = pd.concat(parts, ignore_index=True).fillna("")
    table.attrs = {
        _AS_CONLL: "\n".join(part.attrs[_AS_CONLL] for part in parts),
        _WAS_CONLL: all(part.attrs[_WAS_CONLL] for part in parts),
    }
    return table


def write(table: pd.DataFrame, to: Path) -> None:
    suffix = to.suffix.lower()
    if (
        suffix in conll.SUFFIXES
        or not suffix
        or (table.attrs[_WAS_CONLL] and suffix in (".txt", ".tsv"))
    ):
        write_text(to, table.attrs[_AS_CONLL])
    else:
        write_table(pd.DataFrame(dict(table.items())), to)  # Or Parquet would keep what it carries.


def _holds_tokens(source: Source, settings: TagSettings) -> bool:
    if settings.layout != "auto" or source.suffix in conll.SUFFIXES:
        return settings.layout != "texts"
    if source.suffix in _DOCUMENTS or settings.text_column:
        return False
    if source.suffix in TABLE_SUFFIXES - {".tsv", ".tab"}:
        table = parse_table(source, settings)
        named = filter(None, map(table.find, TOKEN_NAMES))
        is_listed = any(table.frame[name].iloc[0].startswith("[") for name in named)
        return is_listed or not _running_texts(table)
    lines = source.text(settings.encoding, [])[:100_000].strip().split("\n")
    filled = [line for line in lines if line.strip() and not line.startswith("# ")] or lines
    rows = [conll.cells_of(line) for line in filled]
    widths = pd.Series(map(len, rows)).value_counts(normalize=True)
    if widths.iloc[0] < _NEARLY_ALL or np.mean([" " in "".join(own) for own in rows]) > 0.1:
        return False
    has_sentences = 0 < len(lines) - len(rows) < len(rows) / 2  # And is not just double-spaced.
    return widths.index[0] == 1 or "\t" in filled[0] or has_sentences


def _running_texts(table: Table) -> list[str]:
    """The columns with several words in a cell, and not the same in every row of a sentence."""

    def is_running(cells: pd.Series) -> bool:
        cells = cells[cells != ""].head(500)
        is_long = cells.str.contains(r"[^\W\d]\S* +\S*[^\W\d]") | (cells.map(_unspaced_words) > 1)
        return bool(is_long.mean() > 1 - _NEARLY_ALL and (cells != cells.shift()).mean() > 0.5)

    return [name for name in table.columns if is_running(table.frame[name])]


def _unspaced_words(cell: str) -> int:
    return 0 if cell.isascii() else len(Tokenizer(punctuation=False)(cell))


def _text_column(table: Table, settings: TagSettings) -> str:
    return table.text_column(settings.text_column, _running_texts(table) or None)


def _tokens(source: Source, settings: TagSettings, remarks: Remarks) -> TokenFile:
    try:
        return read_tokens(source, settings, remarks)
    except InputError:  # A new file need not have the columns that were chosen for training.
        return read_tokens(source, settings.guessing_columns(), remarks)


def _texts(source: Source, settings: TagSettings, remarks: Remarks) -> Table:
    is_plain = source.suffix not in (*_DOCUMENTS, *TABLE_SUFFIXES)
    if source.suffix in TABLE_SUFFIXES or (
        is_plain and is_table_in_disguise(source.text(settings.encoding, []))
    ):
        table = parse_table(source, settings)
        column = _text_column(table, settings)
        remarks.notes += [*table.notes, f"{source.name}: tagged the column “{column}”."]
        return table
    as_corpus = CorpusSettings(encoding=settings.encoding, layout="lines" if is_plain else "auto")
    texts = TextReader(as_corpus, remarks).texts(source)
    return Table(source.name, pd.DataFrame({settings.text_column or "text": texts}, dtype="str"))


def _with_tags(trained: Trained, file: TokenFile) -> pd.DataFrame:
    sentences = file.sentences(file.token_column)
    tagged = trained.model.tag(sentences)
    tags = [tag for own in tagged for tag in own]
    table = with_columns(file.table.frame, {"predicted": tags})
    if file.sentence_column is None and "sentence" not in table:
        table.insert(0, "sentence", np.cumsum(file.opens))
    pairs = [list(zip(*own, strict=True)) for own in zip(sentences, tagged, strict=True)]
    text = file.conll.with_last_column(tags) if file.conll else _as_conll(pairs)
    table.attrs = {_AS_CONLL: text, _WAS_CONLL: file.conll is not None}
    return table


def _with_spans(trained: Trained, texts: Table, settings: TagSettings) -> pd.DataFrame:
    column = _text_column(texts, settings)
    tagged = tag_texts(trained, settings, texts.frame[column].tolist())
    columns = span_columns(tagged, trained.table("types")["type"].tolist())
    if not has_spans(trained):
        words = (
            [f"{word}/{tag}" for pairs in own.pairs() for word, tag in pairs] for own in tagged
        )
        columns = {"tagged": list(map(" ".join, words))} | columns
    table = with_columns(texts.frame, columns)
    text = _as_conll([sentence for own in tagged for sentence in own.pairs()])
    table.attrs = {_AS_CONLL: text, _WAS_CONLL: False}
    return table


def _as_conll(sentences: list[list[tuple[str, str]]]) -> str:
    return "\n".join("".join(f"{token}\t{tag}\n" for token, tag in own) for own in sentences)

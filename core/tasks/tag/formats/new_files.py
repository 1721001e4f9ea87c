"""Reading a file to be tagged: whether it holds tokens or texts, and in which column."""

import numpy as np
import pandas as pd

from core.data.columns import clear_winner, guess_text_column
from core.data.corpus import TextReader, table_in
from core.errors import InputError, Notices, some_of
from core.files import kinds
from core.files.source import Source
from core.files.table import Table, parse_table
from core.options import CorpusSettings
from core.tasks.tag.formats import conll
from core.tasks.tag.formats.token_files import TOKEN, TokenFile, holds_lists, read_tokens
from core.tasks.tag.options import TagSettings
from core.text.tokenizer import Tokenizer

_NEARLY_ALL = 0.9


def holds_tokens(source: Source, settings: TagSettings) -> bool:
    """Return whether the file has a token on each line or row, rather than a text."""
    if settings.layout != "auto" or source.suffix in conll.SUFFIXES:
        return settings.layout != "texts"
    if source.kind in kinds.DOCUMENTS or settings.text_column:
        return False
    if source.is_table and source.suffix not in (".tsv", ".tab"):
        table = parse_table(source, settings)
        names = [settings.token_column or "token", *TOKEN.names.split()]
        is_listed = any(holds_lists(table.frame[name]) for name in map(table.find, names) if name)
        return is_listed or not _running_texts(table)
    lines = source.text(settings.encoding, [])[:100_000].strip().split("\n")
    filled = [line for line in lines if line.strip() and not line.startswith("# ")] or lines
    rows = [conll.cells_of(line) for line in filled]
    widths = pd.Series(map(len, rows)).value_counts(normalize=True)
    if widths.iloc[0] < _NEARLY_ALL or np.mean([" " in "".join(row) for row in rows]) > 0.1:
        return False
    has_sentences = 0 < len(lines) - len(rows) < len(rows) / 2  # And is not just double-spaced.
    return widths.index[0] == 1 or "\t" in filled[-1] or has_sentences


def has_no_tags(source: Source, settings: TagSettings) -> bool:
    """Return whether a file for training holds plain texts. When in doubt, it is a tagged one."""
    if source.suffix in conll.SUFFIXES or source.kind in kinds.DOCUMENTS:
        return source.kind in kinds.DOCUMENTS
    if source.is_table and source.suffix not in (".tsv", ".tab"):
        table = parse_table(source, settings)
        if TOKEN.named(table.columns) or table.find(settings.token_column or "token"):
            return False
        return bool(table.find(settings.text_column or "") or _running_texts(table)) and not any(
            holds_lists(table.frame[name]) for name in table.columns
        )
    if settings.tag_column or holds_tokens(
        source, settings.model_copy(update={"text_column": None})
    ):
        return False
    if settings.layout == "texts":
        return True
    try:
        file = read_tokens(source, settings, Notices())
    except InputError:
        return True
    # Texts with tabs between their columns also parse, as one endless sentence.
    return sum(file.starts_sentence) == 1 and bool(_running_texts(file.table))


def _running_texts(table: Table) -> list[str]:
    """Find the columns with several words in a cell, which differ from one row to the next."""

    def is_running(cells: pd.Series) -> bool:
        cells = cells[cells != ""].head(500)
        is_long = cells.str.contains(r"[^\W\d]\S* +\S*[^\W\d]") | (cells.map(_unspaced_words) > 1)
        return bool(is_long.mean() > 1 - _NEARLY_ALL and (cells != cells.shift()).mean() > 0.5)

    return [name for name in table.columns if is_running(table.frame[name])]


def _unspaced_words(cell: str) -> int:
    return 0 if cell.isascii() else len(Tokenizer(punctuation=False)(cell))


def read_new_tokens(source: Source, settings: TagSettings, notices: Notices) -> TokenFile:
    """Read the trained column, or else the only one, one named for tokens, or CoNLL's first."""
    attempt = Notices()
    try:
        file = read_tokens(source, settings, attempt)
    except InputError:  # A new file need not have the columns that were chosen for training.
        file = read_tokens(source, settings.with_guessed_columns(), attempt := Notices())
        table, trained = file.original, settings.token_column
        if trained and table.find(trained):
            unnumbered = settings.model_copy(update={"sentence_column": None})
            file = read_tokens(source, unnumbered, attempt := Notices())
        elif trained and table.has_header and table.columns[1:] and not TOKEN.named(table.columns):
            remedy = f"Set token_column or text_column to one of {some_of(table.columns, 20)}."
            raise InputError(table.name, f"it has no column “{trained}”", remedy) from None
    notices.notes += [*attempt.notes, f"{source.name}: tagged the tokens in “{file.token_column}”."]
    return file


def read_new_texts(
    source: Source, settings: TagSettings, known: set[str], notices: Notices
) -> tuple[Table, str]:
    """Return the file as a table, with the name of its column of texts."""
    if table := table_in(source, settings.model_copy(update={"tokenizer": "unicode"})):
        column = _text_column(table, settings.text_column, known)
        notices.notes += [*table.notes, f"{source.name}: tagged the column “{column}”."]
        return table, column
    is_plain = source.kind not in kinds.DOCUMENTS
    as_corpus = CorpusSettings(encoding=settings.encoding, layout="lines" if is_plain else "auto")
    texts, column = TextReader(as_corpus, notices).texts(source), settings.text_column or "text"
    return Table(source.name, pd.DataFrame({column: texts}, dtype="str")), column


def _text_column(table: Table, chosen: str | None, known: set[str]) -> str:
    """Unless a column is chosen or named, take the one whose words training knew best."""
    if len(table.columns) == 1:
        return table.columns[0]
    if chosen or table.find("text"):
        return table.column(chosen or "text")

    def known_share(column: str) -> float:
        words = Tokenizer(punctuation=False)(" ".join(table.frame[column].head(500)))
        return sum(word in known for word in words) / max(len(words), 1)

    if not known:
        return guess_text_column(table)

    shares = {column: known_share(column) for column in _running_texts(table) or table.columns}
    return clear_winner(table, shares, "tag", f"Set text_column to one of {some_of(shares, 20)}.")

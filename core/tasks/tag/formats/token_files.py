"""Reading a file of tokens, whether CoNLL or a table, as sentences."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from core.data.columns import NONE, ColumnRole
from core.errors import InputError, Notices
from core.files.header import name_words
from core.files.source import Source
from core.files.table import Table, parse_table
from core.tasks.tag.formats.conll import TITLE_LINES, Conll, cells_of
from core.tasks.tag.options import TagSettings
from core.tasks.tag.spans import PREFIXED

TOKEN = ColumnRole("token tokens word words form", suggested_by=lambda cells: holds_lists(cells))
_TAG = ColumnRole("nertags nertag tag tags label labels ner bio iob entity upos pos class")
_SENTENCE = ColumnRole(
    "sentence sentenceid sentid sent sentenceidx sentenceno sentencenumber docid document id"
)
_ITEM = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?\d+""")
_SENTENCE_ENDS = frozenset(".!?。")


@dataclass(frozen=True)
class TokenFile:
    table: Table  # A row for each token, under the number of the row that it came from.
    original: Table  # As it is in the file.
    token_column: str
    starts_sentence: list[bool]  # For each row.
    conll: Conll | None = None
    sentence_column: str | None = None
    is_listed: bool = False  # Whether a row of the file lists a whole sentence's tokens.

    def sentences(self, column: str) -> list[list[str]]:
        cells, starts = self.table.frame[column].tolist(), np.flatnonzero(self.starts_sentence)
        return [cells[a:b] for a, b in pairwise([*starts, len(cells)])]

    def by_row(self, tags: list[str]) -> list[str]:
        """Return a cell for each row of the file, which holds one tag or a JSON list of them."""
        if not self.is_listed:
            left, tokens = iter(tags), self.original.frame[self.token_column]
            return [next(left) if token else "" for token in tokens]
        rows: list[list[str]] = [[] for _ in range(len(self.original.frame))]
        for number, tag in zip(self.table.frame[self.sentence_column], tags, strict=True):
            rows[int(number) - 1].append(tag)
        return [json.dumps(row, ensure_ascii=False) for row in rows]

    def location(self, row: int) -> str:
        return f"{'line' if self.conll else 'row'} {self.table.frame.index[row]}"

    def tag_column(self, chosen: str | None) -> str:
        if chosen:
            return _column(self.table, chosen)
        taken = (self.token_column, self.sentence_column)
        if not (free := [name for name in self.table.columns if name not in taken]):
            remedy = "Put each token's tag after it, on the same line."
            raise InputError(self.table.name, "it has tokens but no tags", remedy)
        if self.conll and self.conll.has_conllu_fields:
            return "upos"
        return _TAG.guess(self.table, free) or free[-1]


def read_tokens(source: Source, settings: TagSettings, notices: Notices) -> TokenFile:
    if not source.is_table or source.suffix in (".tsv", ".tab"):
        text = source.text(settings.encoding, notices.notes)
        if not settings.header_row and not _looks_like_a_table(text):
            conll = Conll.parse(source.name, text)
            token = _token_column(conll.table, settings)
            notices.notes += conll.table.notes
            return TokenFile(conll.table, conll.table, token, conll.starts_sentence, conll)
    table = parse_table(source, settings, keeps_totals=True)
    if settings.header_row is None and _header_is_a_token(table):
        headerless = settings.model_copy(update={"header_row": 0})
        table = parse_table(source, headerless, keeps_totals=True)
    notices.notes += table.notes
    # A token such as <b> or &amp; is no markup, just as it is none in CoNLL.
    return _token_file(replace(table, frame=table.as_written()), settings, notices)


def _header_is_a_token(table: Table) -> bool:
    last, is_named = table.columns[-1], TOKEN.named(table.columns) + _TAG.named(table.columns)
    is_tag = last == "O" or PREFIXED.fullmatch(last) or (table.frame[last] == last).any()
    return table.has_header and not is_named and bool(is_tag)


def _token_file(original: Table, settings: TagSettings, notices: Notices) -> TokenFile:
    token = _token_column(original, settings)
    listed = _exploded(original, token)
    sentence = listed.columns[0] if listed else _sentence_column(original, token, settings)
    table = listed or original
    frame = table.frame
    if sentence:  # Some files number only the first token of each sentence.
        numbers = frame[sentence].str.normalize("NFKC").replace("", None).ffill().bfill().fillna("")
        frame = frame.assign(**{sentence: numbers})
    table = replace(table, frame=frame[frame[token] != ""])
    if table.frame.empty:
        raise InputError(table.name, f"the column “{token}” is empty", "Choose token_column.")
    if sentence:
        numbers = table.frame[sentence]
        starts = (numbers != numbers.shift()).tolist()
    # A gap in the rows' numbers is a blank row, which ends a sentence.
    elif sum(starts := [True, *(np.diff(table.frame.index) > 1).tolist()]) == 1:
        notices.notes.append(f"{table.name}: no sentences are marked, so . ! and ? end them.")
        starts = [True, *(word in _SENTENCE_ENDS for word in table.frame[token].iloc[:-1])]
    return TokenFile(table, original, token, starts, None, sentence, is_listed=bool(listed))


def _looks_like_a_table(text: str) -> bool:
    lines = [line for line in text[:20_000].split("\n") if line.strip()]
    for line in lines[:TITLE_LINES]:
        words = [name_words(cell) for cell in re.split(r"[\t,;]", line)]
        last = [name[-1] for name in words if 0 < len(name) <= 2]
        if len(words) > 1 and TOKEN.named(last) and _TAG.named(last) + _SENTENCE.named(last):
            return True
    return all(
        len(cells_of(line)) == 1 and re.search(".[,;].", line) for line in lines[:-1] or [""]
    )


def _column(table: Table, chosen: str) -> str:
    """Find a column by its name or its number."""
    if chosen.isdecimal() and not table.find(chosen) and 0 < int(chosen) <= len(table.columns):
        return table.columns[int(chosen) - 1]
    return table.column(chosen)


def _token_column(table: Table, settings: TagSettings) -> str:
    if settings.token_column:
        return _column(table, settings.token_column)
    if column := TOKEN.guess(table, table.columns):
        return column
    top = table.frame.head(500)
    of_words = (
        name
        for name in table.columns[:-1]
        if not _SENTENCE.fits(name)
        and not top[name].str.fullmatch(r"\d*").all()
        and not _numbers_sentences(top[name])
    )
    return next(of_words, table.columns[0])


def holds_lists(cells: pd.Series) -> bool:
    return bool(cells.head(20).str.match(r"""\[["'].*\]$""", flags=re.DOTALL).any())


def _numbers_sentences(column: pd.Series) -> bool:
    """Return whether the values last for several rows, as no token or token's number does."""
    cells = column.replace("", None).ffill()
    return bool(1 < (cells != cells.shift()).sum() < 0.6 * len(cells))


def _sentence_column(table: Table, token: str, settings: TagSettings) -> str | None:
    if chosen := settings.sentence_column:
        return None if chosen == NONE else _column(table, chosen)
    before = table.columns[: table.columns.index(token)]
    candidates = (name for name in _SENTENCE.named(table.columns) + before if name != token)
    return next((name for name in candidates if _numbers_sentences(table.frame[name])), None)


def _exploded(table: Table, token: str) -> Table | None:
    """Return a row for each token, if the table lists a sentence's tokens in one cell."""
    columns = {
        name: [_parse_list(cell) for cell in table.frame[name]]
        for name in table.columns
        if table.frame[name].head(20).str.startswith("[").any()
    }
    lists = {n: cells for n, cells in columns.items() if all(isinstance(c, list) for c in cells)}
    if token not in lists:
        return None
    frame = pd.DataFrame(lists, table.frame.index)
    lengths = frame.map(len)
    for number, row in lengths[lengths.nunique(axis=1) > 1].iterrows():
        counts = ", ".join(f"{count} {name}" for name, count in row.items())
        raise InputError(table.name, f"row {number} has {counts}", "Give a tag for each token.")
    numbers = "sentence number" if "sentence" in lists else "sentence"
    frame.insert(0, numbers, np.arange(len(frame)) + 1)
    return replace(table, frame=frame.explode(list(lists)).fillna("").astype("str"))


def _parse_list(cell: str) -> object:
    """Parse a list as JSON writes it, or as Python or NumPy print it into a CSV."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell or "[]")
    inside = cell[1:-1]
    if cell[0] + cell[-1] == "[]" and not _ITEM.sub("", inside).strip(", \n"):
        with suppress(ValueError, SyntaxError):
            return [ast.literal_eval(item) for item in _ITEM.findall(inside)]
    return None

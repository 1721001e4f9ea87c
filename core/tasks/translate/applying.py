"""Translating whole files. A table gains a column, and a text file gives a line for each line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

import pandas as pd

from core.errors import InputError, Notices, counted, some_of
from core.files.applied import Applied
from core.files.atomic import write_text
from core.files.documents import is_pdf
from core.files.header import could_be_name, name_words
from core.files.source import Source, open_source
from core.files.table import TABLE_SUFFIXES, Table, parse_table
from core.tasks.contract import Trained
from core.tasks.translate.catalogue import TranslationSettings
from core.tasks.translate.model import Translation
from core.tasks.translate.pairs import SOURCE_NAMES, is_table, lines_of, read_columns, text_columns

_TITLE_ROWS = 5
_HEADER_WORDS = frozenset({"source", "src", "input", "text"})
_CLEAR_LEAD = 1.1  # How much more like the training inputs one column must be than the next.


@dataclass(frozen=True)
class Translated(Applied):
    """Besides the table, it can be written as the translations alone."""

    lines: Sequence[str] = ()

    @property
    def own_suffix(self) -> str | None:
        """A file named .txt holds the translations alone, so a table is offered as .tsv."""
        return ".tsv" if (suffix := super().own_suffix) == ".txt" else suffix

    def write(self, to: Path) -> None:
        if to.suffix.lower() in TABLE_SUFFIXES:
            super().write(to)
        else:
            write_text(to, "".join(f"{line}\n" for line in self.lines))


def translate_files(
    trained: Trained, files: tuple[Path, ...], settings: TranslationSettings, notices: Notices
) -> Translated:
    parts = [_translated(trained, open_source(path), settings, notices) for path in files]
    if len(parts) == 1:
        return parts[0]
    frame = pd.concat([part.frame for part in parts], ignore_index=True).fillna("")
    return Translated(frame, lines=[line for part in parts for line in part.lines])


def _translated(
    trained: Trained, source: Source, settings: TranslationSettings, notices: Notices
) -> Translated:
    if is_pdf(source) or source.suffix == ".docx":
        remedy = "Save it as text, with a line for each thing to translate."
        raise InputError(source.name, "it is a document, and has no lines to keep", remedy)
    if is_table(source, settings):
        table, kind = _read_table(source, settings), "row"
        column = _column_to_translate(table, settings, trained)
        notices.notes += [*table.notes, f"{source.name}: translated the column “{column}”."]
    else:
        lines, column, kind = lines_of(source, settings, notices), "source", "line"
        table = Table(source.name, pd.DataFrame({column: lines}, range(1, len(lines) + 1)))
    rows = table.frame.index
    translations = trained.model.translate(table.frame[column].tolist())
    notices.warnings += [f"{source.name}: {why}" for why in troubles(translations, kind, rows)]
    texts = [translation.text for translation in translations]
    blanks = [(row, "") for row in (table.origin.blank_rows if table.origin else ())]
    placed = [*zip(rows, texts, strict=True), *(blank for blank in blanks if blank[0] not in rows)]
    translated = Translated.of(table, {"translation": texts})
    return replace(translated, lines=[text for _, text in sorted(placed, key=itemgetter(0))])


def _read_table(source: Source, settings: TranslationSettings) -> Table:
    """Above short texts a column's name looks like one of them, so it is known by its words."""
    table = read_columns(source, settings)
    wanted = settings.input_column
    is_named = table.has_header and (len(table.columns) > 1 or table.find(wanted or "source"))
    if is_named or settings.header_row is not None:
        return table

    def is_name(cell: str) -> bool:
        words = name_words(cell)
        if wanted and words == name_words(wanted):
            return True
        is_label = not table.has_header and len(words) <= 2 and could_be_name(cell)
        return is_label and not _HEADER_WORDS.isdisjoint(words)

    for place, (number, *cells) in enumerate(table.frame.head(_TITLE_ROWS).itertuples()):
        if any(is_name(cell) for cell in cells if place == 0 or cell == wanted):
            return parse_table(source, settings.model_copy(update={"header_row": number}))
    return table


def _column_to_translate(table: Table, settings: TranslationSettings, trained: Trained) -> str:
    """The trained column. Where either table has no names, the one that is like it."""
    wanted = settings.input_column
    if wanted and (found := table.find(wanted)):
        return found
    if len(table.columns) == 1:
        return table.columns[0]
    setting = "target_column" if settings.reverse else "source_column"
    remedy = f"Set {setting} to one of {some_of(table.columns, 20)}."
    if wanted and table.has_header:
        raise InputError(table.name, f"it has no column “{wanted}” to translate", remedy)
    named = [] if settings.reverse else table.named_like(SOURCE_NAMES)
    varied = table.frame.nunique() > len(table.frame) / 2  # And not a column of categories.
    if named := [name for name in named if varied[name]]:
        return named[0]
    inputs = _pairs_of_letters(trained.table("valid").iloc[:, 0])
    likeness = {
        name: (inputs * _pairs_of_letters(table.frame[name])).sum()
        for name in text_columns(table) or table.columns
    }
    best, *others = sorted(likeness, key=likeness.__getitem__, reverse=True)
    if others and likeness[best] <= _CLEAR_LEAD * likeness[others[0]]:
        cause = f"either “{best}” or “{others[0]}” could be the column to translate"
        raise InputError(table.name, cause, remedy)
    return best


def _pairs_of_letters(texts: pd.Series) -> pd.Series:
    """The root of each pair's share, so that the product of two such series is their cosine."""
    text = " ".join(texts.head(300))
    return pd.Series(map(str.__add__, text, text[1:])).value_counts(normalize=True) ** 0.5


def troubles(
    translations: Sequence[Translation], kind: str, numbers: Sequence[int] | pd.Index
) -> list[str]:
    """What the reader of these translations should know."""
    placed = list(zip(numbers, translations, strict=True))
    letters = some_of(sorted({letter for own in translations for letter in own.unknown}), 12)
    found = {
        "longer than any in training, and translated in pieces": [
            n for n, t in placed if t.pieces > 1
        ],
        "stopped, because the output did not end": [n for n, t in placed if not t.has_ended],
        f"read without characters that training never saw ({letters})": [
            n for n, t in placed if t.unknown
        ],
    }
    return [
        f"{counted(len(places), kind)} {'was' if len(places) == 1 else 'were'} {what}: "
        f"{kind} {some_of(places, 10)}."
        for what, places in found.items()
        if places
    ]

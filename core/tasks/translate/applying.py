"""Translating whole files. A table gains a column, and a text file gives a line for each line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

import pandas as pd

from core.data.columns import ColumnRole, clear_winner
from core.errors import InputError, Notices, counted, some_of
from core.files import kinds
from core.files.applied import Applied
from core.files.atomic import write_text
from core.files.header import could_be_name, name_words
from core.files.source import Source, open_source
from core.files.table import Table, parse_table
from core.tasks.translate.model import Translation, Translator
from core.tasks.translate.options import TranslationSettings
from core.tasks.translate.pairs import SOURCE, is_table, lines_of, read_columns, text_columns

_TITLE_ROWS = 5
_INPUT = ColumnRole(words="source src input text")


@dataclass(frozen=True)
class Translated(Applied):
    """A translated file can be written as a table, or as the translations alone."""

    lines: Sequence[str] = ()

    @property
    def original_suffix(self) -> str | None:
        """A file named .txt holds the translations alone, so a table is offered as .tsv."""
        return ".tsv" if (suffix := super().original_suffix) == ".txt" else suffix

    def write(self, to: Path) -> None:
        if kinds.kind_of(to.suffix.lower(), b"") in kinds.TABLES:
            super().write(to)
        else:
            write_text(to, "".join(f"{line}\n" for line in self.lines))


def translate_files(
    model: Translator,
    files: tuple[Path, ...],
    settings: TranslationSettings,
    examples: pd.Series,  # Some of the run's inputs, which help to find the column to translate.
    notices: Notices,
) -> Translated:
    parts = []
    for source in map(open_source, files):
        if source.kind in ("pdf", "word"):
            remedy = "Save it as text, with a line for each thing to translate."
            raise InputError(source.name, "it is a document, and has no lines to keep", remedy)
        if is_table(source, settings):
            table, noun = _read_table(source, settings), "row"
            column = _column_to_translate(table, settings, examples)
            notices.notes += [*table.notes, f"{source.name}: translated the column “{column}”."]
        else:
            lines, column, noun = lines_of(source, settings, notices), "source", "line"
            table = Table(source.name, pd.DataFrame({column: lines}, range(1, len(lines) + 1)))
        translations = model.translate(table.frame[column].tolist())
        warnings = warnings_about(translations, noun, table.frame.index)
        notices.warnings += [f"{source.name}: {warning}" for warning in warnings]
        parts.append(_with_translations(table, [translation.text for translation in translations]))
    if len(parts) == 1:
        return parts[0]
    frame = pd.concat([part.frame for part in parts], ignore_index=True).fillna("")
    return Translated(frame, lines=[line for part in parts for line in part.lines])


def _with_translations(table: Table, texts: list[str]) -> Translated:
    rows = table.frame.index
    blanks = [(n, "") for n in (table.origin.blank_rows if table.origin else ()) if n not in rows]
    lines = sorted([*zip(rows, texts, strict=True), *blanks], key=itemgetter(0))
    return replace(Translated.of(table, {"translation": texts}), lines=[text for _, text in lines])


def _read_table(source: Source, settings: TranslationSettings) -> Table:
    """Read a table. Above short texts a header looks like data, so it is known by its words."""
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
        return is_label and _INPUT.fits(cell)

    for n, (number, *cells) in enumerate(table.frame.head(_TITLE_ROWS).itertuples()):
        if any(is_name(cell) for cell in cells if n == 0 or cell == wanted):
            return parse_table(source, settings.model_copy(update={"header_row": number}))
    return table


def _column_to_translate(table: Table, settings: TranslationSettings, examples: pd.Series) -> str:
    """Find the trained column or, where either table has no header, the one most like it."""
    wanted = settings.input_column
    if wanted and (found := table.find(wanted)):
        return found
    if len(table.columns) == 1:
        return table.columns[0]
    setting = "target_column" if settings.reverse else "source_column"
    remedy = f"Set {setting} to one of {some_of(table.columns, 20)}."
    if wanted and table.has_header:
        raise InputError(table.name, f"it has no column “{wanted}” to translate", remedy)
    named = [] if settings.reverse else SOURCE.named(table.columns)
    varied = table.frame.nunique() > len(table.frame) / 2  # And not a column of categories.
    if named := [name for name in named if varied[name]]:
        return named[0]
    inputs = _character_bigrams(examples)
    similarity = {
        name: (inputs * _character_bigrams(table.frame[name])).sum()
        for name in text_columns(table) or table.columns
    }
    return clear_winner(table, similarity, "translate", remedy)


def _character_bigrams(texts: pd.Series) -> pd.Series:
    """Return the root of each bigram's share, so that two such series' product is their cosine."""
    text = " ".join(texts.head(300))
    return pd.Series(map(str.__add__, text, text[1:])).value_counts(normalize=True) ** 0.5


def warnings_about(translations: list[Translation], noun: str, numbers: Iterable[int]) -> list[str]:
    """Warn of inputs that were cut up or had unknown characters, and of unfinished outputs."""
    numbered = list(zip(numbers, translations, strict=True))
    letters = some_of(sorted({letter for t in translations for letter in t.unknown}), 12)
    long = [n for n, t in numbered if t.pieces > 1]
    endless = [n for n, t in numbered if not t.has_ended]
    unknown = [n for n, t in numbered if t.unknown]
    problems = {
        "longer than any in training, and translated in pieces": long,
        "stopped, because the output did not end": endless,
        f"read without characters that training never saw ({letters})": unknown,
    }
    return [
        f"{counted(len(found), noun)} {'was' if len(found) == 1 else 'were'} {problem}: "
        f"{noun} {some_of(found, 10)}."
        for problem, found in problems.items()
        if found
    ]

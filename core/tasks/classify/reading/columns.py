"""Finding the column of texts and the column of labels in a user's files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from core.data.columns import ColumnRole, guess_text_column, has_words
from core.errors import InputError, Notices, some_of
from core.files.source import open_sources
from core.files.table import Table, read_tables, stack
from core.options import FileSettings
from core.tasks.classify.reading.brackets import ParsedText, parse_tree
from core.tasks.classify.reading.kinds import RATING
from core.tasks.classify.reading.label_columns import are_ticks, cells_from_ticks
from core.tasks.classify.reading.labels import normalise_label
from core.tasks.classify.reading.line_files import table_of_lines
from core.tasks.classify.settings import ClassifySettings

_APPLIED = "predicted", "confidence", "needs_review", "possible_class"
_PLAIN_LABEL = ColumnRole("label labels")
_LABEL = ColumnRole(
    "label labels class category target sentiment intent topic team tag type tags categories topics"
)


def read_texts(paths: Sequence[Path], settings: FileSettings) -> Table:
    """Return a table, or files with a labelled text on each line, as one table."""
    tables = []
    for source in open_sources(paths):
        if (table := table_of_lines(source, settings.encoding)) is None:
            return read_tables(paths, settings)
        tables.append(table)
    return stack(tables)


def texts_of(table: Table, text_column: str, extra_columns: Sequence[str]) -> list[str]:
    """Return each row's text, after its extra columns in the order in which they were chosen."""
    extras = [c for c in dict.fromkeys(map(table.column, extra_columns)) if c != text_column]
    if extras:
        rows = zip(*(table.frame[c].tolist() for c in [*extras, text_column]), strict=True)
        return ["\n".join(filter(None, cells)) for cells in rows]
    texts: list[str] = table.frame[text_column].tolist()
    if not all(text.startswith("(") for text in texts if text):
        return texts
    return [ParsedText.of(tree) if (tree := parse_tree(text)) else text for text in texts]


class Columns(NamedTuple):
    text: str
    label: str | None
    ticks: list[str]  # A column for each label, in place of one label column.

    def label_cells(self, table: Table) -> pd.Series:
        return table.frame[self.label] if self.label else cells_from_ticks(table, self.ticks)

    @property
    def label_name(self) -> str:
        return self.label or some_of(self.ticks, 3)


def choose_columns(table: Table, settings: ClassifySettings) -> Columns:
    if len(table.columns) < 2:
        cause = "it has only one column"
        raise InputError(table.name, cause, "Give a column of texts and a column of labels.")
    label = table.column(settings.label_column) if settings.label_column else None
    ticks = [] if label else list(dict.fromkeys(map(table.column, settings.label_columns)))
    chosen = [*settings.extra_columns, settings.date_column, settings.group_column]
    taken = [table.column(name) for name in chosen if name]
    free = [column for column in table.columns if column not in (label, *ticks, *taken)]
    text = guess_text_column(table, settings.text_column, free)
    # What `apply` added are guesses, and a score on them would only measure agreement.
    added = _APPLIED if {"predicted", "confidence"} <= set(table.columns) else ()
    free = [column for column in free if column not in (text, *added)]
    if not (label or ticks):
        ticked = [column for column in free if are_ticks(table.frame[column])]
        others = _plausible_labels(table, [column for column in free if column not in ticked])
        is_named = _PLAIN_LABEL.named(free) or _LABEL.named(others + ticked)
        ticks = ticked if len(ticked) > max(len(others), 1) and not is_named else []
        label = None if ticks else _guess_label(table, free)
    for column in {label, *ticks} & {text, *map(table.column, settings.extra_columns)}:
        raise InputError(table.name, f"“{column}” is both text and label", "Choose two columns.")
    return Columns(text, label, ticks)


def _plausible_labels(table: Table, candidates: list[str]) -> list[str]:
    def looks_like_classes(column: str) -> bool:
        filled = table.frame[column][table.frame[column] != ""]
        values = pd.Series(filled.unique(), dtype="str").map(normalise_label).astype("str")
        is_date = values.str.match(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}").any()
        is_filled = len(filled) >= len(table.frame) / 10
        return is_filled and not is_date and 2 <= values.nunique() <= max(len(filled) / 2, 2)

    return list(filter(looks_like_classes, candidates))


def _guess_label(table: Table, candidates: list[str]) -> str:
    """Pick a column named like a label, or else the only one whose values look like classes."""
    plausible = _plausible_labels(table, candidates)
    named = _PLAIN_LABEL.named(candidates) + _LABEL.named(plausible) + RATING.named(plausible)
    if named or len(plausible) == 1 or len(candidates) == 1:
        return (named or plausible or candidates)[0]
    if plausible:
        cause = f"any of {some_of(plausible)} could be the label"
    else:
        cause = "no column has repeating values, as labels would"
    raise InputError(table.name, cause, "Choose the label column (label_column=NAME).")


def read_new_texts(
    paths: Sequence[Path], settings: ClassifySettings, notices: Notices
) -> tuple[Table, list[str]]:
    """Read a file that is to be labelled."""
    table = read_texts(paths, settings)
    if not table.has_header and settings.text_column in table.frame.iloc[0].tolist():
        header = {"header_row": int(table.frame.index[0])}
        table = read_texts(paths, settings.model_copy(update=header))
    notices.notes += table.notes
    column = _new_text_column(table, settings, notices)
    notices.notes.append(f"The text is the column “{column}”.")
    return table, texts_of(table, column, settings.extra_columns)


def _new_text_column(table: Table, settings: ClassifySettings, notices: Notices) -> str:
    """Return a new file's text column, or refuse a file that lacks one that the model reads."""
    if lacking := [f"“{name}”" for name in settings.extra_columns if not table.find(name)]:
        cause = f"it has no column {some_of(lacking)}, which the model reads with the text"
        raise InputError(table.name, cause, "Add it, or name it as the training file does.")
    if column := settings.text_column and table.find(settings.text_column):
        return column
    extras = set(map(table.find, settings.extra_columns))
    free = [column for column in table.columns if column not in extras]
    worded = [c for c in free if has_words(table.frame[c])]
    if len(worded) == 1 and (len(free) == 1 or not settings.text_column):
        return worded[0]
    if worded and not settings.text_column:  # Training's columns had no names to go by.
        column = guess_text_column(table, None, worded)
        notices.warnings.append(f"Of {some_of(worded)}, took “{column}” for the text.")
        return column
    named = f" “{settings.text_column}”" if settings.text_column else " of texts"
    remedy = f"Choose the text column (text_column=NAME) from: {some_of(table.columns, 12)}."
    raise InputError(table.name, f"it has no column{named}, which the model reads", remedy)


def read_evaluation_file(
    paths: Sequence[Path], columns: Columns, settings: ClassifySettings, notices: Notices
) -> tuple[Table, Columns]:
    """Read a validation or test file, and find in it the training file's `columns`."""
    expected = {"text_column": columns.text, "label_column": columns.label}
    detected = {"sheet": None, "header_row": None}  # Those of the training file may not apply.
    table = read_texts(paths, settings.model_copy(update=expected | detected))
    found = {name: table.find(column) if column else None for name, column in expected.items()}
    if not found["text_column"] and len(table.columns) > 2 + len(settings.extra_columns):
        cause = f"it has no column “{columns.text}”, which holds the training file's text"
        raise InputError(table.name, cause, "Name the columns alike in every file.")
    others = {"date_column": None, "group_column": None, "label_columns": columns.ticks}
    own = choose_columns(table, settings.model_copy(update=found | others))
    if not (found["text_column"] and (found["label_column"] or columns.ticks)):
        notices.warnings.append(
            f"{table.name} names its columns otherwise than the training file: the text is "
            f"“{own.text}” and the label is “{own.label_name}”."
        )
    return table, own

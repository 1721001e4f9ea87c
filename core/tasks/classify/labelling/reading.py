"""Finding the texts in a table that may have no labels, and the answers in a filled-in queue."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from core.data.columns import NONE, ColumnRole, guess_text_column
from core.errors import InputError, Notices, counted, some_of
from core.files.table import Table
from core.options import FileSettings
from core.tasks.classify.labelling.answers import Answers
from core.tasks.classify.options import ClassifySettings
from core.tasks.classify.reading import columns as usual
from core.tasks.classify.reading.columns import read_texts, texts_of
from core.tasks.classify.review.corrections import text_key
from core.tasks.classify.review.queue import LABEL

LABELLED_BY, BY_PERSON, BY_MODEL = "labelled_by", "person", "model"  # In a labelled file.

_LABEL = ColumnRole("label labels class category target sentiment intent topic team tag type")


class Columns(NamedTuple):
    text: str
    label: str | None
    extras: Sequence[str]

    def read_in(self, table: Table) -> list[str]:
        """List the columns that the model reads."""
        return [self.text, *map(table.column, self.extras)]


def choose_columns(table: Table, settings: ClassifySettings, known: Answers) -> Columns:
    """Find the text, and the labels if there are any. `known` has the classes named so far."""
    chosen = settings.label_column
    has_none = chosen == NONE and not table.find(NONE)
    label = table.column(chosen) if chosen and not has_none else None
    taken = [label, *map(table.column, settings.extra_columns)]
    free = [column for column in table.columns if column not in taken]
    if (text := guess_text_column(table, settings.text_column, free)) == label:
        raise InputError(table.name, f"“{text}” is both text and label", "Choose two columns.")
    if not chosen:
        others = [column for column in free if column != text]
        if settings.classes:
            label = _column_of_classes(table, others, known)
        else:
            label = _usual_label(table, settings) or next(iter(_LABEL.named(others)), None)
    return Columns(text, label, settings.extra_columns)


def _usual_label(table: Table, settings: ClassifySettings) -> str | None:
    """Return the column that a comparison of classifiers would take, if its labels repeat."""
    with suppress(InputError):
        if label := usual.choose_columns(table, settings).label:
            cells = table.frame[label][table.frame[label] != ""]
            return None if cells.is_unique else label
    return None


def _column_of_classes(table: Table, free: list[str], known: Answers) -> str | None:
    """Where classes are named, a column must hold them: another may sort the texts otherwise."""

    def share_of_classes(column: str) -> float:
        sizes = table.frame[column].value_counts().drop("", errors="ignore")
        held = sum(size for cell, size in sizes[:1000].items() if known.find(str(cell)))
        return held / max(int(sizes.sum()), 1)

    named, plain = _LABEL.named(free), table.find(LABEL)
    if plain in free and (share_of_classes(plain) or not table.frame[plain].any()):
        return plain
    others = (column for column in dict.fromkeys([*named, *free]) if column != "predicted")
    return next((column for column in others if share_of_classes(column) > 0.5), None)


def are_guesses(frame: pd.DataFrame) -> pd.Series:
    """Mask the rows of a labelled file whose label is a model's, and so is not to be learnt."""
    return frame.get(LABELLED_BY, pd.Series("", frame.index)) == BY_MODEL


def rows_of(table: Table, columns: Columns) -> pd.DataFrame:
    texts = list(map(str, texts_of(table, columns.text, columns.extras)))
    labels = [""] * len(texts)
    if columns.label:
        cells = table.frame[columns.label].mask(are_guesses(table.frame), "")
        labels = [" ".join(cell.split()) for cell in cells.tolist()]
    keys = [text and text_key(text) for text in texts]
    return pd.DataFrame({"key": keys, "text": texts, "label": labels}, dtype="str")


def read_answers(
    paths: Sequence[Path], table: Table, keys: pd.Series, columns: Columns, notices: Notices
) -> dict[str, str]:
    """Return the labels in some filled-in queues, by the `keys` of the table's rows."""
    labels: dict[str, str] = {}
    for path in paths:
        filled = read_texts([path], FileSettings())
        cells = _label_cells(filled, columns).mask(are_guesses(filled.frame), "").tolist()
        found = zip(_keys_of(filled, table, keys, columns), cells, strict=True)
        given = [(key, " ".join(cell.split())) for key, cell in found if cell]
        if not (own := {key: label for key, label in given if key}):
            cause = f"none of its labelled rows is in {table.name}" if given else "it has no labels"
            raise InputError(
                filled.name, cause, f"Fill in the column “{LABEL}” of this run's queue."
            )
        notices.notes.append(f"{filled.name}: took {counted(len(own), 'answer')}.")
        if strangers := sum(not key for key, _ in given):
            notices.warnings.append(
                f"{filled.name}: left out {counted(strangers, 'row')} that {table.name} lacks."
            )
        labels |= own
    return labels


def _label_cells(filled: Table, columns: Columns) -> pd.Series:
    """Return the column `label`, and where that is empty the user's own column of labels."""
    names = [name for name in map(filled.find, filter(None, [LABEL, columns.label])) if name]
    if not names:
        cause = f"it has no column “{LABEL}”, but only {some_of(filled.columns)}"
        raise InputError(filled.name, cause, f"Put the answers in a column “{LABEL}”.")
    first, last = filled.frame[names[0]], filled.frame[names[-1]]
    return first.where(first != "", last.to_numpy())


def _keys_of(filled: Table, table: Table, keys: pd.Series, columns: Columns) -> list[str]:
    """Know each row by its text or, if that is edited or gone, by a column of ids."""
    found, known = [""] * len(filled.frame), set(keys.tolist())
    if all(map(filled.find, columns.read_in(table))):
        own = rows_of(filled, Columns(filled.column(columns.text), None, columns.extras))
        found = [key if key in known else "" for key in own["key"].tolist()]
    for column in (c for c in table.columns if c != columns.text and table.frame[c].is_unique):
        if name := filled.find(column):
            by_id = dict(zip(table.frame[column].tolist(), keys.tolist(), strict=True))
            by_ids = [by_id.get(cell, "") if cell else "" for cell in filled.frame[name].tolist()]
            pairs = list(zip(found, by_ids, strict=True))
            # Another file may number other texts alike, so ids must agree with the texts found.
            agree = all(by_text == key for by_text, key in pairs if by_text)
            if agree and (any(found) or not filled.find(columns.text)):
                return [by_text or key for by_text, key in pairs]
    return found

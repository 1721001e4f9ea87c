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
from core.tasks.classify.reading import columns as usual
from core.tasks.classify.reading.columns import read_texts, texts_of
from core.tasks.classify.reading.label_columns import cells_from_ticks
from core.tasks.classify.reading.labels import normalise_label
from core.tasks.classify.review.corrections import text_key
from core.tasks.classify.review.queue import LABEL
from core.tasks.classify.settings import ClassifySettings

LABELLED_BY, BY_PERSON, BY_MODEL = "labelled_by", "person", "model"  # In a labelled file.
GUESS = "model_guess"  # It shows which of the model's labels someone has changed since.

_LABEL = ColumnRole("label labels class category target sentiment intent topic team tag type")


class Columns(NamedTuple):
    text: str
    label: str | None
    extras: Sequence[str]
    ticks: Sequence[str] = ()  # A column for each label, in place of one label column.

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
        elif (found := _usual_columns(table, settings)) and found.ticks:
            return Columns(text, None, settings.extra_columns, found.ticks)
        else:
            label = found.label if found else next(iter(_LABEL.named(others)), None)
    return Columns(text, label, settings.extra_columns)


def _usual_columns(table: Table, settings: ClassifySettings) -> usual.Columns | None:
    """Return the columns that a comparison of classifiers would take, if their labels repeat."""
    with suppress(InputError):
        cells = (found := usual.choose_columns(table, settings)).label_cells(table)
        return None if cells[cells != ""].is_unique else found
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
    others = (
        column for column in dict.fromkeys([*named, *free]) if column not in ("predicted", GUESS)
    )
    return next((column for column in others if share_of_classes(column) > 0.5), None)


def are_guesses(frame: pd.DataFrame, labels: pd.Series) -> pd.Series:
    """Mask the rows of a labelled file whose label is still a model's, and so not to be learnt."""
    is_marked = frame.get(LABELLED_BY, pd.Series("", frame.index)) == BY_MODEL
    return is_marked & (
        frame.get(GUESS, labels).map(normalise_label) == labels.map(normalise_label)
    )


def confidence_column(frame: pd.DataFrame) -> str | None:
    """Find a labelled file's confidences, which have a number if the user's file had the name."""
    after = frame.columns[frame.columns.get_indexer(pd.Index([LABELLED_BY]))[0] + 1 :]
    return next((c for c in after if c.startswith("confidence") and LABELLED_BY in frame), None)


def rows_of(table: Table, columns: Columns) -> pd.DataFrame:
    texts = list(map(str, texts_of(table, columns.text, columns.extras)))
    labels = [""] * len(texts)
    if columns.label:
        cells = (own := table.frame[columns.label]).mask(are_guesses(table.frame, own), "")
        labels = [" ".join(cell.split()) for cell in cells.tolist()]
    elif columns.ticks:
        labels = cells_from_ticks(table, columns.ticks).tolist()
    keys = [text and text_key(text) for text in texts]
    return pd.DataFrame({"key": keys, "text": texts, "label": labels}, dtype="str")


def read_answers(
    paths: Sequence[Path], table: Table, keys: pd.Series, columns: Columns, notices: Notices
) -> dict[str, str]:
    """Return the labels in some filled-in queues, by the `keys` of the table's rows."""
    labels: dict[str, str] = {}
    for path in paths:
        filled = read_texts([path], FileSettings())
        typed = _label_cells(filled, columns)
        cells = typed.mask(are_guesses(filled.frame, typed), "").tolist()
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
    has_texts = all(map(filled.find, columns.read_in(table)))
    if has_texts := has_texts and bool(filled.frame[filled.column(columns.text)].any()):
        own = rows_of(filled, Columns(filled.column(columns.text), None, columns.extras))
        found = [key if key in known else "" for key in own["key"].tolist()]
    for column in (c for c in table.columns if c != columns.text and table.frame[c].is_unique):
        if name := filled.find(column):
            by_id = dict(zip(table.frame[column].tolist(), keys.tolist(), strict=True))
            by_ids = [by_id.get(cell, "") if cell else "" for cell in filled.frame[name].tolist()]
            pairs = list(zip(found, by_ids, strict=True))
            # Another file may number other texts alike, so ids must agree with the texts found.
            agree = all(by_text == key for by_text, key in pairs if by_text)
            if agree and (any(found) or not has_texts):
                return [by_text or key for by_text, key in pairs]
    return found

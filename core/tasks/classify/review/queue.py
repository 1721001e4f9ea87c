"""Unlabelled rows, written out for someone to label."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from core.errors import InputError
from core.files.header import name_words
from core.files.table import Table
from core.files.write import free_name, table_format, write_table, write_workbook
from core.tasks.classify.label_sets import NO_LABEL
from core.tasks.classify.model import Classifier
from core.tasks.classify.reading.columns import Columns, texts_of
from core.tasks.classify.review.corrections import text_key
from core.tasks.classify.settings import ClassifySettings

LABEL = "label"
MOST_QUEUED = 1000
_MOST_LETTERS_IN_A_LIST = 255  # Excel's limit for a drop-down list.


def least_sure(frame: pd.DataFrame, settings: ClassifySettings, model: Classifier) -> pd.DataFrame:
    """Return a training file's unlabelled rows, each text once, the model's most doubtful first."""
    table = Table("", frame)
    columns = Columns(str(settings.text_column), settings.label_column, settings.label_columns)
    texts = pd.Series(texts_of(table, columns.text, settings.extra_columns))
    is_labelled = columns.label_cells(table).to_numpy() != ""
    keys = texts.map(text_key)
    texts = texts[(texts != "") & ~keys.isin(keys[is_labelled]) & ~keys.duplicated()]
    logits = model.predict(texts.tolist()).logits
    confidence = model.decoder.confidence(logits, model.decoder.decide(logits))
    return frame.iloc[texts.index[confidence.argsort(kind="stable")][:MOST_QUEUED]]


def write_queue(
    rows: pd.DataFrame, label: str | None, classes: Mapping[str, str], to: Path
) -> None:
    """Write the rows with an empty `label`. `classes` has each description, by name."""
    if rows.empty:
        raise InputError(to.name, "no text is left to label", "Add unlabelled rows to the file.")
    for name in (name for name in rows if name_words(str(name)) == [LABEL]):
        # One that is not the run's column of labels holds something else, and is kept.
        rows = rows.rename(columns={name: LABEL if name == label else free_name("old label", rows)})
    own = [label] if label and label in rows else []
    rows = rows.assign(**dict.fromkeys([*own, LABEL], ""))
    if table_format(to) != ".xlsx":
        write_table(rows, to)
        return
    names = [*classes, NO_LABEL]
    fits = len(",".join(names)) <= _MOST_LETTERS_IN_A_LIST and not any("," in n for n in names)
    described = [*classes.items(), (NO_LABEL, "None of these classes.")]
    sheets = {"Queue": rows, "Classes": pd.DataFrame(described, columns=["class", "description"])}
    write_workbook(sheets, to, {LABEL: names} if fits else None)

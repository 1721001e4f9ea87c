"""Labelling a new file with a finished model."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.errors import Notices, counted
from core.files.applied import Applied
from core.tasks.classify import results
from core.tasks.classify.columns import read_texts, text_column_of_new, texts_of
from core.tasks.classify.model import Classifier, predict
from core.tasks.classify.settings import ClassifySettings
from core.tasks.contract import Trained


def label_file(
    trained: Trained, files: tuple[Path, ...], settings: ClassifySettings, notices: Notices
) -> Applied:
    table = read_texts(files, settings)
    if not table.has_header and settings.text_column in table.frame.iloc[0].tolist():
        named = settings.model_copy(update={"header_row": int(table.frame.index[0])})
        table = read_texts(files, named)
    notices.notes += table.notes
    column = text_column_of_new(table, settings, notices)
    notices.notes.append(f"The text is the column “{column}”.")
    texts = texts_of(table, column, settings.extra_columns)
    model: Classifier = trained.model
    probabilities, recognised = predict(model, texts)

    has_text = np.array([bool(text) for text in texts])
    is_labelled = recognised & has_text
    if blank := int((~has_text).sum()):
        notices.notes.append(f"{counted(blank, 'row')} without text got no label.")
    if unknown := int((has_text & ~recognised).sum()):
        notices.warnings.append(
            f"{counted(unknown, 'text')} with no known word got no label, and a 1 in needs_review."
        )
    confidence = np.where(is_labelled, probabilities.max(axis=1).round(4), np.nan)
    predicted = np.where(is_labelled, np.array(model.labels)[probabilities.argmax(axis=1)], "")
    added: dict[str, Any] = {"predicted": predicted, "confidence": confidence}
    is_sure = is_labelled
    if settings.precision:
        cutoff = results.cutoff(results.predictions(trained), settings.precision)
        is_sure = is_labelled & (confidence >= cutoff.confidence)
        left = f"In this file {(~is_sure).sum():,} of {len(texts):,} are left for review."
        notices.notes.append(f"{cutoff} {left}")
    if settings.precision or unknown:
        added["needs_review"] = pd.Series(~is_sure).astype(int)
    return Applied.of(table, added)

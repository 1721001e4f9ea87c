"""The user's own file with its labels, and the columns that a new file gets."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.files.applied import Applied
from core.files.table import Table
from core.tasks.classify.label_sets import NO_LABEL
from core.tasks.classify.labelling.answers import Answers
from core.tasks.classify.labelling.reading import (
    BY_MODEL,
    BY_PERSON,
    GUESS,
    LABELLED_BY,
    Columns,
    confidence_column,
)
from core.tasks.classify.review.queue import LABEL


def labelled(
    table: Table,
    keys: Sequence[str],
    columns: Columns,
    answers: Answers,
    labels: Sequence[str],
    probabilities: Mapping[str, np.ndarray],
) -> Applied:
    """Give each row a person's label, or else the likeliest of `labels` that it may have."""
    rows: list[tuple[str, str, float]] = []
    for key in keys:
        if len(given := answers.labels.get(key, ())) == 1:
            rows.append((given[0], BY_PERSON, np.nan))
        elif key:
            odds = probabilities[key] * np.isin(labels, given) if given else probabilities[key]
            confidence = round(float(odds.max() / odds.sum()), 4)
            rows.append((labels[int(odds.argmax())], BY_MODEL, confidence))
        else:
            rows.append(("", "", np.nan))
    found = pd.DataFrame(rows, columns=[LABEL, LABELLED_BY, "confidence"])
    found[GUESS] = found[LABEL].where(found[LABELLED_BY] == BY_MODEL, "")
    return with_labels(table, columns, dict(found.items()), keys)


def with_labels(
    table: Table, columns: Columns, new: Mapping[object, pd.Series], keys: Sequence[str]
) -> Applied:
    """Add columns, but fill in the user's own for labels, and those of an earlier export."""
    added, replaced = {str(name): cells for name, cells in new.items()}, {}
    if columns.label:
        own = table.frame[columns.label].to_numpy()
        replaced[columns.label] = np.where(list(map(bool, keys)), added.pop(LABEL), own)
        for name in list(added) if LABELLED_BY in table.columns else ():
            column = confidence_column(table.frame) if name == "confidence" else table.find(name)
            if column:
                replaced[column] = added.pop(name).astype("str").fillna("").to_numpy(object)
    return Applied.of(table, added, replaced)


def without_none(added: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Give no label to a text that the model puts in no class, and mark it for review."""
    if not (is_none := added["predicted"] == NO_LABEL).any():
        return added
    return added | {
        "predicted": np.where(is_none, "", added["predicted"]),
        "confidence": np.where(is_none, np.nan, added["confidence"]),
        "needs_review": added.get("needs_review", 0) | is_none.astype(int),
    }

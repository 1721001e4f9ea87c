"""Choosing which rows are held out, and in which fold. The rows must come shuffled."""

import numpy as np
import pandas as pd

from core.data.splits import assign_folds, hold_out, hold_out_latest
from core.errors import InputError, Notices, counted, some_of
from core.files.dates import date_sort_keys
from core.files.table import Table
from core.tasks.classify.reading.labels import normalise_label
from core.tasks.classify.settings import ClassifySettings
from core.tasks.classify.splits.repeats import exact_groups

TRAINING = -1  # The fold of rows that are never held out.
_FEWEST_IN_A_TEMPLATE = 5


def choose_folds(
    rows: pd.DataFrame,
    table: Table,
    settings: ClassifySettings,
    notices: Notices,
    earlier_folds: pd.Series | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's fold, and whether it is scored there."""
    is_valid, repeats = (rows["role"] == "valid").to_numpy(), rows["group"].to_numpy()
    ways = {
        "a validation file": is_valid.any(),
        "date_column": settings.date_column,
        "group_column": settings.group_column,
        "folds": settings.folds and not settings.group_column,
    }
    if len(chosen := [name for name, is_chosen in ways.items() if is_chosen]) > 1:
        raise InputError(" and ".join(chosen), "each decides the split", "Choose one of them.")

    def cells(column: str) -> pd.Series:
        return table.frame[table.column(column)].iloc[rows["source_row"].to_numpy()]

    if is_valid.any():
        fold = np.where(is_valid, 0, TRAINING)
    elif settings.date_column:
        dates = date_sort_keys(cells(settings.date_column), table.name)
        if dates.nunique() < 2:
            cause = f"“{settings.date_column}” has fewer than two dates"
            raise InputError(table.name, cause, "Choose another column, or none.")
        fold = np.where(hold_out_latest(dates.to_numpy(), settings.valid_share), 0, TRAINING)
        first = cells(settings.date_column).iloc[int(np.where(fold == 0, dates, np.inf).argmin())]
        notices.notes.append(f"The rows from {first} on are held out.")
    else:
        groups = repeats
        if settings.group_column:
            names = zip(map(normalise_label, cells(settings.group_column)), groups, strict=True)
            groups = exact_groups([name or f"\n{repeat}" for name, repeat in names])
        fold = _split(groups, rows["y"].to_numpy(), table.name, settings)
        if earlier_folds is not None:
            fold = _carried_over(fold, earlier_folds, groups)

    is_held = fold != TRAINING
    is_leaked = is_held & (pd.Series(fold).groupby(repeats).transform("nunique").to_numpy() > 1)
    if is_leaked.any():
        leaked = counted(int(is_leaked.sum()), "held-out text")
        notices.notes.append(f"Not scored, for having a repeat in training: {leaked}.")
    is_scored = is_held & ~is_leaked
    if not is_scored.any():
        notices.warnings.append(_why_nothing_is_scored(repeats, is_held))
    elif settings.folds or not chosen:
        _warn_of_uniform_classes(rows["label"], repeats, notices)
    return fold, is_scored


def _why_nothing_is_scored(repeats: np.ndarray, is_held: np.ndarray) -> str:
    if is_held.any():
        return "Training repeats every held-out text, so nothing is scored."
    if (wordings := len(np.unique(repeats))) > len(repeats) / 2:
        return "There are too few texts to hold any out, so nothing is scored."
    return (
        f"Nothing is scored: the {len(repeats):,} texts repeat {counted(wordings, 'template')}, "
        "so none could be held out that is unlike the training texts. Add texts in other words."
    )


def _warn_of_uniform_classes(labels: pd.Series, groups: np.ndarray, notices: Notices) -> None:
    found = pd.Series(groups).groupby(labels.to_numpy()).agg(["nunique", "size"])
    uniform = found.index[(found["nunique"] == 1) & (found["size"] >= _FEWEST_IN_A_TEMPLATE)]
    if len(uniform):
        notices.warnings.append(
            f"All the texts of {some_of(f'“{label}”' for label in uniform)} follow one template, "
            "so the scores cannot show whether other wordings would be recognised."
        )


def _carried_over(fold: np.ndarray, earlier: pd.Series, groups: np.ndarray) -> np.ndarray:
    """Put each group where most of it was in the earlier run. New ones keep their `fold`."""
    known = pd.DataFrame({"group": groups, "fold": earlier}).dropna()
    commonest = known.value_counts().reset_index().drop_duplicates("group").set_index("group")
    before = commonest["fold"].reindex(groups).to_numpy()
    carried = np.where(np.isnan(before), fold, before).astype(np.int64)
    return carried if set(carried.tolist()) >= set(fold.tolist()) else fold


def _split(groups: np.ndarray, y: np.ndarray, name: str, settings: ClassifySettings) -> np.ndarray:
    count, needed = len(set(groups.tolist())), settings.folds or 2
    if count < needed and (settings.folds or settings.group_column):
        cause = f"it has {counted(count, 'group' if settings.group_column else 'different text')}"
        raise InputError(name, cause, f"Such a split needs at least {needed}.")
    if settings.folds:
        return assign_folds(groups.tolist(), y.tolist(), settings.folds)
    fold = np.where(hold_out(groups.tolist(), y.tolist(), settings.valid_share), 0, TRAINING)
    if settings.group_column and fold.max() < 0:  # Two large groups: the smaller is held out.
        fold[groups == np.bincount(groups).argmin()] = 0
    return fold

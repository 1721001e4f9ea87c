"""Which rows are held out, and in which fold. Rows come in their seeded order."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.classify.examples import Examples
from core.classify.labels import folded
from core.classify.repeats import exact_groups
from core.classify.settings import ClassifySettings
from core.errors import InputError, counted
from core.files.dates import order_of_dates
from core.files.table import Table
from core.remarks import Remarks

TRAINING = -1  # The fold of rows that are never held out.


def choose_folds(
    rows: pd.DataFrame,
    examples: Examples,
    table: Table,
    settings: ClassifySettings,
    remarks: Remarks,
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's fold, and whether it is scored there."""
    is_valid = (rows["role"] == "valid").to_numpy()
    ways = {
        "a validation file": is_valid.any(),
        "date_column": settings.date_column,
        "group_column": settings.group_column,
        "folds": settings.folds and not settings.group_column,
    }
    if len(chosen := [name for name, is_chosen in ways.items() if is_chosen]) > 1:
        raise InputError(" and ".join(chosen), "each decides the split", "Choose one of them.")

    def cells(column: str) -> pd.Series:
        return table.frame[table.column(column)].iloc[rows["place"].to_numpy()]

    if is_valid.any():
        fold = np.where(is_valid, 0, TRAINING)
    elif settings.date_column:
        dates = order_of_dates(cells(settings.date_column), table.name)
        if dates.nunique() < 2:
            cause = f"“{settings.date_column}” has fewer than two dates"
            raise InputError(table.name, cause, "Choose another column, or none.")
        fold = _hold_out_latest(dates.to_numpy(), settings.valid_share)
        first = cells(settings.date_column).iloc[int(np.where(fold == 0, dates, np.inf).argmin())]
        remarks.notes.append(f"The rows from {first} on are held out.")
    else:
        groups = examples.groups
        if settings.group_column:
            names = zip(cells(settings.group_column), groups, strict=True)
            groups = exact_groups([folded(name) or f"\n{repeat}" for name, repeat in names])
        fold = _dealt(groups, examples.y, table.name, settings)

    is_held = fold != TRAINING
    is_leaked = is_held & _straddling(examples.groups, fold)
    if is_leaked.any():
        leaked = counted(int(is_leaked.sum()), "held-out text")
        remarks.notes.append(f"Not scored, for having a repeat in training: {leaked}.")
    if not (is_held & ~is_leaked).any():
        few = "There are too few texts to hold any out"
        cause = "Training repeats every held-out text" if is_held.any() else few
        remarks.warnings.append(f"{cause}, so nothing is scored.")
    return fold, is_held & ~is_leaked


def _dealt(groups: np.ndarray, y: np.ndarray, name: str, settings: ClassifySettings) -> np.ndarray:
    count, needed = len(set(groups.tolist())), settings.folds or 2
    if count < needed and (settings.folds or settings.group_column):
        cause = f"it has {counted(count, 'group' if settings.group_column else 'different text')}"
        raise InputError(name, cause, f"Such a split needs at least {needed}.")
    if settings.folds:
        return cross_validate(groups, y, settings.folds)
    fold = hold_out(groups, y, settings.valid_share)
    if settings.group_column and fold.max() < 0:  # Two large groups: the smaller is held out.
        fold[groups == np.bincount(groups).argmin()] = 0
    return fold


def deal(groups: np.ndarray, y: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """A part for each row, so that groups stay whole and each class is divided by `shares`.

    Each group goes to the part that is furthest short of its class, as Sainte-Laguë deals seats.
    """
    members: dict[int, list[int]] = defaultdict(list)
    for group, label in zip(groups.tolist(), y.tolist(), strict=True):
        members[group].append(label)
    dealt: list[Counter[int]] = [Counter() for _ in shares]
    sizes, part_of = [0] * len(shares), {}
    for group, labels in members.items():
        label = labels[0] if len(labels) == 1 else Counter(labels).most_common(1)[0][0]
        half = labels.count(label) / 2
        claims = [((dealt[n][label] + half) / share, sizes[n], n) for n, share in enumerate(shares)]
        part_of[group] = part = min(claims)[2]
        dealt[part].update(labels)
        sizes[part] += len(labels)
    return np.array([part_of[group] for group in groups.tolist()], np.int64)


def hold_out(groups: np.ndarray, y: np.ndarray, share: float) -> np.ndarray:
    return np.where(deal(groups, y, [1 - share, share]) == 1, 0, TRAINING)


def cross_validate(groups: np.ndarray, y: np.ndarray, folds: int) -> np.ndarray:
    return deal(groups, y, [1] * folds)


def _hold_out_latest(dates: np.ndarray, share: float) -> np.ndarray:
    """Rows of one date stay together, and rows without one are trained on."""
    distinct, counts = np.unique(dates[~np.isnan(dates)], return_counts=True)
    from_there_on = counts[::-1].cumsum()[::-1] / counts.sum()
    first = distinct[1:][np.abs(from_there_on[1:] - share).argmin()]
    return np.where(dates >= first, 0, TRAINING)


def _straddling(groups: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """The rows with a repeat in another fold."""
    low, high = np.full(groups.max() + 1, fold.max()), np.full(groups.max() + 1, fold.min())
    np.minimum.at(low, groups, fold)
    np.maximum.at(high, groups, fold)
    return np.asarray((low != high)[groups])

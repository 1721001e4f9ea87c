"""Holding rows out, and dealing them into folds, so that a group never lies on both sides.

scikit-learn's grouped and stratified splitters deal all the rows anew when one label changes, and
fail `test_a_changed_label_moves_few_rows`. A retrained run could not be compared with the last.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np


def shuffle_key(content: str, seed: int) -> bytes:
    return hashlib.blake2b(f"{seed}:{content}".encode(), digest_size=8).digest()


def hold_out(groups: Sequence[Hashable], labels: Sequence[Hashable], share: float) -> np.ndarray:
    """Return a mask of the first groups of each class, up to about its share of the rows.

    The rows must come shuffled. Labels do not decide the order, so a changed label moves only the
    last of the held-out groups in or out. Every class keeps at least one group for training.
    """
    members = _labels_by_group(groups, labels)
    by_class: dict[Hashable, list[Hashable]] = defaultdict(list)
    for group, found in members.items():
        by_class[_commonest(found)].append(group)
    sizes, taken, held = Counter(labels), Counter[Hashable](), set()
    left = {label: len(found) for label, found in by_class.items()}
    for group, found in members.items():
        label = _commonest(found)
        if taken[label] + found.count(label) / 2 < share * sizes[label] and left[label] > 1:
            held.add(group)
            taken.update(found)
            left[label] -= 1
    if not held:  # One of two large groups is more than the share, but it gives a score.
        large = (g for label, g in by_class.items() if len(g) > 1 and share * sizes[label] >= 1)
        held = {min(found, key=lambda group: len(members[group])) for found in large}
    return np.array([group in held for group in groups], bool)


def hold_out_by_content(
    contents: Sequence[str], labels: Sequence[Hashable], share: float, seed: int
) -> np.ndarray:
    """Hold rows out in an order that their contents decide, whatever their order in the file.

    Rows with the same content stay together, and a class with three contents gives up at least one.
    """
    order = sorted(range(len(contents)), key=lambda row: shuffle_key(contents[row], seed))
    groups, classes = [contents[row] for row in order], [labels[row] for row in order]
    is_held = hold_out(groups, classes, share)
    held = {group for group, is_in in zip(groups, is_held, strict=True) if is_in}
    for found in _labels_by_group(classes, groups).values():
        if len(set(found)) > 2 and held.isdisjoint(found):
            held.add(str(found[0]))
    return np.array([content in held for content in contents], bool)


def assign_folds(groups: Iterable[Hashable], labels: Iterable[Hashable], folds: int) -> np.ndarray:
    """Return a fold for each of the shuffled rows, with each class divided evenly."""
    groups = list(groups)
    dealt: list[Counter[Hashable]] = [Counter() for _ in range(folds)]
    sizes, fold_of = [0] * folds, {}
    for group, found in _labels_by_group(groups, labels).items():
        label = _commonest(found)
        fold_of[group] = fold = min((dealt[n][label], sizes[n], n) for n in range(folds))[2]
        dealt[fold].update(found)
        sizes[fold] += len(found)
    return np.array([fold_of[group] for group in groups], np.int64)


def hold_out_latest(dates: np.ndarray, share: float) -> np.ndarray:
    """Return a mask of the latest rows. Rows of one date stay together, and NaN is trained on."""
    distinct, counts = np.unique(dates[~np.isnan(dates)], return_counts=True)
    from_there_on = counts[::-1].cumsum()[::-1] / counts.sum()
    return np.asarray(dates >= distinct[1:][np.abs(from_there_on[1:] - share).argmin()])


def _labels_by_group(
    groups: Iterable[Hashable], labels: Iterable[Hashable]
) -> dict[Hashable, list[Hashable]]:
    members: dict[Hashable, list[Hashable]] = defaultdict(list)
    for group, label in zip(groups, labels, strict=True):
        members[group].append(label)
    return members


def _commonest(labels: list[Hashable]) -> Hashable:
    return labels[0] if len(labels) == 1 else Counter(labels).most_common(1)[0][0]

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from core.data.splits import assign_folds, hold_out, hold_out_by_content, hold_out_latest


def test_a_split_follows_content_and_seed_but_not_order():
    contents, strata = [f"text {n % 50}" for n in range(100)], [n % 2 for n in range(100)]
    held = hold_out_by_content(contents, strata, 0.2, seed=0)
    assert held[::2].sum() == held[1::2].sum() == 10
    assert (held[:50] == held[50:]).all()
    assert (hold_out_by_content(contents[::-1], strata[::-1], 0.2, seed=0)[::-1] == held).all()
    assert (hold_out_by_content(contents, strata, 0.2, seed=1) != held).any()


def test_a_changed_label_moves_few_rows():
    labels = np.random.default_rng(0).integers(3, size=300)
    changed, groups = labels.copy(), np.arange(300) // 2
    changed[:2] = (labels[0] + 1) % 3

    def scikit_learns(y):
        return np.isin(np.arange(300), next(StratifiedGroupKFold(5).split(y, y, groups))[1])

    before, after = (hold_out(groups.tolist(), y.tolist(), 0.2) for y in (labels, changed))
    assert (before != after).sum() <= 6
    assert (scikit_learns(labels) != scikit_learns(changed)).sum() > 30


def test_folds_keep_groups_whole_and_divide_each_class_evenly():
    groups = np.arange(120) // 2
    labels = groups % 3 == 0
    folds = assign_folds(groups.tolist(), labels.tolist(), 4)
    assert (folds[::2] == folds[1::2]).all()
    assert np.bincount(folds[labels]).tolist() == [10] * 4
    assert np.bincount(folds[~labels]).tolist() == [20] * 4


def test_a_small_class_gives_up_one_content_and_keeps_one():
    held = hold_out_by_content(list("abcde"), [0, 0, 0, 1, 1], 0.05, seed=0)
    assert (held[:3].sum(), held[3:].sum()) == (1, 0)


def test_the_latest_dates_are_held_out_whole():
    dates = np.array([1, 2, 2, 3, 3, np.nan])
    assert hold_out_latest(dates, 0.3).tolist() == [False, False, False, True, True, False]

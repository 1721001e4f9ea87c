"""Duplicates within one table, gathered into groups that do not grow by chaining."""

from itertools import product

import numpy as np
import pandas as pd

from core.tasks.match.records import Records


def group_records(
    records: Records,
    pairs: np.ndarray,
    strength: np.ndarray,
    forbidden: np.ndarray,
    *,
    needs_majority: bool,
) -> np.ndarray:
    """A group for each record. Links are taken strongest first, and with `needs_majority` two
    groups merge only if most of their members are linked. A strength of 0 is no link, and infinity
    is a person's yes."""
    order = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    # Copies of one text count once, since there may be more of them than a record has candidates.
    text_of = pd.factorize(pd.Index(records.texts))[0].tolist()
    linked = {frozenset((text_of[a], text_of[b])) for a, b in pairs[order].tolist()}
    barred: dict[int, list[int]] = {}
    for a, b in [*forbidden.tolist(), *forbidden[:, ::-1].tolist()]:
        barred.setdefault(a, []).append(b)

    group = list(range(len(records)))
    members = {row: [row] for row in np.unique(pairs[order]).tolist()}
    texts = {row: {text_of[row]} for row in members}
    for (a, b), is_certain in zip(pairs[order].tolist(), np.isinf(strength[order]), strict=True):
        small, large = sorted((group[a], group[b]), key=lambda g: len(members[g]))
        if small == large or any(
            group[other] == large for row in members[small] for other in barred.get(row, ())
        ):
            continue
        links = (
            x == y or frozenset((x, y)) in linked for x, y in product(texts[small], texts[large])
        )
        if (
            is_certain
            or not needs_majority
            or 2 * sum(links) > len(texts[small]) * len(texts[large])
        ):
            for row in members[small]:
                group[row] = large
            members[large] += members.pop(small)
            texts[large] |= texts.pop(small)
    return np.array(group)


def group_table(resolved: pd.DataFrame) -> pd.DataFrame:
    """A row for each record in a group, with the group's size and its weakest pair.
    The largest groups come first."""
    inside = resolved[resolved["is_match"] == 1].sort_values("score", kind="stable")
    inside["needs_review"] = inside.groupby("group")["needs_review"].transform("max")
    weakest = inside.drop_duplicates("group")[["group", "left", "right", "score", "needs_review"]]
    rows = inside.melt("group", ["left", "right"], value_name="row")[["group", "row"]]
    table = rows.drop_duplicates().merge(weakest, on="group")
    table["size"] = table.groupby("group")["row"].transform("size")
    table = table.sort_values(
        ["size", "score", "group", "row"], ascending=[False, True, True, True]
    )
    return table.assign(group=pd.factorize(table["group"])[0] + 1).reset_index(drop=True)

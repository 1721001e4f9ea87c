"""Clustering the duplicates within one table into groups that do not grow by chaining."""

from itertools import product

import numpy as np
import pandas as pd

from core.tasks.match.records.tables import Records


def group_records(
    records: Records, pairs: np.ndarray, strength: np.ndarray, forbidden: np.ndarray, by_vote: bool
) -> np.ndarray:
    """Return a group for each record, taking the strongest links first. With `by_vote`, groups
    merge only if most members are linked. A strength of 0 is no link, and infinity is a yes."""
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
        refused = (other for row in members[small] for other in barred.get(row, ()))
        if small == large or any(group[other] == large for other in refused):
            continue
        across = product(texts[small], texts[large])
        links = (x == y or frozenset((x, y)) in linked for x, y in across)
        half = len(texts[small]) * len(texts[large]) / 2
        if is_certain or not by_vote or sum(links) > half:
            for row in members[small]:
                group[row] = large
            members[large] += members.pop(small)
            texts[large] |= texts.pop(small)
    return np.array(group)


def group_table(resolved: pd.DataFrame, records: Records) -> pd.DataFrame:
    """Return a row for each record that has duplicates, with its `row` in the table, and its
    group's size and weakest pair. The largest groups come first."""
    inside = resolved[resolved["is_match"] == 1].sort_values("score", kind="stable")
    inside["needs_review"] = inside.groupby("group")["needs_review"].transform("max")
    weakest = inside.drop_duplicates("group")[["group", "left", "right", "score", "needs_review"]]
    rows = inside.melt("group", ["left", "right"], value_name="row")[["group", "row"]]
    table = rows.drop_duplicates().merge(weakest, on="group")
    table["size"] = table.groupby("group")["row"].transform("size")
    order = ["size", "score", "group", "row"]
    table = table.sort_values(order, ascending=[False, True, True, True], ignore_index=True)
    return table[["group", "size", "row", "needs_review"]].assign(
        group=pd.factorize(table["group"])[0] + 1,
        record=records.ids[table["row"]],
        weakest_pair=records.ids[table["left"]] + " and " + records.ids[table["right"]],
        weakest_score=table["score"].round(4),
    )

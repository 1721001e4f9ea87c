"""Verdicts on pairs of rows, turned into the piles and tables that a user reads."""

import numpy as np
import pandas as pd

from core.match.decisions import FROM_FILES
from core.match.groups import group_table
from core.match.labels import DECISION
from core.match.records import SIDES, Records, Tables

_ANSWERS = {1.0: "yes", 0.0: "no"}
_ALONE = "No record is like it, apart from any that were rejected."


def matched(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs[pairs["is_match"] > pairs["needs_review"]]


def to_review(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs[pairs["needs_review"] == 1]


def rejected(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs[(pairs["decision"] == 0) & ~pairs["source"].isin(FROM_FILES)]


def unmatched(pairs: pd.DataFrame, tables: Tables, side: str) -> pd.DataFrame:
    """A row for each record of one side that is in neither other pile: its closest pair that
    nobody has refused, or else -1 for the other record. `pairs` come best first."""
    if tables.is_single:
        turned = pairs.rename(columns={"left": "right", "right": "left"})
        turned = turned.assign(left_price=pairs["right_price"], right_price=pairs["left_price"])
        pairs = pd.concat([pairs, turned]).sort_values("score", ascending=False, kind="stable")
    taken = pairs[side][(pairs["is_match"] == 1) | (pairs["needs_review"] == 1)]
    alone = pd.DataFrame({side: np.setdiff1d(np.arange(len(tables.sides[side])), taken)})
    closest = alone.merge(
        pairs[pairs["decision"].isna()].drop_duplicates(side), how="left", on=side
    )
    blanks = dict.fromkeys(SIDES, -1) | {"is_match": 0, "needs_review": 0}
    closest = closest.fillna(blanks).astype(dict.fromkeys(blanks, int))
    return closest.sort_values("score", ascending=False, kind="stable")


def worth_listing(pairs: pd.DataFrame) -> pd.DataFrame:
    """Matches, doubtful and rejected pairs, and each left record's first, which is its best."""
    is_listed = (
        (pairs["is_match"] == 1) | (pairs["needs_review"] == 1) | ~pairs["left"].duplicated()
    )
    return pairs[is_listed | pairs.index.isin(rejected(pairs).index)]


def with_ids(pairs: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    ids = {f"{side}_id": _cells(records.ids, pairs[side]) for side, records in _both(tables)}
    verdicts = pairs[["score", "is_match", "needs_review"]].reset_index(drop=True)
    return pd.concat([pd.DataFrame(ids, dtype="str"), verdicts.round(4)], axis=1)


def with_titles(pairs: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    titles = {f"{side}_title": _cells(r.titles, pairs[side]) for side, r in _both(tables)}
    return with_ids(pairs, tables).assign(**titles, **_for_reviewers(pairs))


def with_records(pairs: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """The verdicts, both records as they were given, and then what a reviewer needs."""
    parts = [with_ids(pairs, tables)]
    for side, records in _both(tables):
        original = records.original
        if "id" in original and original["id"].equals(records.fields["id"]):
            original = original.drop(columns="id")
        rows = original.reindex(pairs[side], fill_value="").reset_index(drop=True)
        parts.append(rows.rename(columns={"id": "id_original"}).add_prefix(f"{side}_"))
    return pd.concat(parts, axis=1).assign(**_for_reviewers(pairs))


def groups(pairs: pd.DataFrame, records: Records) -> pd.DataFrame:
    """A row for each record that has duplicates. `row` is its place in the table."""
    table = group_table(pairs)
    weakest = _cells(records.ids, table["left"]) + " and " + _cells(records.ids, table["right"])
    return table[["group", "size", "row"]].assign(
        needs_review=table["needs_review"],
        record=_cells(records.ids, table["row"]),
        weakest_pair=weakest,
        weakest_score=table["score"].round(4),
    )


def _for_reviewers(pairs: pd.DataFrame) -> dict[str, np.ndarray]:
    return {
        DECISION: pairs["decision"].map(_ANSWERS).fillna("").to_numpy(object),
        "reason": pairs["reason"].fillna(_ALONE).to_numpy(object),
        "price_difference": (pairs["right_price"] - pairs["left_price"]).round(2).to_numpy(),
    }


def _both(tables: Tables) -> list[tuple[str, Records]]:
    return [("left", tables.left), ("right", tables.right)]


def _cells(column: np.ndarray | list[str], rows: pd.Series) -> np.ndarray:
    """Row -1 is empty."""
    return np.array([*column, ""], object)[rows]

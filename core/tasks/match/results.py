"""Verdicts on pairs of rows, turned into the piles and tables that a user reads."""

import numpy as np
import pandas as pd

from core.tasks.match.decisions import FROM_FILES
from core.tasks.match.groups import group_table
from core.tasks.match.labels import AS_EXPORTED, DECISION
from core.tasks.match.records import SIDES, Records, Tables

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
    pairs = _from_both_records(pairs, tables)
    taken = pairs[side][(pairs["is_match"] == 1) | (pairs["needs_review"] == 1)]
    alone = pd.DataFrame({side: np.setdiff1d(np.flatnonzero(~tables.sides[side].is_blank), taken)})
    closest = alone.merge(
        pairs[pairs["decision"].isna()].drop_duplicates(side), how="left", on=side
    )
    blanks = dict.fromkeys(SIDES, -1) | {"is_match": 0, "needs_review": 0}
    closest = closest.fillna(blanks).astype(dict.fromkeys(blanks, int))
    return closest.sort_values("score", ascending=False, kind="stable")


def piles(pairs: pd.DataFrame, tables: Tables) -> dict[str, pd.DataFrame]:
    """The matched and the doubtful pairs, and each table's unmatched records, by title."""
    titles = {"left": "Unmatched"} if tables.is_single else {s: f"Unmatched {s}" for s in SIDES}
    alone = {title: unmatched(pairs, tables, side) for side, title in titles.items()}
    return {"Matched": matched(pairs), "To review": to_review(pairs)} | alone


def best_matches(pairs: pd.DataFrame, tables: Tables) -> dict[str, pd.Series]:
    """Columns for the left table: each record's best match, or else its best doubtful pair."""
    pairs = _from_both_records(pairs, tables)
    pairs = pairs[(pairs["is_match"] == 1) | (pairs["needs_review"] == 1)]
    ranks = ["is_match", "needs_review", "score"]
    best = pairs.sort_values(ranks, ascending=[False, True, False], kind="stable")
    rows = pd.RangeIndex(len(tables.left))
    best = best.drop_duplicates("left").set_index("left").reindex(rows)
    partners = best["right"].fillna(-1).astype(int)
    columns = {
        "match_id": pd.Series(_cells(tables.right.ids, partners), dtype="str"),
        "match_title": pd.Series(_cells(tables.right.titles, partners), dtype="str"),
        "score": best["score"].round(4),
        "is_match": best["is_match"].fillna(0).astype(int),
        "needs_review": best["needs_review"].fillna(0).astype(int),
    }
    if all("price" in records.fields for records in tables.sides.values()):
        columns["price_difference"] = (best["right_price"] - best["left_price"]).round(2)
    return columns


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
    added = _for_reviewers(pairs)
    return pd.concat(parts, axis=1).assign(**added, **{AS_EXPORTED: added[DECISION]})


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


def _from_both_records(pairs: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """In one table a pair is stored once, but either of its records may be the left."""
    if not tables.is_single:
        return pairs
    turned = pairs.rename(columns={"left": "right", "right": "left"})
    turned = turned.assign(left_price=pairs["right_price"], right_price=pairs["left_price"])
    return pd.concat([pairs, turned]).sort_values("score", ascending=False, kind="stable")


def _both(tables: Tables) -> list[tuple[str, Records]]:
    return [("left", tables.left), ("right", tables.right)]


def _cells(column: np.ndarray | list[str], rows: pd.Series) -> np.ndarray:
    """Row -1 is empty."""
    return np.array([*column, ""], object)[rows]

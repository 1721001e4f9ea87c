"""Verdicts as the tables and the workbook that a user reads, fills in and brings back."""

from pathlib import Path

import numpy as np
import pandas as pd

from core.files.write import with_columns, write_table, write_workbook
from core.tasks.match.labels.gathering import AS_EXPORTED, DECISION
from core.tasks.match.records.tables import SIDES, Tables
from core.tasks.match.resolution.groups import group_table
from core.tasks.match.review.linkage import Linkage
from core.tasks.match.review.reviewer import review_queue

_ALONE = "No record is like it, apart from any that were rejected."
_FIRST = ["left_id", "right_id", "score", "is_match", "needs_review"]
_FIRST += [DECISION, "reason", "price_difference"]


def with_ids(pairs: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    ids = {f"{side}_id": _cells(tables.both[n].ids, pairs[side]) for n, side in enumerate(SIDES)}
    verdicts = pairs[["score", "is_match", "needs_review"]].reset_index(drop=True)
    return pd.concat([pd.DataFrame(ids, dtype="str"), verdicts.round(4)], axis=1)


def with_titles(pairs: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    titles = {f"{s}_title": _cells(tables.both[n].titles, pairs[s]) for n, s in enumerate(SIDES)}
    return with_ids(pairs, tables).assign(**titles, **_for_reviewers(pairs))


def with_records(pairs: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """Return the verdicts, both records as they were given, and then what a reviewer needs."""
    parts = [with_ids(pairs, tables)]
    for side, records in zip(SIDES, tables.both, strict=True):
        original = records.original
        if "id" in original and original["id"].equals(records.fields["id"]):
            original = original.drop(columns="id")
        rows = original.reindex(pairs[side], fill_value="").reset_index(drop=True)
        parts.append(rows.rename(columns={"id": "id_original"}).add_prefix(f"{side}_"))
    added = _for_reviewers(pairs)
    return pd.concat(parts, axis=1).assign(**added, **{AS_EXPORTED: added[DECISION]})


def best_matches(linkage: Linkage) -> dict[str, pd.Series]:
    """Return columns with each left record's best match, or else its best doubtful pair."""
    pairs, tables = linkage.symmetric_pairs(), linkage.tables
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


def write_pairs(linkage: Linkage, to: Path, file_format: str | None) -> None:
    listed, tables = linkage.worth_listing(), linkage.tables
    table = with_records(listed, tables)
    if tables.is_single:
        group_of = group_table(linkage.pairs, tables.left).set_index("row")["group"]
        group = listed["left"].map(group_of).where(listed["is_match"] == 1)
        table["group"] = group.astype("Int64").array
    write_table(table, to, file_format)


def export_workbook(linkage: Linkage, to: Path) -> None:
    tables, sheets = linkage.tables, {}
    if tables.is_single:
        groups = group_table(linkage.pairs, tables.left)
        members = tables.left.original.iloc[groups.pop("row")].reset_index(drop=True)
        sheets["Groups"] = _moved_first(with_columns(members, dict(groups)), [*groups.columns])
    for name, pile in (
        ("Matches", linkage.matched),
        ("Review", review_queue(linkage).query("needs_review == 1")),
    ):
        sheets[name] = _moved_first(with_records(pile, tables), _FIRST)
    for side in tables.sides:
        sheets[linkage.title("Unmatched", side)] = _unmatched_sheet(linkage, side)
    if len(linkage.rejected):
        sheets["Rejected"] = _moved_first(with_records(linkage.rejected, tables), _FIRST)
    for side, records in tables.sides.items():
        if records.is_blank.any():
            sheets[linkage.title("Set aside", side)] = records.original[records.is_blank]
    if len(lost := linkage.unplaced()):
        sheets["Unplaced decisions"] = lost
    write_workbook(sheets, to, choices={DECISION: ["yes", "no"]})


def _unmatched_sheet(linkage: Linkage, side: str) -> pd.DataFrame:
    """List the records under their own column names, each with its closest in the other table."""
    tables, closest = linkage.tables, linkage.unmatched(side)
    other, theirs = ("right", tables.right) if side == "left" else ("left", tables.left)
    wide = with_records(closest, tables)
    added = [f"{side}_id", f"{other}_id", f"{other}_{theirs.title_column}"]
    added += ["score", "reason", DECISION, AS_EXPORTED]
    original = tables.sides[side].original.iloc[closest[side]].reset_index(drop=True)
    return with_columns(original, {name: wide[name] for name in added})


def _for_reviewers(pairs: pd.DataFrame) -> dict[str, np.ndarray]:
    return {
        DECISION: pairs["decision"].map({1.0: "yes", 0.0: "no"}).fillna("").to_numpy(object),
        "reason": pairs["reason"].fillna(_ALONE).to_numpy(object),
        "price_difference": (pairs["right_price"] - pairs["left_price"]).round(2).to_numpy(),
    }


def _moved_first(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return table[[*names, *(name for name in table.columns if name not in names)]]


def _cells(column: np.ndarray | list[str], rows: pd.Series) -> np.ndarray:
    """Return a column's cells in some rows, with an empty one for row -1."""
    return np.array([*column, ""], object)[rows]

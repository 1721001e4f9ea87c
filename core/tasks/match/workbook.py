"""The workbook that a user takes away, fills in and brings back."""

from pathlib import Path

import pandas as pd

from core.files.write import with_columns, write_workbook
from core.tasks.match import results
from core.tasks.match.decisions import unplaced
from core.tasks.match.labels import AS_EXPORTED, DECISION
from core.tasks.match.outcome import Outcome
from core.tasks.match.records import Tables

_FIRST = ["left_id", "right_id", "score", "is_match", "needs_review"]
_FIRST += [DECISION, "reason", "price_difference"]


def export_workbook(outcome: Outcome, to: Path) -> None:
    pairs, tables = outcome.pairs, outcome.tables
    sheets = {
        "Matches": _of_pairs(results.matched(pairs), tables),
        "Review": _of_pairs(results.to_review(pairs), tables),
    }
    for side in tables.sides:
        sheets["Unmatched" if tables.is_single else f"Unmatched {side}"] = _of_records(
            outcome, side
        )
    if len(refused := results.rejected(pairs)):
        sheets["Rejected"] = _of_pairs(refused, tables)
    for side, records in tables.sides.items():
        if records.is_blank.any():
            name = "Set aside" if tables.is_single else f"Set aside {side}"
            sheets[name] = records.original[records.is_blank]
    if len(lost := unplaced(outcome.decisions, tables)):
        sheets["Unplaced decisions"] = lost
    if tables.is_single:
        groups = results.groups(pairs, tables.left)
        members = tables.left.original.iloc[groups.pop("row")].reset_index(drop=True)
        sheets = {
            "Groups": _moved_first(with_columns(members, dict(groups)), [*groups.columns])
        } | sheets
    write_workbook(sheets, to, choices={DECISION: ["yes", "no"]})


def _of_pairs(pairs: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    return _moved_first(results.with_records(pairs, tables), _FIRST)


def _of_records(outcome: Outcome, side: str) -> pd.DataFrame:
    """The records under their own column names, each with the closest record of the other table."""
    tables = outcome.tables
    closest = results.unmatched(outcome.pairs, tables, side)
    other, theirs = ("right", tables.right) if side == "left" else ("left", tables.left)
    wide = results.with_records(closest, tables)
    added = [
        f"{side}_id",
        f"{other}_id",
        f"{other}_{theirs.title_column}",
        "score",
        "reason",
        DECISION,
        AS_EXPORTED,
    ]
    original = tables.sides[side].original.iloc[closest[side]].reset_index(drop=True)
    return with_columns(original, {name: wide[name] for name in added})


def _moved_first(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return table[[*names, *(name for name in table.columns if name not in names)]]

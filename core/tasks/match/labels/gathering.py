"""Gathering a run's decisions from an earlier run, label files and filled-in workbooks."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import Notices, counted, some_of
from core.files.source import open_sources
from core.files.table import Table, every_sheet
from core.tasks.contract import Inputs
from core.tasks.match.labels.decisions import (
    FROM_FILES,
    YES_OR_NO,
    Decision,
    current_decisions,
    decide,
    is_reworded,
    is_same_name,
    pairs_of,
    undone_in,
    unplaced_warnings,
)
from core.tasks.match.labels.pairs import PairFile, Pairs, read_answers
from core.tasks.match.options import KNOWN_PAIRS
from core.tasks.match.records.tables import SIDES, Records, Tables, rows_of
from core.tasks.match.records.words import plain_text
from core.tasks.spec import VALID

DECISION = "decision"  # The exported column that a reviewer fills in.
AS_EXPORTED = "decision_as_exported"  # What that column held, to tell what has been changed since.


def gather_decisions(inputs: Inputs, tables: Tables, notices: Notices) -> list[Decision]:
    """Return all decisions, oldest first, except that a reviewer's come after any label file's."""
    earlier = inputs.earlier_journal.read(Decision)
    if earlier:
        found = counted(len(current_decisions(earlier, tables)), "pair")
        notices.notes.append(f"The earlier run's labels and decisions cover {found} here.")
        notices.warnings += unplaced_warnings(earlier, tables)
    # An audit is a sample of one run's matches, and a new validation file replaces the old.
    renamed = {"audit": "review"} | ({"valid": "labels"} if inputs[VALID] else {})
    earlier = [d.model_copy(update={"source": renamed.get(d.source, d.source)}) for d in earlier]

    sheets = {path: exported_sheets(path) for path in inputs[KNOWN_PAIRS]}
    decisions = undone_in(inputs.earlier_journal) + [d for d in earlier if d.source in FROM_FILES]
    if label_files := tuple(path for path in sheets if not sheets[path]):
        decisions += decide(tables, PairFile(label_files, tables).labelled(notices), "labels")
    if inputs[VALID]:
        decisions += decide(tables, PairFile(inputs[VALID], tables).labelled(notices), "valid")
    decisions += [d for d in earlier if d.source not in FROM_FILES]
    for exported in filter(None, sheets.values()):
        decisions += read_workbook(exported, tables, decisions, notices)[0]
    return list(reversed(dict.fromkeys(reversed(decisions))))


def exported_sheets(path: Path) -> list[Table]:
    """Return the tables of a file that Wordbench exported for review. Other files have none."""
    sheets = (table for source in open_sources([path]) for table in every_sheet(source))
    ours = (DECISION, "left_id", "right_id", "score")
    return [table for table in sheets if all(map(table.find, ours))]


def read_workbook(
    sheets: list[Table], tables: Tables, history: Sequence[Decision], notices: Notices
) -> tuple[list[Decision], pd.DataFrame]:
    """Return a workbook's new decisions, and its conflicts: the rows whose pair has been decided
    otherwise since the export. Those have `left`, `right`, `answer`, `now` and `place`."""
    filled = pd.concat([_filled_rows(s, tables, notices) for s in sheets], ignore_index=True)
    if filled.empty:
        cause = f"no “{DECISION}” is filled in for a pair of these tables"
        notices.warnings.append(f"{sheets[0].name}: {cause}.")
        return [], filled.assign(now="")
    filled = _each_pair_once(filled, notices)
    said: dict[tuple[int, int], list[Decision]] = defaultdict(list)
    for decision in history:
        for pair in pairs_of(decision, tables):
            said[pair].append(decision)

    pasts = [said[a, b] for a, b in rows_of(filled).tolist()]
    now = [past[-1].answer if past else None for past in pasts]
    differs = np.array([a != b for a, b in zip(filled["answer"], now, strict=True)], bool)
    is_stale = np.array(list(map(_is_stale, filled["answer"], filled["exported"], pasts)), bool)
    filled["now"] = ["undone" if answer is None else YES_OR_NO[answer] for answer in now]
    changed, conflicts = Pairs.of(filled[differs & ~is_stale]), filled[differs & is_stale]

    notices.notes.append(f"Read {counted(len(changed), 'new decision')} from the workbook.")
    if len(conflicts):
        rows = conflicts["place"] + " says " + conflicts["answer"].map(YES_OR_NO)
        notices.warnings.append(
            f"Kept {counted(len(conflicts), 'newer decision')} in conflict with the workbook: "
            f"{some_of(rows + ' (now ' + conflicts['now'] + ')')}."
        )
    return decide(tables, changed, "workbook"), conflicts


def _is_stale(answer: bool, exported: str | None, past: list[Decision]) -> bool:
    """Return whether a newer decision overrules a row. `exported` is its first value, if known."""
    if not past or (last := past[-1]).source in FROM_FILES:
        return False
    if exported == ("" if last.answer is None else YES_OR_NO[last.answer]):
        return False
    # Someone who uploads one workbook twice may have changed a row in between.
    return last.source != "workbook" or any(decision.answer == answer for decision in past)


def _each_pair_once(filled: pd.DataFrame, notices: Notices) -> pd.DataFrame:
    """Drop repeats, since an unmatched pair may be on the sheets of both its records."""
    filled = filled.drop_duplicates([*SIDES, "answer"])
    if (is_contradicted := filled.duplicated(list(SIDES), keep=False)).any():
        places = some_of(filled["place"][is_contradicted])
        notices.warnings.append(f"Left out pairs that are decided both ways: {places}.")
    return filled[~is_contradicted]


def _filled_rows(sheet: Table, tables: Tables, notices: Notices) -> pd.DataFrame:
    answers = read_answers(sheet, sheet.column(DECISION)).dropna()
    sides = zip(SIDES, tables.both, strict=True)
    rows = np.stack([_rows_meant(sheet, answers.index, *side) for side in sides], axis=1)
    is_lost = np.asarray((rows < 0).any(axis=1))
    if is_lost.any():
        notices.warnings.append(
            f"{sheet.name}: left out the decisions in rows {some_of(answers.index[is_lost])}, "
            "since these tables do not have both of their records."
        )
    rows = np.sort(rows) if tables.is_single else rows
    columns = {"left": rows[:, 0], "right": rows[:, 1], "answer": answers.to_numpy(bool)}
    exported = sheet.frame[found][answers.index] if (found := sheet.find(AS_EXPORTED)) else None
    about = {"exported": exported, "place": [f"{sheet.name}, row {n}" for n in answers.index]}
    return pd.DataFrame(columns, answers.index).assign(**about)[~is_lost]


def _rows_meant(sheet: Table, lines: pd.Index, side: str, records: Records) -> np.ndarray:
    """Find a sheet's records. Ids may shift from month to month, so the names must agree too."""
    ids = sheet.frame[sheet.column(f"{side}_id")][lines]
    by_id = pd.Index(records.ids).get_indexer(pd.Index(ids))
    prefix = f"{side}_" if sheet.find(f"{side}_{records.title_column}") else ""
    columns = {c: found for c in records.naming_columns if (found := sheet.find(prefix + c))}
    if not columns:
        return by_id

    def names(table: pd.DataFrame) -> np.ndarray:
        return np.array([plain_text(" ".join(cells)) for cells in table.to_numpy()], object)

    ours = names(records.original[list(columns)])
    written = names(sheet.as_written().loc[lines, list(columns.values())])
    once = pd.Series(ours).drop_duplicates(keep=False)
    by_name = np.append(once.index, -1)[pd.Index(once).get_indexer(pd.Index(written))]

    def fits(old: str, new: str, is_elsewhere: bool) -> bool:
        if not records.has_id_column:
            return old == new or (is_same_name(old, new) and not is_elsewhere)
        return is_same_name(old, new) or (is_reworded(old, new) and not is_elsewhere)

    is_by_id = np.array(list(map(fits, written, ours[by_id], by_name >= 0)), bool) & (by_id >= 0)
    return np.where(is_by_id, by_id, by_name)

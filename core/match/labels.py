"""What a new run is told about pairs: by an earlier run, label files and filled-in workbooks."""

from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process

from core.errors import counted, some_of
from core.files.journal import Journal
from core.files.source import open_sources
from core.files.table import Table, every_sheet
from core.match.decisions import FROM_FILES, Decision, decide, decisions_in, standing
from core.match.pairs import Pairs, read_answers, read_pair_file
from core.match.records import SIDES, Records, Tables
from core.match.words import plain_text
from core.remarks import Remarks
from core.task import Inputs

DECISION = "decision"  # The exported column that a reviewer fills in.
_REWORDED = 80  # With the same id, a name this alike is the same record's.


def gather_decisions(inputs: Inputs, tables: Tables, remarks: Remarks) -> list[Decision]:
    """Oldest first, except that a reviewer has the last word over any label file."""
    earlier = [d for path in inputs.journal for d in decisions_in(Journal(path).entries())]
    if earlier:
        found = counted(len(standing(earlier, tables)), "pair")
        remarks.notes.append(f"The earlier run's labels and decisions cover {found} here.")
    # An audit is a sample of one run's matches, and a new validation file replaces the old.
    renamed = {"audit": "review"} | ({"valid": "labels"} if inputs.valid else {})
    earlier = [d.model_copy(update={"source": renamed.get(d.source, d.source)}) for d in earlier]

    sheets = {path: exported_sheets(path) for path in inputs.labels}
    decisions = [d for d in earlier if d.source in FROM_FILES]
    if label_files := tuple(path for path in sheets if not sheets[path]):
        pairs = read_pair_file(label_files, tables).labelled(remarks)
        decisions += decide(tables, pairs.rows, pairs.is_match.tolist(), "labels")
    if inputs.valid:
        pairs = read_pair_file(inputs.valid, tables).labelled(remarks)
        decisions += decide(tables, pairs.rows, pairs.is_match.tolist(), "valid")
    decisions += [d for d in earlier if d.source not in FROM_FILES]
    for exported in filter(None, sheets.values()):
        decisions += workbook_decisions(exported, tables, standing(decisions, tables), remarks)
    return list(reversed(dict.fromkeys(reversed(decisions))))


def exported_sheets(path: Path) -> list[Table]:
    """The tables in a file that Wordbench exported for review; none in any other file."""
    sheets = (table for source in open_sources([path]) for table in every_sheet(source))
    ours = (DECISION, "left_id", "right_id", "score")
    return [table for table in sheets if all(map(table.find, ours))]


def workbook_decisions(
    sheets: list[Table], tables: Tables, known: pd.DataFrame, remarks: Remarks
) -> list[Decision]:
    """Those that are not `known` already, since the export shows those too."""
    filled = pd.concat([_filled_rows(sheet, tables, remarks) for sheet in sheets])
    if filled.empty:
        remarks.warnings.append(
            f"{sheets[0].name}: no “{DECISION}” is filled in for a pair of these tables."
        )
        return []
    filled = filled.drop_duplicates([*SIDES, "answer"]).merge(
        known, how="left", on=[*SIDES, "answer"]
    )
    changed = Pairs.of(filled[filled["source"].isna()])
    remarks.notes.append(f"Read {counted(len(changed), 'new decision')} from the workbook.")
    return decide(tables, changed.rows, changed.is_match.tolist(), "workbook")


def _filled_rows(sheet: Table, tables: Tables, remarks: Remarks) -> pd.DataFrame:
    answers = read_answers(sheet, sheet.column(DECISION)).dropna()
    sides = zip(SIDES, (tables.left, tables.right), strict=True)
    rows = np.stack([_rows_meant(sheet, answers.index, *side) for side in sides], axis=1)
    is_lost = np.asarray((rows < 0).any(axis=1))
    if is_lost.any():
        remarks.warnings.append(
            f"{sheet.name}: left out the decisions in rows {some_of(answers.index[is_lost])}, "
            "since these tables do not have both of their records."
        )
    rows = np.sort(rows) if tables.is_single else rows
    columns = {"left": rows[:, 0], "right": rows[:, 1], "answer": answers.to_numpy(bool)}
    return pd.DataFrame(columns)[~is_lost]


def _rows_meant(sheet: Table, lines: pd.Index, side: str, records: Records) -> np.ndarray:
    """Ids may shift from month to month, so what the sheet says of a record must agree too."""
    ids = sheet.frame[sheet.column(f"{side}_id")][lines]
    by_id = pd.Index(records.ids).get_indexer(pd.Index(ids))
    prefix = f"{side}_" if sheet.find(f"{side}_{records.title_column}") else ""
    columns = {c: found for c in records.naming_columns if (found := sheet.find(prefix + c))}
    if not columns:
        return by_id

    def names(table: pd.DataFrame) -> np.ndarray:
        return np.array([plain_text(" ".join(cells)) for cells in table.to_numpy()], object)

    ours = names(records.original[list(columns)])
    written = names(sheet.frame.loc[lines, list(columns.values())])
    once = pd.Series(ours).drop_duplicates(keep=False)
    by_name = np.append(once.index, -1)[pd.Index(once).get_indexer(pd.Index(written))]
    likeness = process.cpdist(ours[by_id], written, scorer=fuzz.token_sort_ratio) * (by_id >= 0)
    is_reworded = (likeness >= _REWORDED) & (by_name < 0) & records.has_own_ids
    return np.where((likeness == 100) | is_reworded, by_id, by_name)

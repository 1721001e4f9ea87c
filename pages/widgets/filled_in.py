"""Taking in a matching run's workbook, with its decisions filled in."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.match.decisions import decide, undone_in
from core.match.labels import YES_OR_NO, exported_sheets, read_workbook
from core.match.outcome import Outcome, outcome_of
from core.match.resolver import rows_of
from core.remarks import Remarks
from core.runs.bounded import within_limits
from core.runs.run import Run
from pages.widgets import shell, text
from pages.widgets.upload import in_turn, uploaded


def upload_decisions(run: Run, model: str) -> None:
    label = "The workbook, with yes or no in its decision column"
    files = uploaded(shell.workspace(), label, f"{run.id}-workbook", many=False)
    outcome = outcome_of(run.trained(model))
    read: dict[tuple[Path, ...], tuple[Remarks, pd.DataFrame]]
    read = st.session_state.setdefault(f"{run.id}-read", {})
    if not files:
        read.clear()
    elif files in read:
        remarks, conflicts = read[files]
        text.warnings(remarks.warnings)
        for note in remarks.notes:
            st.success(text.plain(note), icon=":material/done_all:")
        if len(conflicts) and _prefers_the_workbook(outcome, conflicts):
            outcome.save(
                decide(outcome.tables, rows_of(conflicts), conflicts["answer"].tolist(), "workbook")
            )
            read[files] = Remarks(notes=["The workbook's answers now stand."]), conflicts.head(0)
            st.rerun()
    else:
        with text.refusals_shown(), in_turn(files):
            if not (sheets := within_limits(partial(exported_sheets, files[0]), files)):
                cause = "no sheet has the columns left_id, right_id, score and decision"
                raise InputError(files[0].name, cause, "Fill in the workbook that this page gives.")
            history, remarks = undone_in(outcome.trained.journal) + outcome.decisions, Remarks()
            decisions, conflicts = read_workbook(sheets, outcome.tables, history, remarks)
            outcome.save(decisions)
            read[files] = remarks, conflicts
            st.rerun()


def _prefers_the_workbook(outcome: Outcome, conflicts: pd.DataFrame) -> bool:
    tables = outcome.tables
    shown = {
        "Left record": [tables.left.titles[row] for row in conflicts["left"]],
        "Right record": [tables.right.titles[row] for row in conflicts["right"]],
        "The workbook says": conflicts["answer"].map(YES_OR_NO).tolist(),
        "Newer decision": conflicts["now"].tolist(),
        "Where": conflicts["place"].tolist(),
    }
    st.dataframe(pd.DataFrame(shown), hide_index=True, alt="Conflicting decisions")
    return st.button("Use the workbook's answers instead")

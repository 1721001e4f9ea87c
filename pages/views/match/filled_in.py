"""Taking in a matching run's workbook, with its decisions filled in."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from core.errors import InputError, Notices
from core.runs.bounded import within_limits
from core.runs.run import StoredRun
from core.tasks.match.decisions import decide, undone_in
from core.tasks.match.labels import YES_OR_NO, exported_sheets, read_workbook
from core.tasks.match.outcome import Outcome, outcome_of
from core.tasks.match.resolver import rows_of
from pages.widgets import shell, text
from pages.widgets.upload import in_turn, uploaded


def upload_decisions(run: StoredRun, model: str) -> None:
    label = "The workbook, with yes or no in its decision column"
    files = uploaded(shell.workspace(), label, f"{run.id}-workbook", many=False)
    outcome = outcome_of(run.results(model))
    read: dict[tuple[Path, ...], tuple[Notices, pd.DataFrame]]
    read = st.session_state.setdefault(f"{run.id}-read", {})
    if not files:
        read.clear()
    elif files in read:
        notices, conflicts = read[files]
        text.warnings(notices.warnings)
        for note in notices.notes:
            st.success(text.plain(note), icon=":material/done_all:")
        if len(conflicts) and _prefers_the_workbook(outcome, conflicts):
            outcome.save(
                decide(outcome.tables, rows_of(conflicts), conflicts["answer"].tolist(), "workbook")
            )
            read[files] = Notices(notes=["The workbook's answers now stand."]), conflicts.head(0)
            st.rerun()
    else:
        with text.refusals_shown(), in_turn(files):
            if not (sheets := within_limits(partial(exported_sheets, files[0]), files)):
                cause = "no sheet has the columns left_id, right_id, score and decision"
                raise InputError(files[0].name, cause, "Fill in the workbook that this page gives.")
            history, notices = undone_in(outcome.trained.journal) + outcome.decisions, Notices()
            decisions, conflicts = read_workbook(sheets, outcome.tables, history, notices)
            outcome.save(decisions)
            read[files] = notices, conflicts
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

"""Taking in a matching run's workbook, with its decisions filled in."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from core.errors import Notices
from core.runs.bounded import within_limits
from core.runs.run import StoredRun
from core.tasks.match.results import MatchResults, exported_sheets
from pages.widgets import shell, text
from pages.widgets.upload import large_read_lock, uploaded

_CONFLICT_COLUMNS = {
    "left_title": "Left record",
    "right_title": "Right record",
    "written": "The workbook says",
    "now": "Newer decision",
    "place": "Where",
}


def upload_decisions(run: StoredRun, results: MatchResults) -> None:
    label = "The workbook, with yes or no in its decision column"
    files = uploaded(shell.workspace(), label, f"{run.id}-workbook", many=False)
    read: dict[tuple[Path, ...], tuple[Notices, pd.DataFrame]]
    read = st.session_state.setdefault(f"{run.id}-read", {})
    if not files:
        read.clear()
    elif files in read:
        notices, conflicts = read[files]
        text.warnings(notices.warnings)
        for note in notices.notes:
            st.success(text.plain(note), icon=":material/done_all:")
        if len(conflicts):
            shown = conflicts[list(_CONFLICT_COLUMNS)].rename(columns=_CONFLICT_COLUMNS)
            st.dataframe(shown, hide_index=True, alt="Conflicting decisions")
        if len(conflicts) and st.button("Use the workbook's answers instead"):
            results.prefer_workbook(conflicts)
            read[files] = Notices(notes=["The workbook's answers now stand."]), conflicts.head(0)
            st.rerun()
    else:
        with text.refusals_shown(), large_read_lock(files):
            sheets = within_limits(partial(exported_sheets, files[0]), files)
            read[files] = results.import_workbook(files[0].name, sheets)
            st.rerun()

"""Asking for an analysis or a lesson, waiting for it, and taking its table away."""

from typing import Protocol, TypeVar

import pandas as pd
import streamlit as st

from core.files.write import write_table
from core.runs.analyses import AnalysisJob
from core.runs.jobs import Job
from core.runs.run import StoredRun
from core.tasks.results import Analysis
from pages.widgets import downloads, text
from pages.widgets.job import follow_up_progress

Result = TypeVar("Result", covariant=True)


class FollowUp(Protocol[Result]):
    """A follow-up job stores its result in a run or a workspace."""

    @property
    def job(self) -> Job: ...

    def stored(self) -> Result | None: ...

    def start(self) -> None: ...


def result_of(
    follow_up: FollowUp[Result],
    *,
    doing: str = "Working",
    button: str = "",
    caption: str = "",
    can_cancel: bool = True,
) -> Result | None:
    """Return the result, or draw the job's progress. Without a button, the job starts unasked."""
    job = follow_up.job
    is_alive = job.is_alive()  # Asked first: it may finish at any moment.
    if (result := follow_up.stored()) is not None:
        return result
    if not is_alive:
        if ending := job.exit():
            text.warnings(filter(None, [ending.message]))
            text.notes(["It was cancelled."] * (ending.status == "cancelled"))
        if button or ending:
            if _is_asked(button or "Try again", caption):
                follow_up.start()
                st.rerun()
            return None
        follow_up.start()
    follow_up_progress(job, doing, can_cancel)
    return None


def _is_asked(button: str, caption: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_pressed = st.button(button, icon=":material/science:")
        text.notes(filter(None, [caption]))
    return is_pressed


def on_request(
    run: StoredRun, analysis: Analysis, label: str, seconds: float
) -> pd.DataFrame | None:
    """Return the analysis if it is stored, or else draw a button that starts it."""
    caption = f"It takes about {text.duration(seconds)}, once."
    return result_of(AnalysisJob(run, analysis), button=label, caption=caption)


def table_button(run: StoredRun, table: pd.DataFrame, label: str, ending: str) -> None:
    name = f"{downloads.file_stem(run)}-{ending}.csv"
    downloads.download(f"{label} (CSV)", name, lambda to: write_table(table, to), f"table-{ending}")

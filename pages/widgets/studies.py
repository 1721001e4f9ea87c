"""Asking for a study, a map or a lesson, waiting for it, and taking its table away."""

from typing import Protocol, TypeVar

import pandas as pd
import streamlit as st

from core.files.write import write_table
from core.runs.jobs import Job
from core.runs.run import Run
from core.runs.studies import StudyOrder
from pages.widgets import downloads, text
from pages.widgets.job import follow_up_progress

Place = TypeVar("Place", contravariant=True)
Result = TypeVar("Result", covariant=True)


class Order(Protocol[Place, Result]):
    """A follow-up job, whose result is stored in a run or a workspace."""

    def job(self, place: Place, /) -> Job: ...

    def stored(self, place: Place, /) -> Result | None: ...

    def start(self, place: Place, /) -> None: ...


def result_of(
    order: Order[Place, Result],
    place: Place,
    *,
    doing: str = "Working",
    button: str = "",
    caption: str = "",
) -> Result | None:
    """Or else the job's progress, or why it ended. Without a button, it starts unasked."""
    job = order.job(place)
    is_alive = job.is_alive()  # Asked first: it may finish at any moment.
    if (result := order.stored(place)) is not None:
        return result
    if not is_alive:
        if outcome := job.outcome():
            text.warnings(filter(None, [outcome.message]))
            text.notes(["It was cancelled."] * (outcome.status == "cancelled"))
        if button or outcome:
            if _is_asked(button or "Try again", caption):
                order.start(place)
                st.rerun()
            return None
        order.start(place)
    follow_up_progress(job, doing)
    return None


def _is_asked(button: str, caption: str) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_pressed = st.button(button, icon=":material/science:")
        text.notes(filter(None, [caption]))
    return is_pressed


def study(run: Run, order: StudyOrder, label: str, seconds: float) -> pd.DataFrame | None:
    caption = f"It takes about {text.duration(seconds)}, once."
    return result_of(order, run, button=label, caption=caption)


def table_button(run: Run, table: pd.DataFrame, label: str, ending: str) -> None:
    name = f"{downloads.file_stem(run)}-{ending}.csv"
    downloads.download(f"{label} (CSV)", name, lambda to: write_table(table, to), f"table-{ending}")

"""Asking for a study, waiting for it, and taking its table away."""

import pandas as pd
import streamlit as st

from core.files.write import write_table
from core.runs.jobs import Job
from core.runs.run import Run
from core.runs.studies import StudyOrder
from pages.widgets import downloads, text
from pages.widgets.job import place_in_queue


def study(run: Run, order: StudyOrder, label: str, seconds: float) -> pd.DataFrame | None:
    """Its table; or else a button that starts it, or its progress."""
    if (table := order.stored(run)) is not None:
        return table
    if (job := order.job(run)).is_alive():
        progress(job)
        return None
    if (outcome := job.outcome()) and outcome.message:
        text.warnings([outcome.message])
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button(label, icon=":material/science:")
        st.caption(f"It takes about {text.duration(seconds)}, once.")
    if is_asked:
        order.start(run)
        st.rerun()
    return None


@st.fragment(run_every=1)
def progress(job: Job) -> None:
    if not job.is_alive():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        status = place_in_queue(job) or "Working"
        st.progress(job.progress().done, f"{status}. It goes on if you leave this page.")
        st.button("Cancel", f"cancel-{job.name}", icon=":material/stop:", on_click=job.cancel)


def table_button(run: Run, table: pd.DataFrame, label: str, ending: str) -> None:
    name = f"{downloads.file_stem(run)}-{ending}.csv"
    downloads.download(f"{label} (CSV)", name, lambda to: write_table(table, to), f"table-{ending}")

"""Following a job. Only these fragments poll, and they are drawn only while a job is alive."""

import pandas as pd
import streamlit as st

from core.compute.device import DEVICE_NAMES
from core.errors import InputError
from core.options import NetworkOptions
from core.runs.jobs import Job
from core.runs.progress import Progress
from core.runs.queue import training_queue, view_queue
from core.runs.run import StoredRun
from pages.widgets import charts, text
from pages.widgets.wording import for_a_page

_SECONDS_BETWEEN_CURVES = 4  # At one a second, drawing takes a third of a core from the training.


def training_progress(run: StoredRun) -> None:
    with st.container(border=True):
        _progress_bar(run)
        _live_curve(run)
        st.caption("Training goes on if you reload or leave this page.")


@st.fragment(run_every=1)
def _progress_bar(run: StoredRun) -> None:
    try:
        now = StoredRun(run.folder).manifest
    except InputError:  # Deleted from another tab.
        st.rerun()
    if not now.is_active or now.models != run.manifest.models:
        st.rerun()

    progress = run.job.progress()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(progress.done, status_of(run))
        if progress.model and issubclass(run.spec.model(progress.model).options, NetworkOptions):
            hint = "Ends the run, and keeps this model's best weights so far."
            st.button("Stop and keep", icon=":material/flag:", help=hint, on_click=run.job.stop)
        st.button("Cancel", icon=":material/stop:", on_click=run.job.cancel)


def status_of(run: StoredRun) -> str:
    progress = run.job.progress()
    status = _place_in_queue(run.job) or for_a_page(progress.stage, run.manifest.task)
    if progress.device:
        status += f" on {DEVICE_NAMES[progress.device]}"
    return status + _time_left(progress)


def _time_left(progress: Progress) -> str:
    seconds = progress.seconds_left
    return "" if seconds is None else f" · about {text.duration(seconds)} left"


@st.fragment(run_every=_SECONDS_BETWEEN_CURVES)
def _live_curve(run: StoredRun) -> None:
    if (progress := run.job.progress()).curve:
        curve = pd.DataFrame(map(vars, progress.curve), dtype=float)
        figure = charts.loss_curves({run.spec.titles().get(progress.model or "", ""): curve})
        charts.show(figure, "The loss so far", key="live-curve", height=260)


@st.fragment(run_every=1)
def follow_up_progress(job: Job, doing: str, can_cancel: bool) -> None:
    if not job.is_alive():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        status = _place_in_queue(job) or doing + _time_left(job.progress())
        st.progress(job.progress().done, f"{status}. It goes on if you leave this page.")
        if can_cancel:
            st.button("Cancel", f"cancel-{job.name}", icon=":material/stop:", on_click=job.cancel)


def _place_in_queue(job: Job) -> str | None:
    ahead = training_queue.jobs_ahead(job) + view_queue.jobs_ahead(job)
    return f"Waiting: number {ahead} in the queue" if ahead else None

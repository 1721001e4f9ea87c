"""Waiting for a sample's shared run."""

from collections.abc import Callable

import streamlit as st

from core.config import config
from core.runs.run import StoredRun
from core.samples.catalogue import SAMPLES
from core.samples.runs import SampleState, sample_trainer
from pages.widgets import job, text


def finished(key: str) -> StoredRun | None:
    """Return a sample's run, or else say how it stands, and draw the page again once it is done."""
    state = sample_trainer.ask_for(key, is_awaited=True)
    if state.is_ready:
        return state.run
    if state.failure:
        failure(key, state.failure)
        return None
    with st.container(border=True):
        wait(key, lambda now: now.is_ready, can_cancel=not config().hosted)
        st.caption("It is trained once on this server, for everyone. This page fills in by itself.")
    return None


def failure(key: str, reason: str) -> None:
    text.warnings([reason])
    st.button("Try again", f"retry-{key}", on_click=sample_trainer.retry, args=(key,))


@st.fragment(run_every=0.5)
def wait(key: str, is_enough: Callable[[SampleState], bool], can_cancel: bool = False) -> None:
    state = sample_trainer.state(key)
    if is_enough(state) or not state.is_on_its_way:
        st.rerun()
    status = job.status_of(state.run) if state.run else "Waiting for its files or its turn"
    done = state.run.job.progress().done if state.run else 0
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(done, f"“{SAMPLES[key].title}” is on its way. {status}")
        if state.run and can_cancel:
            st.button("Cancel", icon=":material/stop:", on_click=state.run.job.cancel)

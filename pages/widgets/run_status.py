"""What must be said of a run before its results: its progress, how it ended, and its warnings."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.results import Results
from pages.widgets import job, shell, text


def status(run: StoredRun) -> None:
    manifest = run.manifest
    with st.container():
        if manifest.models and not manifest.is_active:
            with text.refusals_shown():
                manifest = manifest.with_unfit(say_if_unfit(run.results()))
        if manifest.is_active:
            job.training_progress(run)
        elif manifest.status == "failed":
            st.error(text.message(manifest.error or "The job failed."), icon=":material/error:")
        elif manifest.status == "cancelled":
            kept = (
                "The models that had finished are kept."
                if manifest.models
                else "No model had finished."
            )
            st.info(f"This run was cancelled. {kept}", icon=":material/stop_circle:")
        if run.can_resume:
            _offer_to_resume(run)
        text.warnings(manifest.other_warnings)


def say_if_unfit(results: Results) -> str | None:
    if reason := results.unfit():
        st.warning(text.message(reason), icon=":material/report:")
    return reason


def _offer_to_resume(run: StoredRun) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("Resume", icon=":material/resume:")
        st.caption("It keeps the finished models, and a network goes on from its last checkpoint.")
    if is_asked:
        with text.refusals_shown():
            shell.workspace().resume(run.id)
            st.rerun()

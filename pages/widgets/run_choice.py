"""Which run a task's page shows: one of the visitor's, a sample, or a new one."""

import streamlit as st

from core.runs.run import StoredRun
from core.runs.workspace import SAMPLE_PREFIX, Workspace
from core.samples.catalogue import SAMPLES
from core.samples.runs import sample_of
from core.tasks.spec import TaskSpec
from pages.widgets import samples, shell, text, visitors

NEW = "new"


def choose_run(task: TaskSpec, workspace: Workspace) -> str:
    """Return the run in the address, which so survives a reload, or else the latest."""
    runs = [run for run in workspace.runs()[0] if run.manifest.task == task.key]
    names = text.run_labels(run for run in runs if not sample_of(run.id))
    names |= {
        SAMPLE_PREFIX + k: f"Sample: {s.title}" for k, s in SAMPLES.items() if s.task == task.key
    }
    run_id = st.query_params.get("run") or (runs[0].id if runs else NEW)
    if "run" not in st.query_params and visitors.is_known():
        st.query_params["run"] = (
            run_id  # Or a bookmark would open whichever run is then the latest.
        )
    picker = f"{task.key}-run-{run_id}"
    st.session_state[picker] = run_id if run_id in names else None
    st.selectbox(
        "Run",
        names,
        format_func=names.__getitem__,
        key=picker,
        placeholder="Open an earlier run or a sample",
        label_visibility="collapsed",
        on_change=lambda: _go_to(st.session_state[picker] or NEW),
        width=360,
    )
    if sample_of(run_id):
        icon = ":material/upload:"
        st.button("Use your own file", icon=icon, type="primary", on_click=_go_to, args=(NEW,))
    elif run_id != NEW:
        st.button("New run", icon=":material/add:", on_click=_go_to, args=(NEW,))
    return run_id


def _go_to(run_id: str) -> None:
    st.query_params.from_dict({"run": run_id})


def offer_samples(task: TaskSpec) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("To see it work first, open a sample:", width="content")
        for key, sample in SAMPLES.items():
            if sample.task == task.key and sample.turn is not None:
                run_id, icon = SAMPLE_PREFIX + key, ":material/play_circle:"
                st.button(sample.title, key, sample.description, _go_to, (run_id,), icon=icon)


def open_run(task: TaskSpec, workspace: Workspace, run_id: str) -> StoredRun | None:
    """Open the run, or say what it waits for. A sample is copied into the workspace first."""
    if run_id not in workspace.run_ids():
        if not visitors.is_known():
            st.caption("Opening your workspace…")
            return None
        if key := sample_of(run_id):
            if (shared := samples.finished(key)) is None:
                return None
            workspace.link_run(shared, run_id)
    run = workspace.run(run_id)
    if run.manifest.task != task.key:
        shell.open_run(run.manifest.task, run_id)
    return run

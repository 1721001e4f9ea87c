"""How every task's page reads: data → train → explore → take away."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from core.compute.device import DEVICE_NAMES
from core.runs.manifest import keep_shown
from core.runs.run import ResultsT, StoredRun
from core.runs.workspace import Workspace
from core.tasks.results import Results
from core.tasks.spec import TaskSpec
from pages.widgets import charts, downloads, job, shell, text, visitors
from pages.widgets.new_run import Choices, new_run

View = Callable[[StoredRun, ResultsT], None]  # Draws one model's results.

NEW = "new"
_MOST_BUTTONS = 8


def task_page(
    task: TaskSpec,
    kind: type[ResultsT],
    *,
    summary: View[ResultsT],
    tabs: Mapping[str, View[ResultsT]],
    take_away: View[ResultsT],
    before_training: Choices | None = None,
) -> None:
    workspace = shell.workspace()
    st.title(task.title, anchor=False)
    st.caption(task.summary)
    run_id = _choose_run(task, workspace)
    if run_id == NEW:
        new_run(task, workspace, before_training)
    elif run_id not in workspace.run_ids() and not visitors.is_known():
        st.caption("Opening your workspace…")
    else:
        with text.refusals_shown():
            run = workspace.run(run_id)
            if run.manifest.task != task.key:
                shell.open_run(run.manifest.task, run_id)
            _status(run)
            if run.manifest.models:
                _results(run, kind, summary, tabs, take_away)
    with st.expander(
        "How it works", icon=":material/school:", key="how", on_change="rerun"
    ) as fold:
        if fold.open:
            _how_it_works(task)


def _how_it_works(task: TaskSpec) -> None:
    families = list(dict.fromkeys(model.family for model in task.models))
    family = families[0]
    if len(families) > 1:
        family = st.pills("Family", families, default=family, required=True) or family
    for model in (model for model in task.models if model.family == family):
        st.subheader(model.title, anchor=False)
        st.caption(" · ".join(filter(None, [f"`{model.key}`", model.paper])))
        st.markdown(model.how_it_works.replace("$$", "\n$$\n"))


def _choose_run(task: TaskSpec, workspace: Workspace) -> str:
    """Return the run in the address, which so survives a reload, or else the latest."""
    names = text.run_labels(run for run in workspace.runs()[0] if run.manifest.task == task.key)
    run_id = st.query_params.get("run") or next(iter(names), NEW)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if names:
            picker = f"{task.key}-run-{run_id}"
            st.session_state[picker] = run_id if run_id in names else None
            st.selectbox(
                "Run",
                names,
                format_func=names.__getitem__,
                key=picker,
                placeholder="Open an earlier run",
                label_visibility="collapsed",
                on_change=lambda: st.query_params.update(run=st.session_state[picker] or NEW),
                width=460,
            )
        if run_id != NEW:
            st.button(
                "New run",
                icon=":material/add:",
                on_click=lambda: st.query_params.from_dict({"run": NEW}),
            )
    return run_id


def _status(run: StoredRun) -> None:
    manifest = run.manifest
    with st.container():
        if manifest.models and not manifest.is_active:
            with text.refusals_shown():
                manifest = manifest.with_unfit(_say_if_unfit(run.results()))
        if manifest.is_active:
            job.training_progress(run)
        elif manifest.status == "failed":
            st.error(text.plain(manifest.error or "The job failed."), icon=":material/error:")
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


def _say_if_unfit(results: Results) -> str | None:
    if reason := results.unfit():
        st.warning(text.plain(reason), icon=":material/report:")
    return reason


def _offer_to_resume(run: StoredRun) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("Resume", icon=":material/resume:")
        st.caption("It keeps the finished models, and a network goes on from its last checkpoint.")
    if is_asked:
        with text.refusals_shown():
            shell.workspace().resume(run.id)
            st.rerun()


def _results(
    run: StoredRun,
    kind: type[ResultsT],
    summary: View[ResultsT],
    tabs: Mapping[str, View[ResultsT]],
    take_away: View[ResultsT],
) -> None:
    summary(run, run.results_as(kind))
    st.header("Explore", anchor=False)
    results = run.results_as(kind, _choose_model(run))
    with st.container(), text.refusals_shown():
        if results.key != run.manifest.best and not run.manifest.is_active:
            _say_if_unfit(results)
    views: dict[str, View[ResultsT]] = {**tabs, "Training": _training_details}
    panes = st.tabs(list(views), key="view", on_change="rerun", bind="query-params")
    for pane, view in zip(panes, views.values(), strict=True):
        if pane.open:
            with pane, text.refusals_shown():
                view(run, results)

    st.header("Take away", anchor=False)
    with text.refusals_shown():
        take_away(run, results)
    with st.container(horizontal=True):
        downloads.export_button(run, results, "Report (HTML)", "report.html")
        downloads.zip_button(run)
    st.caption("The ZIP contains your text, so share it only as you would share that.")
    if lifetime := visitors.lifetime(shell.workspace()):
        st.caption(lifetime)


def _choose_model(run: StoredRun) -> str:
    """Return the model that the user chose, which is stored with the run, or else the best."""
    manifest = run.manifest
    best = run.results().key
    if len(manifest.models) == 1:
        return best
    is_ranked = run.spec.ranking(manifest.metrics[best])
    # The labels change with the best model, and a browser knows its choice by the label.
    key = f"{run.id}-model-{len(manifest.models)}-{best}-{bool(is_ranked)}"
    st.session_state[key] = shown = manifest.on_page or best

    def keep() -> None:
        with text.refusals_shown():
            keep_shown(run.folder, st.session_state[key])

    shared: dict[str, Any] = {
        "format_func": lambda model: f"{model} (best)" if model == best and is_ranked else model,
        "key": key,
        "on_change": keep,
        "label_visibility": "collapsed",
    }
    if len(manifest.models) > _MOST_BUTTONS:
        st.selectbox("Model", manifest.models, width=300, **shared)
    else:
        st.segmented_control("Model", manifest.models, required=True, **shared)
    return shown


def _training_details(run: StoredRun, results: Results) -> None:
    manifest, model = run.manifest, results.key
    device = DEVICE_NAMES.get(manifest.device, manifest.device)
    counts = ", ".join(f"{name} {count:,}" for name, count in manifest.counts.items())
    text.notes(
        [f"Trained on {device}, with seed {manifest.seed}. Data: {counts}.", *manifest.notes]
    )
    if len(curve := results.curve):
        charts.show(charts.loss_curves({model: curve}), "The loss during training", key="curve")
    options, settings = manifest.values_used(model)
    values = options | settings
    chosen = [(name, str(value)) for name, value in values.items() if value is not None]
    files = pd.DataFrame([file.model_dump() for file in manifest.inputs])
    with st.grid(2, min_column_width=300):
        st.dataframe(
            pd.DataFrame(chosen, columns=["option", "value"]), hide_index=True, alt="Options"
        )
        st.dataframe(files, hide_index=True, alt="Input files")

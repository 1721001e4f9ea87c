"""The first two steps of every task: data, then train."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from core.compute.device import lacks_gpu_build, may_have_gpu
from core.errors import InputError
from core.files.source import files_at
from core.runs.bounded import watched, within_limits
from core.runs.request import Request
from core.runs.workspace import Workspace
from core.tasks.contract import Data, Inputs
from core.tasks.spec import Need, TaskSpec
from pages.widgets import model_choice, shell, text
from pages.widgets.forms import FormInputs
from pages.widgets.tables import previews
from pages.widgets.upload import choose_inputs, large_read_lock

# Draws a task's own settings. There is no data if the files were refused.
Choices = Callable[[Data | None, FormInputs], None]
# Draws above the preview, and returns whether it has asked for what a refusal says is missing.
Opening = Callable[[Request, Data | InputError, FormInputs], bool]


def new_run(
    task: TaskSpec, workspace: Workspace, opening: Opening | None, choices: Choices | None
) -> None:
    st.header("1. Data", anchor=False)
    earlier = _choose_earlier_run(task, workspace) if task.has_annotations else None
    with text.refusals_shown():
        if (chosen := choose_inputs(task, workspace)) is None:
            return
        request = Request(
            task=task.key, inputs=chosen.inputs, models=chosen.models, values=chosen.values
        )
        if earlier:
            request = request.continuing(earlier)
        key = f"{task.key}-{_fingerprint(request.inputs)}-{earlier and earlier.name}"
        given = request.settings().model_dump(exclude_unset=True)
        form = FormInputs(task.settings, key, given)
        request = request.model_copy(update={"values": chosen.values | form.changes()})
        if data := _preview(request, form, opening, choices):
            st.header("2. Train", anchor=False)
            _train(request, data, chosen.name, workspace, form)


def _choose_earlier_run(task: TaskSpec, workspace: Workspace) -> Path | None:
    runs = {
        r.id: r for r in workspace.runs()[0] if r.manifest.task == task.key and r.manifest.models
    }
    if not runs:
        return None
    labels, asked = text.run_labels(runs.values()), st.query_params.get("from", "")
    chosen = st.selectbox(
        "Keep the settings and decisions of an earlier run",
        labels,
        index=list(labels).index(asked) if asked in labels else None,
        format_func=labels.__getitem__,
        placeholder="No: start afresh",
        width=460,
    )
    return runs[chosen].folder if chosen else None


def _fingerprint(inputs: Inputs) -> str:
    """Hash the files, so that new ones get a fresh preview and fresh choices."""
    files = [
        (role, file, file.stat().st_mtime_ns)
        for role, paths in inputs.by_role().items()
        for path in paths
        for _, file in files_at(path)
    ]
    return hashlib.sha256(repr(files).encode()).hexdigest()[:16]


@st.cache_resource(max_entries=2, ttl=900, show_spinner="Reading…")
def _read(key: str, settings_json: str, _request: Request) -> Data:
    with large_read_lock(files := _request.paths()):
        data: Data = within_limits(partial(_request.open_task().read, _request.inputs), files)
    return data


@st.cache_data(max_entries=32, ttl=900, show_spinner=False)
def _columns(key: str, settings_json: str, _request: Request) -> list[list[str]]:
    with large_read_lock(files := _request.inputs.files):
        return within_limits(partial(_request.open_task().columns, files), files)


def _preview(
    request: Request, form: FormInputs, opening: Opening | None, choices: Choices | None
) -> Data | None:
    above, preview = st.container(), st.container()
    columns: list[list[str]] = []
    found: Data | InputError
    try:
        with preview, watched():
            settings = request.settings()
            how_saved = settings.model_dump_json(include=set(settings.format_fields()))
            columns = _columns(form.key, how_saved, request)
            found = _read(form.key, settings.model_dump_json(), request)
    except InputError as refusal:
        found = refusal
    with above:
        has_asked = opening is not None and opening(request, found, form)
    with preview:
        if isinstance(found, Data):
            _describe(found)
        elif not has_asked:
            text.refusal(found)
    data = found if isinstance(found, Data) else None
    if choices and not has_asked:
        choices(data, form)
    with st.expander("Columns, encoding and other settings", expanded=not (data or has_asked)):
        form.draw(columns, data.guesses if data else None)
    return data


def _describe(data: Data) -> None:
    with st.container(horizontal=True, gap="medium"):
        for name, count in data.counts.items():
            st.metric(name.capitalize(), f"{count:,}", width="content")
    text.warnings(data.notices.warnings)
    text.notes(data.notices.notes)
    previews(data.previews)


def _train(request: Request, data: Data, name: str, workspace: Workspace, form: FormInputs) -> None:
    if request.spec.presets and Need.UNLABELLED not in data.met_needs:
        model_choice.choose_preset(request, data, form)
    action = st.container()
    with st.expander("Models and options"):
        request = model_choice.choose_models(request, data, form.key)
        vectors = model_choice.choose_vectors(request, workspace)
        request = request.model_copy(update={"vectors": vectors})
    with action, text.refusals_shown():
        if not request.models:
            raise InputError("Models", "none is ticked", "Tick at least one below.")
        plan, duration = request.plan(data), model_choice.duration(request, data)
        with st.container(horizontal=True, vertical_alignment="center"):
            clicked = st.button("Train", type="primary", icon=":material/play_arrow:")
            titles = " · ".join(request.spec.model(key).title for key in plan)
            st.caption(f"About {duration} {_where(request)}: {titles}")
        if clicked:
            shell.train(request, name)


def _where(request: Request) -> str:
    if request.settings().device == "cpu":
        return "on the CPU"
    if lacks_gpu_build():
        return "on the CPU, as this PyTorch was built without CUDA and cannot use the NVIDIA card"
    return "on the CPU" + ", or less if PyTorch can use this machine's GPU" * may_have_gpu()

"""Which models to train: a preset, single models, their options, and starting vectors."""

from itertools import groupby
from pathlib import Path

import streamlit as st

from core.errors import InputError
from core.runs.request import Request
from core.runs.workspace import Workspace
from core.tasks.contract import Data
from core.tasks.spec import Ability, ModelSpec, Need
from pages.widgets import text
from pages.widgets.forms import FormInputs, part_of

_PRESETS = ("quick", "recommended", "thorough")


def duration(request: Request, data: Data) -> str:
    return text.duration(request.whole_seconds(data))


def choose_preset(request: Request, data: Data, form: FormInputs) -> None:
    def estimate(preset: str) -> str:
        values = request.settings().model_dump() | {"preset": preset}
        plain = Request(task=request.task, inputs=request.inputs, values=values)
        try:
            return f"{len(plain.plan(data))} models, about {duration(plain, data)}"
        except InputError:
            return "many hours"

    st.radio(
        "Preset",
        _PRESETS,
        _PRESETS.index(form.value("preset")),
        format_func=str.capitalize,
        captions=[estimate(preset) for preset in _PRESETS],
        key=form.key_of("preset"),
        horizontal=True,
        label_visibility="collapsed",
    )


def choose_models(request: Request, data: Data, key: str) -> Request:
    keys, values = [], part_of(request.values, request.spec.settings)
    settings = request.settings()
    ticked = set(request.models or (model.key for model in request.default_models(data)))
    ticked |= set(() if "preset" in request.values else request.earlier_models)
    met_needs = data.met_needs | {Need.VECTOR_RUN}  # That is chosen below.
    possible = (model for model in request.spec.models if model.needs <= met_needs)
    for family, models in groupby(possible, lambda model: model.family):
        if family:
            st.caption(family)
        for model in models:
            box = f"{key}-{model.key}"
            label = f"**{model.title}**: {model.summary}"
            if st.checkbox(label, model.key in ticked, f"{box}-{dict(settings).get('preset', '')}"):
                keys.append(model.key)
                values |= _options(request, model, data, box)
    return request.model_copy(update={"models": tuple(keys), "values": values})


def _options(request: Request, model: ModelSpec, data: Data, key: str) -> dict[str, object]:
    given = {name.removeprefix(f"{model.key}."): v for name, v in request.given().items()}
    carried = part_of(given, model.options)  # A sample's or an earlier run's.
    form = FormInputs(model.options, f"{key}-{data.size}", data.defaults_of(model) | carried)
    if model.options.model_fields:
        with st.expander(f"Options of {model.title}", type="compact"):
            form.draw()
    return {f"{model.key}.{name}": value for name, value in (carried | form.changes()).items()}


def choose_vectors(request: Request, workspace: Workspace) -> Path | None:
    models = map(request.spec.model, request.models)
    if not any(Ability.STARTS_FROM_VECTORS in model.abilities for model in models):
        return None
    runs = [
        r for r in workspace.runs()[0] if r.manifest.task in ("vectors", "lm") and r.manifest.models
    ]
    labels = text.run_labels(runs)
    names = {run.folder: labels[run.id] for run in runs}
    return st.selectbox(
        "Start from the word vectors of",
        names,
        index=None,
        format_func=names.__getitem__,
        placeholder="No: start at random" if names else "Train or import some first",
    )

"""How every task's page reads: data → train → the answer → explore → take away."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

import pandas as pd
import streamlit as st

from core.compute.device import DEVICE_NAMES
from core.runs.manifest import keep_shown
from core.runs.run import ResultsT, StoredRun
from core.samples.runs import is_small_host
from core.tasks.figures import figures_of
from core.tasks.results import Results
from core.tasks.spec import TaskSpec
from pages.widgets import (
    address,
    charts,
    handover,
    run_choice,
    run_status,
    scores,
    shell,
    tables,
    text,
    visitors,
)
from pages.widgets.corpus import links
from pages.widgets.labels import field_label, value_label
from pages.widgets.new_run import Choices, Opening, new_run
from pages.widgets.run_choice import NEW

View = Callable[[StoredRun, ResultsT], None]  # Draws one model's results.
# Views by their tabs' titles, or a function that picks them for some results.
Tabs = Mapping[str, View[ResultsT]] | Callable[[ResultsT], Mapping[str, View[ResultsT]]]


@dataclass(frozen=True)
class Layout(Generic[ResultsT]):
    """A layout is what a task draws of one kind of results."""

    kind: type[ResultsT]
    headline: Callable[[StoredRun, ResultsT], list[scores.Figure]]
    tabs: Tabs[ResultsT]
    take_away: View[ResultsT]


def task_page(
    task: TaskSpec,
    kind: type[ResultsT],
    *,
    headline: Callable[[StoredRun, ResultsT], list[scores.Figure]],
    tabs: Tabs[ResultsT],
    take_away: View[ResultsT],
    before_training: Choices | None = None,
    before_preview: Opening | None = None,
    others: Sequence[Layout[Any]] = (),  # For models with results of their own.
) -> None:
    workspace = shell.workspace()
    with st.container(horizontal=True, vertical_alignment="center", key="top"):
        st.title(task.title, anchor=False, width="stretch")
        run_id = run_choice.choose_run(task, workspace)
    address.enter(task.key, run_id)
    under_title = st.container(horizontal=True, vertical_alignment="center", key="under-title")
    under_title.container(key="summary").caption(task.summary)
    if run_id == NEW:
        run_choice.offer_samples(task)
        new_run(task, workspace, before_preview, before_training)
    else:
        with text.refusals_shown():
            if run := run_choice.open_run(task, workspace, run_id):
                run_status.status(run)
                if run.manifest.models:
                    with under_title:
                        results = run.results(_choose_model(run))
                    layouts = *others, Layout(kind, headline, tabs, take_away)
                    layout = next(own for own in layouts if isinstance(results, own.kind))
                    if run.manifest.has_texts:
                        _results(run, results, layout)
                    else:
                        handover.without_texts(run, results)
                    handover.buttons(run, results)
                    if lifetime := visitors.lifetime(workspace):
                        st.caption(lifetime)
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
    if any(figures_of(task.key, model.key) for model in task.models):
        st.caption("The scores are on public test sets, and not on your data.")
    for model in (model for model in task.models if model.family == family):
        st.subheader(model.title, anchor=False)
        text.notes(filter(None, [model.paper]))
        st.markdown(model.how_it_works.replace("$$", "\n$$\n"))
        for figure in figures_of(task.key, model.key):
            text.paragraph(figure.sentences, f"{figure.data}, {figure.measure}:")


def _results(run: StoredRun, results: ResultsT, layout: Layout[ResultsT]) -> None:
    with st.container(), text.refusals_shown():
        if results.key != run.manifest.best and not run.manifest.is_active:
            run_status.say_if_unfit(results)
        scores.headline(layout.headline(run, results))
    if run.manifest.is_active and is_small_host():
        st.caption("You can try the models when training ends: this server cannot hold them twice.")
        return
    tabs = layout.tabs(results) if callable(layout.tabs) else layout.tabs
    if links.CONCORDANCE in tabs:
        links.listen()
    views: dict[str, View[ResultsT]] = {**tabs, "Training": _training_details}
    panes = st.tabs(
        list(views), key=address.key("view", next(iter(views)), views), on_change="rerun"
    )
    for pane, view in zip(panes, views.values(), strict=True):
        if pane.open:
            with pane, text.refusals_shown():
                view(run, results)

    st.header("Take away", anchor=False)
    with text.refusals_shown():
        layout.take_away(run, results)


def _choose_model(run: StoredRun) -> str:
    """Return the model in the address, or else the last chosen for the run, or else the best."""
    manifest = run.manifest
    titles = run.spec.titles(manifest.models)
    if len(titles) > 1 and manifest.best and manifest.ranking:
        titles[manifest.best] += " (best)"
    shown: str = st.session_state[address.key("model", manifest.on_page, titles)]
    # The menu is made anew when the best model changes, or the browser's old value would come back
    # as if it had been chosen.
    key = f"model-{run.id}-{titles[shown]}-{manifest.best}"

    def keep() -> None:
        if (chosen := st.session_state[key]) == shown:  # The browser only repeated what was drawn.
            return
        address.change("model", chosen)
        with text.refusals_shown():
            keep_shown(run.folder, chosen)

    about = run.spec.model(shown).summary
    st.caption("Model", width="content", help=f"{about} All of this page is about this model.")
    style: dict[str, Any] = {"label_visibility": "collapsed", "width": 340, "on_change": keep}
    st.selectbox("Model", list(titles), list(titles).index(shown), titles.__getitem__, key, **style)
    return shown


def _training_details(run: StoredRun, results: Results) -> None:
    manifest = run.manifest
    device = DEVICE_NAMES.get(manifest.device, manifest.device)
    counts = ", ".join(f"{name} {count:,}" for name, count in manifest.counts.items())
    text.notes(
        [f"Trained on {device}, with seed {manifest.seed}. Data: {counts}.", *manifest.notes]
    )
    if len(curve := results.curve):
        figure = charts.loss_curves({results.spec.title: curve})
        charts.show(figure, "The loss during training", key="curve")
        st.caption(
            "The loss measures the model's errors on what it is learning from at that moment."
        )
    options, settings = manifest.values_used(results.key)
    chosen = [
        (field_label(n), value_label(n, v))
        for n, v in (options | settings).items()
        if v not in (None, [], {})
    ]
    roles = {role.key: role.title for role in run.spec.file_roles}
    files = [
        (roles.get(f.role, "Data"), f.name, f"{f.bytes / 1000:,.0f} kB") for f in manifest.inputs
    ]
    with st.grid(2, min_column_width=300):
        tables.show(pd.DataFrame(chosen, columns=["option", "value"]), "Options", part_of_page=0.5)
        tables.show(
            pd.DataFrame(files, columns=["role", "file", "size"]), "Input files", part_of_page=0.5
        )

"""A map's tab: the choices, the wait for its layout, and then the map."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from core.maps.points import Points
from core.maps.view import METHODS, MapView
from core.runs.analyses import AnalysisJob, map_analysis
from core.runs.run import StoredRun
from core.samples.runs import original_of
from core.tasks.results import Mappable, Results
from pages.widgets import analyses, charts, inputs, text
from pages.widgets.maps import figure, selection

_HEIGHT = 600
_TRUST = {
    "t-SNE": "t-SNE keeps near neighbours near. The sizes of clusters, and the gaps, mean little.",
    "PCA": "PCA shows the directions of greatest spread, so points that look close may not be.",
}


def show_map(
    run: StoredRun,
    results: Results,
    *,
    search: tuple[str, Callable[[str], list[int]]] | None = None,  # Its label, and its points.
    on_click: Callable[[int], None] | None = None,  # Draws more about one point.
    advice: str = "",
) -> None:
    points = _points(results, (run.folder, run.manifest.created, results.key, results.journal.size))
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        label = search[0] if search else f"Find {points.noun}s that contain"
        query = inputs.line(label, "find", width=270, icon=":material/search:")
        colouring = st.container(width=190)
        basis = points.bases[0]
        if len(points.bases) > 1:
            basis = inputs.menu("Place them by", "basis", points.bases, width=190)
        method = inputs.buttons("Layout", "layout", METHODS, help=" ".join(_TRUST.values()))
        dimensions = int(inputs.buttons("Dimensions", "shape", {"2": "2-D", "3": "3-D"}))
    if not len(points.order):
        st.caption(f"There is no {points.noun} to place.")
        return
    shared = original_of(run)
    layout = AnalysisJob(shared, map_analysis(run, results.key, basis, dimensions))
    if analyses.result_of(layout, doing="Making the map", can_cancel=shared is run) is None:
        return
    view = _view(points, layout, (id(points), layout.analysis.name))
    with colouring:
        column = inputs.menu("Colour by", "colour", view.columns, points.colour)

    found = np.zeros(0, int)
    with text.refusals_shown():
        if query:
            found = view.rows_of(search[1](query)) if search else view.containing(query)
            if not len(found := found[found >= 0]):
                text.notes([f"No {points.noun} on the map fits “{query}”."])
    drawing, beside = st.columns([3, 1])
    with drawing:
        lasso = " Draw round some to read them." * (dimensions == 2)
        st.caption(f"Each dot is a {points.noun}, and those that are alike lie together.{lasso}")
        drawn = figure.map_figure(view, method, column, found)
        charts.show_map(drawn, f"A map of the {points.noun}s", selection.CHART, _HEIGHT)
        st.caption(f"{_extent(view)}, placed by {basis}. {advice} {_TRUST[method]}")
    beside.empty()
    drawing_id = layout.analysis.name, method, column, query
    clicked = on_click and partial(_at_row, on_click, view)
    selection.follow(run, view, method, found, beside, clicked, drawing_id)


def _at_row(draw: Callable[[int], None], view: MapView, row: int) -> None:
    draw(int(view.point_of[row]))


def _extent(view: MapView) -> str:
    total, noun = len(view.points.order), view.points.noun
    if len(view) == total:
        return f"All {total:,} {noun}s"
    part = "The first" if view.points.are_words else "A random sample of"
    return f"{part} {len(view):,} of the {total:,} {noun}s"


@st.cache_resource(max_entries=6, ttl=900, show_spinner=False)
def _points(_results: Results, identity: object) -> Points:
    assert isinstance(_results, Mappable)
    return _results.points()


@st.cache_resource(max_entries=6, ttl=900, show_spinner=False)
def _view(_points: Points, _layout: AnalysisJob, identity: object) -> MapView:
    """The view holds its points, so their `id` in the `identity` cannot pass to others."""
    table = _layout.stored()
    assert table is not None
    return MapView(_points, table)

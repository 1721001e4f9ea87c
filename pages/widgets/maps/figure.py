"""The map as a Plotly figure."""

from html import escape
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from core.data.groups import EMPTY, OTHERS
from core.maps.view import MapView
from pages.widgets.charts import BARE_AXIS, safe

# Okabe and Ito's colours, and then some of Paul Tol's. Both stay distinct to the colour-blind.
_COLOURS = "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #8a6fd1 #999933 #aa4466 #44aa99".split()
_SYMBOLS = ("circle", "square", "diamond")  # For each round of the colours.
_GREY, _FOUND = "#999999", "#d55e00"
_FIXED = {
    **dict.fromkeys((EMPTY, OTHERS), _GREY),
    "right": _COLOURS[0],
    "doubtful": _COLOURS[1],
    "wrong": _FOUND,
}
_MARKS = {"wrong": ("x", "#c1272d"), "doubtful": ("circle-open", "#b36b00")}
_FEW, _CROWDED = 2_500, 4_000  # Points that SVG draws quickly, and that begin to hide each other.
_LETTERS_IN_ALL = 3_000_000  # For what the pointer shows.
_MOST_NAMED = 16


def map_figure(view: MapView, method: str, column: str, found: np.ndarray) -> go.Figure:
    places, figure = view.positions(method), go.Figure()
    size = float(np.interp(np.log10(len(view)), [2, 3, 4, 5], [10, 7, 4.5, 2.2]))
    if (is_flat := places.shape[1] == 2) and len(view) > _CROWDED:
        _add_density(figure, *view.density(method))
    style: dict[str, object]
    if len(links := view.links()):
        ends = np.concatenate([places[links], np.full_like(places[links[:, :1]], np.nan)], axis=1)
        line = {"color": _GREY, "width": 1.5 if len(view) < _CROWDED else 0.6}
        style = {"mode": "lines", "line": line, "name": "matched", "hoverinfo": "skip"}
        _add(figure, view, ends.reshape(-1, places.shape[1]), legendrank=2000, **style)

    groups, texts = view.groups(column), _hover_texts(view)
    for name, marker in _markers(view, method, column).items():
        rows = np.flatnonzero(groups == name)
        marker |= {"size": size if is_flat else size / 2, "opacity": 0.25 if len(found) else 0.75}
        label = safe([name])[0]
        _add(
            figure, view, places[rows], marker=marker, name=label, customdata=rows.astype(np.int32),
            text=texts[rows], hovertemplate="%{text}<extra>%{fullData.name}</extra>",
            showlegend=column != view.cluster_column,
        )  # fmt: skip
    for why, rows in view.marked().items():
        symbol, colour = _MARKS[why]
        marker = {"symbol": symbol, "color": colour, "size": size + 3 if is_flat else size / 2}
        if len(rows):
            style = {
                "marker": marker,
                "name": why,
                "showlegend": why not in set(groups.cat.categories),
            }
            _add(figure, view, places[rows], hoverinfo="skip", **style)

    notes = _names(view, method) if not (len(found) and view.points.are_words) else []
    if len(found):
        marker = {"color": _FOUND, "symbol": "diamond", "size": size + 4 if is_flat else size}
        style = {"marker": marker, "name": f"found ({len(found):,})", "hoverinfo": "skip"}
        _add(figure, view, places[found], **style)
    axes = _round_the_points(places)
    if len(found) and view.points.are_words:
        notes = _fanned_out(places[found[:_MOST_NAMED]], safe(view.texts.iloc[found].tolist()))
        axes = _zoomed_to(places[found], places) if is_flat else axes
    if is_flat and view.points.are_words:  # The browser fills this in, as the user zooms.
        style = {"mode": "text", "textposition": "top center", "hoverinfo": "skip"}
        figure.add_scatter(x=[], y=[], name="words in view", showlegend=False, **style)
    if not is_flat:
        walls = dict.fromkeys(["xaxis", "yaxis", "zaxis"], BARE_AXIS | {"showgrid": True})
        return figure.update_layout(scene=walls | {"annotations": notes}, showlegend=True)
    return figure.update_layout(annotations=notes, dragmode="lasso", showlegend=True, **axes)


def _add(figure: go.Figure, view: MapView, places: np.ndarray, **style: object) -> None:
    flat = figure.add_scatter if len(view) <= _FEW else figure.add_scattergl
    add = figure.add_scatter3d if places.shape[1] == 3 else flat
    add(**dict(zip("xyz", places.T, strict=False)), **({"mode": "markers"} | style))


def _add_density(figure: go.Figure, x: np.ndarray, y: np.ndarray, counts: np.ndarray) -> None:
    figure.add_contour(
        x=x, y=y, z=np.sqrt(counts).astype(np.float32), ncontours=7, line_width=0, showscale=False,
        colorscale=[(0, "rgba(136,136,136,0)"), (1, "rgba(136,136,136,0.16)")], hoverinfo="skip",
    )  # fmt: skip


def _hover_texts(view: MapView) -> np.ndarray:
    letters = int(np.clip(_LETTERS_IN_ALL // len(view), 30, 240))
    starts = (t if len(t) <= letters else f"{t[:letters]}…" for t in view.texts.tolist())
    lines = (wrap(start, 60) if len(start) > 60 else [start] for start in starts)
    return np.array(["<br>".join(escape(line, False) for line in some) for some in lines], object)


def _markers(view: MapView, method: str, column: str) -> dict[str, dict[str, Any]]:
    """Give each group a colour: along a scale if they have an order, and else distinct ones."""
    groups = view.groups(column)
    names = [str(name) for name in groups.value_counts(sort=not groups.cat.ordered).index]
    own = [name for name in names if name not in _FIXED]
    markers: list[dict[str, Any]]
    if groups.cat.ordered:
        markers = [
            {"color": c} for c in sample_colorscale("Viridis", np.linspace(0.1, 0.95, len(own)))
        ]
    elif column == view.cluster_column:
        middles = view.landmarks(column, method)
        markers = [{"color": c} for c in _apart(np.array([middles[name] for name in own]))]
    else:
        rounds = (divmod(n, len(_COLOURS)) for n in range(len(own)))
        markers = [{"color": _COLOURS[c], "symbol": _SYMBOLS[s % len(_SYMBOLS)]} for s, c in rounds]
    chosen = dict(zip(own, markers, strict=True))
    return {name: chosen.get(name) or {"color": _FIXED[name]} for name in names}


def _apart(middles: np.ndarray) -> list[str]:
    """Colour clusters in turn, each with the colour whose nearest use so far is furthest away."""
    nearest, colours = np.full((len(middles), len(_COLOURS)), np.inf), []
    for middle, distances in zip(middles, nearest, strict=True):
        colours.append(number := int(distances.argmax()))
        nearest[:, number] = np.minimum(
            nearest[:, number], np.linalg.norm(middles - middle, axis=1)
        )
    return [_COLOURS[number] for number in colours]


def _names(view: MapView, method: str) -> list[dict[str, Any]]:
    """Write the clusters' names, the largest first. The browser hides those that would overlap."""
    landmarks = view.landmarks(view.cluster_column, method)
    font = {"size": 13, "weight": 700}
    return [
        _note(place, safe([name])[0].replace(", ", " · "), showarrow=False, font=font)
        for name, place in landmarks.items()
        if len(landmarks) > 1
    ]


def _fanned_out(places: np.ndarray, words: list[str]) -> list[dict[str, Any]]:
    """Neighbours often lie on top of one another, so their names stand in a ring round them."""
    x, y = (places - np.median(places, axis=0)).T[:2]
    angles = np.linspace(-np.pi, np.pi, len(places), endpoint=False)
    style = {"arrowcolor": _FOUND, "arrowwidth": 1, "font": {"size": 15, "weight": 700}}
    return [
        _note(places[n], words[n], ax=150 * np.cos(angle), ay=-110 * np.sin(angle), **style)
        for n, angle in zip(np.argsort(np.arctan2(y, x)), angles, strict=True)
    ]


def _note(place: np.ndarray, label: str, **style: object) -> dict[str, Any]:
    return dict(zip("xyz", place.tolist(), strict=False)) | {"text": label} | style


def _round_the_points(places: np.ndarray) -> dict[str, Any]:
    """Keep the names from widening the axes, which on a phone would squeeze the points."""
    margin = 0.08 * np.ptp(places, axis=0) + 1e-6
    ends = np.stack([places.min(axis=0) - margin, places.max(axis=0) + margin], axis=1).tolist()
    return {
        axis: BARE_AXIS | {"autorangeoptions": {"minallowed": low, "maxallowed": high}}
        for axis, (low, high) in zip(("xaxis", "yaxis"), ends, strict=False)
    }


def _zoomed_to(marked: np.ndarray, everything: np.ndarray) -> dict[str, Any]:
    margin = 0.2 * np.ptp(marked, axis=0) + 0.06 * np.ptp(everything, axis=0) + 1e-6
    ends = np.stack([marked.min(axis=0) - margin, marked.max(axis=0) + margin], axis=1).tolist()
    return {"xaxis": BARE_AXIS | {"range": ends[0]}, "yaxis": BARE_AXIS | {"range": ends[1]}}

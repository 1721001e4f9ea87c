"""A searchable map of a model's vectors: PCA at once, and t-SNE from a follow-up job."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from core.maths.maps import Pca, place_among
from core.maths.neighbours import unit
from core.runs.analyses import AnalysisRequest
from core.runs.run import StoredRun
from core.tasks.results import Points
from pages.widgets import analyses, text

HEIGHT = 620


@dataclass(frozen=True)
class Layout:
    points: Points
    positions: np.ndarray  # (points, 2 or 3)
    place: Callable[[np.ndarray], np.ndarray]  # For vectors that are not among the points.
    caption: str


def choose_layout(run: StoredRun, model: str, points: Points) -> Layout:
    with st.container(horizontal=True):
        method = st.segmented_control("Method", ["PCA", "t-SNE"], default="PCA", required=True)
        shape = st.segmented_control("Dimensions", ["2-D", "3-D"], default="2-D", required=True)
    dimensions = 3 if shape == "3-D" else 2

    if method == "t-SNE" and (positions := _tsne(run, model, dimensions)) is not None:
        caption = (
            "t-SNE keeps near neighbours near. The sizes of clusters, and the gaps between them, "
            "mean little."
        )
        return Layout(
            points, positions, lambda v: place_among(v, points.vectors, positions), caption
        )
    projection = Pca.fit(unit(points.vectors), dimensions)
    caption = (
        f"PCA shows the directions of greatest spread, here {projection.variance_kept:.0%} of it "
        "all, so points that look close may not be. t-SNE is truer to neighbours."
    )
    return Layout(points, projection(unit(points.vectors)), projection, caption)


def _tsne(run: StoredRun, model: str, dimensions: int) -> np.ndarray | None:
    table, request = None, AnalysisRequest(model=model, kind=f"t-SNE-{dimensions}d")
    with text.refusals_shown():
        table = analyses.result_of(
            request, run, doing="Working out t-SNE, with PCA shown meanwhile"
        )
    return None if table is None else table.to_numpy()


def zoom_to(figure: go.Figure, marked: np.ndarray, everything: np.ndarray) -> None:
    if marked.shape[1] == 2:
        margin = 0.2 * np.ptp(marked, axis=0) + 0.1 * np.ptp(everything, axis=0) + 1e-6
        low, high = marked.min(axis=0) - margin, marked.max(axis=0) + margin
        figure.update_xaxes(range=[low[0], high[0]]).update_yaxes(range=[low[1], high[1]])

"""What the points that were drawn round, clicked or found have in common, and their table."""

from collections.abc import Callable
from html import escape
from pathlib import Path

import numpy as np
import streamlit as st
from pydantic import BaseModel
from streamlit.delta_generator import DeltaGenerator

from core.data.groups import EMPTY
from core.errors import counted
from core.files.write import write_table
from core.maps.view import MapView
from core.runs.run import StoredRun
from pages.widgets import downloads, tables

CHART = "map"

_SCRIPT = Path(__file__).with_name("listener.js").read_text("utf-8")
_MOST_ROWS, _MOST_CHARTS, _MOST_BARS = 500, 6, 6


class _Gesture(BaseModel):
    drawing: str = ""  # A gesture on an earlier drawing of the map no longer holds.
    lasso: list[tuple[float, float]] = []
    clicked: int | None = None


@st.fragment
def follow(
    run: StoredRun,
    view: MapView,
    method: str,
    found: np.ndarray,
    beside: DeltaGenerator,
    on_click: Callable[[int], None] | None,
    identity: object,
) -> None:
    """Draw the selection. As a fragment, it answers without the map's being sent again."""
    listener = st.components.v2.component("map_listener", js=_SCRIPT)
    data = {"chart": CHART, "drawing": str(identity), "areWords": view.points.are_words}
    sent = listener(data=data, key="map_listener", on_gesture_change=lambda: None).gesture
    gesture = _Gesture.model_validate(sent or {})
    gesture = gesture if gesture.drawing == data["drawing"] else _Gesture()

    rows, how = (found, "found") if len(found) else (np.arange(len(view)), "")
    if gesture.lasso:
        rows, how = view.inside(np.array(gesture.lasso), method), "selected"
    elif gesture.clicked in range(len(view)):
        rows, how = np.array([gesture.clicked]), "selected"
    with beside.container(height=620, border=False, gap="xsmall"):
        st.subheader(f"{counted(len(rows), view.points.noun)} {how}", anchor=False)
        if len(rows):
            st.html("".join(_chart(view, column, rows) for column in view.columns[:_MOST_CHARTS]))
        if how:
            st.caption("A tick marks each group's share of the whole map.")
    if on_click and gesture.clicked is not None and how == "selected":
        on_click(int(rows[0]))
    elif len(rows):
        _table(run, view, rows if how else np.argsort(view.point_of), is_all=not how)


def _chart(view: MapView, column: str, rows: np.ndarray) -> str:
    if (shares := view.shares(column, rows).drop(EMPTY, errors="ignore")).empty:
        return ""
    shown = shares if view.groups(column).cat.ordered else shares.head(_MOST_BARS)
    longest = shown[["share", "overall"]].to_numpy().max()
    bars = "".join(
        f'<div class="wb-share{" ticked" * (len(rows) < len(view))}" style="--share: '
        f'{share / longest:.0%}; --overall: {overall / longest:.0%}">'
        f"<span>{escape(str(name))}</span><span>{count:,}</span></div>"
        for name, count, share, overall in shown.itertuples()
    )
    more = f'<span class="wb-muted">and {len(shares) - len(shown)} more</span>'
    bars += more * (len(shares) > len(shown))
    return f'<div class="wb-shares"><strong>{escape(column)}</strong>{bars}</div>'


def _table(run: StoredRun, view: MapView, rows: np.ndarray, *, is_all: bool) -> None:
    table = view.table.iloc[rows]
    tables.show(table.head(_MOST_ROWS), "The selected points", has_titles=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        for suffix in ("xlsx", "csv"):
            label = f"{'All of them' if is_all else 'The selection'} ({suffix.upper()})"
            name = f"{downloads.file_stem(run)}-map.{suffix}"
            downloads.download(label, name, lambda to: write_table(table, to), f"map-{suffix}")
        if len(rows) > _MOST_ROWS:
            st.caption(f"The table shows the first {_MOST_ROWS:,}, and the file has all.")

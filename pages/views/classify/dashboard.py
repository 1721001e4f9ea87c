"""A newly labelled file at a glance: its classes' shares, what is new, and what to check."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.tasks.classify.results import HOW_CORRECTED, Dashboard
from pages.widgets import charts, downloads, scores, tables, text
from pages.widgets.scores import Figure

_MOST_BARS, _MOST_LINES, _MOST_ROWS = 15, 7, 500


def dashboard(found: Dashboard, write: Callable[[Path], None]) -> None:
    shares, new_classes, to_check = found.shares, found.new_classes(), found.to_check()
    st.subheader("What is in this file", anchor=False)
    scores.headline(
        [
            Figure(f"{len(found.rows):,}", "texts"),
            Figure(
                f"{shares['has_changed'].sum():,} of {len(shares):,}",
                "classes changed their share",
                "by more than chance",
            ),
            Figure(
                f"{len(found.unlabelled):,}", "texts fit no class", "they are unlike training's"
            ),
            Figure(f"{len(to_check):,}", "rows to check", "unlabelled, or doubtful"),
        ]
    )
    text.notes(filter(None, [found.largest_change()]))
    shown = shares.sort_values(["has_changed", "corrected"], ascending=False).head(_MOST_BARS)
    with st.grid(2, min_column_width=380):
        with st.container():
            height = 130 + 38 * len(shown)
            charts.show(
                _share_bars(shown), "Each class's share, here and in training", "shares", height
            )
            some = f" These are {len(shown)} of the {len(shares):,} classes."
            some *= len(shown) < len(shares)
            st.caption(f"{HOW_CORRECTED} ▲ and ▼ mark a change.{some}")
        with st.container(), text.refusals_shown():
            _over_time(found, shown["label"].head(_MOST_LINES).tolist())
    if len(new_classes):
        st.markdown("**Possible new classes**, among the texts that fit none")
        tables.show(new_classes, "Possible new classes")
    if len(to_check):
        st.markdown("**Rows to check**, the least sure first")
        tables.show(to_check.head(_MOST_ROWS), "Rows to check", shares=["confidence"])
    downloads.download("This overview (HTML)", "overview.html", write, "applied-overview")


def _share_bars(shares: pd.DataFrame) -> go.Figure:
    marks = shares["corrected"].gt(shares["in_training"]).map({True: " ▲", False: " ▼"})
    names = charts.safe((shares["label"] + marks.where(shares["has_changed"], "")).tolist())
    ends = {
        "array": shares["high"] - shares["corrected"],
        "arrayminus": shares["corrected"] - shares["low"],
    }
    before = {"color": "#bbbbbb", "pattern": {"shape": "/"}}
    bars = [
        go.Bar(x=shares["in_training"], name="In training", marker=before),
        go.Bar(
            x=shares["corrected"],
            name="In this file",
            marker_color=charts.BLUE,
            error_x=ends | {"color": "#888"},
        ),
    ]
    figure = go.Figure(bars).update_traces(y=names, orientation="h", hovertemplate="%{x:.1%}")
    return figure.update_xaxes(tickformat=".0%").update_yaxes(type="category", autorange="reversed")


def _over_time(found: Dashboard, labels: list[str]) -> None:
    if (periods := found.over_time()) is None:
        st.caption("With a column of dates, the shares would be drawn over time too.")
        return
    figure = charts.lines(periods.iloc[:, 1:][labels], "", "Share of the texts", "lines+markers")
    charts.show(
        figure.update_yaxes(tickformat=".0%", rangemode="tozero"),
        "The shares over time",
        "periods",
        380,
    )
    st.caption(f"A period has {periods.iloc[:, 0].median():,.0f} texts or so.")

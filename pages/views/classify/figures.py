"""The charts that compare classifiers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.maths.intervals import wilson_interval
from core.tasks.classify.results import SIGNIFICANT
from pages.widgets.charts import BLUE, ORANGE, safe

_GREY = "#888"


def accuracy_and_time(board: pd.DataFrame, baseline: float) -> go.Figure:
    figure, is_tied = go.Figure(), board["p_value"] > SIGNIFICANT
    kinds = (("as good as the best", is_tied, BLUE, "circle"), ("worse", ~is_tied, ORANGE, "x"))
    seconds = board["seconds"].clip(lower=0.05)
    # Only models that nothing quicker beats are named, or the names would overlap.
    is_named = [(seconds.iloc[:n] > own).all() for n, own in enumerate(seconds)]
    board = board.assign(seconds=seconds, name=board["model"].where(np.array(is_named, bool), ""))
    for name, rows, colour, symbol in kinds:
        own = board[rows]
        figure.add_scatter(
            x=own["seconds"],
            y=own["accuracy"],
            error_y=_bars(own["accuracy"], own["accuracy_low"], own["accuracy_high"]),
            text=own["name"],
            hovertext=own["model"],
            hovertemplate="%{hovertext}: %{y:.1%} in %{x:.1f} s<extra></extra>",
            mode="markers+text",
            textposition="top left",
            cliponaxis=False,
            marker={"color": colour, "symbol": symbol, "size": 9},
            name=name,
        )
    figure.add_annotation(
        text=f"baseline: {baseline:.0%}", x=1, y=0, xref="paper", yref="paper", showarrow=False
    )
    low, high = np.log10(seconds.agg(["min", "max"]).fillna(1))
    room = 0.4 * max(high - low, 1)  # For the quickest model's name.
    ends = [low - room, high + room / 5]
    figure.update_xaxes(title="Seconds of training", type="log", dtick=1, range=ends)
    return figure.update_yaxes(title="Accuracy", tickformat=".0%")


def learning_curve(curve: pd.DataFrame) -> go.Figure:
    low, high = np.transpose(list(map(wilson_interval, curve["accuracy"], curve["scored"])))
    line = go.Scatter(
        x=curve["texts"],
        y=curve["accuracy"],
        error_y=_bars(curve["accuracy"], low, high),
        line={"color": BLUE},
        hovertemplate="%{x:,} texts: %{y:.1%}<extra></extra>",
    )
    figure = go.Figure(line).update_yaxes(title="Accuracy", tickformat=".0%")
    return figure.update_xaxes(title="Labelled texts", type="log", tickvals=curve["texts"])


def calibration(bins: pd.DataFrame) -> go.Figure:
    low, high = np.transpose(list(map(wilson_interval, bins["accuracy"], bins["texts"])))
    start = 0.9 * bins["confidence"].min()
    ideal = {"color": _GREY, "dash": "dot"}
    figure = go.Figure(go.Scatter(x=[start, 1], y=[start, 1], mode="lines", line=ideal))
    figure.add_scatter(
        x=bins["confidence"],
        y=bins["accuracy"],
        error_y=_bars(bins["accuracy"], low, high),
        mode="lines+markers",
        line={"color": BLUE},
        hovertemplate="%{x:.0%} sure, and %{y:.0%} right<extra></extra>",
    )
    figure.update_xaxes(title="Confidence", tickformat=".0%").update_layout(showlegend=False)
    return figure.update_yaxes(title="Share that was right", tickformat=".0%")


def _bars(
    middle: pd.Series, low: pd.Series | np.ndarray, high: pd.Series | np.ndarray
) -> Mapping[str, object]:
    style = {"color": _GREY, "thickness": 1, "width": 0}
    return {"array": high - middle, "arrayminus": middle - low} | style


def confusion_matrix(counts: pd.DataFrame) -> go.Figure:
    """Coloured by each row's share, so that rare classes show too."""
    values, labels = counts.to_numpy(), safe(list(counts.index))
    heatmap = go.Heatmap(
        z=np.where(values, values / values.sum(axis=1, keepdims=True).clip(min=1), np.nan),
        x=labels,
        y=labels,
        text=np.where(values, values.astype(str), ""),
        texttemplate="%{text}" if len(labels) <= 25 else "",
        hoverinfo="skip",
        # Opaque, or Plotly cannot tell which colour of text will show on a cell.
        colorscale=[[0, "#e3f0f8"], [0.1, "#b8d8eb"], [1, BLUE]],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    # A heat map's cells cannot be selected, so an unseen marker lies on each.
    rows, columns = values.nonzero()
    markers = go.Scatter(
        x=[labels[n] for n in columns],
        y=[labels[n] for n in rows],
        text=values[rows, columns],
        customdata=(rows * len(labels) + columns).tolist(),
        mode="markers",
        marker={"symbol": "square", "size": max(240 // len(labels), 4), "color": "rgba(0,0,0,0)"},
        hovertemplate="%{y} predicted as %{x}: %{text}<extra></extra>",
    )
    figure = go.Figure([heatmap, markers]).update_layout(showlegend=False, dragmode=False)
    axis, ends = {"type": "category", "showgrid": False}, [-0.5, len(labels) - 0.5]
    figure.update_xaxes(title="Predicted", range=ends, **axis)
    return figure.update_yaxes(title="True", range=ends[::-1], **axis)

"""The charts that compare classifiers."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from core.maths.intervals import wilson_interval
from core.tasks.spec import Metric
from pages.widgets.charts import BLUE, ORANGE, safe

_GREY = "#888"


def score_and_time(board: pd.DataFrame, metric: Metric, baseline: float) -> go.Figure:
    key, form = metric.key, ".1%" if metric.is_share else ".2f"
    figure, is_tied = go.Figure(), board["is_tied"]
    kinds = (("as good as the best", is_tied, BLUE, "circle"), ("worse", ~is_tied, ORANGE, "x"))
    seconds = board["seconds"].clip(lower=0.05)
    # Only models that nothing quicker beats are named, or the names would overlap.
    is_named = [(seconds.iloc[:n] > time).all() for n, time in enumerate(seconds)]
    board = board.assign(seconds=seconds, name=board["model"].where(np.array(is_named, bool), ""))
    for name, rows, colour, symbol in kinds:
        shown = board[rows]
        figure.add_scatter(
            x=shown["seconds"],
            y=shown[key],
            error_y=_bars(shown[key], shown[f"{key}_low"], shown[f"{key}_high"]),
            text=shown["name"],
            hovertext=shown["model"],
            hovertemplate="%{hovertext}: %{y} in %{x:.1f} s<extra></extra>",
            mode="markers+text",
            textposition="top left",
            cliponaxis=False,
            marker={"color": colour, "symbol": symbol, "size": 9},
            name=name,
        )
    figure.add_annotation(
        text=f"baseline: {baseline:{form}}", x=1, y=0, xref="paper", yref="paper", showarrow=False
    )
    low, high = np.log10(seconds.agg(["min", "max"]).fillna(1))
    room = 0.4 * max(high - low, 1)  # For the quickest model's name.
    ends = [low - room, high + room / 5]
    figure.update_xaxes(title="Seconds of training", type="log", dtick=1, range=ends)
    return figure.update_yaxes(title=metric.title, tickformat=form)


def learning_curve(curve: pd.DataFrame) -> go.Figure:
    line = _accuracy_line(curve, "texts", "scored", "%{x:,} texts: %{y:.1%}")
    figure = go.Figure(line).update_yaxes(title="Accuracy", tickformat=".0%")
    return figure.update_xaxes(title="Labelled texts", type="log", tickvals=curve["texts"])


def calibration(bins: pd.DataFrame) -> go.Figure:
    ends = [0.9 * bins["confidence"].min(), 1]
    ideal = go.Scatter(x=ends, y=ends, mode="lines", line={"color": _GREY, "dash": "dot"})
    line = _accuracy_line(bins, "confidence", "texts", "%{x:.0%} sure, and %{y:.0%} right")
    figure = go.Figure([ideal, line]).update_layout(showlegend=False)
    figure.update_xaxes(title="Confidence", tickformat=".0%")
    return figure.update_yaxes(title="Share that was right", tickformat=".0%")


def _accuracy_line(table: pd.DataFrame, x: str, count: str, hover: str) -> go.Scatter:
    low, high = np.transpose(list(map(wilson_interval, table["accuracy"], table[count])))
    return go.Scatter(
        x=table[x],
        y=table["accuracy"],
        error_y=_bars(table["accuracy"], low, high),
        mode="lines+markers",
        line={"color": BLUE},
        hovertemplate=f"{hover}<extra></extra>",
    )


def _bars(middle: pd.Series, low: ArrayLike, high: ArrayLike) -> dict[str, object]:
    style = {"color": _GREY, "thickness": 1, "width": 0}
    return {"array": np.subtract(high, middle), "arrayminus": np.subtract(middle, low)} | style


def confusion_matrix(counts: pd.DataFrame) -> go.Figure:
    """Draw the matrix, coloured by each row's shares so that rare classes show too."""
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

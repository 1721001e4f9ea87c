"""Plotly figures. Plotly renders tags in text, so users' text is escaped here."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

BLUE, ORANGE, GREEN, PINK = "#0072b2", "#e69f00", "#009e73", "#cc79a7"
_SERIES = [(BLUE, "solid"), (ORANGE, "dash"), (GREEN, "dot"), (PINK, "dashdot")]
_COLOURS = [BLUE, ORANGE, GREEN, PINK, "#56b4e9", "#d55e00", "#888888"]
_BUTTONS = ["toImage", "zoomIn2d", "zoomOut2d", "pan2d", "resetViews"]
_TOOLBAR = {
    "displaylogo": False,
    "modeBarButtons": [_BUTTONS],
    "toImageButtonOptions": {"format": "svg", "filename": "wordbench"},
}
BARE_AXIS = {"showticklabels": False, "zeroline": False, "showgrid": False, "title": ""}


def show(figure: go.Figure, description: str, key: str, height: int = 320) -> None:
    st.plotly_chart(_laid_out(figure, height), key=key, config=_TOOLBAR, alt=description)


def show_map(figure: go.Figure, description: str, key: str, height: int) -> None:
    buttons = ["lasso2d", "pan2d", "zoom2d", "zoomIn2d", "zoomOut2d", "autoScale2d", "toImage"]
    tools = {"modeBarButtons": [buttons], "displayModeBar": True}
    if figure.data and figure.data[0].type == "scatter3d":
        tools["modeBarButtons"] = [["resetViews", "toImage"]]
    figure = _laid_out(figure, height).update_layout(
        legend={"y": 0, "yanchor": "top", "itemsizing": "constant"}, margin={"t": 28}
    )
    st.plotly_chart(figure, key=key, config=_TOOLBAR | tools, alt=description)


def show_clickable(
    figure: go.Figure, description: str, key: str, height: int, on_click: Callable[[int], None]
) -> None:
    """Show a chart, and call `on_click` with the `customdata` of a point that is clicked."""

    def clicked() -> None:
        for point in st.session_state[key].selection.points:
            if "customdata" in point:
                on_click(point["customdata"])

    st.plotly_chart(
        _laid_out(figure, height),
        key=key,
        config=_TOOLBAR | {"modeBarButtons": [["toImage"]]},
        on_select=clicked,
        selection_mode="points",
        alt=description,
    )


def _laid_out(figure: go.Figure, height: int) -> go.Figure:
    return figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 52, "b": 8},  # The toolbar, and below it the legend.
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    )


def safe(labels: Sequence[str]) -> list[str]:
    return [escape(str(label), quote=False) for label in labels]


def line_style(number: int) -> tuple[str, str]:
    """Return a colour and a dash, so that no line is told apart by its colour alone."""
    return _COLOURS[number % len(_COLOURS)], _SERIES[number % len(_SERIES)][1]


def loss_curves(curves: Mapping[str, pd.DataFrame]) -> go.Figure:
    """Plot each table's `loss` and `validation_loss` against `done`."""
    figure = go.Figure()
    for number, (name, curve) in enumerate(curves.items()):
        colour, dash = _SERIES[number % len(_SERIES)]
        for column, title, mode in (
            ("loss", "training", "lines"),
            ("validation_loss", "held out", "lines+markers"),
        ):
            steps = curve.dropna(subset=column)
            if len(steps):
                line = {"color": colour, "dash": dash, "width": 2 if column == "loss" else 1}
                label = safe([f"{name}, {title}"])[0]
                figure.add_scatter(
                    x=steps["done"], y=steps[column], name=label, mode=mode, line=line
                )
    figure.update_xaxes(title="Share of training", tickformat=".0%", range=[0, 1.01])
    return figure.update_yaxes(title="Loss").update_layout(showlegend=True)


def distributions(values: Mapping[str, np.ndarray], title: str) -> go.Figure:
    """Draw a box plot for each name, of numbers from 0 to 1."""
    boxes = [
        go.Box(x=numbers, name=name, marker_color=BLUE, boxpoints=False, boxmean=True)
        for name, numbers in zip(safe(list(values)), values.values(), strict=True)
    ]
    figure = go.Figure(boxes).update_layout(showlegend=False)
    return figure.update_xaxes(title=title, range=[0, 1]).update_yaxes(
        type="category", autorange="reversed"
    )


def on_an_axis(places: pd.Series, title: str) -> go.Figure:
    colours = np.where(places > 0, BLUE, ORANGE)
    words = list(places.index)
    bars = go.Bar(x=places, y=safe(words), customdata=words, orientation="h", marker_color=colours)
    figure = go.Figure(bars).update_xaxes(title=safe([title])[0])
    return figure.update_yaxes(type="category", dtick=1)


def with_ranges(table: pd.DataFrame, title: str) -> go.Figure:
    """Draw bars from four columns: a name, a length, and the two ends of its range."""
    names, values, low, high = (table[column] for column in table.columns)
    ends = {"symmetric": False, "array": high - values, "arrayminus": values - low, "color": "#888"}
    bars = go.Bar(x=values, y=safe(list(names)), orientation="h", marker_color=BLUE, error_x=ends)
    return go.Figure(bars).update_xaxes(title=title).update_yaxes(type="category", dtick=1)


def line(x: pd.Series, y: pd.Series, x_title: str, y_title: str) -> go.Figure:
    figure = go.Figure(go.Scatter(x=x, y=y, mode="lines+markers", line_color=BLUE))
    return figure.update_xaxes(title=x_title).update_yaxes(title=y_title)


def lines(table: pd.DataFrame, x_title: str, y_title: str, mode: str = "lines") -> go.Figure:
    """Draw a line for each column, along the index."""
    figure = go.Figure()
    for number, name in enumerate(table.columns):
        colour, dash = line_style(number)
        style = {"name": safe([name])[0], "mode": mode, "line": {"color": colour, "dash": dash}}
        figure.add_scatter(x=table.index, y=table[name], **style)
    return figure.update_xaxes(title=x_title).update_yaxes(title=y_title)


def heat_map(
    table: pd.DataFrame, highest: float | None = 1, *, is_signed: bool = False
) -> go.Figure:
    """Draw a heat map, whose labels may repeat as the words of a sentence do."""
    across, down = safe(list(table.columns)), safe(list(table.index))
    scale = [(0, ORANGE), (0.5, "#f7f7f7"), (1, BLUE)] if is_signed else [(0, "#f2f7fb"), (1, BLUE)]
    cells = go.Heatmap(
        z=table.to_numpy(), zmin=-1 if is_signed else 0, zmax=highest or table.max(axis=None),
        colorscale=scale, showscale=False, xgap=1, ygap=1,
        text=[[f"{row} · {column}" for column in across] for row in down],
        texttemplate="%{z:.1f}" if len(across) <= 20 else None,
        hovertemplate="%{text}: %{z:.2f}<extra></extra>",
    )  # fmt: skip
    bare = {"showgrid": False, "zeroline": False, "fixedrange": True}
    figure = go.Figure(cells)
    figure.update_xaxes(tickvals=[*range(len(across))], ticktext=across, side="top", **bare)
    return figure.update_yaxes(
        tickvals=[*range(len(down))], ticktext=down, autorange="reversed", **bare
    )


def share_grid(shares: pd.DataFrame, sizes: Sequence[int]) -> go.Figure:
    """Draw a heat map with a column for each of the table's rows, which are groups of `sizes`."""
    groups = safe([f"{name} ({size:,})" for name, size in zip(shares.index, sizes, strict=True)])
    grid = go.Heatmap(
        z=shares.T.to_numpy(), x=groups, y=safe(list(shares.columns)), zmin=0, xgap=2, ygap=2,
        colorscale=[(0, "#f2f7fb"), (1, BLUE)], showscale=False, texttemplate="%{z:.0%}",
        hovertemplate="%{y}<br>%{x}: %{z:.1%}<extra></extra>",
    )  # fmt: skip
    figure = go.Figure(grid).update_xaxes(type="category", side="top")
    return figure.update_yaxes(type="category", autorange="reversed", dtick=1)


def log_lines(table: pd.DataFrame, titles: Sequence[str]) -> go.Figure:
    """Draw lines on logarithmic axes from three columns: a line's name, x and y."""
    figure, (name, x, y) = go.Figure(), table.columns
    for (label, rows), (colour, dash) in zip(table.groupby(name, sort=False), cycle(_SERIES)):
        line = {"color": colour, "dash": dash}
        figure.add_scatter(x=rows[x], y=rows[y], name=safe([str(label)])[0], line=line)
    figure.update_xaxes(title=titles[0], type="log", dtick=1)
    return figure.update_yaxes(title=titles[1], type="log", dtick=1)


def arrows(
    positions: np.ndarray, labels: Sequence[str], links: Sequence[tuple[int, int]]
) -> go.Figure:
    figure = go.Figure()
    figure.add_scatter(
        x=positions[:, 0], y=positions[:, 1], text=safe(labels), hoverinfo="text", cliponaxis=False,
        mode="markers+text", textposition="top center", textfont={"size": 16},
        marker={"size": 10, "color": BLUE}, customdata=list(labels),
    )  # fmt: skip
    for start, end in links:
        (ax, ay), (x, y) = positions[start].tolist(), positions[end].tolist()
        figure.add_annotation(
            x=x, y=y, ax=ax, ay=ay, axref="x", ayref="y", text="",
            arrowhead=2, arrowwidth=2, arrowcolor=ORANGE, standoff=7, startstandoff=7,
        )  # fmt: skip
    return figure.update_layout(xaxis=BARE_AXIS, yaxis=BARE_AXIS)

"""A section's chart in Plotly. A point that stands for a word carries it, to be clicked."""

import math

import plotly.graph_objects as go

from core.files.sections import Lines, Scatter, Section
from pages.widgets import charts

_SYMBOLS = "circle", "triangle-up", "square", "diamond"
_KINDS = (charts.BLUE, "triangle-up"), (charts.ORANGE, "triangle-down")
_FAINT = "#88888888", "circle"


def show(section: Section, key: str, *, are_words: bool = True) -> None:
    if (chart := section.chart) is None or chart.points.empty:
        return
    figure, height = (_lines(chart), 380) if isinstance(chart, Lines) else (_scatter(chart), 600)
    charts.show(figure, section.title, "words-" * are_words + key, height)


def _lines(chart: Lines) -> go.Figure:
    figure, points = go.Figure(), chart.points
    for number, (name, rows) in enumerate(points.groupby("line", sort=False)):
        colour, dash = charts.line_style(number)
        shown: dict[str, object] = {
            "name": charts.safe([str(name)])[0],
            "legendgroup": str(number),
            "line_color": colour,
        }
        if chart.is_joined:
            figure.add_scatter(
                x=[*rows["x"], *rows["x"][::-1]], y=[*rows["low"], *rows["high"][::-1]],
                mode="lines", fill="toself", fillcolor=colour, opacity=0.18, line_width=0,
                hoverinfo="skip", showlegend=False, **shown,
            )  # fmt: skip
        else:
            above, below = rows["high"] - rows["value"], rows["value"] - rows["low"]
            shown["error_y"] = {"symmetric": False, "array": above, "arrayminus": below}
        figures = rows[["period", "value", "low", "high"]].to_numpy()
        said = charts.safe(
            [f"{p}: {v:.2f} ({low:.2f} to {high:.2f})" for p, v, low, high in figures]
        )
        figure.add_scatter(
            x=rows["x"], y=rows["value"], mode="lines+" * chart.is_joined + "markers",
            line_dash=dash, hovertext=said,
            marker={"symbol": _SYMBOLS[number % len(_SYMBOLS)], "size": 8}, hoverinfo="text+name",
            customdata=[name] * len(rows), **shown,
        )  # fmt: skip
    ticks = points.drop_duplicates("x").sort_values("x")
    ticks = ticks[:: math.ceil(len(ticks) / 26)]
    names = charts.safe(list(ticks["period"]))
    figure.update_xaxes(tickvals=ticks["x"], ticktext=names, autotickangles=[0, -35, -90])
    return figure.update_yaxes(title=chart.y_title, rangemode="tozero").update_layout(
        showlegend=True
    )


def _scatter(chart: Scatter) -> go.Figure:
    figure, styles = go.Figure(), [*_KINDS[: len(chart.kinds) - 1], _FAINT]
    for kind, (colour, symbol) in reversed(list(enumerate(styles))):
        rows, is_path = chart.points[chart.points["kind"] == kind], not chart.titles and kind == 0
        x, y = (10 ** rows[axis] if chart.titles else rows[axis] for axis in "xy")
        labels = charts.safe(list(rows["label"]))
        figure.add_scatter(
            x=x, y=y, name=charts.safe([chart.kinds[kind]])[0], legendrank=kind, cliponaxis=False,
            mode="lines+" * (is_path and chart.has_path) + "markers+text", line_color=colour,
            hoverinfo="text",
            marker={"symbol": symbol, "color": colour, "size": 5 if colour == _FAINT[0] else 8},
            text=[label * shown for label, shown in zip(labels, rows["is_labelled"], strict=True)],
            textposition="middle right", textfont={"weight": 700 if is_path else 400, "size": 13},
            hovertext=labels, customdata=None if is_path else list(rows["label"]),
        )  # fmt: skip
    if not chart.titles:
        return figure.update_layout(xaxis=charts.BARE_AXIS, yaxis=charts.BARE_AXIS)
    across, up = ({"title": t, "type": "log", "dtick": 1} for t in charts.safe(chart.titles))
    return figure.update_layout(xaxis=across, yaxis=up)

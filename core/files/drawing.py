"""A report's charts, as shapes in pixels. The template only writes them out as SVG."""

import math
from dataclasses import dataclass, field

from core.files.sections import Lines, Scatter

_COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#888888"
_DASHES = "", "7 4", "2 3", "9 3 2 3"
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 900, 64, 90, 12, 48
_LETTER = 7


@dataclass
class Drawing:
    height: int
    titles: tuple[str, str] = ("", "")
    width: int = _WIDTH
    x_ticks: list[tuple[float, str]] = field(default_factory=list)
    y_ticks: list[tuple[float, str]] = field(default_factory=list)
    bands: list[tuple[str, str]] = field(default_factory=list)  # Corners, and a colour.
    lines: list[tuple[str, str, str]] = field(default_factory=list)  # Points, colour and dashes.
    marks: list[tuple[float, float, str, str]] = field(default_factory=list)  # A sign and a colour.
    labels: list[tuple[float, float, str]] = field(default_factory=list)
    legend: list[tuple[str, str, str]] = field(default_factory=list)  # A name, sign and colour.

    left, top = _LEFT, _TOP

    @property
    def right(self) -> int:
        return self.width - _RIGHT

    @property
    def bottom(self) -> int:
        return self.height - _BOTTOM


def draw(chart: Lines | Scatter) -> Drawing:
    return _lines(chart) if isinstance(chart, Lines) else _scatter(chart)


def _lines(chart: Lines) -> Drawing:
    points, drawing = chart.points, Drawing(360, ("", chart.y_title))
    across = _Axis(points["x"].min(), points["x"].max(), drawing.left + 20, drawing.right)
    up = _Axis(
        min(points["low"].min(), 0), max(points["high"].max(), 0), drawing.bottom, drawing.top
    )
    drawing.y_ticks = [(up(value), f"{value:,g}") for value in _round_numbers(up)]
    reached = -math.inf
    for x, period in points.sort_values("x")[["x", "period"]].drop_duplicates().to_numpy():
        if across(x) - (half := _LETTER * (len(period) + 1) / 2) > reached:
            drawing.x_ticks.append((across(x), period))
            reached = across(x) + half
    for number, (name, rows) in enumerate(points.groupby("line", sort=False)):
        colour, sign = _COLOURS[number % len(_COLOURS)], "●▲■◆"[number % len(_DASHES)]
        middle, low, high = (
            [(across(x), up(y)) for x, y in zip(rows["x"], rows[column], strict=True)]
            for column in ("value", "low", "high")
        )
        if chart.is_joined:
            drawing.bands.append((_listed(low + high[::-1]), colour))
            drawing.lines.append((_listed(middle), colour, _DASHES[number % len(_DASHES)]))
        else:
            drawing.lines += [
                (_listed([*ends]), colour, "") for ends in zip(low, high, strict=True)
            ]
        drawing.marks += [(x, y, sign, colour) for x, y in middle]
        drawing.legend.append((str(name), sign, colour))
    return drawing


def _scatter(chart: Scatter) -> Drawing:
    points, drawing = chart.points, Drawing(560, chart.titles or ("", ""))
    across = _Axis(points["x"].min(), points["x"].max(), drawing.left + 10, drawing.right)
    up = _Axis(points["y"].min(), points["y"].max(), drawing.bottom - 10, drawing.top)
    if chart.titles:
        drawing.x_ticks, drawing.y_ticks = (
            [
                (axis(n), f"{10.0**n:,g}")
                for n in range(math.ceil(axis.low), 1 + math.floor(axis.high))
            ]
            for axis in (across, up)
        )
    styles = [("▲", _COLOURS[0]), ("▼", _COLOURS[1])][: len(chart.kinds) - 1]
    styles.append(("•", _COLOURS[-1]))
    drawing.legend = [(name, *style) for name, style in zip(chart.kinds, styles, strict=True)]
    for label, x, y, kind, is_labelled in points.to_numpy()[::-1]:
        drawing.marks.append((across(x), up(y), *styles[int(kind)]))
        drawing.labels += [(across(x) + 7, up(y), label)] * is_labelled
    if chart.has_path:
        path = [(across(x), up(y)) for x, y in points.query("kind == 0")[["x", "y"]].to_numpy()]
        drawing.lines.append((_listed(path), _COLOURS[0], ""))
    return drawing


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(float(self.start + share * (self.end - self.start)), 1)


def _round_numbers(axis: _Axis) -> list[float]:
    span = max(axis.high - axis.low, 1e-9)
    power = 10 ** math.floor(math.log10(span / 5))
    step = next(n * power for n in (1, 2, 5, 10) if span / (n * power) <= 6)
    return [n * step for n in range(math.ceil(axis.low / step), math.floor(axis.high / step) + 1)]


def _listed(points: list[tuple[float, float]]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)

"""The parts of a report. A page draws the same tables and charts, so the two cannot disagree."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Lines:
    """Lines with intervals. A point has its `line`, `period`, `x`, `value`, `low` and `high`."""

    points: pd.DataFrame
    y_title: str
    is_joined: bool = True  # If the periods have no order, each point stands alone.


@dataclass(frozen=True, eq=False)
class Scatter:
    """A point has a `label`, `x`, `y`, the number of its `kind`, and whether it `is_labelled`."""

    points: pd.DataFrame
    kinds: tuple[str, ...]  # The last is drawn faintly.
    titles: tuple[str, str] | None = None  # Axes with titles are in powers of ten.
    has_path: bool = False  # Whether a line joins the points of the first kind.


@dataclass(frozen=True)
class Section:
    """A section is one part of a run's report."""

    title: str
    text: str
    table: pd.DataFrame | None = None
    chart: Lines | Scatter | None = None
    method: str = ""  # A sentence or two for the methods paragraph.

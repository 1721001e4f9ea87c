"""What the models score on public data, beside what their papers report.

`benchmarks.papers` measures the scores, and records them in figures.csv.
"""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

FILE = Path(__file__).with_suffix(".csv")


class Figure(NamedTuple):
    """The scores are text, so that each keeps the digits that it was recorded with."""

    task: str
    model: str
    data: str
    measure: str
    ours: str  # Empty if it was not measured.
    published: str  # Empty if no paper or peer has a figure for this data.
    source: str
    note: str  # Why the two differ, or how ours was trained if not by default.

    @property
    def sentences(self) -> str:
        unit = "%" if self.measure in ("accuracy", "analogies") else ""
        ours = f"ours scores {self.ours}{unit}" if self.ours else "ours was not measured"
        theirs = f", against {self.published}{unit} by {self.source}" if self.published else ""
        return f"{ours}{theirs}. {self.note}".strip()


@cache
def figures() -> tuple[Figure, ...]:
    with FILE.open(encoding="utf-8", newline="") as file:
        return tuple(Figure(**row) for row in csv.DictReader(file))


def figures_of(task: str, model: str) -> list[Figure]:
    return [figure for figure in figures() if (figure.task, figure.model) == (task, model)]

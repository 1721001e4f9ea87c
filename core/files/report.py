"""One HTML file that needs no network and no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.files.atomic import write_text
from core.files.drawing import draw
from core.files.sections import Section


@dataclass(frozen=True)
class Curve:
    title: str
    done: list[float]
    loss: list[float]

    def points(self, width: int, height: int) -> str:
        low, high = min(self.loss), max(self.loss)
        return " ".join(
            f"{width * done:.1f},{height * (high - loss) / (high - low or 1):.1f}"
            for done, loss in zip(self.done, self.loss, strict=True)
        )


def write_report(
    to: Path,
    *,
    title: str,
    subtitle: str,
    warnings: Sequence[str],
    sections: Sequence[Section],
    curves: Sequence[Curve],
) -> None:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("core.files", "."), autoescape=True, trim_blocks=True
    )
    environment.filters |= {"cell": _cell, "drawn": draw}
    page = environment.get_template("report.html").render(
        title=title, subtitle=subtitle, warnings=warnings, sections=sections, curves=curves
    )
    write_text(to, page)


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    if 0 < abs(value) < 0.001:
        return f"{value:.1e}"
    return f"{value:,.0f}" if value == int(value) else f"{value:,.3f}"

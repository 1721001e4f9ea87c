"""A run's scores: a few headline figures in plain words, and the table of them all."""

from collections.abc import Iterable
from html import escape
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.results import Results
from core.tasks.spec import TaskSpec
from pages.widgets import tables


class Figure(NamedTuple):
    value: str
    meaning: str  # It reads on from the value, as in "96%" "of held-out texts labelled rightly".
    detail: str = ""


def headline(figures: Iterable[Figure]) -> None:
    cells = (
        f"<div><strong>{escape(figure.value)}</strong><span>{escape(figure.meaning)}</span>"
        f'<span class="wb-muted">{escape(figure.detail)}</span></div>'
        for figure in figures
    )
    st.html(f'<div class="wb-figures">{"".join(cells)}</div>')


def leaderboard(run: StoredRun, results: Results) -> None:
    score_table(run.spec, results.leaderboard())
    st.caption(run.spec.scores_help)


def score_table(task: TaskSpec, table: pd.DataFrame, extra: dict[str, Any] | None = None) -> None:
    """Draw a leaderboard's known columns, then the `extra` ones under their titles."""
    columns: dict[str, Any] = {"run": "Run", "model": "Model"}
    for prefix, title in (("", "{}"), ("test_", "{} (test)")):
        for metric in task.metrics:
            if (name := prefix + metric.key) in table:
                style = (
                    "%.1f%%" if metric.is_share else "%.1f" if table[name].max() > 10 else "%.3f"
                )
                columns[name] = st.column_config.NumberColumn(
                    title.format(metric.title), format=style
                )
                table = table.assign(**{name: table[name] * (100 if metric.is_share else 1)})
    columns |= extra or {}
    columns["seconds"] = st.column_config.NumberColumn("Seconds", format="%.1f")
    table = table.assign(model=table["model"].map(task.titles()))
    tables.show(table[[n for n in columns if n in table]], "Scores by model", columns=columns)

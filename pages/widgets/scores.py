"""A run's scores, as figures and as a table."""

from typing import Any

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.spec import TaskSpec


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
    shown = table[[name for name in columns if name in table]]
    st.dataframe(
        shown, column_config=columns, hide_index=True, placeholder="", alt="Scores by model"
    )


def table_with_shares(table: pd.DataFrame, shares: list[str], description: str) -> None:
    percent = dict.fromkeys(shares, st.column_config.NumberColumn(format="%.1f%%"))
    scaled = table.assign(**{name: 100 * table[name] for name in shares})
    st.dataframe(scaled, hide_index=True, column_config=percent, alt=description)


def headline(run: StoredRun, model: str) -> None:
    with st.container(horizontal=True, gap="medium"):
        for suffix, scores in (("", run.manifest.metrics), (" (test)", run.manifest.test_metrics)):
            for metric in run.spec.metrics:
                if (value := scores.get(model, {}).get(metric.key)) is not None:
                    st.metric(metric.title + suffix, metric.format(value), width="content")

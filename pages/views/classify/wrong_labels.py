"""Correcting the labels that the models dispute, and training again."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import pandas as pd
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.classify import results
from core.tasks.classify.review import Review
from core.tasks.contract import SOURCES
from pages.views.classify.comparison import has_finding
from pages.widgets import downloads, text
from pages.widgets.carry_on import carry_on

_ON_A_PAGE = 10
_DISPUTED, _CORRECTED = "Disputed labels", "Your corrections"


def wrong_labels(run: StoredRun, model: str) -> None:
    review = Review(trained := run.results(model), run.task.settings)
    corrections = review.corrections()
    with st.container(horizontal=True, vertical_alignment="center"):
        is_changed = review.changes_since_training() > 0
        if st.button("Retrain with the corrections", type="primary", disabled=not is_changed):
            _retrain(run)
        downloads.export_button(run, model, "Corrected file (XLSX)", "corrected.xlsx", "corrected")
        downloads.export_button(run, model, "Corrected file (CSV)", "corrected.csv", "corrected")
        if trained.has_table("suspects"):
            downloads.export_button(run, model, "Disputed (XLSX)", "suspects.xlsx", "suspects")
        st.caption(f"{counted(len(corrections), 'label')} corrected")
    shown = st.segmented_control(
        "List",
        [_DISPUTED, _CORRECTED],
        default=_DISPUTED,
        required=True,
        key=f"{run.id}-list",
        label_visibility="collapsed",
    )
    if shown == _CORRECTED:
        st.caption("These were made in this run, or in one that it carries on from.")
        _paged(corrections, f"{run.id}-corrections", partial(_correction, run, review))
    elif has_finding(run, "suspects"):
        suspects = results.suspects(trained)
        st.caption(
            f"Models that never saw a row would label {len(suspects):,} of the "
            f"{len(review.rows):,} otherwise. The least plausible labels come first, and many of "
            "those are wrong. Each choice is saved at once, for every repeat of the text."
        )
        _paged(suspects, f"{run.id}-suspects", partial(_suspect, run, review, review.classes))


def _retrain(run: StoredRun) -> None:
    """It starts from the user's own file, so that the next corrected file is whole too."""
    names = ("text_column", "label_column", "header_row")
    values = {name: run.manifest.settings[name] for name in names}
    originals = {}
    if run.results().has_table(SOURCES):
        file = run.results().table(SOURCES).iloc[0]
        originals["files"] = (PurePosixPath(file["name"]).name, file["data"])
    carry_on(run, values, ", corrected", originals=originals)


def _paged(rows: pd.DataFrame, key: str, draw: Callable[[Any], None]) -> None:
    cards, pages = st.container(), -(-len(rows) // _ON_A_PAGE)
    page = min(st.pagination(pages, key=key), pages) if pages > 1 else 1
    with cards:
        for row in rows.iloc[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE].itertuples():
            draw(row)


def _save(review: Review, labelled: str, label: str | None) -> None:
    with text.refusals_shown():
        review.correct(labelled, label)


def _correction(run: StoredRun, review: Review, row: Any) -> None:
    with st.container(border=True):
        text.paragraph(row.text[:1500])
        with st.container(horizontal=True, vertical_alignment="center"):
            text.notes([f"Corrected from “{row.original}” to “{row.yours}”."])
            undo = partial(_save, review, row.text, None)
            st.button("Undo", f"{run.id}-undo-{row.Index}", icon=":material/undo:", on_click=undo)


def _suspect(run: StoredRun, review: Review, labels: list[str], row: Any) -> None:
    key, yours = f"{run.id}-suspect-{row.Index}", row.yours if row.yours in labels else None
    st.session_state[key] = yours
    save = partial(_save, review, row.text)
    with st.container(border=True):
        text.paragraph(row.text[:1500])
        with st.container(horizontal=True, vertical_alignment="center"):
            suggestion = f"Suggested: “{row.suggested}”, {min(row.confidence, 0.99):.0%} sure."
            text.notes([f"Labelled “{row.label}”. {suggestion}"])
            for action, label in (("Accept", row.suggested), ("Keep", row.label)):
                icon = ":material/check:" if yours == label else None
                st.button(action, f"{key}-{action}", icon=icon, on_click=save, args=(label,))
            st.selectbox(
                "Your label",
                labels,
                index=None,
                key=key,
                placeholder="Another label",
                label_visibility="collapsed",
                on_change=lambda: save(st.session_state[key]),
                width=220,
            )

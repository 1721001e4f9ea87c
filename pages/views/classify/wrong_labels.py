"""Correcting the labels that the models dispute, and training again."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.classify.results import NO_LABEL, ClassifyResults, LabelReview, joined, labels_in
from pages.views.classify.comparison import say_why_no_diagnostics
from pages.widgets import downloads, inputs, text
from pages.widgets.retraining import train_again

_ON_A_PAGE = 10
_DISPUTED, _CORRECTED = "Disputed labels", "Your corrections"


def wrong_labels(run: StoredRun, results: ClassifyResults) -> None:
    review, suspects = results.review(), results.suspects()
    corrections, export = review.corrections(), partial(downloads.export_button, run, results)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_changed = review.has_changed_since_training()
        if st.button("Retrain with the corrections", type="primary", disabled=not is_changed):
            train_again(run, results, ", corrected")
        export("Corrected file (XLSX)", "corrected.xlsx", "corrected")
        export("Corrected file (CSV)", "corrected.csv", "corrected")
        if suspects is not None:
            export("Disputed (XLSX)", "suspects.xlsx", "suspects")
        st.caption(f"{counted(len(corrections), 'label')} corrected")
    shown = inputs.buttons("List", "list", [_DISPUTED, _CORRECTED], label_visibility="collapsed")
    if shown == _CORRECTED:
        st.caption("These were made in this run, or in one that it continues.")
        _paged(corrections, f"{run.id}-corrections", partial(_correction, run, review))
    elif suspects is None:
        say_why_no_diagnostics(run)
    else:
        st.caption(
            f"Each row was labelled by models that never saw it. They dispute {len(suspects):,} "
            f"of the {len(review.rows):,}. The least plausible labels come first, and many of "
            "those are wrong. Each choice is saved at once, for every repeat of the text."
        )
        _paged(suspects, f"{run.id}-suspects", partial(_suspect, run, review))


def _paged(rows: pd.DataFrame, key: str, draw_choices: Callable[[pd.Series], None]) -> None:
    cards, pages = st.container(), -(-len(rows) // _ON_A_PAGE)
    page = min(st.pagination(pages, key=key), pages) if pages > 1 else 1
    for _, row in rows.iloc[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE].iterrows():
        with cards, st.container(border=True):
            text.paragraph(row.text[:1500])
            with st.container(horizontal=True, vertical_alignment="center"):
                draw_choices(row)


def _save(review: LabelReview, labelled: str, label: str | None) -> None:
    with text.refusals_shown():
        review.correct(labelled, label)


def _correction(run: StoredRun, review: LabelReview, row: pd.Series) -> None:
    text.notes([f"Corrected from “{row.original}” to “{row.yours}”."])
    undo = partial(_save, review, row.text, None)
    st.button("Undo", f"{run.id}-undo-{row.name}", icon=":material/undo:", on_click=undo)


def _suspect(run: StoredRun, review: LabelReview, row: pd.Series) -> None:
    key, save = f"{run.id}-suspect-{row.name}", partial(_save, review, row.text)
    yours = row.yours if isinstance(row.yours, str) else None
    suggestion = f"Suggested: “{row.suggested}”, {min(row.confidence, 0.99):.0%} sure."
    text.notes([f"Labelled “{row.label}”. {suggestion}"])
    for action, label in (("Accept", row.suggested), ("Keep", row.label)):
        icon = ":material/check:" if yours == label else None
        st.button(action, f"{key}-{action}", icon=icon, on_click=save, args=(label,))
    style: dict[str, Any] = {"key": key, "label_visibility": "collapsed", "width": 300}
    if review.are_sets:
        st.session_state[key] = [c for c in labels_in(yours or row.label) if c in review.classes]
        st.multiselect(
            "Your labels",
            review.classes,
            on_change=lambda: save(joined(st.session_state[key]) or NO_LABEL),
            **style,
        )
        return
    st.session_state[key] = yours if yours in review.classes else None
    st.selectbox(
        "Your label",
        review.classes,
        index=None,
        placeholder="Another label",
        on_change=lambda: save(st.session_state[key]),
        **style,
    )

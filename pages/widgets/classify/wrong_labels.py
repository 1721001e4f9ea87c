"""Correcting the labels that the models dispute, and training again."""

from typing import Any

import streamlit as st

from core.classify import results
from core.classify.corrections import correct
from core.errors import counted
from core.runs.run import Run
from pages.widgets import downloads, text
from pages.widgets.carry_on import carry_on
from pages.widgets.classify.comparison import has_finding

_ON_A_PAGE = 10


def wrong_labels(run: Run, model: str) -> None:
    if not has_finding(run, "suspects"):
        return
    trained = run.trained(model)
    suspects, changed = results.suspects(trained), results.changed_labels(trained)
    st.caption(
        f"Models that never saw a row would label {len(suspects):,} of the "
        f"{len(trained.table('rows')):,} otherwise. The least plausible labels come first, "
        "and many of those are wrong. Each choice is saved at once, for every repeat of the text."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Retrain with the corrections", type="primary", disabled=not changed):
            columns = {n: run.manifest.settings[n] for n in ("text_column", "label_column")}
            carry_on(run, columns, ", corrected")
        downloads.export_button(run, model, "Corrected file (XLSX)", "corrected.xlsx", "corrected")
        downloads.export_button(run, model, "This list (XLSX)", "suspects.xlsx", "suspects")
        st.caption(f"{counted(changed, 'label')} corrected")
    labels = sorted(trained.table("rows")["label"].unique())
    cards, pages = st.container(), -(-len(suspects) // _ON_A_PAGE)
    page = st.pagination(pages, key=f"{run.id}-suspects") if pages > 1 else 1
    with cards:
        for row in suspects.iloc[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE].itertuples():
            _card(run, row, labels)


def _card(run: Run, row: Any, labels: list[str]) -> None:
    key, yours = f"{run.id}-suspect-{row.Index}", row.yours if row.yours in labels else None
    st.session_state[key] = yours

    def save(label: str | None) -> None:
        with text.refusals_shown():
            correct(run.trained().journal, {row.text: label}, run.task.settings.rename)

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

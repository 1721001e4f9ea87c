"""The model's answer to a typed text, as of all the labels so far."""

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify.labelling.results import HOW_SHADED, LabellingResults
from pages.widgets import inputs, text

_SHOWN = 5


def try_text(run: StoredRun, results: LabellingResults) -> None:
    hint = "Type or paste a text like those in your file"
    typed = inputs.lines("A text to classify", "text", height=68, placeholder=hint)
    if not typed.strip():
        return
    with st.container(border=True), st.spinner("Asking…"):
        if (answer := results.ask(typed)).note:
            text.warnings([answer.note])
            return
        top = [(str(label), float(share)) for label, share in answer.rows[:_SHOWN]]
        words, labels = st.columns([5, 2], vertical_alignment="center")
        words.html(text.shaded(results.explain(typed, top[0][0]), largest=1, gap=""))
        labels.html("".join(text.chance(label, share) for label, share in top))
    meaning = "Blue words speak for the answer, and orange, underlined ones against it."
    st.caption(meaning, help=HOW_SHADED)

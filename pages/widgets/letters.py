"""One word's way through a character-aware model, step by step."""

from html import escape

import streamlit as st

from core.files.sections import Section
from core.tasks.lm.tracing import Trace
from pages.widgets import charts, tables, text
from pages.widgets.corpus import figures


def follow(trace: Trace) -> None:
    with st.grid(2, min_column_width=420):
        with st.container(gap="xsmall"):
            _step("1. Letters", "Each letter has a learnt vector, which is a column here.")
            letters = trace.letters / max(abs(trace.letters.to_numpy()).max(), 1e-9)
            figure = charts.heat_map(letters, is_signed=True).update_traces(texttemplate="")
            charts.show(figure.update_yaxes(visible=False), "The letters' vectors", "letters", 330)
        with st.container(gap="xsmall"):
            said = (
                f"Each of {trace.features:,} filters slides along the letters, and keeps only its "
            )
            _step("2. Filters", f"{said}strongest response. These ten respond most.")
            figure = charts.heat_map(trace.responses, is_signed=True)
            charts.show(figure, "The filters' responses at each letter", "responses", 330)
        with st.container(gap="xsmall"):
            _highway(trace)
        with st.container(gap="xsmall"):
            _step("4. LSTM", "It adds the word to its state. These ten units change most.")
            figure = charts.heat_map(trace.states.T, is_signed=True)
            charts.show(figure, "The LSTM's state before and after", "states", 170)
            titles = "Likeliest words before it", "Likeliest words after it"
            for column, title, words in zip(
                st.columns(2), titles, (trace.before, trace.after), strict=True
            ):
                column.caption(title)
                column.html("".join(text.bar(word, p, f"{p:.1%}") for word, p in words))


def _highway(trace: Trace) -> None:
    _step("3. Highway", "A gate for each response carries it through, or replaces it.")
    st.latex(r"z = t \odot \mathrm{relu}(W_H y) + (1 - t) \odot y, \qquad t = \sigma(W_T y)")
    if gates := {f"layer {n}": layer for n, layer in enumerate(trace.gates, 1)}:
        figure = charts.distributions(gates, "Gate t: 0 carries through, 1 replaces")
        charts.show(figure, "The highway's gates", "highway", 170)
    near = (
        f"<p><strong>{escape(at)}:</strong> {escape(', '.join(w))}</p>"
        for at, w in trace.neighbours.items()
    )
    st.caption("The words whose vectors are nearest")
    st.html(f'<div class="wb-hit">{"".join(near)}</div>')
    if not trace.is_known:
        st.caption("This word is outside the vocabulary, so a word model would see nothing of it.")


def _step(title: str, said: str) -> None:
    st.subheader(title, anchor=False)
    st.caption(said)


def gains(section: Section) -> None:
    assert section.table is not None
    st.subheader(section.title, anchor=False)
    text.notes([section.text])
    figures.show(section, "gains", are_words=False)
    tables.show(section.table.round(2), section.title)

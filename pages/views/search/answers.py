"""Asking a question of the documents, or of a pasted passage; and scoring the reader."""

from functools import partial
from html import escape

import streamlit as st

from core.runs.bounded import within_limits
from core.runs.run import StoredRun
from core.tasks.search.results import (
    NO_ANSWER,
    AnswerSpan,
    SearchResults,
    count_questions,
    from_passage,
)
from pages.views.search.hits import to_html
from pages.widgets import analyses, inputs, shell, tables, text
from pages.widgets.upload import large_read_lock, uploaded

_SECONDS_FOR_A_QUESTION = 0.4
_IS_SEARCHED = {"Its own passage": False, "A search of this run": True}


def ask(run: StoredRun, results: SearchResults) -> None:
    ways = ["Your documents", "A pasted passage"]
    is_pasted = inputs.buttons("Answer from", "source", ways) == ways[1]
    passage = inputs.lines("The passage", "passage", height=150) if is_pasted else ""
    question = inputs.line("A question", "question")
    if question and (passage.strip() or not is_pasted):
        with text.refusals_shown(), st.spinner("Reading. The first time, 330 MB are downloaded."):
            _show(from_passage(passage, question) if is_pasted else results.answer(question))
    st.caption(
        "The reader knows English. It marks words in a passage and never writes its own, so it "
        "cannot answer yes or no, add up, or join two sources. It can be sure and wrong: read the "
        "passage."
    )
    with st.expander("Score the reader on a file in SQuAD's format"), text.refusals_shown():
        _score(run, results)


def _show(found: AnswerSpan | None) -> None:
    if found is None or not found.is_answer:
        st.info(NO_ANSWER, icon=":material/search_off:")
        return
    before, after = found.passage[: found.start], found.passage[found.end :]
    pieces = [(before, False), (found.passage[found.start : found.end], True), (after, False)]
    about = ", ".join(filter(None, [found.source, f"{min(found.confidence, 0.99):.0%} sure"]))
    with st.container(border=True):
        st.html(
            f'<div class="wb-hit"><p><strong>{escape(found.text)}</strong> '
            f'<span class="wb-muted">{escape(about)}</span></p>'
            f"<p>{to_html(pieces)}</p></div>"
        )


def _score(run: StoredRun, results: SearchResults) -> None:
    files = uploaded(shell.workspace(), "Questions (JSON)", f"{run.id}-squad", many=False)
    if not files:
        return
    with large_read_lock(files):
        questions = within_limits(partial(count_questions, files[0]), files)
    seconds = 10 + _SECONDS_FOR_A_QUESTION * questions
    source = st.radio("Answer each from", _IS_SEARCHED, horizontal=True)
    analysis = results.answer_scoring(files[0], _IS_SEARCHED[source])
    if (table := analyses.on_request(run, analysis, "Answer them all", seconds)) is not None:
        with st.container(horizontal=True, gap="medium"):
            st.metric("Exact match", f"{table['exact_match'].mean():.1%}", width="content")
            st.metric("F1", f"{table['f1'].mean():.1%}", width="content")
        tables.show(table.head(500).round(2), "The reader's answers")
        analyses.table_button(run, table, "Every answer", "answers")

"""Choosing topics, and starting a classifier whose classes they are."""

import streamlit as st

from core.errors import some_of
from core.runs.request import Request
from core.runs.run import StoredRun
from core.tasks.contract import Inputs
from core.tasks.topics.results import TopicResults
from pages.widgets import shell, text


def _passed_over(run: StoredRun, results: TopicResults) -> set[int]:
    """Return the unticked topics. A box forgets its own state once it is off the page."""
    found: set[int] = st.session_state.setdefault(f"{run.id}-{results.key}-no-class", set())
    return found


def tick_box(run: StoredRun, results: TopicResults, topic: int) -> None:
    passed_over = _passed_over(run, results)
    st.checkbox(
        f"Make a class of topic {topic + 1}",
        topic not in passed_over,
        key=f"{run.id}-{results.key}-class-{topic}",
        on_change=lambda: passed_over.symmetric_difference_update({topic}),
    )


def make_classes(run: StoredRun, results: TopicResults) -> None:
    passed_over = _passed_over(run, results)
    names = {n: name for n, name in enumerate(results.class_names()) if n not in passed_over}
    distinct = dict.fromkeys(names.values())
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button(
            "Make classes",
            key="make-classes",
            type="primary",
            icon=":material/label:",
            disabled=len(distinct) < 2,
        )
        if len(distinct) < 2:
            st.caption("Tick at least two topics with different names.")
        else:
            quoted = some_of((f"“{name}”" for name in distinct), 6)
            said = f"Starts a classifier that labels every text with one of these: {quoted}."
            st.caption(text.plain(said))
    if clicked:
        with text.refusals_shown():
            table = results.table_to_classify()
            request = Request(
                task="classify",
                inputs=Inputs(shell.workspace().keep_uploads(table.by_role["files"])),
                values={**table.settings, "classes": {**results.classes(list(names))}},
            )
            shell.train(request, f"{run.manifest.name}, classes")

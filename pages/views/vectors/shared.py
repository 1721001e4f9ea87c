"""What several views of word vectors draw: a box to type in, and a word in its texts."""

from html import escape

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.vectors.results import Quote


def text_box(
    run: StoredRun, key: str, label: str, value: str = "", width: int = 0, *, placeholder: str = ""
) -> str:
    """Draw a box that keeps its text while the user is on other tabs."""
    return st.text_input(
        label,
        value,
        placeholder=placeholder,
        width=width or "stretch",
        key=f"{run.id}-{key}",
        persist_state="session",
    ).strip()


def quoted(found: Quote) -> str:
    file, before, word, after = map(escape, found)
    return f'<p>{before}<mark>{word}</mark>{after} <span class="wb-muted">{file}</span></p>'

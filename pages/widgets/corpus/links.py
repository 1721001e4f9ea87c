"""Opening the concordance from a word: a link, a table's cell, or a point in a chart.

A chart takes part if its key starts with "words-", and its points have their words as custom data.
"""

from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from pydantic import BaseModel

from pages.widgets import address, tables

CONCORDANCE = "Concordance"  # The tab's title.
FIND, WITHIN, GROUPS = "find", "within", "in"  # The names of its inputs.

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


class _Click(BaseModel):
    word: str
    column: str = ""
    group: str = ""


def listen() -> None:
    def clicked() -> None:
        if sent := st.session_state["word_links"].get("word"):
            open_concordance(**_Click.model_validate(sent).model_dump())

    st.components.v2.component("word_links", js=_SCRIPT)(key="word_links", on_word_change=clicked)


def open_concordance(word: str, column: str = "", group: str = "") -> None:
    address.change("view", CONCORDANCE)
    address.change(FIND, word)
    address.change(WITHIN, column)
    address.change(GROUPS, [group] if group else [])


def link(word: str, column: str = "", group: str = "", *, style: str = "", shown: str = "") -> str:
    """Return HTML for a word that opens its uses, in one group if that is given."""
    within = f' data-column="{escape(column)}" data-group="{escape(group)}"' * bool(group)
    attributes = f'class="{style}" role="link" tabindex="0" data-word="{escape(word)}"{within}'
    return f"<a {attributes}>{escape(shown or word)}</a>"


def listed(words: Iterable[str], column: str = "", group: str = "") -> str:
    return ", ".join(link(word, column, group) for word in words if word)


def word_table(
    table: pd.DataFrame, description: str, key: str, columns: Mapping[str, Any], **style: Any
) -> None:
    """Draw a table whose first column has words to click."""

    def clicked() -> None:
        for row, column in st.session_state[key].selection.cells:
            if column == table.columns[0] and row < len(table):
                open_concordance(str(table.iloc[row, 0]))

    style |= {"key": key, "on_select": clicked, "selection_mode": "single-cell"}
    tables.show(table, description, columns=columns, **style)

"""Every use of a word, a phrase or a pattern, each line with its document's own columns."""

from html import escape

import pandas as pd
import streamlit as st

from core.corpus.groups import group_columns
from core.corpus.query import LONGEST_QUERY
from core.runs.run import StoredRun
from core.runs.tables import keep_for_report
from core.tasks.corpora import TextResults
from pages.widgets import downloads, inputs, text
from pages.widgets.corpus import asking
from pages.widgets.corpus.links import FIND, GROUPS, WITHIN

_ON_A_PAGE, _WIDE_MARGIN = 50, 600
_ORDERS = {"document": "Document", "left": "Left", "match": "Match", "right": "Right"}
_HINT = (
    "Any letter case. `libert*` has any ending, `civil * act` any word between, and "
    "`liberty | freedom` finds both. Between slashes is a regular expression for one word."
)


def concordance(run: StoredRun, results: TextResults) -> None:
    with st.spinner("Indexing the texts…"):
        example = results.example_words().partition(",")[0]
    asking.recall(results, "concordance", words=FIND, by=WITHIN, first=GROUPS, sort="sort")
    with asking.row():
        label, style = "A word, phrase or pattern", {"max_chars": LONGEST_QUERY, "help": _HINT}
        words = inputs.line(label, FIND, example, width=250, **style)
        question = results.default_question("concordance")
        if group_columns(results.corpus):
            question = asking.grouping(results, "concordance", WITHIN, "Filter by")
            chosen = asking.groups(results, question, "Only in", GROUPS, "All")
            question = question.model_copy(update={"first": tuple(chosen)})
        order = inputs.buttons("Sort by", "sort", _ORDERS)
    if not words:
        return
    reader = results.reader(question := question.model_copy(update={"words": words, "sort": order}))
    found = reader.uses()
    opening = results.default_question("concordance").model_copy(update={"words": example})
    keep_for_report(results, "concordance", question, opening)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{text.plain(reader.count())}**", width="stretch")
        for suffix in ("csv", "xlsx") if len(found) else ():
            downloads.download(
                f"Concordance ({suffix.upper()})",
                f"{downloads.file_stem(run)}-concordance.{suffix}",
                lambda to: run.write_section(reader.concordance(), to),
                f"concordance-{suffix}",
            )
    lines, pages = st.container(), -(-len(found) // _ON_A_PAGE)
    page = st.pagination(pages, key=f"{run.id}-lines-{hash(question)}") if pages > 1 else 1
    start = (page - 1) * _ON_A_PAGE
    if len(found):
        narrow, wide = found.lines(start, _ON_A_PAGE), found.lines(start, _ON_A_PAGE, _WIDE_MARGIN)
        lines.html(f'<div class="wb-lines">{"".join(map(_line, _rows(narrow), _rows(wide)))}</div>')
        st.caption("Click a line for its passage and its source, to quote.")


def _rows(lines: pd.DataFrame) -> list[dict[str, str]]:
    cells, names = lines.astype("str").fillna("").map(escape), [escape(str(n)) for n in lines]
    return [dict(zip(names, row, strict=True)) for row in cells.to_numpy()]


def _line(narrow: dict[str, str], wide: dict[str, str]) -> str:
    *own, left, match, right = narrow.values()
    *columns, (_, before), _, (_, after) = wide.items()
    source = "; ".join(f"{name}: {cell}" for name, cell in columns if cell)
    passage = f'{before}<mark>{match}</mark>{after}<br><span class="wb-muted">{source}</span>'
    return (
        f'<details><summary><span class="wb-muted">{" · ".join(filter(None, own))}</span>'
        f'<span class="left"><span>{left}</span></span><span><mark>{match}</mark>{right}</span>'
        f"</summary><p>{passage}</p></details>"
    )

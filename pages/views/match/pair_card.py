"""Two records side by side, with their aligned words, conflicts and saliency marked."""

from html import escape
from itertools import chain, repeat

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.match.model import PairExplainer, WeightedWords
from core.tasks.match.outcome import Outcome
from core.tasks.match.reasons import Marked, marked_words
from core.tasks.match.records import Records
from core.tasks.match.resolver import rows_of
from core.tasks.spec import Ability

_MOST_COLUMNS, _LONGEST_CELL = 12, 320
_LEGEND = {"same": "in both", "alike": "alike", "spare": "only here", "conflict": "conflict"}


def pair_card(run: StoredRun, outcome: Outcome, pairs: pd.DataFrame) -> None:
    """Draws the first of the pairs."""
    with st.spinner("Comparing the words…"):
        card = cards(run, outcome, pairs.head(1))[0]
    st.html(card)


def cards(run: StoredRun, outcome: Outcome, pairs: pd.DataFrame) -> list[str]:
    """The HTML of each pair, in which all of the user's text is escaped."""
    if pairs.empty:
        return []
    tables, rows = outcome.tables, rows_of(pairs)
    key = _explaining_model(run, outcome.trained.spec.key)
    explainer: PairExplainer | None = run.results(key).model if key else None
    legend = "".join(f'<span class="wb-word {k}">{name}</span>' for k, name in _LEGEND.items())
    if explainer:
        legend += f"The bar under a word is its saliency, by {key}: how much it sways the score."

    drawn = []
    for pair, marked, score, reason in zip(
        rows, marked_words(tables, rows), pairs["score"], pairs["reason"], strict=True
    ):
        saliency = explainer.explain(tables, *pair) if explainer else [[], []]
        largest = max((abs(weight) for words in saliency for _, weight in words), default=0) or 1
        sides = [
            _side(records, pair[n], _headline(marked[n], saliency[n], largest))
            for n, records in enumerate((tables.left, tables.right))
        ]
        drawn.append(
            f'<p class="wb-text wb-why"><strong>Score {score:.2f}.</strong> {escape(reason)}</p>'
            f'<div class="wb-pair">{"".join(sides)}</div><p class="wb-muted">{legend}</p>'
        )
    return drawn


def _explaining_model(run: StoredRun, model: str) -> str | None:
    keys = (model, *run.manifest.models)
    return next((key for key in keys if Ability.EXPLAINS in run.spec.model(key).abilities), None)


def _headline(words: list[Marked], saliency: WeightedWords, largest: float) -> str:
    spans = []
    for word, weight in zip(words, chain((w for _, w in saliency), repeat(0.0)), strict=False):
        hint = f"Aligned with {word.counterpart}" if word.counterpart else _LEGEND[word.standing]
        style = f'style="--saliency: {min(abs(weight) / largest, 1):.0%}" title="{escape(hint)}"'
        spans.append(f'<span class="wb-word {word.standing}" {style}>{escape(word.shown)}</span>')
    return " ".join(spans)


def _side(records: Records, row: int, headline: str) -> str:
    cells = [(name, cell) for name, cell in records.original.iloc[row].items() if cell]
    lines = "".join(
        f"<dt>{escape(str(name))}</dt><dd>{escape(_shortened(cell))}</dd>"
        for name, cell in cells[:_MOST_COLUMNS]
    )
    source = f'<p class="wb-muted">{escape(records.name)}</p>'
    return f"<section>{source}<p>{headline}</p><dl>{lines}</dl></section>"


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_CELL else f"{cell[:_LONGEST_CELL]}…"

"""The matched, doubtful and unmatched products, and the controls that move them between piles."""

from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.match.results import MatchResults, Policy
from pages.views.match.pair_card import cards
from pages.widgets import text

SCORE = st.column_config.ProgressColumn("Score", min_value=0, max_value=1, format="%.2f", width=110)
_COLUMNS: dict[str, Any] = {
    "score": SCORE,
    "left_title": st.column_config.TextColumn("Left record", width=330),
    "right_title": st.column_config.TextColumn("Right record", width=330),
    "price_difference": st.column_config.NumberColumn("Price difference", format="%+.2f"),
    "decision": "Decision",
    "reason": "Reason",
    "left_id": "Left id",
    "right_id": "Right id",
}
_MOST_ROWS = 5_000


def piles(run: StoredRun, results: MatchResults) -> None:
    linkage, tables = results.linkage, results.tables
    shown = linkage.piles()
    with st.container(horizontal=True, gap="medium"):
        for name, pile in shown.items():
            st.metric(name, f"{len(pile):,}", width="content")
        if aside := tables.blank_count:
            hint = "Rows that name no product, such as those with only a picture."
            st.metric("Set aside", f"{aside:,}", help=hint, width="content")
        for name, (low, high) in linkage.intervals().items():
            hint = "A 95% interval on held-out pairs. Doubtful pairs count as the model guessed."
            st.metric(f"Expected {name}", f"{low:.0%} to {high:.0%}", help=hint, width="content")
    _controls(results, f"{run.id}-{results.key}")

    names = [*shown, *["Groups"] * tables.is_single, "Rejected"]
    key = f"{run.id}-pile"
    name = st.segmented_control(
        "Pile", names, default="Matched", required=True, key=key, label_visibility="collapsed"
    )
    if name == "Groups":
        st.dataframe(results.groups().head(_MOST_ROWS), hide_index=True, alt="Groups of duplicates")
        text.notes(["Two groups merge only if most of their records match, so no chains form."])
    else:
        _pile(run, results, shown.get(name or "", linkage.rejected), f"{results.key}-{name}")


def _controls(results: MatchResults, prefix: str) -> None:
    def saved(name: str) -> dict[str, Any]:
        """Return the arguments of a widget that shows a value of the policy, and changes it."""
        key, state = f"{prefix}-{name}", st.session_state
        state[key] = dict(results.linkage.policy)[name]
        return {"key": key, "on_change": lambda: results.change_policy(**{name: state[key]})}

    def rule(name: str) -> dict[str, Any]:
        return saved(name) | {"help": Policy.model_fields[name].description}

    suggested, threshold = results.trained_policy, results.linkage.policy.threshold
    with st.container(border=True, horizontal=True, gap="medium", vertical_alignment="center"):
        hint = f"Higher gives fewer, surer matches. Training suggested {suggested.threshold:.2f}."
        low, high = min(threshold, 0.02), max(threshold, 0.99)
        st.slider("Threshold", low, high, step=0.01, help=hint, width=260, **saved("threshold"))
        if not results.tables.is_single:
            hint = "In one-to-many, a left record may have many partners, and a right one has one."
            relations = get_args(Policy.model_fields["relation"].annotation)
            st.selectbox("Partners", relations, help=hint, width=170, **saved("relation"))
        with st.container(gap="xsmall", width="content"):
            st.checkbox("Brands must agree", **rule("brands_must_agree"))
            st.checkbox("Numbers must not conflict", **rule("numbers_must_agree"))
        style: dict[str, Any] = {"step": 0.5, "format": "%g", "placeholder": "Any", "width": 200}
        st.number_input(
            "Prices within a factor of", 1.0, 1000.0, None, **style, **rule("price_factor")
        )


def _pile(run: StoredRun, results: MatchResults, pile: pd.DataFrame, key: str) -> None:
    if pile.empty:
        st.caption("This pile is empty.")
        return
    chosen = st.dataframe(
        results.with_titles(pile.head(_MOST_ROWS))[list(_COLUMNS)],
        hide_index=True,
        column_config=_COLUMNS,
        placeholder="",
        on_select="rerun",
        selection_mode="single-row",
        key=f"{run.id}-{key}-{results.journal.size}",  # A selection is only a row's number.
        alt="Pairs",
    )
    pair = pile.iloc[chosen.selection.rows]
    pair = pair[(pair["left"] >= 0) & (pair["right"] >= 0)]
    if pair.empty:
        is_cut = len(pile) > _MOST_ROWS
        cut = f" These are the first {_MOST_ROWS:,}; the workbook has all."
        st.caption(f"Tick a row to compare its records, or to overrule it.{cut * is_cut}")
        return
    with st.spinner("Comparing the words…"):
        card = cards(run, results, pair)[0]
    st.html(card)
    record = partial(results.linkage.record, int(pair["left"].iloc[0]), int(pair["right"].iloc[0]))
    with st.container(horizontal=True):
        st.button("Same product", icon=":material/check:", on_click=record, args=(True,))
        st.button("Different", icon=":material/close:", on_click=record, args=(False,))

"""The matched, doubtful and unmatched products, and the controls that move them between piles."""

from typing import Any, get_args

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.match.results import MatchResults, Policy
from pages.views.match.pair_card import cards
from pages.widgets import inputs, tables, text

SCORE = st.column_config.ProgressColumn("Score", min_value=0, max_value=1, format="%.2f", width=110)
_COLUMNS: dict[str, Any] = {
    "score": SCORE,
    "left_title": "Left record",
    "right_title": "Right record",
    "price_difference": st.column_config.NumberColumn("Price difference", format="%+.2f"),
    "decision": "Decision",
}
_MOST_ROWS = 5_000


def piles(run: StoredRun, results: MatchResults) -> None:
    linkage, card = results.linkage, st.container()
    shown = linkage.piles()
    names = [*shown, *["Groups"] * results.tables.is_single, "Rejected"]
    name = inputs.buttons("Pile", "pile", names, label_visibility="collapsed")
    if name == "Groups":
        tables.show(results.groups().head(_MOST_ROWS), "Groups of duplicates")
        text.notes(["Two groups merge only if most of their records match, so no chains form."])
    else:
        pair = _pile(run, results, shown.get(name, linkage.rejected), name)
        if len(pair := pair[(pair["left"] >= 0) & (pair["right"] >= 0)]):
            with card:
                card_with_buttons(run, results, pair)
    st.subheader("Rules", anchor=False)
    _controls(results, f"{run.id}-{results.key}")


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


def _pile(run: StoredRun, results: MatchResults, pile: pd.DataFrame, name: str) -> pd.DataFrame:
    """Draw a pile, and return the pair that is ticked, or else one to start with."""
    if pile.empty:
        st.caption("This pile is empty.")
        return pile
    chosen = tables.show(
        results.with_titles(pile.head(_MOST_ROWS))[list(_COLUMNS)],
        "Pairs",
        columns=_COLUMNS,
        on_select="rerun",
        selection_mode="single-row",
        # A selection is only a row's number.
        key=f"{run.id}-{results.key}-{name}-{results.journal.size}",
    )
    cut = f" These are the first {_MOST_ROWS:,}; the workbook has all." * (len(pile) > _MOST_ROWS)
    st.caption(f"Tick a row to compare its records above, or to overrule it.{cut}")
    if rows := chosen.selection.rows:
        return pile.iloc[rows]
    return results.example_pair() if name == "Matched" else pile.head(1)


def card_with_buttons(run: StoredRun, results: MatchResults, pair: pd.DataFrame) -> None:
    with st.spinner("Comparing the words…"):
        st.html(cards(run, results, pair)[0])
    left, right = int(pair["left"].iloc[0]), int(pair["right"].iloc[0])
    with st.container(horizontal=True):
        for label, icon, answer in (("Same product", "check", True), ("Different", "close", False)):
            # A key for each pair, so that a second click cannot reach the one that follows.
            if st.button(label, f"{label}-{left}-{right}", icon=f":material/{icon}:"):
                results.linkage.record(left, right, answer)
                st.rerun()

"""The matched, doubtful and unmatched products, and the controls that move them between piles."""

from typing import Any

import pandas as pd
import streamlit as st

from core.runs.run import StoredRun
from core.tasks.match import results
from core.tasks.match.outcome import Outcome, outcome_of, trained_policy
from core.tasks.match.policy import EXCLUSIVE_SIDES, Rules
from pages.views.match.pair_card import pair_card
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


def piles(run: StoredRun, model: str) -> None:
    outcome = outcome_of(run.results(model))
    pairs, tables = outcome.pairs, outcome.tables
    shown = results.piles(pairs, tables)
    with st.container(horizontal=True, gap="medium"):
        for name, pile in shown.items():
            st.metric(name, f"{len(pile):,}", width="content")
        if aside := sum(int(records.is_blank.sum()) for records in tables.sides.values()):
            hint = "Rows that name no product, such as those with only a picture."
            st.metric("Set aside", f"{aside:,}", help=hint, width="content")
        for name, (low, high) in outcome.expected_ranges.items():
            hint = "A 95% interval, from the held-out pairs, with the best guess for doubtful ones."
            st.metric(f"Expected {name}", f"{low:.0%} to {high:.0%}", help=hint, width="content")
    _controls(outcome, f"{run.id}-{model}")

    names = [*shown, *["Groups"] * tables.is_single, "Rejected"]
    name = st.segmented_control(
        "Pile",
        names,
        default="Matched",
        required=True,
        key=f"{run.id}-pile",
        label_visibility="collapsed",
    )
    if name == "Groups":
        _groups(outcome)
    else:
        _pile(run, outcome, shown.get(name or "", results.rejected(pairs)), f"{model}-{name}")


def _controls(outcome: Outcome, prefix: str) -> None:
    def saved(name: str) -> dict[str, Any]:
        """A widget that shows the run's value, and changes it."""
        key = f"{prefix}-{name}"
        st.session_state[key] = getattr(outcome.policy, name)
        return {"key": key, "on_change": lambda: outcome.change(**{name: st.session_state[key]})}

    def rule(name: str) -> dict[str, Any]:
        return saved(name) | {"help": Rules.model_fields[name].description}

    suggested, threshold = trained_policy(outcome.trained), outcome.policy.threshold
    with st.container(border=True, horizontal=True, gap="medium", vertical_alignment="center"):
        hint = f"Higher is more careful. Training suggested {suggested.threshold:.2f}."
        low, high = min(threshold, 0.02), max(threshold, 0.99)
        st.slider("Threshold", low, high, step=0.01, help=hint, width=260, **saved("threshold"))
        if not outcome.tables.is_single:
            hint = "In one-to-many, a left record may have many partners, and a right one has one."
            st.selectbox(
                "Partners", list(EXCLUSIVE_SIDES), help=hint, width=170, **saved("relation")
            )
        with st.container(gap="xsmall", width="content"):
            st.checkbox("Brands must agree", **rule("brands_must_agree"))
            st.checkbox("Numbers must not conflict", **rule("numbers_must_agree"))
        style: dict[str, Any] = {"step": 0.5, "format": "%g", "placeholder": "Any", "width": 200}
        st.number_input(
            "Prices within a factor of", 1.0, 1000.0, None, **style, **rule("price_factor")
        )


def _pile(run: StoredRun, outcome: Outcome, pile: pd.DataFrame, key: str) -> None:
    if pile.empty:
        st.caption("This pile is empty.")
        return
    chosen = st.dataframe(
        results.with_titles(pile.head(_MOST_ROWS), outcome.tables)[list(_COLUMNS)],
        hide_index=True,
        column_config=_COLUMNS,
        placeholder="",
        on_select="rerun",
        selection_mode="single-row",
        key=f"{run.id}-{key}-{outcome.trained.journal.size}",  # A selection is only a row's number.
        alt="Pairs",
    )
    pair = pile.iloc[chosen.selection.rows]
    pair = pair[(pair["left"] >= 0) & (pair["right"] >= 0)]
    if pair.empty:
        cut = f" These are the first {_MOST_ROWS:,}; the workbook has all." * (
            len(pile) > _MOST_ROWS
        )
        st.caption(f"Tick a row to compare its records, or to overrule it.{cut}")
        return
    pair_card(run, outcome, pair)
    rows = int(pair["left"].iloc[0]), int(pair["right"].iloc[0])
    with st.container(horizontal=True):
        st.button(
            "Same product", icon=":material/check:", on_click=outcome.record, args=(*rows, True)
        )
        st.button(
            "Different", icon=":material/close:", on_click=outcome.record, args=(*rows, False)
        )


def _groups(outcome: Outcome) -> None:
    records = outcome.tables.left
    groups = results.groups(outcome.pairs, records).head(_MOST_ROWS)
    groups.insert(5, "title", pd.Series(records.titles).iloc[groups["row"]].to_numpy())
    st.dataframe(groups.drop(columns="row"), hide_index=True, alt="Groups of duplicates")
    text.notes(
        ["Two groups merge only if their records match on the whole, so chains do not form."]
    )

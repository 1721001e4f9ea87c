"""Deciding pairs one at a time, and learning from those decisions."""

from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd
import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.match.results import MatchResults, Origin, Pair, Reviewer
from pages.views.match.pair_card import cards
from pages.widgets import tables, text
from pages.widgets.deck import Deck, Press, take_presses
from pages.widgets.retraining import train_again

_AUDIT_SIZE = 30
_CARDS_AHEAD, _MOST_ERRORS = 8, 20
_BUTTONS = "".join(
    f'<button value="{name.lower()}">{name}<kbd aria-hidden="true">{name[0]}</kbd></button>'
    for name in ("Yes", "No", "Skip", "Undo", "Redo")
)
_DECK = Deck(
    f'<div class="wb-buttons">{_BUTTONS}</div><div class="wb-card"></div>',
    Path(__file__).with_suffix(".js"),
)


class _Press(Press):
    action: Literal["yes", "no", "skip", "undo", "redo"]
    card: str | None  # The key of the card that was on screen, for an answer or a skip.
    next: str | None  # The key of the card that took its place.


def review(run: StoredRun, results: MatchResults) -> None:
    reviewer = _caught_up(run, results, "review")
    queue = reviewer.in_order(results.review_queue(reviewer.skipped))
    doubtful, saved = len(results.linkage.to_review), len(results.linkage.reviewed)
    status = f"{doubtful:,} to review · {counted(saved, 'decision')} saved"
    if len(queue) and not queue["needs_review"].any():
        status += " · these are the least certain of the other pairs"
    st.caption(status)
    _ask(run, results, queue, reviewer)
    _likely_errors(results)
    _unplaced(results)


def audit_matches(run: StoredRun, results: MatchResults) -> None:
    reviewer = _caught_up(run, results, "audit")
    found = results.audit(reviewer.skipped)
    with st.container():  # One element however much it says, so that the deck keeps its place.
        if found.checked:
            low, high = found.interval
            text.paragraph(
                f"The pile's precision is between {low:.0%} and {high:.0%}, with 95% confidence.",
                opening=f"{found.right} of {found.checked} were right.",
            )
        if found.checked < _AUDIT_SIZE:
            st.caption(
                f"Pair {found.checked + 1} of {_AUDIT_SIZE}, drawn at random from the matched "
                "pile, to learn how far you can trust the rest of it."
            )
        else:
            st.caption("That is enough for an estimate. Going on narrows it.")
    _ask(run, results, reviewer.in_order(found.waiting), reviewer)


def _caught_up(run: StoredRun, results: MatchResults, source: Origin) -> Reviewer:
    """Return this visit's reviewer for one tab, once every key pressed there has been saved."""
    reviewer: Reviewer = st.session_state.setdefault(f"{run.id}-{source}", Reviewer(source))

    def act(press: _Press) -> None:
        linkage, pair = results.linkage, _pair_of(press.card)
        reviewer.on_screen = _pair_of(press.next)
        if pair and press.action == "skip":
            reviewer.skip(linkage, pair)
        elif pair:
            reviewer.answer(linkage, pair, press.action == "yes")
        else:
            (reviewer.undo if press.action == "undo" else reviewer.redo)(linkage)

    take_presses(f"{run.id}-{results.key}-{source}-deck", _Press, act)
    return reviewer


def _pair_of(card: str | None) -> Pair | None:
    left, _, right = (card or "").partition(" ")
    return (int(left), int(right)) if card else None


def _ask(run: StoredRun, results: MatchResults, queue: pd.DataFrame, reviewer: Reviewer) -> None:
    linkage, source, ahead = results.linkage, reviewer.source, queue.head(_CARDS_AHEAD)
    keys = [f"{left} {right}" for left, right in zip(ahead["left"], ahead["right"], strict=True)]
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = "Are these the same product?" if keys else "No pair is left to look at."
        st.subheader(heading, anchor=False, width="stretch")
        learn_button(run, results, has_decisions=not linkage.reviewed.empty)
    # There is always a line here, so that the buttons do not move under the pointer.
    text.paragraph("" if reviewer.message else "Each answer is saved at once.", reviewer.message)
    with st.container(), st.spinner("Comparing the words…"):
        pairs = zip(keys, cards(run, results, ahead), strict=True)
        drawn = [{"key": key, "html": html} for key, html in pairs]
    can = {"undo": reviewer.can_undo(linkage), "redo": reviewer.to_redo(linkage) is not None}
    # As a callback too, so that a press is saved even if this tab is not drawn again.
    save = partial(_save, run, results, source)
    _DECK.draw(f"{run.id}-{results.key}-{source}-deck", {"cards": drawn, "can": can}, save)


def _save(run: StoredRun, results: MatchResults, source: Origin) -> None:
    with text.refusals_shown():
        _caught_up(run, results, source)


def _likely_errors(results: MatchResults) -> None:
    if (errors := results.linkage.likely_errors.head(_MOST_ERRORS)).empty:
        return
    st.subheader("Did you mean these?", anchor=False)
    st.caption("The records speak strongly against your answer. It stands, but teaches nothing.")
    (left, right), record = results.tables.both, results.linkage.record
    for a, b, decision in errors[["left", "right", "decision"]].itertuples(index=False):
        said, other = ("yes", "no") if decision else ("no", "yes")
        with st.container(horizontal=True, vertical_alignment="center"):
            text.paragraph(f"“{left.titles[a]}” and “{right.titles[b]}”", f"You said {said}:")
            key = f"queried-{a}-{b}-{said}"
            st.button(f"Change to {other}", key, on_click=record, args=(a, b, not decision))


def _unplaced(results: MatchResults) -> None:
    if len(lost := results.linkage.unplaced()):
        with st.expander(f"{counted(len(lost), 'earlier decision')} that cannot be placed"):
            st.caption("Each has a record that is gone or changed, and counts again if it returns.")
            tables.show(lost, "Decisions that cannot be placed")


def learn_button(run: StoredRun, results: MatchResults, *, has_decisions: bool) -> None:
    hint = "Your decisions count already. This trains a new run that learns from them as well."
    is_off = not has_decisions
    if st.button("Learn from my decisions", icon=":material/school:", help=hint, disabled=is_off):
        train_again(run, results, ", with decisions")

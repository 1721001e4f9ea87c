"""Deciding pairs one at a time, and learning from those decisions."""

from functools import partial

import pandas as pd
import streamlit as st

from core.errors import counted
from core.runs.request import Request
from core.runs.run import StoredRun
from core.tasks.contract import Inputs
from core.tasks.match.decisions import Source, unplaced
from core.tasks.match.labels import YES_OR_NO
from core.tasks.match.outcome import Outcome, outcome_of
from core.tasks.match.relearning import stored_inputs
from core.tasks.match.resolver import rows_of
from core.tasks.match.review import Pair, audit, review_queue, to_redo
from core.tasks.match.reviewer import Reviewer
from pages.views.match.deck import Press, deck, take_presses
from pages.views.match.pair_card import cards
from pages.widgets import shell, text
from pages.widgets.carry_on import name_given

_AUDIT_SIZE = 30
_CARDS_AHEAD, _MOST_QUERIED = 8, 20
_LEARNED = ", with decisions"


def review(run: StoredRun, model: str) -> None:
    reviewer = _caught_up(run, model, "review")
    outcome = outcome_of(run.results(model))
    queue = reviewer.in_order(review_queue(outcome, reviewer.skipped))
    doubtful = int(outcome.pairs["needs_review"].sum())
    status = f"{doubtful:,} to review · {counted(len(outcome.reviewed), 'decision')} saved"
    if len(queue) and not queue["needs_review"].any():
        status += " · these are the least certain of the other pairs"
    st.caption(status)
    _ask(run, outcome, queue, reviewer)
    _queried(outcome)
    _unplaced(outcome)


def audit_matches(run: StoredRun, model: str) -> None:
    reviewer = _caught_up(run, model, "audit")
    outcome = outcome_of(run.results(model))
    found = audit(outcome, reviewer.skipped)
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
    _ask(run, outcome, reviewer.in_order(found.waiting), reviewer)


def _caught_up(run: StoredRun, model: str, source: Source) -> Reviewer:
    """This visit's reviewer for one tab, once every key that was pressed there has been saved."""
    reviewer: Reviewer = st.session_state.setdefault(f"{run.id}-{source}", Reviewer(source))

    def act(press: Press) -> None:
        outcome, pair = outcome_of(run.results(model)), _pair_of(press.card)
        reviewer.on_screen = _pair_of(press.next)
        if pair and press.action == "skip":
            reviewer.skip(outcome, pair)
        elif pair:
            reviewer.answer(outcome, pair, press.action == "yes")
        else:
            (reviewer.undo if press.action == "undo" else reviewer.redo)(outcome)

    take_presses(f"{run.id}-{model}-{source}-deck", act)
    return reviewer


def _pair_of(card: str | None) -> Pair | None:
    left, _, right = (card or "").partition(" ")
    return (int(left), int(right)) if card else None


def _ask(run: StoredRun, outcome: Outcome, queue: pd.DataFrame, reviewer: Reviewer) -> None:
    model, source, ahead = outcome.trained.spec.key, reviewer.source, queue.head(_CARDS_AHEAD)
    keys = [f"{left} {right}" for left, right in zip(ahead["left"], ahead["right"], strict=True)]
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = "Are these the same product?" if keys else "No pair is left to look at."
        st.subheader(heading, anchor=False, width="stretch")
        _learn_button(run, outcome)
    # There is always a line here, so that the buttons do not move under the pointer.
    text.paragraph("" if reviewer.report else "Each answer is saved at once.", reviewer.report)
    with st.container(), st.spinner("Comparing the words…"):
        drawn = dict(zip(keys, cards(run, outcome, ahead), strict=True))
    can = {"undo": reviewer.can_undo(outcome), "redo": to_redo(outcome, source) is not None}
    # As a callback too, so that a press is saved even if this tab is not drawn again.
    deck(f"{run.id}-{model}-{source}-deck", drawn, can, partial(_save, run, model, source))


def _save(run: StoredRun, model: str, source: Source) -> None:
    with text.refusals_shown():
        _caught_up(run, model, source)


def _queried(outcome: Outcome) -> None:
    if (queried := outcome.queried.head(_MOST_QUERIED)).empty:
        return
    st.subheader("Did you mean these?", anchor=False)
    st.caption(
        "The records speak strongly against your answer. It stands, but is not learned from."
    )
    left, right = outcome.tables.left.titles, outcome.tables.right.titles
    for (a, b), said_yes in zip(rows_of(queried).tolist(), queried["decision"] == 1, strict=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.paragraph(f"“{left[a]}” and “{right[b]}”", f"You said {YES_OR_NO[said_yes]}:")
            label, answer = f"Change to {YES_OR_NO[not said_yes]}", (a, b, not said_yes)
            st.button(label, f"queried-{a}-{b}-{said_yes}", on_click=outcome.record, args=answer)


def _unplaced(outcome: Outcome) -> None:
    if len(lost := unplaced(outcome.decisions, outcome.tables)):
        with st.expander(f"{counted(len(lost), 'earlier decision')} that cannot be placed"):
            st.caption(
                "A record is gone, or has become another product. They count again if it returns."
            )
            st.dataframe(lost, hide_index=True, alt="Decisions that cannot be placed")


def _learn_button(run: StoredRun, outcome: Outcome) -> None:
    hint = "Your decisions count already. This trains a new run that learns from them as well."
    if st.button(
        "Learn from my decisions",
        icon=":material/school:",
        help=hint,
        disabled=outcome.reviewed.empty,
    ):
        workspace, stored = shell.workspace(), stored_inputs(outcome, name_given(run, "test"))
        roles = {role: workspace.keep_uploads(files) for role, files in stored.items()}
        request = Request(task="match", inputs=Inputs(**roles)).continuing(run.folder)
        name = run.manifest.name.removesuffix(_LEARNED) + _LEARNED
        shell.train(request, name)

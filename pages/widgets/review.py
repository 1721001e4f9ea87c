"""Deciding pairs one at a time, and learning from those decisions."""

from pathlib import Path

import pandas as pd
import streamlit as st

from core.errors import InputError, counted
from core.match.decisions import Source
from core.match.labels import exported_sheets, workbook_decisions
from core.match.outcome import Outcome, outcome_of, stored_inputs
from core.match.review import Pair, audit, last_decision, review_queue
from core.remarks import Remarks
from core.runs.request import Request
from core.runs.run import Run
from core.task import Inputs
from pages.widgets import shell, text
from pages.widgets.pair_card import pair_card
from pages.widgets.upload import in_turn, uploaded

_AUDIT_SIZE = 30
_LEARNED = ", with decisions"


def review(run: Run, model: str) -> None:
    outcome = outcome_of(run.trained(model))
    queue = review_queue(outcome, _skipped(run))
    doubtful = int(outcome.pairs["needs_review"].sum())
    status = f"{doubtful:,} to review · {counted(len(outcome.reviewed), 'decision')} saved"
    if len(queue) and not queue["needs_review"].iloc[0]:
        status += " · these are the least certain of the other pairs"
    st.caption(status)
    _ask(run, outcome, queue, "review")


def audit_matches(run: Run, model: str) -> None:
    outcome = outcome_of(run.trained(model))
    found = audit(outcome, _skipped(run))
    if found.checked:
        low, high = found.interval
        text.paragraph(
            f"The pile's precision is between {low:.0%} and {high:.0%}, with 95% confidence.",
            opening=f"{found.right} of {found.checked} were right.",
        )
    if found.checked < _AUDIT_SIZE:
        st.caption(
            f"Pair {found.checked + 1} of {_AUDIT_SIZE}, drawn at random from the matched pile, to "
            "learn how far you can trust the rest of it."
        )
    else:
        st.caption("That is enough for an estimate. Going on narrows it.")
    _ask(run, outcome, found.waiting, "audit")


def _skipped(run: Run) -> dict[Pair, int]:
    """In this visit, each with the journal's size at that moment."""
    skipped: dict[Pair, int] = st.session_state.setdefault(f"{run.id}-skipped", {})
    return skipped


def _ask(run: Run, outcome: Outcome, queue: pd.DataFrame, source: Source) -> None:
    skipped, size = _skipped(run), outcome.trained.journal.size
    pair = (int(queue["left"].iloc[0]), int(queue["right"].iloc[0])) if len(queue) else None
    was_skip, last = size in skipped.values(), last_decision(outcome)

    def button(label: str, icon: str, shortcut: str, is_possible: object) -> bool:
        # Named by the pair, so that a second key press cannot answer one that is not yet shown.
        key = f"{source}-{label}-{pair}-{size}"
        return st.button(
            label, key, icon=f":material/{icon}:", shortcut=shortcut, disabled=not is_possible
        )

    with st.container(horizontal=True):
        yes, no = button("Yes", "check", "Y", pair), button("No", "close", "N", pair)
        skip, undo = (
            button("Skip", "redo", "S", pair),
            button("Undo", "undo", "U", was_skip or last),
        )
        st.space("stretch")
        _learn_button(run, outcome)
    if pair and (yes or no):
        outcome.record(*pair, yes, source)
    elif pair and skip:
        skipped[pair] = size
    elif undo and was_skip:
        skipped.popitem()
    elif undo and last:
        outcome.record(*last, None)
    if yes or no or skip or undo:
        st.rerun()

    if pair:
        st.subheader("Are these the same product?", anchor=False)
        pair_card(run, outcome, queue)
    else:
        st.success("No pair is left to look at.", icon=":material/done_all:")


def _learn_button(run: Run, outcome: Outcome) -> None:
    hint = "Your decisions count already. This trains a new run that learns from them as well."
    if st.button(
        "Learn from my decisions",
        icon=":material/school:",
        help=hint,
        disabled=outcome.reviewed.empty,
    ):
        workspace = shell.workspace()
        roles = {
            role: workspace.keep_uploads(files) for role, files in stored_inputs(outcome).items()
        }
        request = Request(task="match", inputs=Inputs(**roles)).carrying_on(run.folder)
        name = run.manifest.name.removesuffix(_LEARNED) + _LEARNED
        shell.open_run("match", workspace.start(request, name))


def upload_decisions(run: Run, model: str) -> None:
    label = "The workbook, with yes or no in its decision column"
    files, key = (
        uploaded(shell.workspace(), label, f"{run.id}-workbook", many=False),
        f"{run.id}-read",
    )
    read: dict[tuple[Path, ...], Remarks] = st.session_state.setdefault(key, {})
    if not files:
        read.clear()
    elif files in read:
        text.warnings(read[files].warnings)
        for note in read[files].notes:
            st.success(text.plain(note), icon=":material/done_all:")
    else:
        with text.refusals_shown(), in_turn(files):
            if not (sheets := exported_sheets(files[0])):
                cause = "no sheet has the columns left_id, right_id, score and decision"
                raise InputError(files[0].name, cause, "Fill in the workbook that this page gives.")
            outcome, remarks = outcome_of(run.trained(model)), Remarks()
            outcome.save(workbook_decisions(sheets, outcome.tables, outcome.known, remarks))
            read[files] = remarks
            st.rerun()

"""Labelling the most useful texts, one after another, by the keyboard."""

from functools import partial
from pathlib import Path
from typing import Literal

import streamlit as st

from core.errors import InputError, counted
from core.runs.run import StoredRun
from core.tasks.classify.labelling.results import HOW_SHADED, NO_LABEL, LabellingResults
from pages.views.classify.labelling.cards import for_the_browser
from pages.widgets import text
from pages.widgets.deck import Deck, Press, take_presses

_CARDS_AHEAD, _CARDS_BEHIND = 16, 4
_HERE = Path(__file__)
_DECK = Deck(_HERE.with_suffix(".html").read_text("utf-8"), _HERE.with_suffix(".js"))
_ENDING = "No text is left to label. Your file is ready under Take away."
_KEYS = (
    "Enter accepts the guess, a digit chooses that class, and letters search for one or add it. "
    "Each answer is saved at once. Blue words speak for the guess, and orange, underlined ones "
    "against it."
)


class _Press(Press):
    action: Literal["label", "none", "skip", "undo"]
    card: str  # The key of the card that was on screen, or that an undo brought back.
    label: str | None


def label_texts(run: StoredRun, results: LabellingResults) -> None:
    _save(run, results)
    classes = results.classes()[["label", "description"]].rename(columns={"label": "name"})
    data = {
        "cards": list(map(for_the_browser, results.next_cards(_CARDS_AHEAD))),
        "history": [for_the_browser(results.card(k)) for k in results.recent(_CARDS_BEHIND)[::-1]],
        "classes": classes.to_dict("records"),
        "ending": _ENDING,
    }
    # As a callback too, so that a press is saved even if this tab is not drawn again.
    _DECK.draw(_key(run), data, partial(_save, run, results))
    if refusals := _refusals(run):
        st.error(text.message(f"An answer was not saved. {refusals[-1]}"), icon=":material/error:")
    if results.is_up_to_date():
        given = results.tally().labelled
        basis = f"your {counted(given, 'label')}" if given else "the classes' names"
        st.caption(f":material/check: The model is up to date with {basis}.")
    else:
        _until_learnt(results)
    st.caption(_KEYS, help=HOW_SHADED)
    if results.uses_words_alone:
        st.info(text.message(results.describe_reading()), icon=":material/info:")


def deal_afresh(run: StoredRun) -> None:
    """Have the browser drop the text on screen, which may have been answered elsewhere."""
    st.session_state[f"{run.id}-deal"] = st.session_state.get(f"{run.id}-deal", 0) + 1


def _key(run: StoredRun) -> str:
    return f"{run.id}-queue-{st.session_state.get(f'{run.id}-deal', 0)}"


@st.fragment(run_every=0.5)
def _until_learnt(results: LabellingResults) -> None:
    if results.is_up_to_date():
        st.rerun()
    st.caption(":material/sync: The model is learning from your last answers. You need not wait.")


def _refusals(run: StoredRun) -> list[InputError]:
    """Return the refusals among the presses that came last."""
    refusals: list[InputError] = st.session_state.setdefault(f"{run.id}-queue-refusals", [])
    return refusals


def _save(run: StoredRun, results: LabellingResults) -> None:
    earlier = (refusals := _refusals(run)).copy()

    def act(press: _Press) -> None:
        refusals[:] = [refusal for refusal in refusals if refusal not in earlier]
        try:
            if press.action == "undo":
                results.undo(press.card)
            elif press.action == "skip":
                results.skip(press.card)
            else:
                results.answer(press.card, press.label or NO_LABEL, may_add=True)
        except InputError as refusal:  # It must not hold up the presses behind it.
            refusals.append(refusal)

    take_presses(_key(run), _Press, act)

"""Tagging sentences with the keyboard, from the model's guesses."""

from functools import partial
from pathlib import Path

import streamlit as st

from core.errors import counted
from core.runs.run import StoredRun
from core.tasks.tag.results import FEWEST_SENTENCES, TaggedSentence, TagResults
from pages.widgets import text
from pages.widgets.deck import Deck, Press, take_presses
from pages.widgets.retraining import train_again

_CARDS_AHEAD, _CARDS_BEHIND = 6, 30
_DECK = Deck(
    """<div class="wb-buttons wb-types"></div><div class="wb-tokens"></div>
    <div class="wb-buttons">
      <button value="accept">Accept<kbd>Enter</kbd></button>
      <button value="clear">No tag<kbd>0</kbd></button>
      <button value="skip">Skip<kbd>S</kbd></button>
      <button value="back">Back<kbd>U</kbd></button>
    </div>""",
    Path(__file__).with_name("tagging.js"),
)


class _Press(Press):
    answer: TaggedSentence


def tag_sentences(run: StoredRun, results: TagResults) -> None:
    queue = results.queue()
    _save(run, results)
    answers, key = queue.answers(), f"{run.id}-types"
    tagged, left = sum(bool(answer.tags) for answer in answers), len(queue.waiting())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if st.session_state.get(key) != (listed := ", ".join(results.types_to_tag())):
            st.session_state[key] = listed
        style = {
            "placeholder": "brand, size, colour",
            "max_chars": 1000,
            "on_change": partial(_name_types, results, key),
        }
        st.text_input("Types, with commas between them", key=key, **style)  # type: ignore[call-overload]
        hint = f"Trains a new run to guess better. It needs {FEWEST_SENTENCES} tagged sentences."
        is_off = not tagged or results.tagged_count() < FEWEST_SENTENCES
        if st.button("Learn from my tags", icon=":material/school:", help=hint, disabled=is_off):
            train_again(run, results, ", with my tags", {"types": listed})
    st.markdown(
        f"**{counted(tagged, 'sentence')} tagged**, and {left:,} left. Each is saved at once."
    )
    with st.container(), st.spinner("Guessing…"):
        cards = queue.next_cards(_CARDS_AHEAD)
    data = {
        "cards": [card.model_dump() for card in cards],
        "earlier": [answer.model_dump() for answer in answers[-_CARDS_BEHIND:]],
        "model": results.key,
        "types": results.types_to_tag(),
    }
    _DECK.draw(f"{run.id}-tagging", data, partial(_save, run, results))
    st.caption(
        "Drag across words, or move with ← and → and hold Shift for more. Then press a type's "
        "number. A phrase that you have tagged is guessed at once, and others after learning."
    )


def _name_types(results: TagResults, key: str) -> None:
    with text.refusals_shown():
        results.name_types(st.session_state[key])


def _save(run: StoredRun, results: TagResults) -> None:
    with text.refusals_shown():
        take_presses(
            f"{run.id}-tagging", _Press, lambda press: results.queue().record(press.answer)
        )

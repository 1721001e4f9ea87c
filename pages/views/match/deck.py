"""Cards that are answered one after another, as fast as a person can press the keys."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import streamlit as st
from pydantic import BaseModel

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
_BUTTONS = "".join(
    f'<button value="{name.lower()}">{name}<kbd aria-hidden="true">{name[0]}</kbd></button>'
    for name in ("Yes", "No", "Skip", "Undo", "Redo")
)
_HTML = f'<div class="wb-deck"><div>{_BUTTONS}</div><div class="wb-card"></div></div>'
_STYLE = """
.wb-deck > :first-child { display: flex; flex-wrap: wrap; gap: 0.6rem; margin-bottom: 1rem; }
.wb-deck button { min-height: 2.5rem; padding: 0 0.9rem; border: 1px solid #8885; color: inherit;
    border-radius: 0.5rem; background: none; font: inherit; cursor: pointer; }
.wb-deck button:hover:enabled { background: #8882; }
.wb-deck button:disabled { opacity: 0.4; cursor: not-allowed; }
.wb-deck kbd { margin-left: 0.5rem; font: inherit; font-size: 0.8rem; opacity: 0.6; }
.wb-deck .wb-why { margin-bottom: 0.6rem; }
"""


class Press(BaseModel):
    number: int
    action: Literal["yes", "no", "skip", "undo", "redo"]
    card: str | None  # The key of the card that was on screen, for an answer or a skip.
    next: str | None  # The key of the card that took its place.


@dataclass
class _Saved:
    """This has the number of the last press that was acted on, for each drawing of a deck."""

    numbers: dict[str, int] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


def take_presses(key: str, act: Callable[[Press], None]) -> None:
    """Act once on each press, in order. `act` must not use Streamlit, which may interrupt it."""
    if not (sent := (st.session_state.get(key) or {}).get("presses")):
        return
    saved: _Saved = st.session_state.setdefault(f"{key}-saved", _Saved())
    with saved.lock:
        for press in map(Press.model_validate, sent["unsaved"]):
            if press.number > saved.numbers.get(sent["deck"], 0):
                act(press)
                saved.numbers[sent["deck"]] = press.number


def deck(
    key: str, cards: Mapping[str, str], can: Mapping[str, bool], on_press: Callable[[], None]
) -> None:
    """Draw the cards, given as escaped HTML by key. `can` says whether undo and redo are
    enabled."""
    saved: _Saved = st.session_state.setdefault(f"{key}-saved", _Saved())
    data = {
        "cards": [{"key": name, "html": html} for name, html in cards.items()],
        "can": dict(can),
        "saved": saved.numbers,
    }
    mount = st.components.v2.component(
        "deck", html=_HTML, css=_STYLE, js=_SCRIPT, isolate_styles=False
    )
    mount(key=key, data=data, on_presses_change=on_press)

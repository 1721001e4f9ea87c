"""Cards that are answered one after another, as fast as a person can press the keys.

The browser turns the cards itself, and numbers its presses so that the server acts on each once.
"""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import streamlit as st
from pydantic import BaseModel

_SHARED_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


class Press(BaseModel):
    """A press is one key or click. Each deck adds the fields that its script sends."""

    number: int


PressT = TypeVar("PressT", bound=Press)


@dataclass
class _Saved:
    """This has the number of the last press that was acted on, for each drawing of a deck."""

    numbers: dict[str, int] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Deck:
    """A deck is some HTML and the script that turns its cards, which may use `deck.js`."""

    def __init__(self, html: str, script: Path) -> None:
        self._name, self._html = script.stem, f'<div class="wb-deck" tabindex="-1">{html}</div>'
        self._script = _SHARED_SCRIPT + script.read_text("utf-8")

    def draw(self, key: str, data: Mapping[str, object], on_press: Callable[[], None]) -> None:
        mount = st.components.v2.component(
            self._name, html=self._html, js=self._script, isolate_styles=False
        )
        mount(key=key, data={**data, "saved": _saved(key).numbers}, on_presses_change=on_press)


def take_presses(key: str, kind: type[PressT], act: Callable[[PressT], None]) -> None:
    """Act once on each press, in order. `act` must not use Streamlit, which may interrupt it."""
    if not (sent := (st.session_state.get(key) or {}).get("presses")):
        return
    with (saved := _saved(key)).lock:
        for press in map(kind.model_validate, sent["unsaved"]):
            if press.number > saved.numbers.get(sent["deck"], 0):
                act(press)
                saved.numbers[sent["deck"]] = press.number


def _saved(key: str) -> _Saved:
    saved: _Saved = st.session_state.setdefault(f"{key}-saved", _Saved())
    return saved

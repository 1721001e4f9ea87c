"""Input widgets whose values are kept in the address, each under a short `name`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from pages.widgets import address

Number = TypeVar("Number", int, float)

Choices = Sequence[str] | Mapping[str, str]  # A mapping gives each choice its title.


def line(label: str, name: str, default: str = "", **style: Any) -> str:
    return (st.text_input(label, key=address.key(name, default), **style) or "").strip()


def lines(label: str, name: str, default: str = "", most: int = 20_000, **style: Any) -> str:
    key, style = address.key(name, default), {"height": 80} | style
    return st.text_area(label, key=key, max_chars=most, **style) or ""


def toggle(label: str, name: str, **style: Any) -> bool:
    return st.toggle(label, key=address.key(name, False), **style)


def slider(
    label: str, name: str, default: Number, ends: tuple[Number, Number], **style: Any
) -> Number:
    found: Number = st.slider(label, *ends, key=address.key(name, default, within=ends), **style)
    return found


def count(label: str, name: str, default: int, most: int, **style: Any) -> int:
    return int(
        st.number_input(label, 1, most, key=address.key(name, default, within=(1, most)), **style)
    )


def buttons(label: str, name: str, choices: Choices, **style: Any) -> str:
    """Draw a row of buttons, of which the first is chosen at first."""
    key, title = address.key(name, first := next(iter(choices)), choices), _titles(choices)
    chosen = st.segmented_control(
        label, list(choices), required=True, format_func=title, key=key, **style
    )
    return str(chosen or first)


def menu(label: str, name: str, choices: Choices, default: str | None = None, **style: Any) -> str:
    key = address.key(name, default if default in choices else next(iter(choices)), choices)
    return str(st.selectbox(label, list(choices), format_func=_titles(choices), key=key, **style))


def optional_menu(label: str, name: str, choices: Sequence[str], **style: Any) -> str | None:
    chosen: str | None = st.selectbox(
        label, choices, None, key=address.key(name, None, choices), **style
    )
    return chosen


def several(label: str, name: str, choices: Choices, default: list[str], **style: Any) -> list[str]:
    key = address.key(name, default, choices)
    return st.multiselect(label, list(choices), format_func=_titles(choices), key=key, **style)


def _titles(choices: Choices) -> Callable[[str], str]:
    return choices.__getitem__ if isinstance(choices, Mapping) else str

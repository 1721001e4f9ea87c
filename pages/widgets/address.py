"""Keeping what was typed or chosen in the page's address, to survive a reload or be bookmarked.

Streamlit's own binding drops a value from the address as soon as its widget's tab is closed.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st

Value = str | float | bool | list[str] | None

LONGEST = 2_000  # Bytes of one value. Hosts refuse a longer address.


@dataclass
class _Place:
    """A place is one page showing one run."""

    name: tuple[str, str | None]
    defaults: dict[str, Value] = field(default_factory=dict)
    values: dict[str, Value] = field(default_factory=dict)


def enter(page: str, run: str | None = None) -> None:
    """Start a page. Its widgets take their values from the address only on arriving at a place,
    since a quick second click comes with the address as it was before the first."""
    place: _Place | None = st.session_state.get("place")
    if place and place.name == (page, run):
        for name in place.values:
            _write(place, name)
    else:
        st.session_state["place"] = _Place((page, run))


def key(
    name: str,
    default: Value = "",
    among: Collection[str] | None = None,
    within: tuple[float, float] | None = None,
) -> str:
    """Return the key for a widget whose value is in the address under `name`, unless it is the
    default. A value that is not `among` the choices or `within` the bounds gives way to that."""
    place: _Place = st.session_state["place"]
    if name not in place.values:
        value = _parsed(st.query_params.get_all(name), default)
    else:
        value = st.session_state.get(_key(name), place.values[name])
        value = default if value == place.defaults[name] else value
    if among is not None and isinstance(value, list):
        value = [choice for choice in value if choice in among]
    elif among is not None and value not in among:
        value = default
    if within and not (isinstance(value, float | int) and within[0] <= value <= within[1]):
        value = default
    if name not in place.values or st.session_state.get(_key(name), ()) != value:
        st.session_state[_key(name)] = value
    place.defaults[name], place.values[name] = default, value
    _write(place, name)
    return _key(name)


def change(name: str, value: Value) -> None:
    """Set a widget's value from a callback, even if its tab has not been open yet."""
    place: _Place = st.session_state["place"]
    st.session_state[_key(name)] = place.values[name] = value
    place.defaults.setdefault(name, None)


def suggest(name: str, value: Value) -> None:
    """Set a widget's value before it is drawn, unless this visit or the address has given one."""
    if name not in st.session_state["place"].values and name not in st.query_params:
        change(name, value)


def _key(name: str) -> str:
    return f"kept-{name}"


def _write(place: _Place, name: str) -> None:
    value = place.values[name] = st.session_state.get(_key(name), place.values[name])
    strings = (value or [""]) if isinstance(value, list) else ["" if value is None else str(value)]
    if value == place.defaults[name] or len("".join(strings).encode(errors="replace")) > LONGEST:
        strings = []
    if st.query_params.get_all(name) != strings:
        if strings:
            st.query_params[name] = strings
        else:
            del st.query_params[name]


def _parsed(strings: list[str], default: Value) -> Value:
    if not strings:
        return default
    if isinstance(default, list):
        return strings
    if isinstance(default, bool):
        return strings[-1].lower() == "true"
    with suppress(ValueError):
        return type(default)(strings[-1]) if isinstance(default, float | int) else strings[-1]
    return default

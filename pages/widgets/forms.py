"""Input widgets drawn from the catalogue's settings and options."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.options import Form
from pages.widgets.labels import choice_label, field_label


@dataclass(frozen=True)
class FormInputs:
    form: type[Form]
    key: str
    defaults: Mapping[str, Any] = field(default_factory=dict)  # In place of the form's own.
    only: Collection[str] | None = None  # The fields to draw, if not all.

    def changes(self) -> dict[str, Any]:
        """Return what the user has altered. A preview needs it before the form is drawn."""
        entered = {name: self.value(name) for name in self.form.model_fields}
        return {name: value for name, value in entered.items() if value != self._default(name)}

    def value(self, name: str) -> Any:
        value = st.session_state.get(self.key_of(name), self._default(name))
        return None if value == "" else value

    def draw(
        self, columns: Sequence[list[str]] = (), guesses: Mapping[str, object] | None = None
    ) -> None:
        schemas = self.form.model_json_schema()["properties"]
        fields = [(name, schemas[name]) for name in self.only or schemas if name in schemas]
        fields = [(name, schema) for name, schema in fields if not schema.get("has_own_widget")]
        with st.grid(min_column_width=190):
            for name, schema in sorted(fields, key=lambda field: "column_of" not in field[1]):
                label = field_label(name)
                shared = {"key": self.key_of(name), "help": schema.get("description")}
                if "column_of" not in schema:
                    _input(label, schema.get("anyOf", [schema])[0], self._default(name), shared)
                elif schema["column_of"] < len(columns):
                    choices, guess = columns[schema["column_of"]], (guesses or {}).get(name)
                    _column_input(label, schema, self._default(name), shared, choices, guess)

    def key_of(self, name: str) -> str:
        return f"{self.key}-{name}"

    def _default(self, name: str) -> Any:
        return self.defaults.get(name, self.form.model_fields[name].default)


def part_of(values: Mapping[str, Any], form: type[Form]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in form.model_fields}


def _column_input(
    label: str,
    schema: dict[str, Any],
    default: Any,
    shared: dict[str, Any],
    columns: list[str],
    guess: object,
) -> None:
    if schema.get("type") == "array":
        chosen = [column for column in default if column in columns]
        st.multiselect(label, columns, chosen, placeholder="None", **shared)
        return
    choices = columns + ["none"] * schema["may_be_none"]
    hint = f"Guessed: {guess}" if guess else "Guess" if schema["is_guessed"] else "None"
    index = choices.index(default) if default in choices else None
    st.selectbox(label, choices, index=index, placeholder=hint, **shared)


def _input(label: str, schema: dict[str, Any], default: Any, shared: dict[str, Any]) -> None:
    if "enum" in schema:
        st.selectbox(label, schema["enum"], schema["enum"].index(default), choice_label, **shared)
    elif schema["type"] == "boolean":
        st.checkbox(label, default, **shared)
    elif schema["type"] == "string":
        st.text_input(label, default or "", placeholder="Automatic", **shared)
    else:
        kind: Any = int if schema["type"] == "integer" else float
        lowest = schema.get("minimum", schema.get("exclusiveMinimum"))
        highest = schema.get("maximum", schema.get("exclusiveMaximum"))
        low, high, value = (None if n is None else kind(n) for n in (lowest, highest, default))
        style = "%d" if kind is int else "%g"
        st.number_input(label, low, high, value, format=style, placeholder="Default", **shared)

"""Naming the classes of a table that has few labels or none."""

import re
from collections.abc import Mapping

import streamlit as st

from core.errors import InputError
from core.runs.request import Request
from core.tasks.classify.labelling.results import NAME_THE_CLASSES, LabellingData
from core.tasks.contract import Data
from pages.widgets import shell, text
from pages.widgets.forms import FormInputs
from pages.widgets.upload import form_address

HOW_TO_WRITE = (
    "One class to a line. A few words after a colon help the model to start well. Two columns can "
    "be pasted from a spreadsheet."
)
_EXAMPLE = "Billing: invoices, charges and payment methods\nDelivery: late or lost parcels\nReturns"
_IF_LABELLED = "If there is a label column, choose it under “Columns” below."
_FOR_TOPICS = "text_column", "sheet"


def ask_for_classes(request: Request, found: Data | InputError, form: FormInputs) -> bool:
    """Draw the box for the classes' names, and return whether it stands in for a refusal."""
    is_refused = isinstance(found, InputError)
    has_none = isinstance(found, InputError) and NAME_THE_CLASSES in found.remedy
    if has_none or form.value("classes") or isinstance(found, LabellingData):
        with st.container(border=True):
            st.subheader("Name the classes", anchor=False)
            if isinstance(found, InputError) and has_none:
                st.markdown(
                    "No column here was recognised as labels, and none is needed. The classes' "
                    "names are enough for a first label on every row, which your answers improve."
                )
                text.notes([f"{found.subject}: {found.cause}. {_IF_LABELLED}"])
            elif not form.value("classes"):
                st.markdown("Few rows have a label. Describe their classes, or add others.")
            _names(request, form, is_waiting=is_refused)
    elif not is_refused:
        with st.expander("Sort these texts into classes of your own instead"):
            _names(request, form, is_waiting=True)
    return has_none


def _names(request: Request, form: FormInputs, *, is_waiting: bool) -> None:
    key = f"{form.key}-class-lines"

    def keep() -> None:
        st.session_state[form.key_of("classes")] = classes_in(st.session_state[key])

    st.session_state.setdefault(key, _as_lines(form.value("classes")))
    st.text_area("Classes", height=170, key=key, on_change=keep, placeholder=_EXAMPLE)
    st.caption(HOW_TO_WRITE)
    with st.container(horizontal=True, vertical_alignment="center"):
        # Pressing it takes the focus from the box, which then sends what was typed.
        st.button("Use these classes", type="primary" if is_waiting else "secondary")
        if "files" in (address := _topics_address(request)):
            label = "Not sure what they are? Find them in Topics"
            icon = shell.ICONS["topics"]
            st.page_link(shell.page("topics"), label=label, icon=icon, query_params=address)


def _topics_address(request: Request) -> dict[str, str]:
    address = form_address(request)
    is_uploaded = set(address["files"].split(",")) <= set(shell.workspace().own_uploads())
    kept = {"run", *_FOR_TOPICS, *["files"] * is_uploaded}
    return {name: value for name, value in address.items() if name in kept}


def classes_in(typed: str) -> dict[str, str]:
    """Read a class from each line, or else from between the commas of a single line."""
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    if len(lines) == 1 and ": " not in lines[0]:
        lines = re.split(r"[,;\t]", lines[0])
    classes = {}
    for line in lines:
        name, _, description = f"{line} ".partition("\t" if "\t" in line else ": ")
        if name := re.sub(r"^[-*•] ", "", name.strip()):
            classes[name] = description.strip()
    return classes


def _as_lines(classes: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {about}" if about else name for name, about in classes.items())

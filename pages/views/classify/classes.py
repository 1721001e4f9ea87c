"""Choices about the classes, before training."""

import pandas as pd
import streamlit as st

from core.tasks.classify.results import ClassifyData
from core.tasks.contract import Data
from pages.widgets.forms import FormInputs

_SEVERAL = {
    "each": "Learn each label",
    "combine": "Make each combination a class",
    "first": "Take the first label",
    "leave-out": "Leave those rows out",
    "as-written": "They are single labels",
}


def class_choices(data: Data | None, form: FormInputs) -> None:
    if data is not None and not isinstance(data, ClassifyData):
        return  # The classes of a run that is still to be labelled are changed on its own page.
    # What was last read is remembered, so that a choice that led to a refusal can be undone.
    remembered = f"{form.key}-last-read"
    if isinstance(data, ClassifyData):
        st.session_state[remembered] = data.classes, data.has_several_labels
    classes, has_several = st.session_state.get(remembered, (None, True))
    if has_several:
        chosen = form.value("several_labels")
        st.selectbox(
            "Cells with several labels",
            _SEVERAL,
            index=list(_SEVERAL).index(chosen) if chosen else 0,
            format_func=_SEVERAL.__getitem__,
            key=form.key_of("several_labels"),
            width=360,
        )
    if classes:
        with st.expander("Merge or rename classes"):
            _renaming(pd.DataFrame(classes.most_common(), columns=["Class", "Texts"]), form)


def _renaming(classes: pd.DataFrame, form: FormInputs) -> None:
    given = form.value("rename")
    names = [given.get(label, label) for label in classes["Class"]]
    table = classes.assign(**{"New name": names})
    editor = f"{form.key}-renaming-{hash(tuple(classes['Class']))}"

    def rename() -> None:
        for row, cells in st.session_state[editor]["edited_rows"].items():
            names[row] = (cells.get("New name") or "").strip()
        pairs = zip(classes["Class"], names, strict=True)
        st.session_state[form.key_of("rename")] = {old: new for old, new in pairs if old != new}

    st.caption("Give two classes one name to merge them. Clear a name to leave its class out.")
    st.data_editor(
        table,
        hide_index=True,
        disabled=["Class", "Texts"],
        key=editor,
        on_change=rename,
        placeholder="",
        alt="The classes and their new names",
    )

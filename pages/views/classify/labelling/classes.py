"""The classes of a run that is being labelled: their sizes and texts, and changes to them."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.runs.run import StoredRun
from core.tasks.classify.labelling.results import LabellingResults
from pages.views.classify.labelling.naming import HOW_TO_WRITE, classes_in
from pages.widgets import address, inputs, tables, text

_EXAMPLES, _LONGEST_EXAMPLE, _LONGEST_NAME = 4, 300, 100
_TITLES = {"label": "Class", "labelled": "Labelled by you", "guessed": "Guessed by the model"}

Change = Callable[[], None]


def classes(run: StoredRun, results: LabellingResults) -> None:
    with st.spinner("The model is learning…"):
        results.wait()
    table = results.classes()
    descriptions = dict(zip(table["label"], table["description"], strict=True))
    tables.show(table, "The classes and their sizes", columns=_TITLES, most_height=320)
    _offer_to_undo(results)
    if (changed := st.session_state.pop(f"{run.id}-changed-class", None)) is not None:
        address.change("class", changed)
    editing, examples = st.columns(2, gap="medium")
    with editing:
        name = inputs.menu("Class", "class", list(descriptions))
        forms = {"Rename": _rename, "Split": _split, "Merge": _merge, "Remove": _remove}
        way = inputs.buttons("Change", "change", [*forms, "Add"], label_visibility="collapsed")
        # The journal's size is in the key, so that a form starts afresh after each change.
        with st.form(f"{run.id}-{results.journal.size}-{way}-{hash(name)}"):
            change, chosen = forms.get(way, _add)(results, name, descriptions)
            title = {"Rename": "Save", "Add": "Add the class"}.get(way, f"{way} the class")
            if st.form_submit_button(title, type="primary"):
                with text.refusals_shown():
                    change()
                    st.session_state[f"{run.id}-changed-class"] = " ".join(chosen.split())
                    st.rerun()
    with examples:
        _examples(results, name)


def _offer_to_undo(results: LabellingResults) -> None:
    def undo(journal_size: int) -> None:
        if results.journal.size == journal_size:  # A double click must not take back two things.
            with text.refusals_shown():
                results.undo()

    if last := results.to_undo():
        label, size = text.plain(f"Undo {last}"), results.journal.size
        st.button(label, f"undo-{size}", icon=":material/undo:", on_click=partial(undo, size))


def _examples(results: LabellingResults, name: str) -> None:
    labelled, guessed = results.examples(name, _EXAMPLES)
    for title, texts in (("Labelled by you", labelled), ("The model's surest guesses", guessed)):
        if texts:
            st.caption(title)
            text.quotations(example[:_LONGEST_EXAMPLE] for example in texts)
    if not (labelled or guessed):
        st.caption("No text is in this class yet. Describe it, or give it one in the queue.")


def _name_and_description(name: str, description: str) -> tuple[str, str]:
    hint = "What its texts are about, in a few words"
    return (
        st.text_input("Name", name, max_chars=max(_LONGEST_NAME, len(name))),
        st.text_input("Description", description, placeholder=hint),
    )


# Each of these draws a form's fields. It returns the change, and the class to show afterwards.


def _rename(results: LabellingResults, name: str, about: dict[str, str]) -> tuple[Change, str]:
    new_name, description = _name_and_description(name, about[name])
    st.caption("Its answers stay with it.")
    return partial(results.rename_class, name, new_name, description), new_name


def _split(results: LabellingResults, name: str, about: dict[str, str]) -> tuple[Change, str]:
    parts = classes_in(st.text_area("Its parts", help=HOW_TO_WRITE, placeholder="One to a line"))
    st.caption("Its answers will mean “one of these”, and their texts come back in the queue.")
    return partial(results.split_class, name, parts), next(iter(parts), name)


def _merge(results: LabellingResults, name: str, about: dict[str, str]) -> tuple[Change, str]:
    others = [other for other in about if other != name]
    chosen = st.multiselect("Merge it with", others, placeholder="One class or more")
    new_name = st.text_input("Name", name)
    st.caption("The merged class keeps all their answers.")
    return partial(results.merge_classes, [name, *chosen], new_name), new_name


def _remove(results: LabellingResults, name: str, about: dict[str, str]) -> tuple[Change, str]:
    st.caption("Its texts lose their labels and go back in the queue. Undo brings them back.")
    return partial(results.remove_class, name), name


def _add(results: LabellingResults, name: str, about: dict[str, str]) -> tuple[Change, str]:
    new_name, description = _name_and_description("", "")
    return partial(results.add_class, new_name, description), new_name

"""A row for each task that fits the files, from which one click trains it."""

import streamlit as st

from core.overview.offers import Offer, Offers
from core.tasks.catalogue import TASKS
from pages.widgets import shell, text
from pages.widgets.upload import form_address, name_of

_TOO_LITTLE = "No task fits this. There may be too little text, or files that do not go together."
_NO_TEXT = "No task fits this. Wordbench learns from text, and it found no column of texts here."


def offer_tasks(found: Offers, *, has_text: bool) -> None:
    clicked = []
    if not found.offers:
        st.info(_TOO_LITTLE if has_text else _NO_TEXT, icon=":material/info:")
    else:
        with st.container(border=True):
            clicked = [offer for n, offer in enumerate(found.offers) if _is_clicked(offer, n)]
    text.notes(f"Not offered, because of {p.subject}: {p.cause}." for p in found.refusals)
    for offer in clicked:
        shell.train(offer.request, name_of(offer.request.inputs.files))


def _is_clicked(offer: Offer, number: int) -> bool:
    task = offer.request.task
    title, reason, actions = st.columns([3, 8, 5], vertical_alignment="center", gap="xsmall")
    title.markdown(f"{shell.ICONS[task]} **{TASKS[task].title}**")
    reason.markdown(text.plain(f"{offer.reason}. {offer.obstacle}"))
    with actions.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        is_clicked = st.button(
            "Train",
            f"drop-train-{number}",
            type="secondary" if number else "primary",
            icon=":material/play_arrow:",
            disabled=offer.seconds is None,
        )
        st.page_link(
            shell.page(task),
            label="Settings",
            help="Open the form with these files chosen, to change something first.",
            query_params=form_address(offer.request),
        )
        if offer.seconds is not None:
            st.caption(f"About {text.duration(offer.seconds)}", width="content")
    return is_clicked

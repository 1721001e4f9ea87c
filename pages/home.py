"""The first page: what each task offers, and a sample to try it on."""

import streamlit as st

from core.runs.request import Request
from core.samples.catalogue import SAMPLES
from core.tasks.catalogue import TASKS
from pages.widgets import shell, text, visitors

OFFERS = {
    "vectors": (
        "Bring a folder of books. Leave with each word's neighbours, the passages behind them, "
        "analogies and a map.",
        {"wikipedia": "Try on Wikipedia", "minilm": "Try analogies"},
    ),
    "lm": (
        "Bring any text. Leave with a model that continues it, says what surprises it, and finds "
        "neighbours for words it never saw.",
        {"news": "Try on news stories"},
    ),
    "classify": (
        "Bring a spreadsheet of labelled texts. Leave with the best model, an honest score, and "
        "next week's file labelled.",
        {"tickets": "Try on support tickets"},
    ),
    "match": (
        "Bring two catalogues, with or without known pairs. Leave with a spreadsheet of the "
        "matches, and of those to check.",
        {"shop": "Try on two catalogues"},
    ),
    "search": (
        "Bring your documents. Leave with the passage that you were after, answers marked in their "
        "source, and the ranking that serves your queries best.",
        {"help-centre": "Try on a help centre"},
    ),
    "topics": (
        "Bring a pile of texts. Leave with what they are about, and each one's shares by year, "
        "source or author.",
        {"news-topics": "Try on the news"},
    ),
    "tag": (
        "Bring sentences with their words tagged. Leave with the names, brands or sizes in any "
        "text pulled out into columns.",
        {"titles": "Try on product titles"},
    ),
    "translate": (
        "Bring pairs of texts: two languages, or messy and clean. Leave with a model that turns "
        "one into the other, and a view of where it looks.",
        {"dates": "Try on dates"},
    ),
}

workspace = shell.workspace()

st.title("Wordbench", anchor=False)
st.markdown(
    "Train a model on your own text, see why it answers as it does, and take the result away. "
    "No code and no account."
)

chosen = None
with st.grid(2, min_column_width=320):
    for key, (offer, samples) in OFFERS.items():
        with st.card(TASKS[key].title, icon=shell.ICONS[key], border=True):
            st.markdown(offer)
            with st.container(horizontal=True, vertical_alignment="center"):
                for sample_key, label in samples.items():
                    sample = SAMPLES[sample_key]
                    if st.button(label, sample_key, sample.description, type="primary"):
                        chosen = sample
                st.page_link(
                    shell.page(key),
                    label="Use your own file",
                    icon=":material/upload:",
                    query_params={"run": "new"},
                )

st.page_link(
    shell.page("learn"), label="New to this? See how the models work", icon=shell.ICONS["learn"]
)

if chosen:
    with text.refusals_shown():
        with st.spinner("Fetching the sample…"):
            request = Request(task=chosen.task, inputs=chosen.fetch(), values=chosen.values)
        shell.train(request, chosen.title)

visitors.account(workspace)

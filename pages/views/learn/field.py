"""The map of the field, with a way into each task."""

import streamlit as st

from core.runs.workspace import SAMPLE_PREFIX
from core.samples.catalogue import SAMPLES
from core.tasks.catalogue import TASKS
from pages.widgets import shell

_KINDS = {
    "Supervised": (
        "Someone gives the right answer for each example, and the model is corrected towards it.",
        ["tickets", "titles"],
    ),
    "Unsupervised": (
        "There are no answers, so the text sets its own questions: which word is near, which comes "
        "next, which go together.",
        ["wikipedia", "news", "news-topics"],
    ),
    "Reinforcement": (
        "The model acts, and is told only how well the whole attempt went. Train a translator, "
        "then open its Rewards tab.",
        ["dates"],
    ),
}
_HEADS = {
    "Classify": (
        "one label",
        "Pool the states into one vector, and take a softmax over the labels.",
        r"p(y \mid x) = \mathrm{softmax}\big(W\, \mathrm{pool}(h_1, \dots, h_n)\big)",
        ["tickets"],
    ),
    "Match": (
        "one score",
        "Encode two texts, and score how well they fit: two products, or a query and a hit.",
        r"s(x, x') = f\big(\mathrm{pool}(h),\ \mathrm{pool}(h')\big)",
        ["shop", "help-centre"],
    ),
    "Tag": (
        "a label a word",
        "Keep every word's state, and label each.",
        r"p(y_t \mid x) = \mathrm{softmax}(W h_t)",
        ["titles"],
    ),
    "Decode": (
        "another text",
        "Write one unit at a time, from those so far and a look back at the states.",
        r"p(y \mid x) = \prod_i p\big(y_i \mid y_{<i},\ \mathrm{attend}(h_1, \dots, h_n)\big)",
        ["dates"],
    ),
}


def the_map() -> None:
    st.subheader("Three kinds of learning", anchor=False)
    with st.grid(3, min_column_width=260):
        for kind, (meaning, samples) in _KINDS.items():
            with st.card(kind, border=True):
                st.markdown(meaning)
                _links(samples)
    st.subheader("One representation, four heads", anchor=False)
    st.markdown(
        "An embedder gives each word a vector, and an encoder turns those into states $h_t$ that "
        "know their context. Only the last step differs between tasks."
    )
    head = st.segmented_control("Head", _HEADS, default="Classify", required=True)
    _, meaning, equation, samples = _HEADS[head]
    with st.grid(2, min_column_width=320):
        st.graphviz_chart(_diagram(head), alt=f"From a text to the four heads, with {head} marked")
        with st.container():
            st.markdown(meaning)
            st.latex(equation)
            _links(samples)


def _links(keys: list[str]) -> None:
    with st.container(gap=None):
        for key, sample in ((key, SAMPLES[key]) for key in keys):
            st.page_link(
                shell.page(sample.task),
                label=f"{TASKS[sample.task].title}: {sample.title}",
                query_params={"run": SAMPLE_PREFIX + key},
            )


def _diagram(chosen: str) -> str:
    marked = 'fillcolor="#0072b2", fontcolor=white, penwidth=2'
    heads = "".join(
        f'{name} [label="{name}: {gives}", {marked * (name == chosen)}]; Encoder -> {name};'
        for name, (gives, *_) in _HEADS.items()
    )
    return f"""digraph {{
        rankdir=LR; bgcolor=transparent; edge [color="#888888"];
        node [shape=box, style="rounded,filled", fillcolor="#e8f1f8", fontname=Arial];
        Text -> Embedder -> Encoder; {heads}
    }}"""

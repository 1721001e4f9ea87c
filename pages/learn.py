"""The Learn page, with a tab for each lesson."""

import streamlit as st

from pages.views.learn import arithmetic, field, sentences, training
from pages.widgets import address, text

LESSONS = {
    "The field": field.the_map,
    "Any curve": arithmetic.any_curve,
    "Skip-gram": arithmetic.skipgram_step,
    "Convolution": sentences.convolution,
    "Gates": sentences.gates,
    "Letters": sentences.letters,
    "Attention": sentences.attention,
    "Depth": training.depth,
    "GAN": training.gan,
}

address.enter("learn")
st.title("Learn", anchor=False)
st.caption("How the models work. Every number is computed, by a small model that trains here.")
panes = st.tabs(list(LESSONS), key=address.key("lesson", "The field", LESSONS), on_change="rerun")
for pane, lesson in zip(panes, LESSONS.values(), strict=True):
    if pane.open:
        with pane, text.refusals_shown():
            lesson()

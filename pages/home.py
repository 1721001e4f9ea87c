"""The first page: live answers, a place for the visitor's own file, and the other tasks."""

import streamlit as st

from core.runs.workspace import SAMPLE_PREFIX
from core.samples.catalogue import SAMPLES
from core.tasks.catalogue import TASKS
from pages.views.home import answers
from pages.views.home.drop_zone import drop_zone
from pages.widgets import address, shell, visitors

MORE_SAMPLES = {
    "help-centre": "Search a help centre",
    "news-topics": "See what the news is about",
    "titles": "Tag product titles",
    "dates": "Tidy up dates",
}

workspace = shell.workspace()
address.enter("home")

st.title("Wordbench", anchor=False)
st.markdown(
    "Train a model on your own text, see why it answers as it does, and take the result away. "
    "The four answers below are live: change what they are asked."
)
drop_zone(workspace)

with st.grid(2, min_column_width=380):
    for answer in answers.ANSWERS:
        answers.card(answer)

with st.grid(4, min_column_width=220):
    for key, label in MORE_SAMPLES.items():
        task = TASKS[SAMPLES[key].task]
        with st.card(task.title, icon=shell.ICONS[task.key], border=True):
            st.caption(task.summary)
            st.page_link(
                shell.page(task.key),
                label=label,
                icon=":material/arrow_forward:",
                icon_position="right",
                query_params={"run": SAMPLE_PREFIX + key},
            )

st.page_link(
    shell.page("learn"), label="New to this? See how the models work", icon=shell.ICONS["learn"]
)
visitors.account(workspace)

"""A lesson's models, trained when they are first looked at."""

import streamlit as st

from core.learn.lesson import Taught
from core.runs.lessons import LessonOrder
from pages.widgets import shell, studies, text, visitors


def taught(order: LessonOrder) -> Taught | None:
    """Or else the job's progress, or why it ended."""
    if not visitors.is_known():
        return None
    folder = shell.workspace().folder
    job = order.job(folder)
    is_alive = job.is_alive()  # Asked first: it may finish at any moment.
    if result := order.stored(folder):
        return result
    if not is_alive and (outcome := job.outcome()):
        text.warnings(filter(None, [outcome.message]))
        if not st.button("Train it", icon=":material/play_arrow:"):
            return None
    order.start(folder)
    studies.progress(job)
    return None

"""A lesson's models, trained when they are first looked at."""

from core.learn.lesson import Taught
from core.runs.lessons import LessonRequest
from pages.widgets import analyses, shell, visitors


def taught(order: LessonRequest) -> Taught | None:
    if not visitors.is_known():
        return None
    return analyses.result_of(order, shell.workspace().folder, doing="Training")

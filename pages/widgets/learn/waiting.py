"""A lesson's models, trained when they are first looked at."""

from core.learn.lesson import Taught
from core.runs.lessons import LessonOrder
from pages.widgets import shell, studies, visitors


def taught(order: LessonOrder) -> Taught | None:
    if not visitors.is_known():
        return None
    return studies.result_of(order, shell.workspace().folder, doing="Training")

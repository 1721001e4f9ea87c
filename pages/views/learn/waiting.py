"""A lesson's models, trained when they are first looked at."""

from core.learn.lesson import TrainedLesson
from core.runs.lessons import LessonJob, LessonRequest
from pages.widgets import analyses, shell, visitors


def taught(request: LessonRequest) -> TrainedLesson | None:
    if not visitors.is_known():
        return None
    return analyses.result_of(LessonJob(shell.workspace().folder, request), doing="Training")

"""The catalogue: every task, each with its models."""

from core.catalogue import TaskSpec
from core.classify.catalogue import CLASSIFY
from core.errors import unknown_choice
from core.lm.catalogue import LM
from core.match.catalogue import MATCH
from core.search.catalogue import SEARCH
from core.tag.catalogue import TAG
from core.topics.catalogue import TOPICS
from core.translate.catalogue import TRANSLATE
from core.vectors.catalogue import VECTORS

TASKS = {task.key: task for task in (VECTORS, LM, CLASSIFY, MATCH, SEARCH, TOPICS, TAG, TRANSLATE)}


def task_spec(key: str) -> TaskSpec:
    if key not in TASKS:
        raise unknown_choice(key, "task", key, TASKS)
    return TASKS[key]

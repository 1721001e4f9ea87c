"""The catalogue: every task, each with its models."""

from core.errors import unknown_choice
from core.tasks.classify.catalogue import CLASSIFY
from core.tasks.corpus.catalogue import CORPUS
from core.tasks.lm.catalogue import LM
from core.tasks.match.catalogue import MATCH
from core.tasks.search.catalogue import SEARCH
from core.tasks.spec import TaskSpec
from core.tasks.tag.catalogue import TAG
from core.tasks.topics.catalogue import TOPICS
from core.tasks.translate.catalogue import TRANSLATE
from core.tasks.vectors.catalogue import VECTORS

_ALL: tuple[TaskSpec, ...] = (VECTORS, CORPUS, LM, CLASSIFY, MATCH, SEARCH, TOPICS, TAG, TRANSLATE)
TASKS = {task.key: task for task in _ALL}


def task_spec(key: str) -> TaskSpec:
    if key not in TASKS:
        raise unknown_choice(key, "task", key, TASKS)
    return TASKS[key]

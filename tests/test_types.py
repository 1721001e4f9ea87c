"""mypy must refuse these mistakes, and accept the same lines without them."""

import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
from core.model import Context
from core.runs.run import StoredRun
from core.tasks.classify.catalogue import CLASSIFY
from core.tasks.classify.model import Classifier
from core.tasks.classify.options import ClassifierOptions
from core.tasks.classify.results import ClassifyResults
from core.tasks.search.data import SearchData
from core.tasks.spec import ModelSpec
from core.tasks.topics.catalogue import TOPICS
from core.tasks.topics.data import TopicData
from core.tasks.topics.model import TopicModel
from core.tasks.topics.models.plsa import Lda
from core.tasks.topics.options import LdaOptions, TopicOptions
from core.tasks.topics.results import TopicResults
from core.tasks.topics.task import TopicTask
from pages.widgets.scores import Figure
from pages.widgets.task_page import task_page


def train(task: TopicTask, data: TopicData, other: SearchData, classifier: Classifier) -> None:
    model = task.fit(TOPICS.model("lda"), data, LdaOptions(), Context())
    task.evaluate(model, data)
    task.evaluate(classifier, data)  # wrong: arg-type
    task.evaluate(model, other)  # wrong: arg-type
    task.fit(CLASSIFY.model("svm"), data, LdaOptions(), Context())  # wrong: arg-type
    task.fit(TOPICS.model("lda"), data, ClassifierOptions(), Context())  # wrong: arg-type
    Lda.fit(data, ClassifierOptions(), Context())  # wrong: arg-type
    TopicTask(CLASSIFY.settings())  # wrong: arg-type


def list_a_model() -> ModelSpec[TopicOptions, TopicModel]:
    return ModelSpec(
        key="",
        title="",
        summary="",
        how_it_works="",
        implementation="",
        options=ClassifierOptions,  # wrong: arg-type
    )


def view(run: StoredRun, results: TopicResults) -> None:
    results.topics().head()
    results.confusion()  # wrong: attr-defined
    results.table("topics")  # wrong: attr-defined
    results.model.decision_function([])  # wrong: attr-defined
    results.settings.folds  # wrong: attr-defined
    results.topic_count_scores.head()  # wrong: union-attr


def headline(run: StoredRun, results: object) -> list[Figure]:
    return []


task_page(TOPICS, TopicResults, headline=headline, tabs={}, take_away=view)
task_page(CLASSIFY, ClassifyResults, headline=headline, tabs={}, take_away=view)  # wrong: arg-type
"""


@pytest.mark.slow
def test_mypy_follows_a_tasks_types_from_its_data_to_its_page(tmp_path):
    (program := tmp_path / "mistakes.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--no-error-summary", program]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    errors = [line for line in done.stdout.splitlines() if ": error: " in line]
    found = {
        (int(line.partition(".py:")[2].split(":")[0]), line.rpartition("[")[2].rstrip("]"))
        for line in errors
    }
    lines = enumerate(PROGRAM.split("\n"), 1)
    expected = {(n, line.partition("# wrong: ")[2]) for n, line in lines if "# wrong" in line}
    assert found == expected, done.stdout + done.stderr

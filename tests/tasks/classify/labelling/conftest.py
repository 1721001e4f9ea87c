import itertools

import pytest

import core
from core.runs.run import StoredRun
from tests.tasks.classify.labelling.topics import CLASSES, unlabelled_file


@pytest.fixture
def train(tmp_path):
    """Trains by words alone, by default on the unlabelled file with its classes named."""
    numbers = itertools.count()

    def train(file=None, options=None, **arguments):
        options = {"classes": CLASSES, "reads_by": "words"} if options is None else options
        out = tmp_path / f"run-{next(numbers)}"
        file = file or unlabelled_file(tmp_path)
        return core.train("classify", file, out=out, options=options, **arguments)

    return train


@pytest.fixture
def run(train):
    return train()


@pytest.fixture
def results(run):
    return StoredRun(run.folder).results()

import pytest

from core.runs.request import Request
from core.runs.workspace import Workspace
from core.tasks.contract import Inputs
from tests import fixtures
from tests.runs.waiting import ENDLESS


@pytest.fixture
def workspace():
    workspace = Workspace.local()
    yield workspace
    for run_id in workspace.run_ids():
        workspace.discard(run_id)


@pytest.fixture
def start_slow(workspace, tmp_path):
    """Its first model finishes at once, and its second goes on for minutes."""
    inputs = Inputs((fixtures.labelled_file(tmp_path),))
    values = ENDLESS | {"embeddings": "random"}
    request = Request(task="classify", inputs=inputs, models=("majority", "bilstm"), values=values)
    return lambda: workspace.run(workspace.start(request, "slow"))

import os
import subprocess
import sys
import time

import psutil
import pytest

from core.errors import InputError
from core.model import Step
from core.runs.analyses import AnalysisJob, map_analysis
from core.runs.progress import ProgressWriter
from core.runs.queue import training_queue
from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.tasks.contract import Inputs
from tests import fixtures
from tests.runs.waiting import ENDLESS, until, worker_of

pytestmark = pytest.mark.worker


def test_a_cancelled_run_keeps_what_finished_and_its_new_name(start_slow):
    run = start_slow()
    until(lambda: run.job.progress().curve)
    assert run.job.progress().seconds_left > 0
    run.rename("renamed")
    run.job.cancel()
    run.job.wait()
    run = StoredRun(run.folder)
    assert (run.manifest.name, run.manifest.status) == ("renamed", "cancelled")
    assert sorted(path.name for path in run.folder.glob("*/")) == ["data", "jobs", "majority"]
    assert len(run.results().ask("apple").rows) == 3


def test_the_queue_is_bounded_and_in_order(start_slow, workspace, monkeypatch):
    until(lambda: not training_queue.workspaces())
    monkeypatch.setenv("WORDBENCH_MAX_JOBS", "2")
    first, second = start_slow(), start_slow()
    with pytest.raises(InputError, match="queue: it is full"):
        start_slow()
    assert len(workspace.run_ids()) == 2
    assert (training_queue.jobs_ahead(second.job), second.manifest.status) == (1, "queued")
    first.delete()
    until(lambda: StoredRun(second.folder).manifest.status == "running")
    assert not first.folder.exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signals")
def test_a_killed_worker_says_why(start_slow):
    run = start_slow()
    until(lambda: worker_of(os.getpid(), run.folder)).kill()
    run.job.wait()
    manifest = StoredRun(run.folder).manifest
    assert manifest.status == "failed"
    assert "memory" in manifest.error


def test_a_worker_dies_with_its_parent_and_the_run_says_so(tmp_path):
    folder, sets = tmp_path / "run", [f"--set={name}={value}" for name, value in ENDLESS.items()]
    command = [sys.executable, "-m", "core", "classify", fixtures.labelled_file(tmp_path), *sets]
    with subprocess.Popen([*command, "--out", folder], stderr=subprocess.DEVNULL) as parent:
        worker = until(lambda: worker_of(parent.pid, folder))
        until(lambda: StoredRun(folder).manifest.models)
        parent.kill()
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert "stopped before the job had finished" in StoredRun(folder).manifest.error


def test_a_map_is_a_follow_up_job_whose_result_is_stored(workspace, tmp_path):
    request = Request(task="vectors", inputs=Inputs((fixtures.vector_file(tmp_path),)))
    workspace.run(run_id := workspace.start(request, "map")).job.wait()
    run = workspace.run(run_id)
    order = AnalysisJob(run, map_analysis(run, "imported", "their vectors", 3))
    assert order.stored() is None
    order.start()
    order.job.wait()
    assert order.stored().filter(like="t-SNE").shape == (24, 3)
    assert order.job.progress().done > 0


def test_visitors_cannot_reach_each_others_runs(runs, tmp_path):
    runs["vectors"].export(tmp_path / "run.zip")
    mine, theirs = Workspace.private("my token"), Workspace.private("../their token")
    run_id = mine.import_run("run.zip", (tmp_path / "run.zip").read_bytes())
    for guess in (run_id, f"../../{mine.folder.name}/runs/{run_id}", str(mine.run(run_id).folder)):
        with pytest.raises(InputError, match="not in your workspace"):
            theirs.run(guess)
        theirs.discard(guess)
    assert (mine.run_ids(), theirs.run_ids()) == ([run_id], [])


def test_an_uploads_name_cannot_leave_the_workspace(workspace):
    paths = workspace.keep_uploads([("../../a.csv", b"1"), ("C:\\x\\b.csv", b"2"), ("..", b"3")])
    assert [path.name for path in paths] == ["a.csv", "b.csv", "upload.txt"]
    assert {path.parents[1] for path in paths} == {workspace.folder / "uploads"}


def test_a_model_that_overruns_its_estimate_does_not_fill_the_bar(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: now)
    now = 0
    writer = ProgressWriter(tmp_path)
    writer.expect({"slow": 10})
    writer.begin("Training", "slow")
    now = 60
    writer.report(Step(0.01), "cpu")
    assert writer.progress.done < 0.7

"""A real scheduler and two workers. Each worker has its own folder, and is told of no other."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import core
from core.compute import parallel
from core.errors import InputError
from core.runs.analyses import AnalysisRequest
from core.runs.run import StoredRun
from core.tasks.match import candidates, evidence
from tests import fixtures
from tests.ports import free_port

pytestmark = pytest.mark.worker

ROOT = Path(__file__).parents[1]


@contextmanager
def running(folder, *arguments):
    folder.mkdir()
    own = dict.fromkeys(["WORDBENCH_HOME", "WORDBENCH_CACHE", "TMPDIR"], str(folder))
    command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
    with subprocess.Popen(
        [*command, "--dashboard-address=127.0.0.1:0"],
        cwd=folder,
        env=os.environ | own | {"PYTHONPATH": str(ROOT)},
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def free_address():
    return f"tcp://127.0.0.1:{free_port()}"


class Cluster:
    def __init__(self, folder, stack):
        self.address, self.folder, self.stack, self.started = free_address(), folder, stack, 0
        port = self.address.rpartition(":")[2]
        stack.enter_context(running(folder / "scheduler", "scheduler", f"--port={port}"))
        self.client = stack.enter_context(Client(self.address, timeout=120, set_as_default=False))

    def fill(self):
        for _ in range(2 - len(self.client.nthreads())):
            self.started += 1
            flags = ["worker", self.address, "--nthreads=1", "--no-nanny"]
            self.stack.enter_context(running(self.folder / str(self.started), *flags))
        self.client.wait_for_workers(2, timeout=120)

    def pieces_done(self):
        """By each worker."""
        return self.client.run(lambda dask_worker: dask_worker.state.executed_count)


@pytest.fixture(scope="module")
def any_cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture
def cluster(any_cluster):
    """Fails a test that did not use both workers."""
    any_cluster.fill()
    before = any_cluster.pieces_done()
    yield any_cluster
    assert all(count > before[name] for name, count in any_cluster.pieces_done().items())


def test_models_and_folds_score_as_they_do_here(cluster, tmp_path, monkeypatch):
    rows = [
        (text, "tools" if n % 7 == 0 else own)
        for n, (text, own) in enumerate(fixtures.topic_rows())
    ]
    path = fixtures.write_csv(tmp_path / "t.csv", [("text", "label"), *rows])
    options = {"folds": 3, "epochs": 2, "dimensions": 8, "hidden": 8, "threads": 1}
    arguments = {"models": ["svm", "bilstm", "blend"], "options": options | {"check_labels": False}}
    here = core.train("classify", path, out=tmp_path / "here", **arguments)
    monkeypatch.setenv("WORDBENCH_SCHEDULER", cluster.address)
    there = core.train("classify", path, out=tmp_path / "there", **arguments)
    for field in ("metrics", "notes"):
        assert there.manifest[field] == here.manifest[field]
    for model in arguments["models"]:
        assert there.ask("apple saw", model=model) == here.ask("apple saw", model=model)


def test_stability_is_what_it_is_here(cluster, runs, tmp_path, monkeypatch):
    def studied(name):
        run = StoredRun(shutil.copytree(runs["vectors"].folder, tmp_path / name))
        order = AnalysisRequest(model="ppmi", kind="stability")
        order.start(run)
        order.job(run).wait()
        assert order.job(run).exit().status == "done"
        return order.stored(run)

    here = studied("here")
    monkeypatch.setenv("WORDBENCH_SCHEDULER", cluster.address)
    pd.testing.assert_frame_equal(studied("there"), here)


def test_matching_blocks_give_what_they_do_here(cluster, tmp_path, monkeypatch):
    def matched():
        tables = fixtures.read("match", *fixtures.product_files(tmp_path, 300)[:2]).tables
        return candidates.candidates_of(tables), evidence.candidate_evidence(tables).features

    pairs, features = matched()
    monkeypatch.setattr(evidence, "_PAIRS_AT_ONCE", 700)
    monkeypatch.setattr(candidates, "_ROWS_AT_ONCE", 50)
    with parallel.spread_over(cluster.address, threads=1):
        found = matched()
    np.testing.assert_array_equal(found[0], pairs)
    pd.testing.assert_frame_equal(found[1], features)


def test_losing_a_worker_loses_no_result(cluster):
    def add(shared, item):
        time.sleep(0.2)
        return shared + item

    def pid_if_it_holds_the_shared_value(dask_worker):
        return any(key.startswith("loads") for key in dask_worker.data) and os.getpid()

    with parallel.spread_over(cluster.address, threads=1):
        results = parallel.each(add, 100, range(20))
        found = [next(results)]
        holders = cluster.client.run(pid_if_it_holds_the_shared_value).values()
        os.kill(next(filter(None, holders)), 9)
        found += results
    assert found == list(range(100, 120))
    assert len(cluster.client.nthreads()) == 1


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECTING_SECONDS", 0.2)
    with (
        pytest.raises(InputError, match="does not answer"),
        parallel.spread_over(free_address(), 1),
    ):
        pass

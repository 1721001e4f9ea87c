"""A real scheduler and two workers. Each worker has its own folder, and is told of no other."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import core
from benchmarks.match import market
from core.compute import parallel
from core.errors import InputError
from core.runs.analyses import AnalysisJob
from core.runs.run import StoredRun
from core.tasks.match.features import blocking, comparison
from core.tasks.match.grouping import terms
from core.tasks.match.grouping.merging import Grouping
from core.tasks.results import Analysis
from tests import fixtures
from tests.ports import free_port

pytestmark = pytest.mark.worker

ROOT = Path(__file__).parents[1]


class Cluster:
    """The scheduler picks its own port. One that was free a moment ago may be taken by now."""

    def __init__(self, folder, stack):
        self.folder, self.stack, self.processes = folder, stack, []
        contact = folder / "scheduler.json"
        scheduler = self._start("scheduler", "--port=0", f"--scheduler-file={contact}")
        self._wait(lambda: contact.exists() and contact.read_text().endswith("}"), scheduler)
        self.address = json.loads(contact.read_text())["address"]
        self.client = stack.enter_context(Client(self.address, timeout=60, set_as_default=False))

    def _start(self, *arguments):
        (folder := self.folder / str(len(self.processes))).mkdir()
        places = dict.fromkeys(["WORDBENCH_HOME", "WORDBENCH_CACHE", "TMPDIR"], str(folder))
        flags = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *flags],
            cwd=folder,
            env=os.environ | places | {"PYTHONPATH": str(ROOT)},
            stderr=self.stack.enter_context((folder / "log.txt").open("wb")),
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        self.processes.append(process)
        return process

    def _wait(self, is_ready, *needed):
        """Fails at once, with every log, if a process that is needed has died."""
        deadline = time.monotonic() + 120
        while not is_ready():
            if any(process.poll() is not None for process in needed) or time.monotonic() > deadline:
                logs = (path.read_text() for path in sorted(self.folder.glob("*/log.txt")))
                pytest.fail("The cluster did not start:\n" + "\n".join(logs))
            time.sleep(0.1)

    def fill(self):
        flags = ["worker", self.address, "--nthreads=1", "--no-nanny"]
        workers = [self._start(*flags) for _ in range(2 - len(self.client.nthreads()))]
        self._wait(lambda: len(self.client.nthreads()) == 2, self.processes[0], *workers)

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


@pytest.mark.slow
def test_models_and_folds_score_as_they_do_here(cluster, tmp_path, monkeypatch):
    rows = [
        (text, "tools" if n % 7 == 0 else own)
        for n, (text, own) in enumerate(fixtures.topic_rows())
    ]
    path = fixtures.write_csv(tmp_path / "t.csv", [("text", "label"), *rows])
    options = {"folds": 3, "epochs": 2, "dimensions": 8, "hidden": 8, "threads": 1}
    options |= {"check_labels": False, "embeddings": "random"}
    arguments = {"models": ["svm", "bilstm", "blend"], "options": options}
    here = core.train("classify", path, out=tmp_path / "here", **arguments)
    monkeypatch.setenv("WORDBENCH_SCHEDULER", cluster.address)
    there = core.train("classify", path, out=tmp_path / "there", **arguments)
    for field in ("metrics", "notes"):
        assert there.manifest[field] == here.manifest[field]
    for model in arguments["models"]:
        assert there.ask("apple saw", model=model) == here.ask("apple saw", model=model)


@pytest.mark.slow
def test_stability_is_what_it_is_here(cluster, runs, tmp_path, monkeypatch):
    def studied(name):
        run = StoredRun(shutil.copytree(runs["vectors"].folder, tmp_path / name))
        order = AnalysisJob(run, Analysis(model="ppmi", kind="stability"))
        order.start()
        order.job.wait()
        assert order.job.exit().status == "done"
        return order.stored()

    here = studied("here")
    monkeypatch.setenv("WORDBENCH_SCHEDULER", cluster.address)
    pd.testing.assert_frame_equal(studied("there"), here)


def test_matching_blocks_give_what_they_do_here(cluster, tmp_path, monkeypatch):
    def matched():
        tables = fixtures.read("match", *fixtures.product_files(tmp_path, 300)[:2]).tables
        return blocking.candidates_of(tables), comparison.compare_candidates(tables).features

    pairs, features = matched()
    monkeypatch.setattr(comparison, "_PAIRS_AT_ONCE", 700)
    monkeypatch.setattr(blocking, "_ROWS_AT_ONCE", 50)
    with parallel.use_cluster(cluster.address, threads=1):
        found = matched()
    np.testing.assert_array_equal(found[0], pairs)
    pd.testing.assert_frame_equal(found[1], features)


def test_offers_are_grouped_as_they_are_here(cluster, tmp_path, monkeypatch):
    market.offers(300, 5, 3).drop(columns="product").to_csv(tmp_path / "offers.csv", index=False)

    def grouped():
        return Grouping.of(fixtures.read("match", tmp_path / "offers.csv").tables, 0).groups

    here, before = grouped(), sum(cluster.pieces_done().values())
    monkeypatch.setattr(terms, "_OFFERS_AT_ONCE", 100)
    monkeypatch.setattr(blocking, "_ROWS_AT_ONCE", 100)
    with parallel.use_cluster(cluster.address, threads=1):
        np.testing.assert_array_equal(grouped(), here)
    assert sum(cluster.pieces_done().values()) > before + 9


def test_losing_a_worker_loses_no_result(cluster):
    def add(shared, item):
        time.sleep(0.2)
        return shared + item

    def pid_if_it_holds_the_shared_value(dask_worker):
        return any(key.startswith("loads") for key in dask_worker.data) and os.getpid()

    with parallel.use_cluster(cluster.address, threads=1):
        results = parallel.map_in_order(add, 100, range(20))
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
        parallel.use_cluster(f"tcp://127.0.0.1:{free_port()}", 1),
    ):
        pass


@pytest.mark.parametrize("threads", [1, 3])
def test_with_no_cluster_work_takes_the_threads_that_the_run_allows(threads):
    all_have_started = threading.Barrier(threads, timeout=20)

    def thread_of(item):
        all_have_started.wait()
        return threading.get_ident()

    with parallel.use_cluster(None, threads):
        assert len(set(parallel.in_threads(thread_of, range(12)))) == threads

"""Kills, full disks, cut downloads and rival tabs."""

import errno
import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest

import core
from core.data.journal import Journal, SettingsChange
from core.errors import InputError
from core.files.download import download
from core.runs import start, store, worker
from core.runs.jobs import Job
from core.runs.manifest import editing
from core.runs.run import StoredRun
from core.tasks.classify.review.corrections import correct
from tests import fixtures
from tests.runs.waiting import until, worker_of

pytestmark = pytest.mark.worker

MODELS = ["majority", "naive-bayes", "svm", "blend"]


def no_space(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def train_here(monkeypatch, tmp_path):
    """With the job's work done in this process, where a test can break its disk."""
    monkeypatch.setattr(Job, "_supervise", lambda job, watch: worker.work(job))
    path = fixtures.labelled_file(tmp_path)
    return lambda name, **more: core.train(
        "classify", path, out=tmp_path / name, models=MODELS, **more
    )


@pytest.fixture
def filled_at(train_here, monkeypatch, tmp_path):
    """A run whose disk filled just after a folder was written, and before it was listed."""

    def fill(name, **more):
        def save(folder, *contents):
            sizes = real(folder, *contents)
            return no_space() if folder.name == name else sizes

        real = store.save
        with monkeypatch.context() as patch:
            patch.setattr(store, "save", save)
            with pytest.raises(RuntimeError, match="The disk is full"):
                train_here("run", **more)
        return core.open_run(tmp_path / "run")

    return fill


@pytest.mark.parametrize(
    ("folder", "finished"), [("data", 0), ("svm", 2), ("refit", 4), ("findings", 4)]
)
def test_a_resumed_run_ends_as_an_unbroken_one(folder, finished, filled_at, train_here):
    run, whole = filled_at(folder), train_here("whole")
    assert run.manifest["models"] == MODELS[:finished]
    times = {key: run.manifest["timings"][key] for key in MODELS[:finished]}
    run.resume()
    assert times.items() <= run.manifest["timings"].items()
    for field in ("status", "error", "metrics", "best", "refitted", "notes", "warnings"):
        assert run.manifest[field] == whole.manifest[field]
    assert run.manifest["files"].keys() == whole.manifest["files"].keys()
    assert run.ask("apple saw") == whole.ask("apple saw")
    with pytest.raises(InputError, match="it is done"):
        run.resume()


def test_a_run_resumes_with_the_options_that_an_earlier_version_planned(filled_at):
    run = filled_at("svm")
    with editing(run.folder) as manifest:
        manifest.options["svm"]["weighting"] = "presence"
    run.resume()
    assert "idf" not in StoredRun(run.folder).results("svm").model.arrays
    assert run.ask("apple", model="svm")[0][0] == "fruit"


def test_a_run_resumes_with_the_corrections_that_it_began_with(filled_at, train_here):
    earlier, rows = StoredRun(train_here("earlier").folder), fixtures.topic_rows()
    correct(earlier.results().journal, {text: "birds" for text, _ in rows[:30]}, {})
    whole, run = (
        train_here("whole", from_run=earlier.folder),
        filled_at("svm", from_run=earlier.folder),
    )
    earlier.delete()
    run.resume()
    assert run.manifest["metrics"] == whole.manifest["metrics"] != earlier.manifest.metrics


def test_a_run_does_not_resume_on_a_changed_file_and_keeps_its_models(filled_at, tmp_path):
    run, path = filled_at("svm"), tmp_path / "labelled.csv"
    pd.read_csv(path)[:-1].to_csv(path, index=False)
    with pytest.raises(InputError, match=r"labelled\.csv: it has changed"):
        run.resume()
    assert run.ask("apple")[0][0] == "fruit"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signals")
@pytest.mark.slow
def test_a_killed_network_resumes_from_its_checkpoint(start_slow, workspace):
    run = start_slow()
    until(lambda: list(run.job.checkpoints("bilstm").glob("[!.]*")))
    worker_of(os.getpid(), run.folder).kill()
    run.job.wait()
    workspace.resume(run.id)
    with pytest.raises(InputError, match=r"it is (queued|running)"):
        start.enqueue_again(run)
    until(lambda: run.job.progress().curve)
    run.job.stop()
    run.job.wait()
    manifest = StoredRun(run.folder).manifest
    assert (manifest.status, manifest.models) == ("done", ["majority", "bilstm"])
    assert manifest.refitted is None  # It would have been stopped at its first step.
    assert any("resumed from a checkpoint" in note for note in manifest.notes)
    assert not run.job.checkpoints().exists()


def test_an_upload_that_fills_the_disk_leaves_no_part_to_be_read(workspace, monkeypatch):
    def write_half(path, data):
        path.write_text("half")
        no_space()

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_half)
        with pytest.raises(InputError, match="the disk is full"):
            workspace.keep_uploads([("a.txt", b"the whole")])
    assert workspace.keep_uploads([("a.txt", b"the whole")])[0].read_bytes() == b"the whole"


def test_a_download_that_is_cut_short_is_not_kept():
    whole, lengths = b"x" * 10_000, iter([4000, 10_000])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(whole)))
            self.end_headers()
            self.wfile.write(whole[: next(lengths)])

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a"
        arguments = url, f"sha256:{hashlib.sha256(whole).hexdigest()}", "a.txt"
        with pytest.raises(InputError, match=r"a\.txt: it could not be downloaded"):
            download(*arguments)
        assert download(*arguments).read_bytes() == whole
        server.shutdown()


def test_decisions_made_at_once_and_after_a_torn_line_are_all_kept(tmp_path):
    journal = Journal(tmp_path / "journal.jsonl")
    journal.path.write_text('\n{"kind": "pair", "ta')
    script = f"""
import sys, pathlib
from core.data.journal import Journal, SettingsChange
for number in range(100):
    entry = {{"tab": sys.argv[1], "number": number, "text": "x" * 9000}}
    Journal(pathlib.Path({str(journal.path)!r})).append([SettingsChange(values=entry)])
"""
    tabs = [subprocess.Popen([sys.executable, "-c", script, tab]) for tab in "ab"]
    assert [tab.wait() for tab in tabs] == [0, 0]
    for tab in "ab":
        entries = [change.values for change in journal.read(SettingsChange)]
        assert [e["number"] for e in entries if e["tab"] == tab] == list(range(100))

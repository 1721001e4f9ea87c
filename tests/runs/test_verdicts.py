"""What a run says of itself: that it is unfit, what tuning chose, and why a model did not load."""

import re
import shutil
from dataclasses import replace

import pytest

import core
from core.cli import terminal
from core.errors import InputError
from core.runs import start, training
from core.runs.jobs import Job
from core.runs.manifest import editing, read_manifest
from core.runs.request import Request
from core.tasks.contract import Inputs
from core.tasks.topics.models.plsa import Plsa
from core.tasks.topics.results import TopicResults
from core.tasks.topics.task import TopicTask
from tests.fixtures import topic_rows, write_csv


def prepared(folder, *models):
    """A job to carry out in this process. Its few rows draw a warning of their own."""
    path = write_csv(folder / "t.csv", [("text", "label"), *topic_rows(60)])
    request = Request(task="topics", inputs=Inputs((path,)), models=models, values={"topics": 3})
    start._prepare(job := Job(folder / "run"), request, "run")
    return job


def carried_out(job):
    training.run(job)
    with editing(job.run_folder) as manifest:
        manifest.status = "done"
    job.release()
    return core.open_run(job.run_folder)


@pytest.mark.parametrize("is_stopped", [False, True])
def test_that_a_run_is_unfit_is_said_first_and_once(is_stopped, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(TopicResults, "unfit", lambda self: "It is poor.")
    job = prepared(tmp_path, "lda", "plsa")
    if is_stopped:
        job.stop()
    run = carried_out(job)
    manifest = read_manifest(run.folder)
    assert manifest.warnings[0] == "It is poor."
    assert len(manifest.warnings) == 2 + is_stopped
    terminal.summary(manifest)
    printed = capsys.readouterr().out
    assert printed.startswith("Warning: It is poor.")
    run.export(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert re.search("Warning.</strong> (.*)</p>", page)[1] == "It is poor."
    assert page.count("It is poor.") == printed.count("It is poor.") == 1


def test_a_later_model_that_is_fit_takes_the_warning_away(tmp_path, monkeypatch):
    def unfit(self):
        return "It is poor." if len(self.leaderboard()) == 1 else None

    monkeypatch.setattr(TopicResults, "unfit", unfit)
    manifest = read_manifest(carried_out(prepared(tmp_path, "lda", "plsa")).folder)
    assert (manifest.unfit, len(manifest.warnings)) == (None, 1)


def test_a_tuned_value_is_the_one_recorded(tmp_path, monkeypatch):
    evaluate = TopicTask.evaluate
    monkeypatch.setattr(
        TopicTask, "evaluate", lambda *given: replace(evaluate(*given), tuned={"alpha": 0.7})
    )
    run = carried_out(prepared(tmp_path, "lda"))
    assert run.manifest["options"]["lda"]["alpha"] == 0.7
    for name, file_format in (("methods.txt", "methods"), ("report.html", None)):
        run.export(tmp_path / name, format=file_format)
        assert set(re.findall(r"alpha=(\d\.\d)", (tmp_path / name).read_text("utf-8"))) == {"0.7"}


@pytest.fixture
def run(runs, tmp_path):
    return core.open_run(shutil.copytree(runs["topics"].folder, tmp_path / "copy"))


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (InputError("The encoder", "it could not be downloaded", "Retry."), "not be downloaded"),
        (TypeError("unexpected keyword"), "TypeError: unexpected keyword"),
        (KeyError("layer"), "KeyError: 'layer'"),
        (ConnectionError("no route"), "ConnectionError: no route"),
    ],
)
def test_a_model_that_does_not_load_gives_the_true_cause(error, cause, run, monkeypatch, caplog):
    def restore(state, options):
        raise error

    monkeypatch.setattr(Plsa, "restore", restore)
    with pytest.raises(InputError, match=cause) as refusal:
        run.ask("pear", model="plsa")
    assert "damaged" not in str(refusal.value)
    assert "in restore" in caplog.text


@pytest.mark.parametrize(
    ("file", "start"),
    [("strings.json", b"{}"), ("strings.json", b"\xff"), ("topics.parquet", b"PAR1")],
)
def test_a_file_with_other_contents_is_called_damaged(file, start, run):
    (path := run.folder / "plsa" / file).write_bytes(start.ljust(path.stat().st_size))
    with pytest.raises(InputError, match="damaged"):
        run.ask("pear", model="plsa")


def test_a_manifest_that_may_not_be_read_is_not_called_missing(run, monkeypatch):
    def forbidden(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(type(run.folder), "read_bytes", forbidden)
    with pytest.raises(InputError, match="Permission denied"):
        core.open_run(run.folder)

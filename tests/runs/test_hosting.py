"""A host's limits, and its queue."""

import os
import re
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

import core
from core import config as configuration
from core.config import config
from core.errors import InputError
from core.runs import guard, reading
from core.runs.queue import JobQueue
from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.workspace import Workspace, clear_idle_workspaces
from core.tasks.contract import Inputs
from tests import fixtures
from tests.runs.waiting import until

pytestmark = pytest.mark.worker


@pytest.fixture
def setting(monkeypatch):
    def set_all(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"WORDBENCH_{name.upper()}", str(value))

    return set_all


def test_hosted_defaults_follow_the_containers_memory(setting, monkeypatch, tmp_path):
    (unlimited := tmp_path / "a").write_text("max\n")
    (limited := tmp_path / "b").write_text("1000000000\n")
    monkeypatch.setattr(configuration, "_CONTAINER_LIMITS", (unlimited, limited, tmp_path / "c"))
    assert configuration.machine_megabytes.__wrapped__() == 1000
    setting(memory_mb=2700, max_rows=5)
    assert (config().max_job_mb, config().max_input_mb) == (0, 2000)
    setting(hosted=True)
    assert (config().max_job_mb, config().max_input_mb, config().max_rows) == (1890, 54, 5)


@pytest.mark.parametrize(
    ("limit", "task", "model", "values", "cause"),
    [
        ({"max_job_minutes": 1}, "lm", "word-lstm", {"epochs": 1000}, "minutes"),
        ({"max_job_minutes": 1}, "lm", "word-lstm", {"minutes": 20}, "minutes"),
        ({"max_job_mb": 400}, "lm", "word-lstm", {"hidden": 2048, "layers": 4}, "MB of memory"),
        ({"max_vocabulary": 20}, "lm", "kneser-ney", {}, "vocabulary of 31"),
        ({"max_vocabulary": 20}, "vectors", "skipgram", {}, "vocabulary of 29"),
    ],
)
def test_what_cannot_fit_is_refused_with_a_setting_that_does(
    limit, task, model, values, cause, setting, tmp_path
):
    def plan(values):
        inputs = Inputs((fixtures.corpus_file(tmp_path),))
        request = Request(task=task, inputs=inputs, models=(model,), values=values)
        return request.plan(request.open_task().read(inputs))

    assert plan(values)
    setting(**limit)
    with pytest.raises(InputError, match=cause) as refused:
        plan(values)
    assert plan(values | dict(re.findall(r"Set (\w+)=(\d+(?:\.\d+)?)", refused.value.remedy)))


def test_a_classifiers_estimate_counts_the_classes_and_the_label_check(tmp_path):
    def estimate(classes, **values):
        rows = [(f"word{n} " * 100, f"class{n % classes}") for n in range(2000)]
        path = fixtures.write_csv(tmp_path / f"{classes}.csv", [("text", "label"), *rows])
        request = Request(task="classify", inputs=Inputs((path,)), models=("svm",), values=values)
        return request.whole_seconds(request.open_task().read(request.inputs))

    assert estimate(100) > estimate(100, check_labels=False) > 3 * estimate(2)


def test_a_small_host_takes_an_encoder_only_in_8_bits_and_for_few_texts(setting, tmp_path):
    setting(max_job_mb=700)
    inputs = Inputs((fixtures.labelled_file(tmp_path),))
    request = Request(task="classify", inputs=inputs)
    data = request.open_task().read(inputs)
    assert "encoder" in request.plan(data)
    for_many = request.plan(replace(data, size=400_000))
    assert ("nbsvm" in for_many, "encoder" in for_many) == (True, False)
    in_32_bits = {"models": ("nbsvm", "encoder"), "values": {"quantised": False}}
    with pytest.raises(InputError, match="Leave out encoder"):
        request.model_copy(update=in_32_bits).plan(data)


def test_an_encoder_too_large_for_the_host_costs_no_other_model(setting, tmp_path):
    setting(max_job_mb=700)
    file, options = fixtures.labelled_file(tmp_path), {"encoder": "multilingual"}
    run = core.train(
        "classify", file, out=tmp_path / "run", models=["encoder", "svm"], options=options
    )
    assert run.manifest["models"] == ["svm"]
    assert "multilingual encoder: it needs about 1,200 MB" in " ".join(run.manifest["warnings"])


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"max_job_mb": 50}, "limit of 50 MB of memory"),
        ({"max_job_minutes": 0.001}, "limit of 0.001 minutes"),
        ({"hosted": True, "memory_mb": 50, "max_job_mb": 0}, "server's memory was nearly full"),
        ({"max_workspace_mb": 1}, "workspace's limit of 1 MB"),
    ],
)
def test_a_job_that_outgrows_a_limit_is_stopped(limits, cause, start_slow, workspace, monkeypatch):
    """Only its guard is given the limit, since its plan would otherwise be refused."""
    monkeypatch.setattr(guard, "config", lambda: config().model_copy(update=limits))
    run = start_slow()
    (workspace.folder / "other").write_bytes(bytes(2_000_000))
    run.job.wait()
    assert cause in StoredRun(run.folder).manifest.error
    assert StoredRun(run.folder).can_resume


def test_workspaces_take_turns_and_none_can_fill_the_queue(setting):
    setting(max_jobs_each=3)
    queue, gate, ran, jobs = JobQueue(), threading.Event(), [], {}

    def submit(name):
        def run():
            gate.wait()
            ran.append(name)

        jobs[name] = SimpleNamespace(workspace=name[0], folder=name, is_cancelled=bool, run=run)
        queue.submit(jobs[name], lambda: None)

    for name in ("a1", "a2", "a3", "b1", "b2", "c1"):
        submit(name)
    with pytest.raises(InputError, match="you have 3 jobs"):
        submit("a4")
    order = ["a1", "b1", "c1", "a2", "b2", "a3"]
    assert [queue.jobs_ahead(jobs[name]) for name in order] == list(range(6))
    gate.set()
    until(lambda: not queue.workspaces())
    assert ran == order


@pytest.mark.parametrize("rivals", ["bc" * 20, range(40)])
def test_a_waiting_job_is_not_overtaken_for_ever(rivals):
    queue, ran, finish = JobQueue(), [], threading.Semaphore(0)

    def submit(workspace, name):
        def run():
            ran.append(name)
            finish.acquire()

        queue.submit(SimpleNamespace(workspace=workspace, is_cancelled=bool, run=run), bool)

    submit("a", "first")
    submit("a", "second")
    for count, rival in enumerate(rivals, 2):
        submit(rival, rival)
        finish.release()
        until(lambda count=count: len(ran) == count)
    assert "second" in ran
    finish.release(2)


def test_a_full_workspace_gives_up_old_uploads_and_then_refuses(setting, runs, tmp_path):
    setting(max_workspace_mb=1)
    workspace = Workspace.private("token")
    (old,) = workspace.keep_uploads([("old.txt", b"a" * 600_000)])
    with pytest.raises(InputError, match="limit of 1 MB"):
        workspace.keep_uploads([("new.txt", b"b" * 999_000)])
    os.utime(old.parent, (0, time.time() - 600))
    assert workspace.keep_uploads([("new.txt", b"b" * 999_000)])[0].exists()
    assert not old.exists()
    runs["vectors"].export(tmp_path / "run.zip")
    with pytest.raises(InputError, match="limit of 1 MB"):
        workspace.import_run("run.zip", (tmp_path / "run.zip").read_bytes())
    assert not workspace.run_ids()


def test_only_a_visitors_idle_workspace_is_cleared(setting):
    setting(hosted=True)
    idle, back = Workspace.private("idle"), Workspace.private("back")
    others = [back, Workspace.of_person("https://issuer.invalid", "1"), Workspace.local()]
    for workspace in (idle, *others):
        workspace.keep_uploads([("a.txt", b"a")])
        workspace.mark_used()
        os.utime(workspace.folder / "last-used", (0, time.time() - 31 * 24 * 3600))
    back.mark_used()
    clear_idle_workspaces()
    assert not idle.folder.exists()
    assert all(workspace.folder.exists() for workspace in others)


@pytest.mark.parametrize(("megabytes_each", "held"), [(0, 16), (20, 4), (5000, 2)])
def test_the_server_holds_fewer_models_the_larger_they_are(megabytes_each, held, setting):
    setting(memory_mb=1000)
    cache = reading._bounded_cache(16)
    for number in range(40):
        cache[number] = ("a model", megabytes_each * 1_000_000)
    assert sorted(cache) == list(range(40 - held, 40))


def test_models_and_tables_are_weighed_as_they_are_loaded(runs):
    run = StoredRun(runs["vectors"].folder)
    results, created = run.results(), run.manifest.created
    folder, texts = run.folder / results.key, run.folder / "data/texts.parquet"
    model, model_bytes = reading._restore(created, folder, results.spec, results.options)
    table, table_bytes = reading._read_table(created, texts)
    assert model_bytes >= model.matrix.nbytes
    assert table_bytes >= table["text"].str.len().sum() > 0

"""On a host, previews, questions and apply are held to a job's limits."""

import gzip
import os
import shutil
import time
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from core.errors import InputError
from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.tasks.catalogue import TASKS
from pages.widgets import downloads
from tests import fixtures

APP = Path(__file__).parents[2] / "app.py"


def page(task, run):
    app = AppTest.from_file(APP, default_timeout=120).run()
    app.switch_page(f"pages/{task}.py")
    app.query_params["run"] = run
    return app.run()


def errors(app):
    assert not app.exception
    return " ".join(error.value for error in app.error).replace("\\", "")


@pytest.fixture
def topics_page(runs, monkeypatch):
    shutil.copytree(runs["topics"].folder, Workspace.local().folder / "runs/topics")
    return partial(page, "topics")


@pytest.mark.parametrize("run", ["new", "topics"])
@pytest.mark.slow
def test_a_preview_and_apply_are_stopped_at_the_limit_on_memory(
    run, topics_page, tmp_path, monkeypatch
):
    app, packed = topics_page(run), gzip.compress(fixtures.labelled_file(tmp_path).read_bytes())
    monkeypatch.setenv("WORDBENCH_MAX_JOB_MB", "30")
    app.file_uploader[-1].set_value([("texts.csv.gz", packed, "application/gzip")]).run()
    assert "stopped at this host's limit of 30 MB" in errors(app)
    monkeypatch.setenv("WORDBENCH_MAX_JOB_MB", "5000")
    assert not errors(app.run())
    assert app.dataframe


def test_an_applied_file_is_downloaded_within_the_limits(runs, tmp_path, monkeypatch):
    writers = {}
    monkeypatch.setattr(
        downloads, "download", lambda label, name, write, *_, **__: writers.update({label: write})
    )
    shutil.copytree(runs["classify"].folder, Workspace.local().folder / "runs/classify")
    app, texts = page("classify", "classify"), fixtures.labelled_file(tmp_path)
    packed = gzip.compress(texts.read_bytes())
    app.file_uploader[-1].set_value([("texts.csv.gz", packed, "application/gzip")]).run()
    monkeypatch.setenv("WORDBENCH_MAX_JOB_MB", "5000")
    writers["Labelled file (CSV)"](to := tmp_path / "labelled.csv")
    assert pd.read_csv(to)["predicted"].notna().all()


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [("MAX_JOB_MINUTES", "0.01", "0.01 minutes"), ("MAX_JOB_MB", "50", "50 MB of memory")],
)
def test_a_question_is_stopped_at_the_limits(limit, value, said, monkeypatch):
    def script():
        import time

        import streamlit as st

        from pages.widgets import text

        with text.refusals_shown():
            with text.refusals_shown():
                held = []
                for _ in range(1000):
                    held.append(b"x" * 300_000)
                    time.sleep(0.01)
            held.clear()
            st.text("The rest of the page")

    monkeypatch.setenv(f"WORDBENCH_{limit}", value)
    app = AppTest.from_function(script, default_timeout=120).run()
    assert f"stopped at this host's limit of {said}" in errors(app)
    assert app.text


@pytest.fixture
def apart(monkeypatch):
    """Does work as a host does it for a large file."""
    from core.runs import bounded

    monkeypatch.setenv("WORDBENCH_HOSTED", "true")
    monkeypatch.setattr(bounded, "_LIGHT_BYTES", -1)
    return partial(bounded.within_limits, files=[])


def test_work_that_cannot_be_interrupted_is_killed(apart, monkeypatch):
    assert apart(os.getpid) != os.getpid()
    with pytest.raises(InputError, match="ValueError: invalid literal"):
        apart(partial(int, "x"))
    with pytest.raises(InputError, match="exit code 3"):
        apart(partial(os._exit, 3))
    monkeypatch.setenv("WORDBENCH_MAX_JOB_MINUTES", "0.01")
    with pytest.raises(InputError, match=r"0\.01 minutes"):
        apart(partial(time.sleep, 600))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.slow
def test_a_preview_from_another_process_is_the_same(task, apart, runs):
    request = Request.model_validate(StoredRun(runs[task].folder).job.request())
    read = partial(request.open_task().read, request.inputs)
    here, there = read(), apart(read)
    assert (there.counts, request.plan(there)) == (here.counts, request.plan(here))
    for title, table in here.previews.items():
        pd.testing.assert_frame_equal(there.previews[title], table)

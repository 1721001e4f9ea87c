import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from core.runs.workspace import Workspace
from core.tasks.catalogue import TASKS
from core.tasks.figures import figures_of

ROOT = Path(__file__).parents[2]


def opened(page, **query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).run()
    app.switch_page(f"pages/{page}.py")
    app.query_params.update(query)
    return healthy(app)


def healthy(app):
    app.run()
    assert not app.exception
    return app


def chooser(app):
    return next(box for box in app.selectbox if box.label == "Model")


def stored(runs, *tasks):
    for task in tasks:
        shutil.copytree(runs[task].folder, Workspace.local().folder / "runs" / task)


@pytest.mark.parametrize("hosted", ["true", "false"])
@pytest.mark.parametrize("page", ["home", *TASKS, "learn", "runs"])
def test_a_page_draws_with_no_run_yet(page, hosted, monkeypatch):
    monkeypatch.setenv("WORDBENCH_HOSTED", hosted)
    app = opened(page)
    assert app.title
    assert not app.error


def test_how_it_works_sets_a_models_score_beside_its_papers():
    app = opened("lm")
    app.session_state["how"] = True
    shown = "".join(element.proto.body for element in healthy(app).get("html"))
    (figure,) = figures_of("lm", "kneser-ney")
    assert f"ours scores {figure.ours}, against {figure.published} by Kim 2016." in shown


@pytest.mark.parametrize(("hosted", "is_offered"), [("true", False), ("false", True)])
def test_a_host_takes_no_path_on_the_server(hosted, is_offered, monkeypatch):
    monkeypatch.setenv("WORDBENCH_HOSTED", hosted)
    assert ("Folder" in opened("vectors").segmented_control[0].options) == is_offered


@pytest.mark.parametrize("task", TASKS)
def test_every_view_of_every_model_draws(runs, task):
    stored(runs, task)
    views = [tab.label for tab in opened(task).tabs]
    assert len(views) >= 4
    for view in views:
        app = opened(task, view=view)
        for model in runs[task].manifest["models"][1:]:
            chooser(app).set_value(model)
            assert not healthy(app).error
        assert not app.error


def test_a_page_imports_no_heavy_library_until_it_has_a_model_to_ask():
    script = f"""
import json, sys
from streamlit.testing.v1 import AppTest
app = AppTest.from_file({str(ROOT / "app.py")!r}, default_timeout=120).run()
for page in {[*TASKS, "learn", "runs"]}:
    assert not app.switch_page(f"pages/{{page}}.py").run().exception
print(json.dumps(list(sys.modules)))
"""
    modules = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT))
    assert not {"torch", "gensim", "sklearn", "numba"} & set(modules)


def test_bad_options_are_refused_before_training():
    app = opened("vectors")
    app.segmented_control[0].set_value("Paste")
    healthy(app).text_area[0].set_value("the cat sat\nthe dog sat\na cat ran")
    assert any(button.label == "Train" for button in healthy(app).button)
    next(box for box in app.number_input if box.label == "Minimum count").set_value(50)
    assert "leaves 0 words" in healthy(app).error[0].value
    assert not any(button.label == "Train" for button in app.button)


def test_default_options_follow_the_amount_of_data():
    app = opened("vectors")
    app.segmented_control[0].set_value("Paste")
    rows = (f"a b\t{'word ' * 100}" for _ in range(30))
    healthy(app).text_area[0].set_value("\n".join(["title\ttext", *rows]))
    assert next(box.value for box in healthy(app).number_input if box.label == "Minimum count") == 2
    next(box for box in app.selectbox if box.label == "Text column").set_value("title")
    assert next(box.value for box in healthy(app).number_input if box.label == "Minimum count") == 1


def test_runs_can_be_compared_renamed_and_deleted(runs):
    stored(runs, "classify", "lm")
    app = opened("runs")
    app.multiselect[0].set_value(["classify", "lm"])
    assert [len(table.value) for table in healthy(app).dataframe] == [4, 5]
    app.text_input[0].set_value("A better name")
    next(button for button in app.button if button.label == "Save").click()
    healthy(app).button("classify-delete").click()
    healthy(app)
    assert [run.manifest.name for run in Workspace.local().runs()[0]] == ["A better name"]


def test_a_broken_run_is_named_and_spoils_no_other(runs):
    stored(runs, "vectors", "lm")
    (Workspace.local().folder / "runs/lm/char-lstm/arrays.safetensors").write_bytes(b"")
    assert "cut short" in opened("runs").error[0].value
    assert "cut short" in opened("lm", run="lm").error[0].value
    assert not opened("vectors").error

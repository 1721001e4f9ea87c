"""The first page's box for any file, and the use of its files on other pages."""

import json
import subprocess
import sys

import pytest

from core.runs.request import Request
from core.runs.workspace import Workspace
from core.tasks.catalogue import TASKS
from core.tasks.contract import Inputs
from pages.widgets.upload import form_address
from tests import fixtures
from tests.overview.tables import SAMPLES, tickets
from tests.pages.test_pages import ROOT, healthy, opened, stored

TICKETS = tickets()[:90].to_csv(index=False).encode()


def own(name, data, workspace=None):
    (path,) = (workspace or Workspace.local()).keep_uploads([(name, data)], are_own=True)
    return path


def html(app):
    return "".join(element.proto.body for element in app.get("html"))


def test_a_dropped_file_is_described_until_it_is_closed_or_deleted():
    app = opened("home")
    app.file_uploader[0].upload("tickets.csv", TICKETS)
    assert "<dt>Rows</dt><dd>90</dd>" in html(healthy(app))
    (name,) = Workspace.local().own_uploads()
    assert "<dt>Rows</dt><dd>90</dd>" in html(opened("home", **app.query_params))
    app.button("drop-close").click()
    assert "<dt>Rows</dt>" not in html(healthy(app))
    app.multiselect("drop-shown").set_value([name])
    assert "<dt>Rows</dt>" in html(healthy(app))
    app.checkbox(f"drop-tick-{name}").check()
    next(button for button in app.button if button.label == "Delete the ticked files").click()
    assert "files" not in healthy(app).query_params
    assert not list(Workspace.local().folder.rglob("tickets.csv"))


def test_an_address_opens_no_file_of_another_workspace():
    name = own("tickets.csv", TICKETS, Workspace.private("other")).parent.name
    app = opened("home", files=name)
    assert "<dt>Rows</dt>" not in html(app)
    assert any("not in your workspace" in caption.value for caption in app.caption)
    assert not opened("classify", run="new", files=name).metric


def test_an_unreadable_file_is_refused():
    app = opened("home", files=own("cut.xlsx", b"PK\x03\x04cut").parent.name)
    assert "damaged" in app.error[0].value


def test_users_text_stays_text():
    markup = "<img src=x> ![a](b)"
    frame = tickets()[:90].rename(columns={"team": markup}).assign(channel=[markup, "x"] * 45)
    app = opened("home", files=own("a.csv", frame.to_csv(index=False).encode()).parent.name)
    assert "&lt;img src=x&gt;" in html(app)
    assert "<img" not in html(app)
    reasons = [text.value for text in app.markdown if "img" in text.value]
    assert reasons
    assert not any("![a]" in reason for reason in reasons)


def test_one_click_starts_the_task_with_that_label(monkeypatch):
    started = []
    monkeypatch.setattr("pages.widgets.shell.train", lambda *given: started.append(given))
    app = opened("home", files=(path := own("tickets.csv", TICKETS)).parent.name)
    app.button("drop-train-1").click()
    healthy(app)
    values = {"text_column": "message", "label_column": "channel"}
    assert started == [(Request(task="classify", inputs=Inputs([path]), values=values), path.name)]


def test_a_link_opens_the_form_with_the_file_and_its_label_chosen():
    inputs = Inputs([own("tickets.csv", TICKETS)])
    request = Request(task="classify", inputs=inputs, values={"label_column": "channel"})
    app = opened("classify", **form_address(request))
    assert {metric.label: metric.value for metric in app.metric}["Classes"] == "2"
    (plan,) = (caption.value for caption in app.caption if caption.value.startswith("About"))
    assert TASKS["classify"].model("naive-bayes").title in plan
    assert "naive-bayes" not in plan


def test_a_link_fills_both_boxes_and_the_known_pairs():
    shop, supplier, pairs = (
        own(name, (SAMPLES / name).read_bytes())
        for name in ("shop.csv", "supplier.csv", "matches.csv")
    )
    request = Request(task="match", inputs=Inputs([shop, supplier], labels=[pairs]))
    labels = {metric.label for metric in opened("match", **form_address(request)).metric}
    assert {"Left records", "Right records", "Training pairs"} <= labels


def test_a_run_is_applied_to_a_file_of_the_workspace(runs, tmp_path):
    stored(runs, "topics")
    assert not [box for box in opened("topics").multiselect if box.key == "topics-apply-earlier"]
    path = own("new.csv", fixtures.labelled_file(tmp_path).read_bytes())
    app = opened("topics")
    app.multiselect("topics-apply-earlier").set_value([path.parent.name])
    assert len(healthy(app).dataframe[-1].value) == 200


@pytest.mark.slow
def test_the_box_loads_no_reader_and_the_overview_no_heavy_library():
    script = f"""
import json, sys
from streamlit.testing.v1 import AppTest
app = AppTest.from_file({str(ROOT / "app.py")!r}, default_timeout=120).run()
before = list(sys.modules)
app.query_params["files"] = {own("tickets.csv", TICKETS).parent.name!r}
assert app.run().button("drop-train-0")
print(json.dumps([before, list(sys.modules)]))
"""
    before, after = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT))
    assert "core.overview" not in before
    assert not {"torch", "gensim", "sklearn", "numba"} & set(after)

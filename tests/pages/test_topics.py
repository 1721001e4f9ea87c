"""The topics page starts a classifier from the ticked topics."""

import pytest

from core.runs.workspace import Workspace
from tests.pages.test_pages import healthy, opened, stored


@pytest.fixture
def app(runs):
    stored(runs, "topics")
    return opened("topics")


def test_the_ticked_topics_start_a_classifier_on_the_same_file(app, runs, monkeypatch):
    requests = []
    monkeypatch.setattr("pages.widgets.shell.train", lambda request, name: requests.append(request))
    app.text_input[0].set_value("<b>Mine</b>").run()
    app.checkbox[1].uncheck().run()
    app.button("make-classes").click()
    healthy(app)
    (request,), results = requests, Workspace.local().run("topics").results()
    request.check()
    assert request.task == "classify"
    assert list(request.settings().classes) == ["<b>Mine</b>", results.class_names()[2]]
    original = runs["topics"].folder.parent / "labelled.csv"
    assert [path.read_bytes() for path in request.inputs.files] == [original.read_bytes()]


def test_one_class_is_too_few(app):
    for topic in (0, 1):
        app.text_input[topic].set_value("Same").run()
    assert not app.button("make-classes").disabled
    app.checkbox[2].uncheck()
    assert healthy(app).button("make-classes").disabled

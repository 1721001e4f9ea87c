"""The words, the numbers and the charts of the Learn page agree, at its controls' extremes too."""

import re
from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from core.runs.lessons import LessonJob, LessonRequest
from core.runs.workspace import Workspace
from tests.pages.test_pages import healthy, opened


def lesson_page(title, kind=None):
    if kind:
        request = LessonJob(Workspace.local().folder, LessonRequest(kind=kind))
        request.start()
        request.job.wait()
    return opened("learn", lesson=title)


def said(app):
    return "\n".join(element.value for element in [*app.markdown, *app.caption])


@pytest.mark.slow
def test_a_gradient_is_called_usable_only_if_every_layers_is():
    app = lesson_page("Depth", "depth")
    norms = (
        LessonJob(Workspace.local().folder, LessonRequest(kind="depth")).stored().tables["norms"]
    )
    by_choice, found = norms.groupby(["activation", "depth", "gain", "stack"])["norm"], {}
    for choice in product(("tanh", "sigmoid", "relu"), (5, 80), (0.5, 3.0)):
        for control, value in zip([app.radio[0], *app.select_slider], choice, strict=True):
            control.set_value(value)
        lines = re.findall(
            r"(\w+) stack's gradient \*\*(.+)\*\*.* (\S+) and (\S+)\.", said(healthy(app))
        )
        assert len(lines) == 3
        for stack, verdict, *ends in lines:
            measured = by_choice.get_group((*choice, stack)).agg(["min", "max"]).tolist()
            assert list(map(float, ends)) == pytest.approx(measured, rel=0.06, abs=0)
            assert (verdict == "is usable") == (measured[0] >= 1e-4 and measured[1] <= 100)
            found[*choice, stack] = verdict
    assert found["tanh", 80, 0.5, "plain"] == "vanishes"
    assert found["relu", 80, 3.0, "plain"] == found["relu", 80, 3.0, "highway"] == "explodes"
    assert {verdict for key, verdict in found.items() if "residual" in key} == {"is usable"}


@pytest.mark.slow
def test_the_convolutions_verdict_follows_from_its_table():
    app = lesson_page("Convolution", "readers")
    for opinion in ("the", "zzyzx", "was not", "the food was quite warm but the staff was cold"):
        app.text_input[0].set_value(opinion)
        table = healthy(app).dataframe[0].value
        praise = float(re.search(r"\*\*([\d.]+)%\*\* to praise", said(app))[1])
        assert 100 * expit(table["adds to praise"].sum()) == pytest.approx(praise, abs=0.2)
        products = table["strongest response"] * table["weight"]
        np.testing.assert_allclose(products, table["adds to praise"], atol=0.02)


def test_a_step_off_the_chart_and_a_tiny_miss_are_said_as_they_are():
    app = lesson_page("Any curve")
    for slider, value in zip(app.slider, (0.5, -20.0, 16), strict=True):
        slider.set_value(value)
    app.selectbox[0].set_value("A bump")
    assert "40.00, off the chart to the right" in said(healthy(app))
    assert 0 < float(re.search(r"misses the curve by (\S+)", said(app))[1]) < 0.001


@pytest.mark.parametrize("layer", ["Softmax", "Negative sampling"])
def test_skipgrams_dot_products_follow_from_the_vectors_shown(layer):
    app = lesson_page("Skip-gram")
    app.radio[0].set_value(layer)
    for slider in app.slider:
        slider.set_value(slider.max)
    table = healthy(app).dataframe[0].value
    v = np.array(re.search(r"v = \((.+?)\)", said(app))[1].split(","), float)
    u = np.array([cell.split(",") for cell in table["u"]], float)
    np.testing.assert_allclose(u @ v, table["u · v"], atol=0.01)

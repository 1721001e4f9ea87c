"""What was typed or chosen is in the address, and a page says things in its own words."""

import re

import pytest

from core.tasks.catalogue import TASKS
from pages.widgets.wording import for_a_page
from tests.pages.test_pages import chooser, healthy, opened, stored


def test_an_address_brings_back_the_model_the_tab_and_what_was_typed_on_each(runs):
    stored(runs, "vectors")
    app = opened("vectors")
    app.text_input[0].set_value("apple")
    chooser(healthy(app)).set_value("ppmi")
    healthy(app).session_state["kept-view"] = "Axis"
    healthy(app).text_input[0].set_value("apple–pear")
    address = dict(healthy(app).query_params)
    assert {"run", "word", "view", "poles"} <= address.keys()

    app = opened("vectors", **address)
    assert (chooser(app).value, app.text_input[0].value) == ("ppmi", "apple–pear")
    app.session_state["kept-view"] = "Neighbours"
    assert healthy(app).text_input[0].value == "apple"
    assert "view" not in app.query_params


@pytest.mark.parametrize(
    "address", [{"view": "Nowhere"}, {"model": "gone"}, {"count": "9000"}, {"count": "ten"}]
)
def test_a_value_that_cannot_be_gives_way_to_the_default(runs, address):
    stored(runs, "vectors")
    app = opened("vectors", **address)
    assert app.number_input[0].value == 10
    assert not address.keys() & app.query_params.keys()


def test_a_text_too_long_for_an_address_still_survives_a_change_of_tab(runs):
    stored(runs, "topics")
    app = opened("topics", view="Try a text")
    app.text_area[0].set_value(long := "owl " * 2000)
    assert "text" not in healthy(app).query_params
    for view in ("Topics", "Try a text"):
        app.session_state["kept-view"] = view
        healthy(app)
    assert app.text_area[0].value == long


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Label more, or set folds=5.", "Label more, or set “Folds” to 5."),
        ("Set min_count=1 and max_share=1.", "Set “Minimum count” to 1 and “Maximum share” to 1."),
        ("Choose the label column (label_column=NAME).", "Choose the label column."),
        ("Add a file of links (--links).", "Add a file of links."),
        ("Name one, as in --set sheet='May'.", "Name one."),
        ("Train it with check_labels on.", "Train it with “Check labels” on."),
        ("nbsvm is not fit to use. Try svm.", "NBSVM is not fit to use. Try Linear SVM."),
        ("svm.csv: “svm and folds=5” is in text_column.csv", None),
    ],
)
def test_a_message_names_settings_and_models_as_the_page_does(said, shown):
    assert for_a_page(said, "classify") == (shown or said)


@pytest.mark.parametrize("task", TASKS)
def test_a_result_page_opens_on_figures_and_not_on_a_leaderboard(runs, task):
    stored(runs, task)
    app = opened(task)
    (figures,) = (
        html.proto.body for html in app.get("html") if "wb-figures" in html.proto.body[:30]
    )
    assert len(re.findall("<strong>", figures)) >= 2
    assert not any("model" in table.value for table in app.dataframe)
    assert not set(chooser(app).options) & {model.key for model in TASKS[task].models}

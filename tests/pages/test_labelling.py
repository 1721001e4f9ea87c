"""The page of a run that is being labelled, apart from its keyboard."""

import pytest

import core
from core.runs.workspace import Workspace
from pages.views.classify.labelling.naming import classes_in
from tests import fixtures
from tests.pages.test_choices import pressed_and_finished
from tests.pages.test_pages import healthy, opened

ROWS = fixtures.topic_rows()
TRUTH = dict(ROWS)


@pytest.fixture
def results(tmp_path):
    file = fixtures.write_csv(tmp_path / "texts.csv", [("text",), *((t,) for t, _ in ROWS)])
    options = {"classes": {n: " ".join(w[:2]) for n, w in fixtures.TOPICS.items()}}
    out = Workspace.local().folder / "runs/texts"
    core.train(
        "classify", file, out=out, options=options | {"reads_by": "words", "preset": "quick"}
    )
    return Workspace.local().run("texts").results()


def answer(results, count):
    for card in results.next_cards(count):
        results.answer(card.key, TRUTH[card.text])


def labelled(element_list, label):
    return next(element for element in element_list if element.label == label)


def figures(app):
    return next(
        html.proto.body for html in app.get("html") if 'class="wb-figures' in html.proto.body
    )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Billing: fees, cards\n\n- Returns\n", {"Billing": "fees, cards", "Returns": ""}),
        ("Billing\tsee: fees\nHardware, other\t", {"Billing": "see: fees", "Hardware, other": ""}),
        ("Sport, World; Business", {"Sport": "", "World": "", "Business": ""}),
        ("HUM:ind\nLOC:", {"HUM:ind": "", "LOC": ""}),
    ],
)
def test_classes_are_read_as_people_type_or_paste_them(typed, expected):
    assert classes_in(typed) == expected


@pytest.mark.parametrize("count", [0, 60])
def test_every_view_draws(results, count):
    answer(results, count)
    views = [tab.label for tab in opened("classify").tabs]
    assert views[0] == "Label"
    for view in views:
        assert not opened("classify", view=view, text="pear plum", basis="words").error
    assert not opened("runs", compare="texts").error


def test_no_score_is_shown_until_random_texts_have_been_labelled(results):
    assert "%" not in figures(opened("classify"))
    answer(results, 100)
    results.wait()
    assert f"{results.accuracy().low:.0%} to " in figures(opened("classify"))


def test_a_merger_keeps_the_answers_and_can_be_undone(results):
    answer(results, 20)
    before = results.classes().set_index("label")["labelled"]
    first, second, *others = before.index
    app = opened("classify", view="Classes", change="Merge")
    labelled(app.multiselect, "Merge it with").set_value([second])
    labelled(app.text_input, "Name").set_value("Both")
    labelled(app.button, "Merge the class").click()
    assert labelled(healthy(app).selectbox, "Class").value == "Both"
    after = results.classes().set_index("label")["labelled"]
    assert after.to_dict() == {"Both": before[first] + before[second], **before[others]}
    next(button for button in app.button if button.label.startswith("Undo")).click()
    healthy(app)
    assert results.classes().set_index("label")["labelled"].equals(before)


def test_a_name_that_is_taken_is_refused_in_the_form(results):
    app = opened("classify", view="Classes")
    labelled(app.text_input, "Name").set_value(results.classes()["label"][1].upper())
    labelled(app.button, "Save").click()
    assert "is taken" in healthy(app).error[0].value
    assert results.to_undo() is None


def test_an_earlier_answer_can_be_changed(results):
    answer(results, 3)
    latest = results.answered().iloc[0]
    other = next(name for name in fixtures.TOPICS if name != latest["label"])
    app = opened("classify", view="Your answers")
    labelled(app.selectbox, "Your label").set_value(other)
    healthy(app)
    assert results.answered().set_index("key")["label"][latest["key"]] == other
    assert results.tally().labelled == 3


def test_enough_answers_lead_on_to_a_comparison_of_classifiers(results):
    assert labelled(opened("classify").button, "Compare all classifiers").disabled
    answer(results, 60)
    run = pressed_and_finished(opened("classify"), "Compare all classifiers")
    assert "naive-bayes" in run.manifest.models
    assert "Confusion" in [tab.label for tab in opened("classify", run=run.id).tabs]

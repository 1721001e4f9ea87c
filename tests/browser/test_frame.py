import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from core.tasks.catalogue import TASKS
from tests import fixtures
from tests.browser.driver import serving

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("entry", ["app.py", "deploy/streamlit_app.py"])
def test_no_page_has_an_error_on_a_deep_link(visit, tmp_path, entry):
    with serving([sys.executable, "-m", "streamlit", "run", entry], tmp_path, cwd=ROOT) as url:
        user = visit(url)
        for path, title in [*((key, task.title) for key, task in TASKS.items()), ("runs", "Runs")]:
            user.open(path)
            expect(user.page.get_by_role("heading", level=1)).to_have_text(title)
            expect(user.page.get_by_role("link", name="Home")).to_be_visible()
            expect(user.page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_a_run_is_cancelled_downloaded_deleted_and_uploaded_again(user):
    user.open("classify")
    user.choose("Sample", "radio")
    user.unfold("Models and options")
    user.unfold("Very deep CNN")
    user.click("Train")
    user.see("Take away")
    user.click("Cancel")
    user.see("The models that had finished are kept")
    user.open("runs")
    archive = user.download("Run, with texts (ZIP)")
    user.click("Delete")
    user.click("Delete it for good")
    user.see("No runs yet")
    user.choose("Upload a run")
    user.upload(archive)
    user.see("texts that it had not seen")


def test_a_refusal_keeps_the_upload_and_a_choice_cures_it(user, tmp_path):
    rows = [(text, topic, topic[0]) for text, topic in fixtures.topic_rows(30)]
    user.open("classify")
    user.upload(fixtures.write_csv(tmp_path / "wares.csv", [("text", "Shelf", "Aisle"), *rows]))
    user.see("wares.csv: any of Shelf, Aisle could be the label")
    user.unfold("Columns, encoding and other settings")
    user.page.get_by_role("combobox", name="Label column", exact=True).click()
    user.choose("Aisle", "option")
    user.see("the label is “Aisle”")
    expect(user.button("Train")).to_be_visible()


def test_users_text_stays_text(user, tmp_path):
    labels = [*fixtures.HOSTILE, ":red[x] :smile: www.x.invalid a->b $x$"]
    rows = [
        (f"{text} {labels[n % 5]}", labels[n % 5])
        for n, (text, _) in enumerate(fixtures.topic_rows(20))
    ]
    user.open("classify")
    user.upload(fixtures.write_csv(tmp_path / "_a_ `b`.csv", [("text", "label"), *rows]))
    user.see("Too few texts")
    warning = user.page.get_by_test_id("stAlertContentWarning").inner_text().replace("\u2060", "")
    assert all(label in warning for label in labels)
    user.unfold("Quick")
    user.click("Train")
    user.finish()
    user.choose("Confusion")
    expect(user.page.locator(".ytick", has_text="<b>x</b>")).to_be_visible()
    for view in ("Disagreements", "Map", "Wrong labels", "Try a text"):
        user.choose(view)
        if view == "Map":
            user.wait_for_map()
            expect(user.page.locator(".legendtext", has_text="<b>x</b>")).to_be_visible()
        expect(user.page.get_by_test_id("stMain").locator("img, b")).to_have_count(0)
    user.type("A text to classify", " ".join(labels))
    expect(user.page.locator(".wb-text")).to_have_count(3)
    expect(user.page.get_by_test_id("stMain").locator("img, b, a[href*=invalid]")).to_have_count(0)
    user.open("runs")
    user.see("_a_ `b`.csv")

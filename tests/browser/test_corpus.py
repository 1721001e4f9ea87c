"""From a table of dated texts to a concordance and a report, as a historian would go."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import fixtures

pytestmark = pytest.mark.browser


def click_label(user, word):
    label = user.page.locator(".textpoint text").get_by_text(word, exact=True)
    label.scroll_into_view_if_needed()
    box = label.bounding_box()
    user.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    user.settle()


@pytest.mark.data
def test_from_the_addresses_to_a_concordance_and_the_decade_chart(user, public_data):
    user.open("corpus?run=new")
    user.upload(public_data / "topics/state-of-the-union/all.csv")
    user.click("Train")
    user.finish()
    user.pick("Compare", "Barack Obama")
    user.page.keyboard.press("Escape")
    user.see("Barack Obama (8 documents")
    click_label(user, "jobs")
    user.see("Click a line for its passage")
    expect(user.page.locator(".wb-lines summary mark").first).to_have_text("jobs", ignore_case=True)

    user.choose("Through time")
    user.type("Words to follow", "energy")
    user.see("most in 1970s")
    user.page.locator("a[data-word=atomic][data-group='1950s']").first.click()
    user.see("documents of 1950s")
    lines = pd.read_csv(user.download("Concordance (CSV)"))
    user.see(f"{len(lines)} uses in")
    assert lines["year"].between(1950, 1959).all()
    assert set(lines["president"]) == {"Harry S Truman", "Dwight D Eisenhower"}

    user.page.goto(user.download("Report (HTML)").as_uri())
    chart = user.page.get_by_role("img", name="“energy” by decade")
    expect(chart.locator("polyline")).to_have_count(1)
    expect(chart).to_contain_text("1970s")


def test_no_view_of_a_corpus_runs_its_text(user, tmp_path):
    rows = [
        (year, fixtures.HOSTILE[n % 4], f"{text} {fixtures.HOSTILE[n % 4]}")
        for n, (year, _, text) in enumerate(fixtures.dated_rows())
    ]
    user.open("corpus?run=new")
    user.upload(fixtures.write_csv(tmp_path / "t.csv", [("year", "<b>who</b>", "text"), *rows]))
    user.click("Train")
    user.finish()
    user.choose("Each group", "radio")
    user.see(fixtures.HOSTILE[3])
    for view in ("Through time", "Changes", "Concordance"):
        user.choose(view)
        expect(user.page.locator("[role=tabpanel] :is(img, b)")).to_have_count(0)
    assert not user.foreign_requests

"""A newcomer's first minute: live answers, a sample, its map, and a bookmark."""

import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import serving
from tests.fixtures import HOSTILE
from tests.ports import free_port
from tests.runs.waiting import until

pytestmark = pytest.mark.browser

APP = [sys.executable, "-m", "streamlit", "run", Path(__file__).parents[2] / "app.py"]


def test_home_fills_in_without_a_network_and_leads_to_each_visitors_own_copy(
    visit, tmp_path, monkeypatch
):
    monkeypatch.setenv("WORDBENCH_PREPARE_SAMPLES", "true")
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")  # Nothing answers there.
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    with serving(APP, tmp_path) as url:
        until(lambda: list(tmp_path.glob("cache/runs/tickets-*/manifest.json")))
        user = visit(url)
        user.open()
        user.see("is on its way")
        for answer in (".wb-judged", ".wb-verdict", ".wb-arrows", ".st-key-answer-lm .wb-text"):
            expect(user.page.locator(answer)).to_be_visible()

        user.type("Another", "Aldermoor TS-40 toaster")
        user.see("Different products")
        user.type("A sentence to classify", typed := f"I cannot log in {HOSTILE[3]}")
        expect(user.page.locator(".wb-judged .wb-bar").first).to_contain_text("Account")
        expect(user.page.get_by_test_id("stMain").locator("img, b")).to_have_count(0)
        user.choose("Compare the classifiers", "link")
        expect(user.page.get_by_label("A text to classify")).to_have_value(typed)

        user.choose("Wrong labels")
        user.page.get_by_role("button", name="Accept").first.click()
        user.see("1 label corrected")
        other = visit(url)
        other.open(user.page.url.removeprefix(f"{url}/"))
        other.see("0 labels corrected")
        other.choose("Try a text")
        expect(other.page.get_by_label("A text to classify")).to_have_value(typed)
        assert len(list(tmp_path.glob("cache/runs/tickets-*/"))) == 1


def test_a_map_is_searched_drawn_on_and_clicked_and_its_choices_are_kept(user):
    user.open("match?run=sample-shop")
    user.finish()
    saliency = user.page.locator(".wb-pair .wb-word").first.bounding_box()
    assert saliency["y"] < 700
    user.choose("Map")
    user.wait_for_map()
    user.choose("PCA", "radio")
    user.lasso(right=0.5)
    user.see("selected")
    user.choose("t-SNE", "radio")
    user.see("340 products")
    user.lasso(right=0.5)
    count = int(user.page.locator("h3", has_text="selected").inner_text().split()[0])
    assert 50 < len(pd.read_csv(user.download("The selection (CSV)"))) == count < 300

    user.pick("Colour by", "Pile")
    user.type("Find products that contain", "kettle")
    user.see("products found")
    assert (
        pd.read_csv(user.download("The selection (CSV)"))["Title"].str.contains("(?i)kettle").all()
    )
    user.choose("Matches")
    user.page.reload()
    user.choose("Map")
    user.wait_for_map()
    expect(user.page.get_by_role("combobox", name="Colour by")).to_have_value("Pile")
    user.see("products found")
    user.page.locator(".scatterlayer .trace").last.locator(".point").first.click(force=True)
    user.see("1 product selected")
    expect(user.page.locator(".wb-pair section")).to_have_count(2)

    user.choose("Classifiers", "link")
    user.click("Support tickets")
    expect(user.page.get_by_label("A text to classify")).to_be_visible()
    user.type("A text to classify", "one")
    user.choose("Models")
    for _ in range(2):  # Past the sample and the empty form, and not through what was typed.
        user.page.go_back()
        user.settle()
    expect(user.page.get_by_role("combobox", name="Colour by")).to_have_value("Pile")

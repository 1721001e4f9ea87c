"""A shop operator brings four sellers' files, mends two products, and takes the price table."""

import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import fixtures
from tests.browser.driver import serving
from tests.ports import free_port
from tests.tasks.match.sellers import seller_files

pytestmark = pytest.mark.browser

WORDBENCH = [Path(sys.executable).with_name("wordbench")]


def find(user, label, words):
    user.type(label, words)
    user.pick(f"{label}: results", words)


def press(user, key):
    user.page.locator(".wb-product section").first.click(position={"x": 5, "y": 5})
    user.page.keyboard.press(key)
    user.settle()


def table_on_page(user):
    """Streamlit draws on a canvas, and keeps the visible cells in a table for screen readers."""
    grid = user.page.locator("canvas table").first
    expect(grid.locator("tbody tr")).to_have_count(7)
    rows = [row.locator("td").all_text_contents() for row in grid.locator("tbody tr").all()]
    return pd.DataFrame(rows, columns=grid.locator("th").all_text_contents())


def test_four_sellers_are_grouped_mended_and_priced_across_a_restart(visit, tmp_path):
    (given := tmp_path / "given").mkdir()
    ours, *rivals = seller_files(given)
    port = free_port()
    with serving(WORDBENCH, tmp_path, port=port) as url:
        user = visit(url)
        user.open("match")
        user.upload(ours)
        user.upload(rivals, 1)
        user.see("whose variants are listed instead")
        user.click("Train")
        user.finish()
        expect(user.figure("where we are cheapest")).to_contain_text("2")

        user.choose("Review")
        find(user, "Open a product", "Black")
        offers = user.page.locator(".wb-product section:first-child .wb-offer")
        expect(offers).to_have_count(3)
        sellers = offers.locator(".seller").all_inner_texts()
        press(user, str(1 + sellers.index("woo")))
        expect(offers).to_have_count(2)
        find(user, "Open a product", "hose")
        find(user, "Set it beside", "clock")
        expect(user.page.locator(".wb-product section")).to_contain_text(["hose", "clock"])
        press(user, "m")
        expect(offers).to_have_count(3)
        user.see("2 decisions saved")

    with serving(WORDBENCH, tmp_path, port=port):
        user.open("match")
        expect(user.figure("where we are cheapest")).to_contain_text("3")
        shown = table_on_page(user)
        book = pd.read_excel(user.download("Price table (XLSX)"), None)
    products = book["Offers"].groupby("product")["id"].agg(set).tolist()
    assert {"8"} in products
    assert {"11", "d2", "d3"} in products
    names = {"Our price": "our_price", "Our rank": "our_rank", "Cheapest": "cheapest"}
    names |= {seller: seller for seller in ("woo", "feed", "german")}
    saved = book["Prices"].sort_values("sellers", ascending=False, kind="stable")
    assert shown["Product"].tolist() == saved["title"].tolist()
    for title, name in names.items():
        assert pd.to_numeric(shown[title]).fillna(0).tolist() == saved[name].fillna(0).tolist()


def test_sellers_names_and_titles_stay_text_in_every_view(user, tmp_path):
    rows = [("seller", "title", "brand", "price")]
    for n, hostile in enumerate(fixtures.HOSTILE):
        rows += [
            (seller, f"{hostile} saw ZQ-{n}500", hostile, 10 + n + len(seller))
            for seller in fixtures.HOSTILE
        ]
    user.open("match")
    user.upload(fixtures.write_csv(tmp_path / "offers.csv", rows))
    user.unfold("Find duplicates in this table")
    user.click("Train")
    user.finish()
    user.pick("We are", fixtures.HOSTILE[0])
    views = [(view, "radio") for view in ("Where we stand", "Only they sell", "Families")]
    for view in [*views, ("Review",), ("Audit",), ("What was learnt",), ("Map",)]:
        user.choose(*view)
        expect(
            user.page.get_by_test_id("stMain").locator("img, a[href*='127.0.0.1:9']")
        ).to_have_count(0)

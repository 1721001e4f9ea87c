"""From a workbook dropped on the first page to a run, and on to another page."""

import pytest
from playwright.sync_api import expect

from tests.overview.tables import saved, tickets

pytestmark = pytest.mark.browser


def test_a_dropped_workbook_is_shown_trained_on_and_used_again(user, tmp_path):
    user.open()
    user.upload(saved(tmp_path, "tickets.xlsx", tickets()))
    user.see("Learn to predict “team” from “message”")
    user.page.reload()
    user.see("1 Jan 2024 – 29 Apr 2024")
    expect(user.page.locator(".wb-file-cards section")).to_have_count(6)
    overview = user.page.url

    user.page.get_by_role("link", name="Settings").nth(1).click()
    user.see("The text is the column “message” and the label is “channel”")

    user.page.goto(overview)
    user.page.locator(".st-key-drop-train-2").get_by_role("button").click()
    user.page.wait_for_url("**/topics?run=*")
    user.finish()

    user.open("search")
    user.page.get_by_role("combobox", name="From your files").first.click()
    user.choose("tickets.xlsx", "option")
    user.see("the text is “message”")

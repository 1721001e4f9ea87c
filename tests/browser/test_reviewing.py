"""A reviewer's answers are saved for the pairs that they saw, and are never lost unseen."""

import re

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import fixtures
from tests.browser.test_matching import decided, learn_from_decisions, press

pytestmark = pytest.mark.browser

# Presses the keys with no pause for the server, and returns the ids that were on screen for each.
IN_ONE_BURST = """async (keys) => {
    const seen = [];
    for (const key of keys) {
        const ids = document.querySelectorAll(".wb-pair dd:first-of-type");
        seen.push([...ids].map((id) => id.innerText));
        for (const type of ["keydown", "keyup"]) {
            const about = { key, code: "Key" + key.toUpperCase(), keyCode: key.charCodeAt() - 32 };
            document.body.dispatchEvent(new KeyboardEvent(type, { ...about, bubbles: true }));
        }
        await new Promise((go) => setTimeout(go, 20));
    }
    return seen;
}"""


@pytest.fixture
def reviewer(user, tmp_path):
    """At the Review tab of a run on tables whose sizes conflict, so that pairs are doubtful."""
    user.open("match")
    for number, (name, size) in enumerate((("shop.csv", 12), ("supplier.csv", 18))):
        rows = [("id", "name")]
        for n, bird in enumerate(fixtures.TOPICS["birds"]):
            rows += [
                (f"{name[1]}{n}", f"{bird} chisel <b {size} mm"),
                (f"x{n}", f"{bird} KX-{n}000"),
            ]
        user.upload(fixtures.write_csv(tmp_path / name, rows), number)
    user.click("Train")
    user.finish()
    user.choose("Review")
    expect(user.page.locator(".wb-pair")).to_have_count(1)
    return user


def on_screen(user):
    return user.page.locator(".wb-pair dd:first-of-type").all_inner_texts()


def test_keys_pressed_faster_than_the_page_redraws_each_answer_their_own_pair(reviewer):
    seen = reviewer.page.evaluate(IN_ONE_BURST, "yny")
    assert len(set(map(tuple, seen))) == 3
    following = on_screen(reviewer)
    reviewer.see("3 decisions saved")
    reviewer.settle()
    assert on_screen(reviewer) == following
    expected = [[*ids, answer] for ids, answer in zip(seen, ["yes", "no", "yes"], strict=True)]
    assert decided(reviewer.download("Workbook (XLSX)")) == sorted(expected)


def test_an_undo_keeps_to_its_tab_shows_what_it_took_and_can_be_redone(reviewer):
    first = on_screen(reviewer)
    press(reviewer, "n")
    reviewer.see("1 decision saved")
    reviewer.choose("Audit")
    reviewer.see("drawn at random")
    press(reviewer, "u")
    assert decided(reviewer.download("Workbook (XLSX)")) == [[*first, "no"]]

    reviewer.choose("Review")
    reviewer.see("1 decision saved")
    press(reviewer, "u")
    reviewer.see("Took back your no for")
    expect(reviewer.page.locator(".wb-pair dd:first-of-type")).to_have_text(first)
    reviewer.see("0 decisions saved")
    press(reviewer, "r")
    reviewer.see("1 decision saved")


def test_an_older_workbook_shows_its_conflicts_and_learning_keeps_the_files_names(reviewer):
    first = on_screen(reviewer)
    workbook = reviewer.download("Workbook (XLSX)")
    press(reviewer, "n")
    book = openpyxl.load_workbook(workbook)
    for row in book["Review"].iter_rows(min_row=2):
        if [row[0].value, row[1].value] == first:
            row[5].value = "yes"
    book["Matches"]["F2"] = "yes"
    book.save(workbook)
    reviewer.unfold("Upload a filled-in workbook")
    reviewer.upload(workbook)
    reviewer.see("Kept 1 newer decision")
    reviewer.see("2 decisions saved")
    assert [*first, "no"] in decided(reviewer.download("Workbook (XLSX)"))
    reviewer.click("Use the workbook's answers instead")
    reviewer.see("now stand")
    assert [*first, "yes"] in decided(reviewer.download("Workbook (XLSX)"))

    learn_from_decisions(reviewer)
    reviewer.choose("Review")
    names = reviewer.page.locator(".wb-pair section > .wb-muted")
    expect(names).to_have_text(["shop.csv", "supplier.csv"])


def test_a_file_that_was_applied_follows_a_later_decision_and_names_its_guards(reviewer, tmp_path):
    rows = [("left_id", "right_id", "note"), (*on_screen(reviewer), "=1+1")]
    reviewer.unfold("on other files, without training")
    reviewer.upload(fixtures.write_csv(tmp_path / "pairs.csv", rows), -1)
    reviewer.see(re.compile("CSV: .*apostrophe"))
    before = pd.read_csv(reviewer.download("Matched file (CSV)")).iloc[0]
    assert (before["needs_review"], before["note"]) == (1, "'=1+1")

    press(reviewer, "n" if before["is_match"] else "y")
    reviewer.see("1 decision saved")
    reviewer.settle()
    after = pd.read_csv(reviewer.download("Matched file (CSV)")).iloc[0]
    assert (after["needs_review"], after["is_match"]) == (0, 1 - before["is_match"])


def test_one_catalogue_alone_is_searched_for_duplicates_only_when_asked(user, tmp_path):
    user.open("match")
    user.upload(fixtures.product_files(tmp_path)[1], 1)
    expect(user.button("Train")).to_have_count(0, timeout=3000)
    user.see("That is one table")
    user.unfold("Find duplicates in this table")
    expect(user.button("Train")).to_be_visible()

"""From a workbook with no labels to the same workbook with them, by the keyboard."""

import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font
from playwright.sync_api import expect

from tests import fixtures
from tests.browser.driver import serving
from tests.overview.tables import SAMPLES
from tests.ports import free_port

pytestmark = pytest.mark.browser

SERVER = [Path(sys.executable).with_name("wordbench")]
TICKETS = pd.read_csv(SAMPLES / "tickets.csv")
TEAMS = sorted(set(TICKETS["team"]))

# Presses the keys with no pause for the server. It returns the id that each key was for.
IN_ONE_BURST = """async (keys) => {
    const seen = [];
    for (const key of keys) {
        const id = document.querySelector(".wb-card dd").innerText;
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        seen.push(id);
        await new Promise((go) => setTimeout(go, 15));
    }
    return seen;
}"""


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Tickets"
    for row in [("Ticket", "Message"), *TICKETS[["ticket_id", "text"]].itertuples(index=False)]:
        book.active.append(row)
    book.active["A1"].font = Font(bold=True)
    book.create_sheet("Notes")["A1"] = "=1+1"
    book.save(tmp_path / "tickets.xlsx")
    return tmp_path / "tickets.xlsx"


def name_the_classes(user, file, names):
    user.open("classify?run=new")
    user.upload(file)
    user.see("No column here was recognised as labels")
    expect(user.page.get_by_test_id("stAlert")).to_have_count(0, timeout=1000)
    user.page.get_by_label("Classes", exact=True).fill("\n".join(names))
    user.click("Use these classes")
    user.unfold("Models and options")
    user.unfold("Options of Self-training")
    user.pick("Reads texts by", "Words")
    user.click("Train")
    user.finish()
    expect(user.page.locator(".wb-card dd")).to_be_visible()


def on_screen(user):
    return user.page.locator(".wb-card dd").first.inner_text()


def given_by_people(user):
    labelled = pd.read_csv(user.download("Your file with its labels (CSV)"), keep_default_na=False)
    own = labelled[labelled["labelled_by"] != "model"]
    return dict(zip(own["Ticket"], own["label"], strict=True))


@pytest.mark.slow
@pytest.mark.download
def test_topics_become_classes_and_answers_outlive_the_server(visit, workbook, tmp_path):
    port, given, unguessed = free_port(), {}, 0
    with serving(SERVER, tmp_path, port=port) as url:
        (user := visit(url)).open("classify")
        user.upload(workbook)
        user.choose("Find them in Topics", "link")
        user.click("Train")
        user.finish()
        user.type("Name of topic 1", "Mine")
        user.click("Make classes")
        user.see("up to date with the classes' names")
        expect(user.page.locator(".wb-choices .name", has_text="Mine")).to_have_count(1)
        while len(given) < 50:
            expect(user.page.locator(".wb-card dd")).to_be_visible()
            guess = user.page.locator(".wb-choices .marked .name").all_inner_texts()
            given[on_screen(user)] = guess[0] if guess else "Mine"
            if not guess:
                unguessed += 1
                user.page.keyboard.type("mine")
            user.page.keyboard.press("Enter")
        user.see("up to date with your 50 labels")
        assert 9 <= unguessed <= 11  # Those are the audit's.

    with serving(SERVER, tmp_path, port=port):
        user.page.reload()
        user.see("up to date with your 50 labels")
        assert on_screen(user) not in given
        file = user.download("Your file with its labels (XLSX)")
    book = openpyxl.load_workbook(file)
    assert (book["Tickets"]["A1"].font.bold, book["Notes"]["A1"].value) == (True, "=1+1")
    rows = pd.read_excel(file, "Tickets", index_col="Ticket", engine="openpyxl")
    assert rows["Message"].tolist() == TICKETS["text"].tolist()
    assert rows["label"].notna().all()
    assert rows["label"][rows["labelled_by"] == "person"].to_dict() == given


def test_fast_keys_each_answer_their_own_text_and_can_be_taken_back(user, workbook):
    name_the_classes(user, workbook, TEAMS)
    user.see("expect to label more")
    keys = ["1", "2", "3", "ArrowLeft", "4", "ArrowRight", "5", "6", "1", "2"]
    seen = user.page.evaluate(IN_ONE_BURST, keys)
    assert seen[4] == seen[2]
    assert len(set(seen)) == 8
    following = on_screen(user)
    user.see("up to date with your 7 labels")
    assert on_screen(user) == following
    expected = {t: TEAMS[int(key) - 1] for t, key in zip(seen, keys, strict=True) if key.isdigit()}
    assert given_by_people(user) == expected

    user.page.reload()
    expect(user.page.locator(".wb-card dd")).to_be_visible()
    user.page.keyboard.press("ArrowLeft")
    assert on_screen(user) == seen[-1]
    user.see("up to date with your 6 labels")


def test_the_queue_goes_to_a_colleague_and_comes_back(user, workbook):
    name_the_classes(user, workbook, TEAMS)
    user.unfold("Share the work with a colleague")
    book = openpyxl.load_workbook(file := user.download("The queue (XLSX)"))
    expected = {}
    for (ticket, _, label), team in zip(book.active[2:4], TEAMS, strict=False):
        expected[ticket.value] = label.value = team
    book.save(file)
    user.upload(file)
    user.see("Took 3 answers")
    assert given_by_people(user) == expected
    expect(user.page.locator(".wb-card dd")).not_to_have_text(next(iter(expected)))


def test_typing_finds_one_of_many_classes_or_adds_one_and_names_stay_text(user, tmp_path):
    markup = '<img src="missing.png"> **bold** ![a](missing.png)'
    rows = [(f"T{n}", f"{text} {markup}") for n, text in enumerate(TICKETS["text"][:80])]
    file = fixtures.write_csv(tmp_path / "tickets.csv", [("Ticket", "Message"), *rows])
    name_the_classes(user, file, [*TEAMS, "Café", *(f"Kind {n}" for n in range(30))])
    expect(user.page.locator(".wb-card")).to_contain_text(markup)
    expected = {}
    for typed, label in [("cafe", "Café"), ("kind 17", "Kind 17"), (markup, markup)]:
        expected[on_screen(user)] = label
        user.page.keyboard.type(typed)
        user.page.keyboard.press("Enter")
    user.see("up to date with your 3 labels")
    assert given_by_people(user) == expected
    for tab in ("Label", "Classes", "Your answers"):
        user.choose(tab)
        expect(user.page.locator("img[src*=missing]")).to_have_count(0, timeout=1000)

import re

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import fixtures

pytestmark = [pytest.mark.browser, pytest.mark.data]


def press(user, key):
    user.page.keyboard.press(key)
    user.settle()


def learn_from_decisions(user):
    user.click("Learn from my decisions")
    run = user.page.get_by_role("combobox", name="Run")
    expect(run).to_have_value(re.compile("with decisions"))
    user.finish()


def decided(workbook):
    sheets = pd.read_excel(workbook, None, engine="openpyxl", dtype=str)
    rows = pd.concat(sheets.values()).dropna(subset="decision")
    return sorted(rows[["left_id", "right_id", "decision"]].to_numpy().tolist())


def test_five_decisions_on_the_raw_catalogues_reach_the_workbook(user, public_data):
    folder = public_data / "matching/abt-buy-raw"
    user.open("match")
    for number, name in enumerate(["Abt.csv", "Buy.csv"]):
        user.upload(folder / name, number)
    user.see("Right records")
    user.click("Train")
    user.finish()

    user.choose("Review")
    press(user, "y")
    press(user, "u")
    press(user, "s")
    expected = []
    for saved, (key, answer) in enumerate([("y", "yes"), ("n", "no")] * 2 + [("y", "yes")]):
        user.see(f"{saved} decision")
        ids = user.page.locator(".wb-pair dd:first-of-type")
        expect(ids).to_have_count(2)
        expected.append([*ids.all_inner_texts(), answer])
        press(user, key)
    user.page.reload()
    user.see("5 decisions saved")
    workbook = user.download("Workbook (XLSX)")
    assert decided(workbook) == sorted(expected)

    truth = pd.read_csv(folder / "abt_buy_perfectMapping.csv")
    truth.columns = ["left_id", "right_id"]
    matches = pd.read_excel(workbook, engine="openpyxl")
    assert len(matches.merge(truth)) > 0.97 * len(matches) > 900

    book = openpyxl.load_workbook(workbook)
    book["Review"]["F2"] = "no"
    book.save(workbook)
    user.unfold("Upload a filled-in workbook")
    user.upload(workbook)
    user.see("6 decisions saved")
    learn_from_decisions(user)
    assert decided(user.download("Workbook (XLSX)")) == decided(workbook)


def test_labelled_catalogues_can_be_explored(user, tmp_path):
    user.open("match")
    for number, path in enumerate(fixtures.product_files(tmp_path)):
        user.upload(path, number)
    user.see("Training pairs")
    user.click("Train")
    user.finish()
    expect(user.figure("it finds")).to_contain_text(re.compile(r"finds [5-9]\d% to 100%"))
    user.type("Prices within a factor of", "1.05")
    expect(user.figure("it finds")).to_contain_text(re.compile(r"finds 0% to \d\d?%"))

    user.choose("Look up")
    user.type("A product's name, description or barcode", "heron drill")
    user.see("Ranked by the rare runs of letters")

    user.choose("Map")
    user.wait_for_map()
    expect(user.page.locator(".legendtext")).to_contain_text(["Left: shop.csv", "Right: supplier"])
    user.lasso()
    user.see("120 products selected")

"""An analyst's whole errand, from a workbook to next week's file."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import fixtures
from tests.tasks.classify.tables import in_cells, mixed_rows, written

pytestmark = [pytest.mark.browser, pytest.mark.data]


def test_compare_correct_retrain_and_label_a_second_file(user, public_data, tmp_path):
    questions = pd.read_csv(public_data / "classification/trec/train.csv")
    questions.rename(columns={"text": "Question", "label": "Team"}).to_excel(
        workbook := tmp_path / "questions.xlsx", index=False
    )
    user.open("classify")
    user.upload(workbook)
    user.see("The text is the column “Question” and the label is “Team”")
    user.unfold("Quick")
    user.click("Train")
    user.finish()
    user.choose("Models")
    user.see("did best")
    user.see("Doubling the labels last added")

    user.choose("Confusion")
    user.page.locator(".scatterlayer .point").nth(1).click(force=True)
    user.see("Texts in this cell")
    user.choose("Try a text")
    user.type("A text to classify", "Who wrote this book?")
    expect(user.page.locator(".wb-text .strong", has_text="who")).to_have_count(3)

    user.choose("Wrong labels")
    disputed = user.page.locator(".wb-text").first.inner_text().split()
    user.page.get_by_role("button", name="Accept").first.click()
    user.see(re.compile(r"[1-9] labels? corrected"))
    user.page.reload()
    user.see(re.compile(r"[1-9] labels? corrected"))
    corrected = pd.read_excel(user.download("Corrected file (XLSX)"), engine="openpyxl")
    changed = corrected["Question"][corrected["Team"] != questions["label"]]
    assert {" ".join(text.split()) for text in changed} == {" ".join(disputed)}
    user.click("Retrain with the corrections")
    user.finish()
    user.choose("Training")
    user.see(f"Your corrections changed {len(changed)} label")
    user.see("held-out texts were held out in the earlier run too")
    user.choose("Wrong labels")
    user.see(re.compile(rf"{len(changed)} labels? corrected"))
    again = pd.read_excel(user.download("Corrected file (XLSX)"), engine="openpyxl")
    pd.testing.assert_frame_equal(again, corrected)
    user.choose("Your corrections", "radio")
    user.click("Undo")
    user.see("0 labels corrected")

    new = pd.read_csv(public_data / "classification/trec/test.csv")
    new.rename(columns={"text": "Question"}).to_csv(tmp_path / "new.csv", index=False)
    user.upload(tmp_path / "new.csv")
    user.see("are left for review")
    labelled = pd.read_excel(user.download("Labelled file (XLSX)"), engine="openpyxl")
    is_right = labelled["predicted"] == labelled["label"]
    assert is_right[labelled["needs_review"] == 0].mean() > is_right.mean() > 0.85
    assert len(pd.read_csv(user.download("Leaderboard (CSV)"))) == 4


def test_several_labels_from_a_file_to_next_months_dashboard(user, tmp_path):
    hostile = fixtures.HOSTILE[3]
    rows = [(text, cell.replace("birds", hostile)) for text, cell in in_cells(mixed_rows())]
    user.open("classify")
    user.upload(written(tmp_path, rows))
    user.see("Each label is learnt by itself")
    user.unfold("Quick")
    user.click("Train")
    user.finish()
    user.type("A text to classify", "pear plum apple crow swan wren")
    user.see("✓ fruit")
    user.see(f"✓ {hostile}")
    for view, shown in (("Models", "Macro F1 and time"), ("Confusion", "True label")):
        user.choose(view)
        user.see(shown)

    new = [(text, f"2026-0{1 + n % 3}-15") for n, (text, _) in enumerate(rows)]
    new += [("crow swan wren", "2026-03-20")] * 200
    user.upload(written(tmp_path, new, ("text", "Opened"), "new.csv"))
    user.see("has changed most")
    expect(user.page.locator(".legendtext", has_text=hostile)).to_be_visible()
    assert "Over time" in user.download("This overview (HTML)").read_text("utf-8")
    assert pd.read_csv(user.download("Labelled file (CSV)"))["predicted"].iloc[-1] == hostile

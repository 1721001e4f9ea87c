"""Tagging and translating from upload to download, and a control on each Learn page."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.samples.titles import tagged_titles
from tests.fixtures import HOSTILE, write_csv, write_lines

pytestmark = pytest.mark.browser


def test_tagging(user, tmp_path):
    (tmp_path / "titles.conll").write_text(tagged_titles(300))
    user.open("tag")
    user.upload(tmp_path / "titles.conll")
    user.see("Training sentences")
    user.unfold("Models and options")
    user.page.get_by_text("so it needs few sentences").click()  # It would be downloaded.
    user.settle()
    user.click("Train")
    user.finish()

    user.type("A text to tag", f"Quilzo travel mug 350ml navy {HOSTILE[3]}")
    spans = user.page.locator(".wb-text span")
    expect(spans.filter(has_text="Quilzo")).to_contain_text("brand")
    expect(spans.filter(has_text="travel mug")).to_contain_text("product")
    user.choose("By type")
    user.see("Precision is the share")
    user.pick("Model", "Most frequent tag")
    user.choose("Mistakes")
    user.see("The commonest confusions")

    user.pick("Model", "BiLSTM with a CRF (best)")
    rows = [("sku", "title"), ("007", "Dunvi Home hoodie XL teal"), ("8", HOSTILE[1])]
    user.upload(write_csv(tmp_path / "new.csv", rows))
    table = pd.read_excel(user.download("Tagged file (XLSX)"), engine="openpyxl", dtype="str")
    assert table.loc[0, ["sku", "brand", "size"]].tolist() == ["007", "Dunvi Home", "XL"]

    user.page.reload()  # Or the next file would be added to the last.
    user.finish()
    user.upload(write_lines(tmp_path / "new.conllu", ["\t".join(["1", "hoodie", *"________"])]))
    user.see("the tags are in MISC")
    assert user.download("Tagged file (CONLLU)").read_text().count("\t") == 9


def test_tagging_sentences_by_hand(user, tmp_path):
    texts = [f"Red Kite mug number {n} {HOSTILE[3]}" for n in range(14)]
    user.open("tag?run=new")
    user.upload(write_csv(tmp_path / "titles.csv", [("sku", "title"), *enumerate(texts)]))
    user.unfold("Models and options")
    user.page.get_by_text("with no training").click()
    user.settle()
    user.click("Train")
    user.finish()
    user.type("Types, with commas between them", "brand, product")

    tokens, marks, keys = *map(user.page.locator, (".token", ".wb-tokens mark")), user.page.keyboard
    tokens.nth(0).drag_to(tokens.nth(1))
    for key in ("1", "2", "Shift+ArrowRight", "1", "ArrowLeft", "Shift+ArrowLeft", "0"):
        keys.press(key)
    expect(marks).to_have_text([re.compile(r"^Red Kite brand$"), re.compile("^mug product$")])
    keys.press("Enter")
    user.see("1 sentence tagged")
    user.settle()  # The card on screen keeps its tags, so the new guesses must come first.
    keys.press("s")
    expect(marks).to_have_count(2)  # The phrases are guessed from now on.
    for key in ("u", "Enter", "Enter"):
        keys.press(key)
    user.see("3 sentences tagged")

    user.page.reload()
    user.see("3 sentences tagged")
    written = user.download("Tagged sentences (CoNLL)").read_text()
    assert written.count("Red\tB-brand\nKite\tI-brand\nmug\tB-product\nnumber\tO") == 2
    expect(user.page.locator(".wb-tokens img")).to_have_count(0)


def test_translating(user, tmp_path):
    user.open("learn")
    user.page.get_by_role("link", name="Translation: Dates").click()
    user.see("is on its way")
    user.finish()

    user.type("A text to translate", "March 3rd, 1987")
    user.see("1987-03-03")
    expect(user.page.locator(".wb-grid td").first).to_be_visible()
    user.upload(write_lines(tmp_path / "new.txt", ["7.11.2031", "", "4 july 1976"]))
    assert user.download("Translated file (text)").read_text() == "2031-11-07\n\n1976-07-04\n"
    user.choose("By length")
    user.see("The input's characters")

    user.choose("Rewards")
    user.type("Minutes at most", "0.1")
    user.click("Fine-tune by reward")
    expect(user.page.get_by_role("combobox", name="Run")).to_have_value(re.compile("fine-tuned"))
    user.finish()
    user.choose("Rewards")
    user.see("Held-out chrF")
    user.see("Reward: chrF")
    user.upload(write_csv(tmp_path / "new.csv", [("id", "note"), ("1", "late"), ("2", "paid")]))
    user.see("to translate. Set “Source column”")


def test_each_lesson_answers_to_a_control(user):
    def changed_by(action):
        pane = user.page.get_by_role("tabpanel").locator("visible=true")
        user.settle()
        before = pane.locator("li, p:not([data-testid*=Slider] p)").all_inner_texts()
        action()
        user.settle()
        return pane.locator("li, p:not([data-testid*=Slider] p)").all_inner_texts() != before

    def slide(label, key="ArrowRight"):
        group = user.page.get_by_role("group", name=label, exact=True)
        return lambda: group.get_by_role("slider").press(key)

    user.open("learn")
    user.choose("Decode", "radio")
    user.see("Write one unit at a time")
    user.choose("Any curve")
    user.see("−b/w = 1.00")
    slide("w")()
    user.see("−b/w = 0.89")
    assert changed_by(slide("Units"))
    user.choose("Skip-gram")
    user.type("A text", f"one two three four {HOSTILE[3]}")
    assert changed_by(slide("Centre word"))

    user.choose("Convolution")
    user.see("What pooling keeps")
    assert changed_by(slide("The window's middle word"))
    user.choose("Gates")
    user.see("Forget gate")
    user.choose("GRU", "radio")
    user.see("Update gate")
    user.choose("Letters")
    user.see("What letters gain")
    user.type("Some words, of which the last is followed", "they were unzzzing")
    user.see("outside the vocabulary")
    user.choose("Attention")
    user.type("Hypothesis", "there is a small animal moving")
    expect(user.page.locator(".wb-bar").first).to_have_text(re.compile(r"follows(9\d|100)%"))
    user.choose("Depth")
    user.see("The plain stack's gradient")
    assert changed_by(slide("Layers"))
    user.choose("GAN")
    user.see("mode collapse")
    assert changed_by(slide("Share of training", "ArrowLeft"))

import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.fixtures import HOSTILE, labelled_file, pdf_bytes

pytestmark = pytest.mark.browser


@pytest.mark.download
def test_a_zip_of_pdfs_is_searched_judged_asked_and_exported(user, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "town.zip", "w") as archive:
        bridge = "The bridge over the Wend was built in 1874. It is made of iron."
        archive.writestr("bridge.pdf", pdf_bytes("A history of the town.", bridge))
        archive.writestr("mill.pdf", pdf_bytes(f"The mill is beside the bridges. {HOSTILE[3]}"))
        archive.writestr("scan.pdf", pdf_bytes(""))
    user.open("search")
    user.upload(path)
    user.see("scan.pdf, as it has no text")
    user.click("Train")
    user.finish()

    user.type("Search for", "iron bridge")
    first = user.page.locator(".wb-hit").first
    expect(first).to_contain_text("bridge.pdf, page 2")
    expect(first.locator("mark").last).to_have_text("iron")
    user.see(HOSTILE[3])
    user.page.get_by_text("Relevant", exact=True).first.click()
    user.settle()
    user.choose("Models")
    user.see("On 1 judgement")
    user.choose("Ask")
    user.type("A question", "When was the bridge built?")
    expect(user.page.locator(".wb-hit mark")).to_have_text("1874")
    user.type("A question", "Who is the mayor of the town?")
    user.see("No passage seems to answer")

    judged = pd.read_csv(user.download("Judgements (CSV)"))
    assert judged.iloc[:, 1:].to_numpy().tolist() == [["iron bridge", "bridge.pdf", 1]]
    assert " Q0 bridge.pdf 1 " in user.download("Rankings (TREC)").read_text()


@pytest.mark.download
def test_the_hits_are_those_of_the_ranker_that_is_best_when_training_ends(user):
    user.train_on_sample("search", "help-centre")
    user.finish()
    best = user.page.get_by_role("combobox", name="Model", exact=True).input_value()
    assert best.endswith(" (best)")
    heading = user.page.get_by_role("heading", level=3).first
    expect(heading).to_have_text(best.removesuffix(" (best)"))


def test_topics_are_named_trained_again_and_exported(user, tmp_path):
    user.open("topics")
    user.upload(labelled_file(tmp_path))
    user.click("Train")
    user.finish()
    user.pick("Model", "Probabilistic LSA")
    user.type("Name of topic 1", "<b>Mine</b>")
    user.open("topics")
    expect(user.page.get_by_role("combobox", name="Model")).to_have_value("Probabilistic LSA")
    expect(user.page.get_by_label("Name of topic 1", exact=True)).to_have_value("<b>Mine</b>")
    user.choose("By column")
    user.see("<b>Mine</b>")
    user.choose("How many")
    user.click("Train again")
    user.finish()
    table = pd.read_csv(user.download("Documents' shares (CSV)"))
    assert table.groupby("topic")["label"].nunique()["<b>Mine</b>"] == 1
    assert "<b>Mine</b>" in table.columns

"""The corpus tasks from upload to download, on real data, with a reload in mid-job."""

import re
import zipfile

import pandas as pd
import pytest
from gensim.models import KeyedVectors
from playwright.sync_api import expect

from core.tasks.catalogue import TASKS

pytestmark = [pytest.mark.browser, pytest.mark.data]


def test_word_vectors(user, public_data):
    user.open("vectors")
    user.upload(public_data / "vectors/dictionaries/corpus.txt.gz")
    user.see("235,234")
    user.train_with_a_reload()

    user.type("A word", "violin")
    expect(user.page.locator(".wb-row").filter(has_text="guitar").first).to_contain_text(
        "corpus.txt"
    )
    user.type("A word", "violinn")
    user.see("Near spellings: violin")
    user.choose("Analogies")
    user.choose("Three boxes", "radio")
    for label, word in {
        "This word": "he",
        "is to": "his",
        "as this word is to what?": "she",
    }.items():
        user.type(label, word)
    expect(user.page.locator(".wb-bar").first).to_contain_text("her")
    user.choose("Map")
    user.see("t-SNE keeps near neighbours near")
    user.type("Find a word and its neighbours", "violin")
    expect(user.page.locator(".annotation-text").filter(has_text="guitar")).to_be_visible()
    user.choose("PCA", "radio")
    user.choose("3-D", "radio")
    expect(user.page.locator(".gl-container canvas").first).to_be_attached()
    user.choose("Models")
    user.see("WordSim-353 and SimLex-999 are rank correlations")

    vectors = KeyedVectors.load_word2vec_format(user.download("word2vec binary"), binary=True)
    assert vectors.similarity("violin", "guitar") > vectors.similarity("violin", "potato") + 0.2


def test_language_model(user, public_data, tmp_path):
    user.open("lm")
    user.upload(public_data / "lm/tiny-shakespeare/all.txt")
    user.unfold("Models and options")
    user.unfold(f"Options of {TASKS['lm'].model('char-lstm').title}")
    user.type("Minutes", "0.4")
    user.train_with_a_reload()

    user.pick("Model", "Character-aware LSTM")
    user.type("A prompt", "My good lord")
    expect(user.page.locator(".wb-text strong")).to_have_text("My good lord")
    assert len(user.page.locator(".wb-text").inner_text().split()) > 15
    expect(user.page.locator(".wb-bar")).to_have_count(6)
    user.choose("Neighbours")
    expect(user.page.locator("td", has_text="look").first).to_be_attached()
    user.choose("Filters and gates")
    user.see("loooooook, layer 1")

    (tmp_path / "lines.txt").write_text("I pray you, sir.\nsir you. pray, I\n")
    user.upload(tmp_path / "lines.txt")
    english, jumbled = pd.read_csv(user.download("Scored file (CSV)"))["log_prob"]
    assert english > jumbled

    user.click("Train further")
    user.click("Stop and keep")
    user.finish()
    user.see("the best weights so far were kept")


def test_a_zip_of_books_gives_stable_neighbours_passages_and_a_report(user, public_data, tmp_path):
    lines = (public_data / "lm/tiny-shakespeare/all.txt").read_text().splitlines(keepends=True)
    with zipfile.ZipFile(books := tmp_path / "books.zip", "w") as archive:
        for number in range(4):
            archive.writestr(f"volume {number + 1}.txt", "".join(lines[number * 10_000 :][:10_000]))
    user.open("vectors")
    user.upload(books)
    user.click("Train")
    user.finish()

    user.type("A word", "father")
    user.click("Check stability")
    user.see("resamples of your passages")
    row = (
        user.page.locator(".wb-row")
        .filter(has_text=re.compile(r"stayed \d+ of 10.*More passages", re.S))
        .first
    )
    row.get_by_text("More passages").click()
    expect(row.locator("details p").first).to_contain_text("volume")
    user.choose("Two corpora")
    user.click("Find the words that moved")
    user.see("words moved beyond both chance and the usual word")
    report = user.download("Report (HTML)").read_text("utf-8")
    assert all(part in report for part in ("Stability", "Words that moved", "SHA-256"))

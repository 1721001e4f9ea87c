"""Two descriptions that someone types are judged by their words."""

import pytest

import core
from core.runs.run import StoredRun
from core.samples.catalogue import SAMPLES

KETTLE = "Aldermoor KT-170S Jug Kettle 1.7L, Brushed Steel"


@pytest.fixture(scope="module", params=["self-taught", "tfidf"])
def shop(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed") / "run"
    given = SAMPLES["shop"].fetch().by_role()
    core.train("match", given.pop("files"), out=folder, models=request.param, **given)
    return StoredRun(folder).results()


@pytest.mark.parametrize(
    ("first", "second", "is_match"),
    [
        (KETTLE, "KETTLE ALDERMOOR KT170S 1.7 LTR STEEL", True),  # The tables hold it already.
        ("Sony WH-1000XM5 wireless headphones black", "SONY WH1000XM5 Headphone, Blk", True),
        ("red cotton t-shirt", "red cotton t-shirt", True),
        ("Apple iPhone 15 Pro 128GB", "128GB iPhone 15 Pro, Apple", True),
        (KETTLE, KETTLE, True),
        (KETTLE, "KETTLE ALDERMOOR KT170B 1.7 LTR STEEL", False),
        (KETTLE, "KETTLE ALDERMOOR KT100S 1 LTR STEEL", False),
        (KETTLE, "Aldermoor toaster", False),
        ("Apple iPhone 15 128GB Blue", "Apple iPhone 15 256GB Blue", False),
        ("Nike running shoes", "Nike tennis socks", False),
    ],
)
def test_a_pair_is_no_likelier_for_having_no_rival(shop, first, second, is_match):
    verdict = shop.compare(first, second)
    assert verdict.is_match is is_match
    assert max(word.saliency for side in verdict.words for word in side) == 1


def test_the_example_that_the_page_opens_on_is_a_match(shop):
    assert shop.compare(*shop.example_descriptions()).is_match


@pytest.mark.parametrize("texts", [("?", "!"), ("<b>x</b>", "漢字 12"), ("a " * 500, "a")])
def test_anything_that_is_typed_gets_a_score(shop, texts):
    assert 0 <= shop.compare(*texts).score <= 1

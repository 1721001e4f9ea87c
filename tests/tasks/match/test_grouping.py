"""Grouping offers into products: variants, repeats, languages and what is learnt."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.match import market
from core.tasks.match.grouping.scoring import PARTS
from core.tasks.match.grouping.terms import terms_in
from core.tasks.match.grouping.verdicts import Verdict, obeying
from tests.tasks.match.sellers import groups_of, of_offers, row_of, trained


def sizes_in(headline):
    return {term for word in terms_in(headline) for term in word.plain.split() if "=" in term}


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (
            {"volume=1500"},
            ["1,5 l", "1.5L", "150 cl", "1.500 ml", "1,5 litri", "1,5 л", "水1.5升装"],
        ),
        ({"weight=1500"}, ["1,500 kg", "1.500 g", "1500 grammes", "1,5 кг", "米1.5kg入"]),
        ({"storage=128"}, ["128GB", "128 Go", "128 ГБ", "手机128GB黑色"]),
        ({"length=1397"}, ['55"', "55 Zoll", "55 pouces", "55 pulgadas", "55英寸"]),
        (
            {"pack_size=6"},
            [
                "6er-Pack",
                "6er Set",
                "lot de 6",
                "confezione da 6",
                "6 stuks",
                "6 szt.",
                "6 шт",
                "6本入",
            ],
        ),
        ({"pack_size=6", "volume=330"}, ["6 x 330 ml", "6×0,33 l", "330ml x 6", "33 cl, 6 uds"]),
        (set(), ["2 to 4 players", "3 in 1", "KX-100W", "12 mo warranty"]),
        ({"length=101.6", "length=152.4"}, ["4-inch x 6-inch", "4 x 6 in"]),
    ],
)
def test_a_size_is_one_term_in_any_language(expected, spellings):
    assert [sizes_in(f"thing {spelling}") for spelling in spellings] == [expected] * len(spellings)


@pytest.mark.parametrize(
    "pairs",
    [
        [
            ("索尼WH-1000XM5无线降噪耳机黑色", "【新品】索尼 无线降噪耳机 WH1000XM5 黑色"),
            ("索尼WH-1000XM5无线降噪耳机白色", "索尼 WH1000XM5 白色 无线耳机"),
            ("小米电饭煲4升家用", "小米 家用电饭煲 4L"),
        ],
        [
            (
                "象印ステンレスボトル水筒480mlブラック",
                "象印 水筒 ステンレスボトル ブラック ４８０ｍｌ",
            ),
            ("象印ステンレスボトル水筒600mlブラック", "象印 水筒 ステンレスボトル 0.6L ブラック"),
            ("伊藤園おーいお茶緑茶525ml×24本", "おーいお茶 緑茶 伊藤園 525ml 24本入"),
        ],
        [
            ("Πλυντήριο ρούχων Πήγασος 7kg", "ΠΗΓΑΣΟΣ ΠΛΥΝΤΗΡΙΟ ΡΟΥΧΩΝ 7 ΚΙΛΑ"),
            ("Πλυντήριο ρούχων Πήγασος 9kg", "ΠΗΓΑΣΟΣ ΠΛΥΝΤΗΡΙΟ ΡΟΥΧΩΝ 9 ΚΙΛΑ"),
            ("Ψυγείο Όλυμπος λευκό", "ΟΛΥΜΠΟΣ ΨΥΓΕΙΟ ΛΕΥΚΟ"),
        ],
    ],
    ids=["Chinese", "Japanese", "Greek"],
)
def test_other_scripts_match(tmp_path, pairs):
    rows = [(seller, title) for pair in pairs for seller, title in zip("ab", pair, strict=True)]
    assert groups_of(of_offers(tmp_path, rows)) == [{"1", "2"}, {"3", "4"}, {"5", "6"}]


def test_a_size_or_a_pack_that_nobody_else_has_is_a_variant_and_no_match(tmp_path):
    name = "Quellbrunn Mineralwasser Classic Glasflasche"
    rows = [("a", f"{name} 0,75 l"), ("b", f"{name} 750ml"), ("c", f"{name} 1,5 l")]
    rows += [("d", f"{name} 12 x 0,75 l"), ("a", "Rabe Astsäge")]
    results = of_offers(tmp_path, rows)
    assert groups_of(results) == [{"1", "2"}, {"3"}, {"4"}, {"5"}]
    assert results.products.table["family"].fillna(0).tolist() == [1, 1, 1, 0]


def test_words_that_part_one_sellers_offers_part_other_sellers_too(tmp_path):
    """No list has these colours: they are Finnish."""
    lone = [("b", "Kurki retkeily termospullo musta"), ("c", "Kurki retkeily termospullo sininen")]
    things = ["Varis paistinpannu", "Tikka pyyhe", "Lokki reppu", "Haukka lamppu"]
    neutral = [("a", f"{thing} {n}") for thing in things for n in ("iso", "pieni")]
    telling = [("a", f"{thing} {n}") for thing in things for n in ("musta", "sininen")]
    assert {"1", "2"} in groups_of(of_offers(tmp_path, lone + neutral))
    results = of_offers(tmp_path, lone + telling)
    assert {"1"} in groups_of(results)
    assert ["Words that part variants", "musta or sininen"] in results.lessons().to_numpy().tolist()


def test_small_steps_make_no_chain(tmp_path):
    words = [a + b for a in ("kelp", "moss", "fern", "reed") for b in ("wood", "stone", "field")]
    rows = [(f"shop {n}", " ".join(words[n : n + 4])) for n in range(9)]
    assert not any({"1", "9"} <= group for group in groups_of(of_offers(tmp_path, rows)))


@pytest.mark.parametrize(("sellers", "repeats"), [(12, False), (3, True)])
def test_whether_sellers_repeat_is_estimated(tmp_path, sellers, repeats):
    offers = market.offers(900, 12, 4)
    offers["seller"] = offers["seller"].str[5:].astype(int) % sellers
    offers.drop(columns="product").to_csv(tmp_path / "offers.csv", index=False)
    results = trained(tmp_path, [tmp_path / "offers.csv"])
    table = results.products.table
    assert (table["offers"] > table["sellers"]).any() == repeats
    assert adjusted_rand_score(offers["product"], results.products.number_of) > 0.88


def test_a_row_that_a_seller_has_twice_is_one_product(tmp_path):
    rows = [("a", "Crow saw", "5"), ("a", "crow saw", "5"), ("b", "Gull hose", "7")]
    assert groups_of(of_offers(tmp_path, rows)) == [{"1", "2"}, {"3"}]


def test_a_barcode_needs_no_words_and_two_barcodes_part_like_names(tmp_path):
    rows = [("a", "Highlighter", "4006381333931"), ("b", "Textmarker gelb", "04006381333931")]
    rows += [("a", "Crow saw", "5012345678900"), ("b", "Crow saw pro", "4012345678901")]
    results = of_offers(tmp_path, rows, ("seller", "title", "ean"))
    assert groups_of(results) == [{"1", "2"}, {"3"}, {"4"}]


def test_a_cards_parts_add_up_to_its_chance_and_its_differing_words_are_marked(tmp_path):
    rows = [("a", "Crow saw ZQ-5500 30 cm"), ("b", "crow saw zq 5500 300mm bargain")]
    rows += [("c", "Crow saw ZQ5500 30cm"), ("d", "Gull hose")]
    review = (results := of_offers(tmp_path, rows)).review
    card = review.card(row_of(results, "1"))
    assert [word for offer in card.offers for word, mark in offer.words if mark != "same"] == [
        "bargain"
    ]
    for offer in card.offers:
        assert list(offer.parts) == list(PARTS)
        odds = np.exp(sum(offer.parts.values()))
        assert review.certainty[offer.row] == pytest.approx(odds / (1 + odds))


def test_verdicts_are_obeyed_in_turn():
    def after(*verdicts):
        said = [Verdict(action, np.array(a), np.array(b, int)) for action, a, b in verdicts]
        return obeying(np.array([0, 0, 0, 3, 3, 5]), said).tolist()

    assert after(("split", [0], [1, 2])) == [0, 1, 1, 3, 3, 5]
    assert after(("merge", [1], [4])) == [0, 0, 0, 0, 0, 5]
    assert after(("merge", [1], [4]), ("split", [4], [0, 1, 2, 3])) == [0, 0, 0, 0, 4, 5]
    # These were decided on other groups than the present ones.
    assert after(("merge", [0, 1, 3], [5])) == [0, 0, 0, 0, 4, 0]
    assert after(("confirm", [0, 1, 5], [2])) == [0, 0, 2, 3, 3, 0]


def test_neighbouring_models_sizes_and_colours_stay_apart_in_a_small_file(tmp_path):
    ranges = [
        ("Apple iPhone 15 128GB", "Apple iPhone 15 Pro 128GB", "Apple iPhone 14 128GB"),
        ("Samsung Galaxy S24 128GB", "Samsung Galaxy S24+ 128GB", "Samsung Galaxy S23 128GB"),
        ("Heron Trefoil Hoodie M", "Heron Trefoil Hoodie S", "Heron Trefoil Hoodie XXL"),
        ("Crow Espresso EC685 Black", "Crow Espresso EC685 Red", "Crow Espresso EC685 Silver"),
    ]
    rows = [row for titles in ranges for row in zip("abc", titles, strict=True)]
    rows += [("d", "Galaxy S24 Plus 128 GB Samsung"), ("d", "Crow Espresso EC685 schwarz")]
    groups = [group for group in groups_of(of_offers(tmp_path, rows)) if len(group) > 1]
    assert groups == [{"10", "14"}, {"5", "13"}]


def test_a_rare_second_listing_is_in_doubt(tmp_path):
    rows = [("a", "Crow drill GS-1215"), ("b", "Crow drill GS1215"), ("b", "Crow drill GS1215 NEU")]
    rows += [(seller, f"{bird} {bird[::-1]}") for seller in "ab" for bird in ("gull", "swan")]
    results = of_offers(tmp_path, rows, repeats="no")
    assert {"3"} in groups_of(results)
    assert results.review.queue["is_doubtful"].sum() == 1
    assert [offer.row for offer in results.review.card(0).neighbour] == [2]

"""The price table, its currencies, its workbook and next month's changes."""

import numpy as np
import pandas as pd
import pytest

import core
from tests import fixtures
from tests.tasks.match.sellers import of_offers, seller_files, trained
from tests.tasks.match.tables import files_of, named

SAW, HOSE = "Crow pruning saw ZQ-5500", "Gull garden hose GH-2000"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prices")
    return trained(folder, seller_files(folder))


def rows(table, *columns):
    return table[list(columns)].astype(object).where(table.notna(), None).to_numpy().tolist()


def test_each_product_has_every_sellers_price_the_cheapest_and_our_rank(results):
    wide = results.prices.wide()
    assert rows(wide, "ours", "woo", "feed", "german", "cheapest_seller", "our_rank", "gap") == [
        [30, 29, None, 33, "woo", 2, 0.0345],
        [32, 31, None, None, "woo", 2, 0.0323],
        [6, None, 6.5, None, "ours", 1, -0.0769],
        [10, None, 9, None, "feed", 2, 0.1111],
        [20, 22, 21, None, "ours", 1, -0.0476],
        [None, 15, None, 14.5, "german", None, None],
        [None, None, None, 1025, "german", None, None],
    ]
    assert wide["title"][0] == "Heron jug kettle Black"
    assert results.prices.only_theirs()["cheapest"].tolist() == [14.5, 1025]


def test_our_standing_is_counted_by_brand_and_category(results):
    columns = "cheapest", "in between", "dearest", "median_gap"
    assert rows(results.prices.standings("brand"), "brand", *columns) == [
        ["Heron", 0, 1, 1, 0.0334],
        ["Robin", 1, 0, 1, 0.0171],
        ["Crow", 1, 0, 0, -0.0476],
    ]
    assert results.prices.standings("category")["category"].tolist() == [
        "Kitchen",
        "Pantry",
        "Garden",
    ]


def test_only_a_family_whose_amounts_differ_has_prices_per_unit(results):
    assert rows(results.prices.families, "unit", "our_price_per_unit", "cheapest_per_unit") == [
        *[["", None, None]] * 2,
        ["l", 12, 12],
        ["l", 10, 9],
    ]


def test_the_workbook_and_the_csv_have_what_the_page_is_given(results, tmp_path):
    results.export(tmp_path / "prices.xlsx", "products")
    results.export(tmp_path / "offers.csv", "products")
    book = pd.read_excel(tmp_path / "prices.xlsx", None)
    names = "Offers, Prices, By brand, By category, Only they sell, Families, Notes"
    assert ", ".join(book) == names
    figures = "product", "our_price", "our_rank", "cheapest", "ours", "woo", "feed", "german"
    assert rows(book["Prices"], *figures) == rows(results.prices.wide(), *figures)
    offers = pd.read_csv(tmp_path / "offers.csv", dtype=str)
    assert rows(offers.head(3), "id", "seller", "product") == [
        ["K1", "ours", "1"],
        ["8", "woo", "1"],
        ["d1", "german", "1"],
    ]


def test_prices_in_two_currencies_are_never_compared(tmp_path):
    offers = [("us", SAW, "20,00 €"), ("uk", SAW, "£10.00"), ("fr", SAW, "25 EUR")]
    offers += [("uk", HOSE, "£8"), ("fr", HOSE, "7 €"), ("ie", HOSE, "9 €"), ("x", HOSE, "1")]
    results = of_offers(tmp_path, offers, ours="US")
    columns = "currency", "cheapest", "prices_compared", "our_rank", "uk (GBP)"
    assert rows(results.prices.wide(), *columns) == [["EUR", 20, 2, 1, 10], ["EUR", 7, 2, None, 8]]
    assert "x name no currency: not compared" in " ".join(results.prices.notes())

    results.change_prices(currency="EUR", ours="uk")
    assert rows(results.prices.wide(), "currency", "cheapest", "our_rank") == [
        ["GBP", 10, None],
        ["GBP", 8, None],
    ]


@pytest.mark.parametrize(("theirs", "compared"), [("21 EUR", 2), ("3200 JPY", 1)])
def test_unmarked_prices_take_the_only_currency_unless_they_are_unlike_it(
    tmp_path, theirs, compared
):
    results = of_offers(tmp_path, [("a", SAW, "20"), ("b", SAW, theirs)], ours="a")
    assert results.prices.table["prices_compared"].tolist() == [compared]


def test_equal_prices_share_a_rank_and_a_seller_counts_once(tmp_path):
    offers = [("a", SAW, "20"), ("b", SAW, "20"), ("c", SAW, "18"), ("c", f"{SAW} sale", "17")]
    table = of_offers(tmp_path, offers, ours="b", repeats="yes").prices.table
    assert rows(table, "cheapest", "our_rank", "prices_compared") == [[17, 2, 3]]


def test_offers_without_prices_or_sellers_named_like_our_columns_still_export(tmp_path):
    for offers in ([("a", SAW), ("b", SAW)], [("cheapest", SAW, "3"), ("=1+1", SAW, "4")]):
        results = of_offers(tmp_path, offers, ours=offers[0][0])
        results.export(tmp_path / "prices.xlsx", "products")
        assert results.report()
    assert list(pd.read_excel(tmp_path / "prices.xlsx", "Prices"))[-2:] == ["cheapest (2)", "=1+1"]


def test_next_months_files_say_what_is_new_gone_and_repriced(tmp_path):
    def month(name, *lists):
        return [
            fixtures.write_csv(tmp_path / f"{seller}-{name}.csv", [("title", "price"), *offers])
            for seller, offers in zip(("ours", "north", "south"), lists, strict=True)
        ]

    saw, hose, clock = (SAW, "20"), (HOSE, "9"), ("Swan wall clock", "15")
    trained(tmp_path, month("march", [saw], [saw, hose], [clock, saw]))
    files = month("april", [saw], [hose, (SAW, "18"), clock], [clock])
    april = trained(tmp_path, files, from_run=tmp_path / "run-0")
    expected = [
        ["repriced", "north-april", SAW, 20, 18, -0.1, 1],
        ["new", "north-april", clock[0], None, 15, None, 3],
        ["gone", "south-april", SAW, 20, None, None, None],
    ]
    columns = "change", "seller", "title", "old_price", "price", "by", "product"
    assert rows(april.changes, *columns) == expected
    again = trained(tmp_path, files, from_run=tmp_path / "run-1")
    again.export(tmp_path / "prices.xlsx", None)
    assert rows(pd.read_excel(tmp_path / "prices.xlsx", "Changes"), *columns) == expected


def test_two_catalogues_have_a_price_table_too(tmp_path):
    results = trained(tmp_path, seller_files(tmp_path)[::2])
    assert results.key == "self-taught"
    np.testing.assert_array_equal(results.prices.wide()["feed"], [np.nan, np.nan, 6.5, 9, 21])


def test_a_run_groups_other_files_without_training(results, tmp_path):
    found = core.open_run(results.journal.path.parent).apply(seller_files(tmp_path)[1:])
    assert found.groupby("product")["id"].agg(set).tolist()[:3] == [
        {"8", "d1"},
        {"9"},
        {"10", "g3"},
    ]


def test_one_countrys_dollar_is_not_anothers(tmp_path):
    offers = [("a", SAW, "$99"), ("b", SAW, "$95"), ("c", SAW, "130 CAD")]
    assert of_offers(tmp_path, offers, ours="a").prices.table["prices_compared"].tolist() == [2]


@pytest.mark.parametrize(
    ("packs", "amounts", "unit"),
    [
        (["10 pcs 55 g", "30 pcs 165 g"], [0.055, 0.165], "kg"),
        (["60 l 20 pcs", "60 l 40 pcs"], [20, 40], "piece"),
        (["40 tabs", "80 tabs"], [40, 80], "piece"),
        (["330 ml", "6 x 330 ml"], [0.33, 1.98], "l"),
        (["1,5 l", "6er Pack 0,33 l"], [1.5, 1.98], "l"),
    ],
)
def test_a_packs_amount_is_read_beside_its_variants(tmp_path, packs, amounts, unit):
    offers = [("a", f"Robin Oro Classic {pack}", "5") for pack in packs] + [("b", SAW, "9")]
    found = of_offers(tmp_path, offers).prices.families
    assert rows(found, "amount", "unit") == [[amount, unit] for amount in amounts]


def test_sellers_with_the_same_titles_keep_their_prices_and_decisions_under_new_names(tmp_path):
    def files(*names):
        prices = {"ours": "20", "north": "21", "south": "25"}
        lists = ([("title", "price"), (SAW, prices[name.split("-")[0]])] for name in names)
        return list(map(fixtures.write_csv, (tmp_path / f"{name}.csv" for name in names), lists))

    trained(tmp_path, files("ours", "north", "south")).decide("split", 1)
    later = files("ours-april", "south-april", "north-april")
    april = trained(tmp_path, later, from_run=tmp_path / "run-0")
    assert april.changes.empty
    assert april.products.number_of.tolist() == [1, 1, 2]


def test_nobody_in_a_folder_is_taken_for_us(tmp_path):
    (folder := tmp_path / "lists").mkdir()
    seller_files(folder)
    assert trained(tmp_path, [folder]).prices.ours is None
    assert trained(tmp_path, [folder], options={"ours": "ours.csv"}).prices.ours == "ours"


def test_two_tables_sizes_that_conflict_are_one_product_only_by_a_decision(tmp_path):
    ours, theirs = ([SAW, f"Swan chisel {size} mm"] for size in (12, 18))
    files = files_of(tmp_path, *named(ours, theirs))
    results = trained(tmp_path, files)
    assert results.linkage.to_review["is_match"].iloc[0] == 1
    assert len(results.products.table) == 3
    results.linkage.record(1, 1, True)
    assert len(results.products.table) == 2


def test_a_run_on_many_sellers_has_a_map_and_matches_two_tables(results, tmp_path):
    assert len(results.points().order) == 15
    pairs = core.open_run(results.journal.path.parent).apply(seller_files(tmp_path)[::2])
    assert pairs.query("is_match == 1")["right_id"].sort_values().tolist() == ["g1", "g2", "g3"]

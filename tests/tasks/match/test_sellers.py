"""Reading many sellers' offers: shops' exports, feeds and a column of sellers."""

import random

import pandas as pd
import pytest

from core.errors import InputError
from core.tasks.match.records.offers import offers_of
from core.tasks.spec import Need
from tests import fixtures
from tests.tasks.match.sellers import FEED, PRODUCTS, groups_of, seller_files, trained


def offers_in(*files, **values):
    offers = offers_of(fixtures.read("match", *files, values=values).tables)
    columns = {"seller": offers.seller_names, "id": offers.ids, "title": offers.titles}
    found = pd.DataFrame(columns | {"price": offers.prices, "currency": offers.currencies})
    return found[~offers.is_blank].to_numpy().tolist()


def test_each_shops_export_gives_its_variants_with_their_parents_title(tmp_path):
    assert offers_in(*seller_files(tmp_path)) == [
        ["ours", "K1", "Heron jug kettle Black", 30, ""],
        ["ours", "K2", "Heron jug kettle White", 32, ""],
        ["ours", "O1", "Robin olive oil 500 ml", 6, ""],
        ["ours", "O2", "Robin olive oil 1 l", 10, ""],
        ["ours", "S1", "Crow pruning saw ZQ-5500", 20, ""],
        ["woo", "8", "Jug kettle by Heron Black", 29, ""],
        ["woo", "9", "Jug kettle by Heron White", 31, ""],
        ["woo", "10", "Pruning saw ZQ5500", 22, ""],
        ["woo", "11", "Swan wall clock", 15, ""],
        ["feed", "g1", "Robin Olive Oil 0,5 Liter", 6.5, "EUR"],
        ["feed", "g2", "Robin Olive Oil 1000ml", 9, "EUR"],
        ["feed", "g3", "CROW ZQ 5500 pruning saw", 21, "EUR"],
        ["german", "d1", "Heron jug kettle, black", 33, "EUR"],
        ["german", "d2", "Swan wall clock silent", 14.5, "EUR"],
        ["german", "d3", "Gull garden hose 20 m", 1025, "EUR"],
    ]


def test_four_files_become_products_and_families(tmp_path):
    results = trained(tmp_path, seller_files(tmp_path))
    assert groups_of(results) == sorted(PRODUCTS, key=sorted)
    families = results.products.listing().groupby("family")["id"].agg(set).tolist()
    assert families == [PRODUCTS[0] | PRODUCTS[1], PRODUCTS[2] | PRODUCTS[3]]


def test_a_merchant_feed_reads_alike_as_rss_atom_and_tsv(tmp_path):
    names = "id", "title", "price", "sale_price", "item_group_id", "size"
    rows = [
        ("a", "Bär & Co shirt", "9.50 CHF", "", "s", "S"),
        ("b", "", "9.50 CHF", "8 CHF", "s", "M"),
    ]
    items = [
        "".join(f"<g:{n}><![CDATA[{cell}]]></g:{n}>" for n, cell in zip(names, row, strict=True))
        for row in rows
    ]
    atom = '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0">'
    texts = {
        "shop.xml": FEED.format("".join(f"<item>{item}</item>" for item in items)),
        "shop.txt": atom + "".join(f"<entry>{item}</entry>" for item in items) + "</feed>",
        "shop.tsv": "\n".join(map("\t".join, [names, *rows])),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-8")
        assert offers_in(tmp_path / name) == [
            ["shop", "a", "Bär & Co shirt S", 9.5, "CHF"],
            ["shop", "b", "Bär & Co shirt M", 8, "CHF"],
        ]


def test_a_feed_cannot_read_another_file_and_a_broken_one_is_refused_by_line(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden")
    items = "<item><id>a</id><title>Saw &x;</title></item><item><id>b</id><title>Axe</title></item>"
    declared = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]>\n<rss'
    (feed := tmp_path / "feed.xml").write_text(FEED.format(items).replace("<rss", declared))
    assert "hidden" not in str(offers_in(feed))
    feed.write_text(FEED.format("\n<item><title>Salt & pepper</title></item>"))
    with pytest.raises(InputError, match="line 3 is not valid XML"):
        offers_in(feed)


@pytest.mark.parametrize("name", ["Seller", "shop_name", "Händler", "STORE", "店舗"])
def test_the_column_of_sellers_is_guessed_and_ids_need_only_differ_within_one(tmp_path, name):
    rows = [
        ("1", "saw", "North"),
        ("2", "axe", "north "),
        ("1", "saw", "South"),
        ("2", "awl", "South"),
    ]
    file = fixtures.write_csv(tmp_path / "offers.csv", [("sku", "title", name), *rows])
    assert [row[:2] for row in offers_in(file)] == [
        ["North", "1"],
        ["North", "2"],
        ["South", "1"],
        ["South", "2"],
    ]
    assert Need.SELLERS in fixtures.read("match", file).met_needs
    for values in ({"seller_column": "none"}, {"relation": "one-to-one"}, {"price_factor": 2}):
        assert Need.PAIRS in fixtures.read("match", file, values=values).met_needs


def test_a_shops_vendor_column_is_its_brands(tmp_path):
    assert not fixtures.read("match", seller_files(tmp_path)[0]).tables.has_sellers


@pytest.mark.data
@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("name", ["apparel", "home-and-garden", "jewelery"])
def test_a_shopify_export_matches_its_reworded_copy_and_no_sibling(
    public_data, tmp_path, name, copies
):
    export = public_data / "exports" / "shopify" / f"{name}.csv"
    given = pd.read_csv(export, dtype=str, na_filter=False)
    given.index = (given.index + 1).astype(str)
    titles = given.groupby("Handle")["Title"].transform("first")
    variants = given["Option1 Value"][given["Variant Price"] != ""].replace("Default Title", "")
    files, rng = [export], random.Random(0)
    for number in range(copies):
        rows = [("id", "name")]
        for row, option in variants.items():
            words = rng.sample(titles[row].split(), len(titles[row].split()))
            rows.append((row, f"{option} / {' '.join(words).upper()} {['new', 'sale'][number]}"))
        files.append(fixtures.write_csv(tmp_path / f"rival {number}.csv", rows))

    listing = trained(tmp_path, files).products.listing()
    ours = listing[listing["seller"] == name].set_index("id")["title"]
    assert list(ours.index) == list(variants.index)
    for row, title in ours.items():
        assert title.startswith(titles[row])
        assert variants[row].casefold() in title.casefold()
    assert (listing.groupby("product")["id"].nunique() == 1).all()
    assert (listing["product"].value_counts() == 1 + copies).all()


def test_an_unreadable_price_is_named_and_an_unknown_currency_stays_its_own(tmp_path):
    rows = [("a", "saw", "5 to 7", "EUR"), ("b", "saw", "6", "Dinar"), ("a", "axe", "n/a", "EUR")]
    file = fixtures.write_csv(tmp_path / "x.csv", [("seller", "title", "price", "currency"), *rows])
    said = ["x.csv: 1 price cannot be read as one amount: “5 to 7”."]
    assert fixtures.read("match", file).notices.warnings == said
    assert [row[-1] for row in offers_in(file)] == ["EUR", "DINAR", "EUR"]


@pytest.mark.parametrize(
    ("cells", "prices", "currency"),
    [
        (["98,-", "1.199,-"], [98, 1199], ""),
        (["98 €", "1.199 €"], [98, 1199], "EUR"),
        (["0.98", "1.199"], [0.98, 1.199], ""),
        (["117,00 €*", "1.100,00 € inkl. 19% MwSt."], [117, 1100], "EUR"),
        (["£80 inc VAT", "from £1,080.50"], [80, 1080.5], "GBP"),
        (["80,00 TTC", "1 080,50 TTC"], [80, 1080.5], ""),
    ],
)
def test_prices_are_read_as_shops_write_them(tmp_path, cells, prices, currency):
    file = fixtures.write_csv(
        tmp_path / "x.csv", [("title", "price"), *zip("ab", cells, strict=True)]
    )
    assert [row[3:] for row in offers_in(file)] == [[price, currency] for price in prices]


@pytest.mark.parametrize(
    "columns",
    [
        {"EK-Preis": "5", "VK-Preis": "9"},
        {"Prix HT": "7,50", "Prix TTC": "9"},
        {"Cena netto": "7", "Cena brutto": "9"},
        {"Cena promocyjna": "9", "Cena": "12"},
        {"Datum, an dem Angebotspreis beginnt": "", "Angebotspreis": "9", "Regulärer Preis": "12"},
        {
            "price": "9",
            "sale_price": "5",
            "sale_price_effective_date": "2020-01-01T00:00Z/2020-01-09",
        },
        {"price": "12", "sale_price": "9", "sale_price_effective_date": "2020-01-01/2999-01-01"},
    ],
)
def test_the_price_is_what_a_customer_pays_today(tmp_path, columns):
    rows = [("title", *columns), ("saw", *columns.values()), ("axe", *columns.values())]
    assert [row[3] for row in offers_in(fixtures.write_csv(tmp_path / "x.csv", rows))] == [9, 9]

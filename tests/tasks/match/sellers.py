"""Four sellers' files, each in its own format, and runs on such files."""

import pandas as pd

import core
from core.runs.run import StoredRun
from core.tasks.match.results import MatchResults
from tests import fixtures

SHOPIFY = [
    ["Handle", "Title", "Vendor", "Type", "Option1 Name", "Option1 Value", "Variant SKU"],
    ["kettle", "Heron jug kettle", "Heron", "Kitchen", "Colour", "Black", "K1"],
    ["kettle", "", "", "", "", "White", "K2"],
    ["kettle", "", "", "", "", "", ""],
    ["oil", "Robin olive oil", "Robin", "Pantry", "Size", "500 ml", "O1"],
    ["oil", "", "", "", "", "1 l", "O2"],
    ["saw", "Crow pruning saw ZQ-5500", "Crow", "Garden", "Title", "Default Title", "S1"],
]
_PRICES = "Variant Price", "30.00", "32.00", "", "6.00", "10.00", "20.00"
_PICTURES = "Image Src", "a.jpg", "", "b.jpg", "", "", ""

WOOCOMMERCE = [
    ["ID", "Type", "SKU", "Name", "Sale price", "Regular price", "Brands", "Parent"],
    ["7", "variable", "", "Jug kettle by Heron", "", "", "Heron", ""],
    ["8", "variation", "", "", "", "29.00", "", "id:7"],
    ["9", "variation", "", "", "31.00", "35.00", "", "id:7"],
    ["10", "simple", "", "Pruning saw ZQ5500", "", "22.00", "Crow", ""],
    ["11", "simple", "", "Swan wall clock", "", "15.00", "Swan", ""],
]
_ATTRIBUTES = "Attribute 1 value(s)", "Black, White", "Black", "White", "", ""

_ITEMS = [
    ("g1", "Robin Olive Oil 0,5 Liter", "6.50 EUR"),
    ("g2", "Robin Olive Oil 1000ml", "9.00 EUR"),
    ("g3", "CROW ZQ 5500 pruning saw", "21.00 EUR"),
]
FEED = (
    '<?xml version="1.0"?>\n<rss xmlns:g="http://base.google.com/ns/1.0" version="2.0"><channel>'
    "<title>A shop</title>{}</channel></rss>"
)
_ITEM = "<item><g:id>{}</g:id><title>{}</title><g:price>{}</g:price></item>"

WORKBOOK = [
    ["Artikelnummer", "Bezeichnung", "Preis (EUR)"],
    ["d1", "Heron jug kettle, black", "33,00"],
    ["d2", "Swan wall clock silent", "14,50"],
    ["d3", "Gull garden hose 20 m", "1.025,00"],
]

# The ids of each product's offers.
PRODUCTS = [
    {"K1", "8", "d1"},
    {"K2", "9"},
    {"O1", "g1"},
    {"O2", "g2"},
    {"S1", "10", "g3"},
    {"11", "d2"},
    {"d3"},
]


def seller_files(folder):
    ours = [[*row, *added] for row, *added in zip(SHOPIFY, _PRICES, _PICTURES, strict=True)]
    woo = [[*row, added] for row, added in zip(WOOCOMMERCE, _ATTRIBUTES, strict=True)]
    feed, workbook = folder / "feed.xml", folder / "german.xlsx"
    feed.write_text(FEED.format("".join(_ITEM.format(*item) for item in _ITEMS)))
    pd.DataFrame(WORKBOOK[1:], columns=WORKBOOK[0]).to_excel(workbook, index=False)
    tables = (("ours.csv", ours), ("woo.csv", woo))
    return [*(fixtures.write_csv(folder / name, rows) for name, rows in tables), feed, workbook]


def trained(folder, files, **arguments):
    out = folder / f"run-{len(list(folder.glob('run-*')))}"
    core.train("match", files, out=out, **arguments)
    return StoredRun(out).results_as(MatchResults)


def of_offers(folder, rows, header=("seller", "title", "price"), **options):
    """Train on one table, whose ids are the rows' numbers from 1."""
    header = header[: len(rows[0])]
    file = fixtures.write_csv(folder / "offers.csv", [header, *rows])
    return trained(folder, [file], options={"seller_column": "seller"} | options)


def groups_of(results):
    listing = results.products.listing()
    return sorted((set(ids) for _, ids in listing.groupby("product")["id"]), key=sorted)


def row_of(results, offer):
    return int(results.products.offers.ids.eq(offer).idxmax())

"""Barcodes, sizes, prices and shop exports, as they are really written."""

import numpy as np
import pytest

from core.tasks.match.features.comparison import compare_pairs
from core.tasks.match.features.reasons import reasons
from core.tasks.match.records.parsing import parse_records
from tests import fixtures
from tests.tasks.match.tables import files_of, matches_of, tables_of, titled, trained_on

FIRST = np.array([[0, 0]])


def with_barcodes(folder, ours, theirs, name="barcode"):
    return tables_of(folder, *([["name", name], ["Heron", cell]] for cell in (ours, theirs)))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("0306406152", "9780306406157"),
        ("306406152", "978-0-306-40615-7"),
        ("ISBN-10: 0-8044-2957-x", "ISBN 9780804429573"),
        ("04252614", "042100005264"),
        ("4252614", "0042100005264"),
        ("425261", "42100005264"),
        ("01234531", "012300000451"),
        ("01234543", "012340000053"),
        ("01234565", "012345000065"),
        ("1000000168", "001000000168"),  # It also passes for an ISBN-10.
    ],
)
def test_one_barcode_in_its_short_and_long_forms(tmp_path, ours, theirs):
    assert reasons(with_barcodes(tmp_path, ours, theirs), FIRST)[0].startswith("Same barcode")


@pytest.mark.parametrize(
    ("ours", "theirs"), [("0306406152", "9780804429573"), ("120003", "120004")]
)
def test_other_barcodes_still_differ(tmp_path, ours, theirs):
    assert reasons(with_barcodes(tmp_path, ours, theirs), FIRST)[0].startswith("Different barcodes")


def test_an_isbn_is_found_in_a_title(tmp_path):
    tables = titled(tmp_path, ["Herons, ISBN 0-306-40615-2"], ["Herons (978-0-306-40615-7)"])
    assert reasons(tables, FIRST)[0].startswith("Same barcode")


@pytest.mark.parametrize(
    ("ours", "theirs", "conflicts"),
    [
        *((f"{amount} lb", "2.5 lb", False) for amount in ("2½", "2 ½", "2 1/2", "2-1/2", "2.50")),
        *((f"{half} gallon", "64 fl oz", False) for half in ("½", "1⁄2", "¹/₂", "half a", ".5")),
        ("1/10 oz", "0.1 oz", False),
        ("size 10½", "size 10.5", False),
        ("2½ lb", "2¼ lb", True),
        ("½ gallon", "12 gallon", True),
        ("12 inch", "500 g", False),
        ("12 inch", "12 V, 500 g", False),
        ("12 MP", "18 V, 500 g", False),
        ("12 inch", "14 inch, 500 g", True),
        ("12 inch, mark 2", "500 g, mark 3", True),
    ],
)
def test_numbers_conflict_only_when_like_measures_differ(tmp_path, ours, theirs, conflicts):
    reason = reasons(titled(tmp_path, [f"almonds {ours}"], [f"almonds {theirs}"]), FIRST)[0]
    assert ("conflict" in reason) == conflicts, reason


def test_one_number_of_two_measures_is_no_agreement(tmp_path):
    features = compare_pairs(titled(tmp_path, ["fan 12 inch"], ["fan 12 V"]), FIRST).features
    assert features["shared numbers"][0] == 0


def prices(folder, header, cells, **values):
    rows = [["name", *header], *([f"pan {n}", *row] for n, row in enumerate(cells))]
    tables = fixtures.read("match", *files_of(folder, rows), values=values).tables
    return parse_records(tables).left.prices.tolist()


@pytest.mark.parametrize(
    "header",
    [
        ("Sale price", "Regular price"),
        ("special_price", "price"),
        ("Angebotspreis", "Regulärer Preis"),
        ("Our price", "List price"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_price_is_the_sale_price_where_there_is_one(tmp_path, header, order):
    cells = [row[::order] for row in [("", 10), (15, 20), ("", 30), ("", 40), (0, 50)]]
    assert prices(tmp_path, header[::order], cells) == [10, 15, 30, 40, 50]


@pytest.mark.parametrize("other", ["Compare at price", "Shipping price", "Refill price"])
def test_another_sparse_amount_is_no_sale_price(tmp_path, other):
    cells = [("", 10), (25 if "Compare" in other else 5, 20), ("", 30)]
    assert prices(tmp_path, (other, "Variant price"), cells) == [10, 20, 30]


def test_a_chosen_price_column_is_used_alone(tmp_path):
    cells = [("", 10), (15, 20), ("", 30)]
    found = prices(tmp_path, ("Sale price", "Regular price"), cells, left_price="Regular price")
    assert found == [10, 20, 30]


@pytest.mark.parametrize("repeats_the_title", [False, True])
def test_rows_of_pictures_are_set_aside_and_variants_are_no_duplicates(tmp_path, repeats_the_title):
    rows = [
        ["Handle", "Title", "Option1 Value", "Variant SKU", "Variant Price", "Image Src"],
        ["anchor", "Leather anchor bracelet for men", "Gold", "A1", "69", "1.jpg"],
        ["anchor", "", "Silver", "A2", "69", "2.jpg"],
        ["anchor", "Leather anchor bracelet for men" * repeats_the_title, "", "", "", "3.jpg"],
        ["moon", "Moon charm necklace", "Default Title", "M1", "47", "4.jpg"],
        ["moon", "Moon charm necklace" * repeats_the_title, "", "", "", "5.jpg"],
        ["moon-copy", "Moon charm necklace", "Default Title", "M2", "47", "4.jpg"],
    ]
    data = fixtures.read("match", *(files := files_of(tmp_path, rows)))
    linkage = trained_on(tmp_path, files).linkage
    assert matches_of(linkage) == [(3, 5)]
    assert (data.counts["rows set aside"], data.guesses["left_id"]) == (2, "Variant SKU")
    assert "0.csv: set aside 2 rows with only a picture." in data.notices.notes
    assert sorted(linkage.unmatched("left")["left"]) == [0, 1]


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "aside"), [("jewelery", 18), ("apparel", 0), ("home-and-garden", 0)]
)
def test_real_shopify_exports_have_no_duplicates(tmp_path, public_data, name, aside):
    linkage = trained_on(tmp_path, [public_data / f"exports/shopify/{name}.csv"]).linkage
    assert (matches_of(linkage), linkage.tables.left.is_blank.sum()) == ([], aside)

import numpy as np
import pytest

from core.tasks.match.features.alignment import FOUND, align
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.comparison import compare_pairs
from core.tasks.match.features.reasons import reasons
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.quantities import compare_sizes, read_quantities
from tests.tasks.match.tables import tables_of, titled

FIRST = np.array([[0, 0]])


@pytest.mark.parametrize(
    ("ours", "theirs", "conflicts"),
    [
        ("water 24-pack", "water 32-pack", True),
        ("water, pack of 24", "water 24 ct", False),
        ("milk 1 gallon", "milk 48 oz", True),
        ("milk 1 gallon", "milk 128 fl. oz", False),
        ("cola 6 x 330ml", "cola 0,33 l 6er", False),
        ("cola 6 x 330ml", "cola 12x330 ml", True),
        ("pipe 1/2 in", 'pipe 0.5"', False),
        ("flour 1.5kg", "flour 1,500 g", False),
        ("3 in 1 printer", "printer 12 in", False),
        ("kettle 1.7L", "kettle", False),
    ],
)
def test_sizes_conflict_only_when_they_differ_in_one_unit(ours, theirs, conflicts):
    assert bool(compare_sizes(read_quantities(ours), read_quantities(theirs)).conflict) == conflicts


@pytest.mark.parametrize(
    ("ours", "theirs", "is_found"),
    [
        ("PS-LX350H", "pslx350h", True),
        ("pslx350h", "PS LX 350 H", True),
        ("KX-1000", "kx1000bk", True),
        ("KX-1000", "KX-10000", False),
        ("KX-1000", "KX-1001", False),
        ("blk", "black", True),
        ("café", "CAFE", True),
        ("16GB", "16 gb", True),
        ("16GB", "32GB", False),
    ],
)
def test_words_align_however_they_are_written(tmp_path, ours, theirs, is_found):
    left, _ = align(titled(tmp_path, [f"heron {ours}"], [f"{theirs} heron"]), FIRST)
    assert (left.best[1] >= FOUND) == is_found


def test_prices_are_read_by_each_columns_convention_and_from_titles(tmp_path):
    left = [["name", "price"], ["pan", "$1,299.00"], ["pot $12.50", ""], ["lid", "0"]]
    right = [["name", "cost"], ["pan", "1.299,00 €"], ["pot", "12,5"]]
    parsed = parse_records(tables_of(tmp_path, left, right))
    np.testing.assert_array_equal(parsed.left.prices, [1299, 12.5, np.nan])
    assert (parsed.right.prices.tolist(), parsed.left.headlines[1].strip()) == ([1299, 12.5], "pot")


def test_values_in_the_wrong_column_give_the_same_evidence(tmp_path):
    header, theirs = ["name", "brand", "mpn"], ["Drill", "Heron", "KX1000"]
    features = [
        compare_pairs(tables_of(tmp_path, [header, ours], [header, theirs]), FIRST).features.iloc[0]
        for ours in (["Drill", "Heron", "KX-1000"], ["Drill Heron KX-1000", "", ""])
    ]
    assert features[0].to_dict() == pytest.approx(features[1].to_dict())
    assert features[0]["same code"] == features[0]["same brand"] == 1


def test_html_is_read_as_its_text_and_kept_in_the_original(tmp_path):
    cell = "<p>Nuts &amp; <b>bolts</b></p><ul><li>M4</li><li>M5</li></ul>"
    rows = [["name", "description"], ["kit", cell], ["saw", "a < b"]]
    records = tables_of(tmp_path, rows).left
    assert [" ".join(text.split()) for text in records.details] == ["Nuts & bolts M4 M5", "a < b"]
    assert records.original["description"][0] == cell


def test_a_reason_names_the_code_and_the_conflict(tmp_path):
    tables = titled(tmp_path, ["Heron water KX-1000 24-pack"], ["heron water kx1000 32-pack"])
    reason = reasons(tables, FIRST)[0]
    assert reason.startswith("Pack size conflict: 24-pack against 32-pack; same code KX-1000")


def test_rows_that_share_one_word_get_a_bounded_number_of_candidates(tmp_path):
    titles = [f"widget {number}" for number in range(5000)]
    pairs = candidates_of(titled(tmp_path, titles, titles))
    assert len(pairs) <= 14 * 5000
    assert (pairs[:, 0] == pairs[:, 1]).sum() == 5000

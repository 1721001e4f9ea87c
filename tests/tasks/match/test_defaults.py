"""The answers that matching gives with no settings, on tables of several shapes."""

import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import core
from core.tasks.match.features.reasons import reasons
from core.tasks.match.resolution.groups import group_table
from tests import fixtures
from tests.tasks.match.tables import files_of, matched, matches_of, named, titled, trained_on

pytestmark = pytest.mark.slow

SAMPLES = Path(core.__file__).parent / "samples" / "data"
COLOURS, SIZES = "black white red blue green grey navy pink".split(), "XS S M L XL".split()
SELLING_WORDS = "new boxed cordless compact genuine offer with warranty free delivery sale".split()


def offers(products=30, most=16, seed=0):
    """Rows of a title, a shop and a product, in random order. Each shop has words of its own."""
    rng, rows = random.Random(seed), []
    styles = [rng.sample(SELLING_WORDS, 2) for _ in range(most)]
    for product in range(products):
        brand, kind = rng.choice(fixtures.TOPICS["birds"]), rng.choice(fixtures.TOPICS["tools"])
        code = "".join(rng.choices("kqxzvw", k=3)) + str(rng.randint(1000, 9999))
        for shop in rng.sample(range(most), rng.randint(1, most)):
            extras = rng.sample(SELLING_WORDS, rng.randint(0, 2))
            words = [brand, kind, code, *styles[shop], *extras]
            rows.append((" ".join(dict.fromkeys(words)), f"shop {shop}", product))
    return rng.sample(rows, len(rows))


def table_of(rows, columns=2):
    return [["title", "shop"][:columns], *(row[:columns] for row in rows)]


def same_products(left, right):
    return {(a, b) for a, x in enumerate(left) for b, y in enumerate(right) if x[2] == y[2]}


def f1(found, truth):
    return 2 * len(set(found) & set(truth)) / (len(found) + len(truth))


def groups_of(linkage):
    table = group_table(linkage.pairs, linkage.tables.left)
    return sorted(sorted(rows) for _, rows in table.groupby("group")["row"])


def shop_sample():
    """Both tables as lists of rows, and the pairs of rows that match."""
    left, right, truth = (
        pd.read_csv(SAMPLES / f"{name}.csv", dtype=str, na_filter=False)
        for name in ("shop", "supplier", "matches")
    )
    rows = (pd.Index(t[c]).get_indexer(truth[c]) for t, c in zip((left, right), truth, strict=True))
    tables = ([list(table), *table.to_numpy().tolist()] for table in (left, right))
    return *tables, {(int(a), int(b)) for a, b in zip(*rows, strict=True)}


@pytest.mark.parametrize("columns", [1, 2])
def test_one_tables_groups_are_as_large_as_its_products(tmp_path, columns):
    rows = offers()
    linkage = matched(tmp_path, table_of(rows, columns))
    truth = {(a, b) for a, b in same_products(rows, rows) if a < b}
    grouped = [pair for group in groups_of(linkage) for pair in combinations(group, 2)]
    assert f1(grouped, truth) > 0.97
    assert f1(matches_of(linkage), truth) > 0.97


def test_two_tables_of_offers_are_not_forced_into_pairs(tmp_path):
    rows = offers()
    left, right = rows[::2], rows[1::2]
    linkage = matched(tmp_path, table_of(left, 1), table_of(right, 1))
    assert linkage.policy.relation == "many-to-many"
    assert f1(matches_of(linkage), same_products(left, right)) > 0.97


def test_a_catalogue_takes_all_the_offers_of_each_product(tmp_path):
    rows = offers(most=8)
    left = list({row[2]: row for row in rows}.values())
    right = [row for row in rows if row not in left]
    linkage = matched(tmp_path, table_of(left, 1), table_of(right, 1))
    assert linkage.policy.relation == "one-to-many"
    assert f1(matches_of(linkage), same_products(left, right)) > 0.97


def test_one_shop_listing_like_titles_is_a_sign_of_different_products(tmp_path):
    like = ["puffin trowel jj7007 steel", "puffin trowel jj7007 steel mini handle"]
    rows = offers()
    for shops, are_grouped in ((["shop 1", "shop 2"], True), (["shop 1", "shop 1"], False)):
        linkage = matched(tmp_path, table_of([*zip(like, shops, strict=True), *rows]))
        assert ((0, 1) in matches_of(linkage)) == are_grouped


def test_a_run_on_offers_groups_a_new_table_and_heeds_a_no(tmp_path):
    first, rows = files_of(tmp_path, table_of(offers()), table_of(offers(seed=1))), offers(seed=1)
    run = core.train("match", first[0], out=tmp_path / "run")
    found = run.apply(first[1]).query("is_match == 1")[["left_id", "right_id"]].astype(int) - 1
    truth = {(a, b) for a, b in same_products(rows, rows) if a < b}
    assert f1(list(map(tuple, found.to_numpy())), truth) > 0.97

    results = trained_on(tmp_path, first[:1])
    a, b, *_ = max(groups_of(results.linkage), key=len)
    results.linkage.record(a, b, False)
    assert not any({a, b} <= set(group) for group in groups_of(results.linkage))


@pytest.mark.parametrize(
    ("endings", "groups"), [("new boxed genuine sale offer", 12), ("XS S M L XL", 0)]
)
def test_rows_of_one_code_are_one_product_unless_they_name_options(tmp_path, endings, groups):
    titles = [f"Heron work jacket KX-{n}00 {e}" for n in range(10, 22) for e in endings.split()]
    expected = [list(range(5 * n, 5 * n + 5)) for n in range(groups)]
    assert groups_of(matched(tmp_path, *named(titles))) == expected


def test_a_catalogue_of_variants_is_not_taken_for_offers(tmp_path):
    titles = [
        f"{bird} brushed organic cotton weekend shirt {fit} {cloth} {shade}"
        for bird in fixtures.TOPICS["birds"][:4]
        for fit in ("slim", "relaxed")
        for cloth in ("twill", "poplin")
        for shade in ("ochre", "sage", "rust")
    ]
    assert matches_of(matched(tmp_path, *named(titles))) == []


def sparse_labels(folder, left, right):
    """A label for one match and for two non-matches of each of some left records."""
    rng, pairs, taken = random.Random(0), [], set()
    for a, b in sorted(same_products(left, right)):
        if not {("left", a), ("right", b)} & taken:
            taken |= {("left", a), ("right", b)}
            others = [n for n, row in enumerate(right) if row[2] != left[a][2]]
            pairs += [(a + 1, b + 1, 1), *((a + 1, n + 1, 0) for n in rng.sample(others, 2))]
    return fixtures.write_csv(folder / "labels.csv", [("left", "right", "label"), *pairs])


def test_sparse_labels_are_no_proof_that_a_record_has_one_partner(tmp_path):
    rows = offers(45)
    left, right = rows[::2], rows[1::2]
    files = files_of(tmp_path, table_of(left, 1), table_of(right, 1))
    labels = [sparse_labels(tmp_path, left, right)]
    linkage = trained_on(tmp_path, files, labels).linkage
    assert linkage.metrics["f1"] > 0.95
    assert f1(matches_of(linkage), same_products(left, right)) > 0.95


def test_the_relation_is_the_one_that_validates_best(tmp_path):
    """The tables show one partner each, and only the labels know of a second."""
    left, right, _ = fixtures.product_files(tmp_path)
    lines = right.read_text().splitlines()
    again = [line.replace("R", "S", 1) for line in lines[1:3]]
    right.write_text("\n".join([*lines, *again]))
    yes = [(f"{n:04}", f"R{n}", 1) for n in range(12)] + [("0000", "S0", 1), ("0001", "S1", 1)]
    rows = [("sku", "ref", "label"), *yes, *((f"{n:04}", f"R{n + 1}", 0) for n in range(12))]
    valid = fixtures.write_csv(tmp_path / "valid.csv", rows)
    run = core.train("match", [left, right], valid=valid, out=tmp_path / "run")
    assert run.manifest["metrics"]["self-taught"]["f1"] == 1
    assert run.manifest["tuned"]["self-taught"]["relation"] == "one-to-many"


@pytest.mark.data
def test_watches_are_matched_under_the_defaults(tmp_path, public_data):
    folder = public_data / "matching" / "wdc-watches"
    files = [folder / "tableA.csv", folder / "tableB.csv"]
    assert trained_on(tmp_path, files, [folder / "train.csv"]).linkage.metrics["f1"] > 0.75


def test_a_poor_matcher_is_said_to_be_unfit(tmp_path):
    rows = offers(45)
    left, right = rows[::2], rows[1::2]
    files = files_of(tmp_path, table_of(left, 1), table_of(right, 1))
    results = trained_on(tmp_path, files, [sparse_labels(tmp_path, left, right)])
    results.change_policy(relation="one-to-one")
    assert results.linkage.metrics["f1"] < 0.5

    assert results.unfit().startswith("self-taught is not fit to use")
    assert "many-to-many" in results.unfit()
    results.change_policy(relation="many-to-many")
    assert results.unfit() is None


def test_the_expected_precision_is_a_range_that_holds_the_true_one(tmp_path):
    files = [SAMPLES / "shop.csv", SAMPLES / "supplier.csv"]
    linkage = trained_on(tmp_path, files, [SAMPLES / "matches.csv"]).linkage
    found, truth = set(matches_of(linkage)), shop_sample()[2]
    low, high = linkage.intervals()["precision"]
    assert 0.7 < low < len(found & truth) / len(found) <= high
    assert low < 0.95


@pytest.mark.parametrize("slip", [True, False])
def test_one_slip_among_twenty_decisions_affects_one_pair_and_is_queried(tmp_path, slip):
    left, right, truth = shop_sample()
    files = files_of(tmp_path, left, right)
    first = trained_on(tmp_path, files)
    pairs = first.linkage.pairs
    pairs = pairs.assign(is_true=pd.MultiIndex.from_frame(pairs[["left", "right"]]).isin(truth))
    doubtful = pairs.query("needs_review == 1").head(19)
    for a, b, is_true in doubtful[["left", "right", "is_true"]].itertuples(index=False):
        first.linkage.record(a, b, is_true)
    careful = trained_on(tmp_path, files, earlier=first).linkage

    rest = pairs[~pairs["left"].isin(doubtful["left"]) & ~pairs["right"].isin(doubtful["right"])]
    wrong = rest[~rest["is_true"] & (rest["score"] < 0.025)] if slip else rest[rest["is_true"]]
    a, b = map(int, wrong[["left", "right"]].iloc[0])
    first.linkage.record(a, b, slip)
    later = trained_on(tmp_path, files, earlier=first).linkage

    def elsewhere(table):
        table = table[(table["left"] != a) & (table["right"] != b)]
        return table.set_index(["left", "right"])["score"]

    before, after = elsewhere(careful.pairs).align(elsewhere(later.pairs), fill_value=0)
    assert (before - after).abs().max() < 0.02
    assert ((a, b) in matches_of(later)) == slip
    assert later.likely_errors[["left", "right"]].to_numpy().tolist() == [[a, b]]


ESCORT = "Escort Passport 9500I Radar And Laser Detector - 9500I"
ESCORTS = ["Escort Passport 9500ix Radar/Laser Detector", "Escort new radar gps powered - 9500I"]


@pytest.mark.parametrize("others", [0, 170])
@pytest.mark.parametrize("codes", [("9500I", "9500ix"), ("KX-1000", "KX-1000B"), ("450D", "450DX")])
def test_an_exact_code_beats_a_like_one_with_more_words_in_common(tmp_path, codes, others):
    left, right = ([row[1] for row in table[1 : 1 + others]] for table in shop_sample()[:2])
    ours, *theirs = (
        t.replace("9500I", codes[0]).replace("9500ix", codes[1]) for t in [ESCORT, *ESCORTS]
    )
    found = matches_of(matched(tmp_path, *named([ours, *left], [*theirs, *right])))
    assert [pair for pair in found if pair[0] == 0] == [(0, 1)]


def test_a_reason_names_the_codes_that_differ(tmp_path):
    reason = reasons(titled(tmp_path, [ESCORT], ESCORTS), np.array([[0, 0]]))[0]
    assert "9500I against 9500ix" in reason


@pytest.mark.parametrize("names", [("C#", "C++"), ("S21", "S21+"), ("A+", "A+++")])
def test_a_sign_tells_two_names_apart(tmp_path, names):
    titles = [f"Heron {name} pocket handbook" for name in names]
    assert matches_of(matched(tmp_path, *named(titles))) == []
    linkage = matched(tmp_path, *named(titles[:1], [titles[1], f"{titles[0]} paperback"]))
    assert matches_of(linkage) == [(0, 1)]


@pytest.mark.parametrize(
    ("copies", "others"), [(10, 0), pytest.param(3_000, 0, marks=pytest.mark.slow), (30, 170)]
)
def test_identical_titles_are_one_group(tmp_path, copies, others):
    titles = ["Heron cordless drill"] * copies + [row[1] for row in shop_sample()[0][1:][:others]]
    assert groups_of(matched(tmp_path, *named(titles)))[0] == list(range(copies))


def test_copies_of_an_offer_stay_in_its_products_group(tmp_path):
    rows = offers()
    rows = [rows[0]] * 30 + rows
    expected = [n for n, row in enumerate(rows) if row[2] == rows[0][2]]
    assert groups_of(matched(tmp_path, table_of(rows)))[0] == expected


def test_one_products_many_offers_are_a_group_within_a_catalogue(tmp_path):
    listings = [row[0] for row in offers(1, seed=5)]
    assert len(listings) > 8
    titles = listings + [row[1] for row in shop_sample()[0][1:]]
    assert groups_of(matched(tmp_path, *named(titles)))[0] == list(range(len(listings)))


@pytest.mark.parametrize(
    ("count", "names"),
    [(10, ("extra {}",) * 2), (30, ("extra {}",) * 2), (10, ("part {} colour", "part {} size"))],
)
def test_a_column_that_tells_nothing_gets_no_weight(tmp_path, count, names):
    *tables, _ = shop_sample()
    rng, header = random.Random(0), [names[n % 2].format(n) for n in range(count)]
    padded = [
        [table[0] + header]
        + [row + [rng.choice((COLOURS, SIZES)[n % 2]) for n in range(count)] for row in table[1:]]
        for table in tables
    ]
    assert matches_of(matched(tmp_path, *padded)) == matches_of(matched(tmp_path, *tables))


def test_a_column_that_tells_records_apart_keeps_its_weight(tmp_path):
    towns = [f"{bird}ton" for bird in fixtures.TOPICS["birds"]]
    rows = [(f"{a} {b} stores", towns[n % 8]) for n, (a, b) in enumerate(combinations(COLOURS, 2))]
    rows += [("corner shop", town) for town in towns]
    table = [("name", "town"), *rows]
    assert matches_of(matched(tmp_path, table, table)) == [(n, n) for n in range(len(rows))]

import pandas as pd
import pytest

import core
from core.tasks.match.metrics import with_gains
from core.tasks.match.review.exports import with_ids, with_titles
from tests import fixtures
from tests.tasks.match.tables import matched, matches_of, named, pairs_in, trained_on

COLUMNS = ["left_id", "right_id", "score", "is_match", "needs_review"]


def rows_in(path):
    return [line.split(",") for line in path.read_text().splitlines()]


def test_without_labels_the_export_has_each_match_and_both_records(tmp_path):
    run = core.train("match", fixtures.product_files(tmp_path)[:2], out=tmp_path / "run")
    run.export(tmp_path / "matches.csv")
    table = pd.read_csv(tmp_path / "matches.csv", dtype=str)
    assert run.manifest["models"] == ["self-taught"]
    assert list(table.columns[:7]) == [*COLUMNS, "left_sku", "left_title"]
    matches = table[table["is_match"] == "1"]
    found = set(zip(matches["left_id"], matches["right_id"], strict=True))
    assert found == {(f"{n:04}", f"R{n}") for n in range(60)}


def test_tables_with_other_column_names_and_no_ids_are_matched_by_row_number(tmp_path):
    left = [["Wares"], ["Swan chisel 12 mm"], ["Heron drill"]]
    right = [["Artikel"], ["drill, HERON"]]
    linkage = matched(tmp_path, left, right)
    listed = with_ids(linkage.pairs, linkage.tables).query("is_match == 1")
    assert listed[["left_id", "right_id"]].to_numpy().tolist() == [["2", "1"]]


def test_a_barcode_matches_with_and_without_its_leading_zero(tmp_path):
    left = [["name", "ean"], ["Tissues", "0036000291452"], ["Soap", "4006381333931"]]
    right = [["item", "upc"], ["Soap", "5901234123457"], ["KLX FCL 2PLY", "36000291452"]]
    assert pairs_in(matched(tmp_path, left, right).matched) == [(0, 1)]


@pytest.mark.parametrize("sizes", [("24-pack", "32-pack"), ("1 gallon", "48 oz")])
def test_a_size_conflict_is_shown_and_never_accepted_automatically(tmp_path, sizes):
    linkage = matched(tmp_path, *named(*([f"Heron spring water {size}"] for size in sizes)))
    assert linkage.matched.empty
    assert f"conflict: {sizes[0]} against {sizes[1]}" in linkage.pairs["reason"].iloc[0]


@pytest.mark.parametrize("shared", [0, 4])
def test_tables_with_little_overlap_get_few_matches_and_a_review_queue(tmp_path, shared):
    left, right = map(rows_in, fixtures.product_files(tmp_path, 400)[:2])
    linkage = matched(tmp_path, left[:201], right[:1] + right[201 - shared :])
    assert matches_of(linkage) == [(200 - shared + n, n) for n in range(shared)]
    assert 0 < len(linkage.to_review) <= 25


def test_tables_with_nothing_in_common_leave_every_record_unmatched(tmp_path):
    linkage = matched(tmp_path, *named(["pan", "pot"], ["xyz"]))
    assert [len(linkage.unmatched(s)) for s in ("left", "right")] == [2, 1]


def test_the_data_suggests_that_a_record_has_several_partners(tmp_path):
    left, right = map(rows_in, fixtures.product_files(tmp_path)[:2])
    offers = right + [[f"{ref}b", f"new {name}", cost] for ref, name, cost in right[1:]]
    linkage = matched(tmp_path, left, offers)
    assert (linkage.policy.relation, len(matches_of(linkage))) == ("one-to-many", 120)
    assert len(matches_of(matched(tmp_path, left, offers, relation="one-to-one"))) == 60


def test_one_table_is_searched_for_its_own_duplicates(tmp_path):
    titles = ["Heron drill KX-100", "Swan chisel", "heron drill kx100", "Crow saw"]
    titles += ["HERON Drill KX 100"]
    path = fixtures.write_csv(tmp_path / "t.csv", named(titles)[0])
    run = core.train("match", path, out=tmp_path / "run")
    assert run.apply(path)["is_match"].sum() == 3
    run.export(tmp_path / "groups.xlsx")
    sheets = pd.read_excel(tmp_path / "groups.xlsx", None, engine="openpyxl")
    assert sheets["Groups"]["name"].tolist() == titles[::2]
    assert sorted(sheets["Unmatched"]["name"]) == ["Crow saw", "Swan chisel"]


def test_variants_in_one_table_are_not_taken_for_duplicates(tmp_path):
    endings = ["AA, pack of 24", "AAA, pack of 24", "AA, pack of 12"]
    titles = [f"Heron alkaline batteries {ending}" for ending in endings]
    titles += [f"Swan velvet cushion 45 cm, {colour}" for colour in ("ochre", "navy")]
    assert matches_of(matched(tmp_path, *named(titles))) == []


def test_the_order_of_the_rows_changes_no_match(tmp_path):
    left, right = map(rows_in, fixtures.product_files(tmp_path)[:2])
    linkage = matched(tmp_path, left[:40], right[:1] + right[:20:-1])
    assert matches_of(linkage) == [(n, 59 - n) for n in range(20, 39)]


def test_labels_that_are_all_yes_are_usable(tmp_path):
    rows = [("sku", "ref"), *((f"{n:04}", f"R{n}") for n in range(40))]
    labels = fixtures.write_csv(tmp_path / "yes.csv", rows)
    linkage = trained_on(tmp_path, fixtures.product_files(tmp_path)[:2], [labels]).linkage
    assert (linkage.metrics["f1"], len(matches_of(linkage))) == (1, 60)


@pytest.mark.parametrize("model", [model["key"] for model in core.models("match")])
def test_labelled_pairs_scored_again_give_the_reported_counts(runs, model):
    run = runs["match"]
    pairs = run.folder.parent / "pairs.csv"
    applied, truth = run.apply(pairs, model=model), pd.read_csv(pairs)["label"]
    reported = run.manifest["test_metrics"][model]
    assert list(applied.columns) == ["sku", "ref", "label", *COLUMNS]
    assert (applied["is_match"] & truth).sum() == reported["true_positives"] > 0
    assert (applied["is_match"] > truth).sum() == reported["false_positives"]


def test_a_training_label_never_forces_a_test_pair(tmp_path):
    left, right, _ = fixtures.product_files(tmp_path)
    rows = [("sku", "ref", "label"), ("0001", "R2", 1), ("0003", "R3", 0), ("0005", "R5", 1)]
    wrong = fixtures.write_csv(tmp_path / "wrong.csv", rows)
    run = core.train("match", [left, right], labels=wrong, test=wrong, out=tmp_path / "run")
    assert run.apply(wrong)["is_match"].tolist() == [0, 1, 1]
    assert run.manifest["test_metrics"]["self-taught"]["f1"] == 0.5


def test_the_leaderboard_gives_the_gain_over_magellan(runs):
    scores = {"magellan": {"f1": 0.6}, "nemo": {"f1": 0.9}}
    compared = with_gains(scores, "magellan")["nemo"]
    assert compared == pytest.approx({"f1": 0.9, "f1_gain": 0.3, "error_removed": 0.75})
    assert runs["match"].leaderboard()["f1_gain"].notna().all()


@pytest.mark.parametrize("model", ["self-taught", "boosted-trees", "nemo"])
def test_a_run_matches_two_new_tables(runs, tmp_path, model):
    table = runs["match"].apply(fixtures.product_files(tmp_path, 20, seed=1)[:2], model=model)
    matches = table[table["is_match"] == 1]
    gaps = matches["right_id"].str[1:].astype(int) - matches["left_id"].astype(int)
    assert gaps.tolist() == [0] * 20


def test_a_description_finds_its_records(runs):
    title = pd.read_csv(runs["match"].folder.parent / "shop.csv")["title"][7]
    assert [row[0] for row in runs["match"].ask(title)[:2]] == ["0007", "R7"]


@pytest.mark.parametrize(
    "endings",
    [
        ("50 bags", "100 bags"),
        ("size M", "size XL"),
        ("AA 8 pack", "AAA 8 pack"),
        ("500ml", "500ml case of 12"),
    ],
)
def test_what_may_be_two_variants_is_not_accepted_unseen(tmp_path, endings):
    sides = ([f"Heron finest house blend {ending}", "Swan chisel"] for ending in endings)
    assert pairs_in(matched(tmp_path, *named(*sides)).matched) == [(1, 1)]


@pytest.mark.parametrize("barcode", ["999999999999", "1234567890123"])
def test_a_placeholder_barcode_matches_nothing(tmp_path, barcode):
    tables = ([["name", "ean"], [name, barcode]] for name in ("Wool socks", "Car wax"))
    assert matches_of(matched(tmp_path, *tables)) == []


def test_a_title_is_shown_as_it_was_written(tmp_path):
    linkage = matched(tmp_path, *named(["pens <b>x</b>"], ["pens x"]))
    assert with_titles(linkage.pairs, linkage.tables)["left_title"][0] == "pens <b>x</b>"

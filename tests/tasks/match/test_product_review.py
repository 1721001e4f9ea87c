"""Splitting, merging and confirming products, and what later runs make of that."""

import pandas as pd
import pytest

import core
from benchmarks.match import market
from core.runs.retraining import retraining_request
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from tests import fixtures
from tests.tasks.match.sellers import PRODUCTS, groups_of, of_offers, row_of, seller_files, trained

DECIDED = sorted([{"K1", "8"}, {"d1"}, *PRODUCTS[1:5], {"11", "d2", "d3"}], key=sorted)


@pytest.fixture
def decided(tmp_path):
    results = trained(tmp_path, seller_files(tmp_path))
    results.decide("split", row_of(results, "d1"))
    results.decide("merge", row_of(results, "d3"), row_of(results, "11"))
    return results


def test_decisions_show_at_once_are_made_once_and_can_be_undone(decided):
    decided.decide("split", row_of(decided, "d1"))
    decided.decide("merge", row_of(decided, "d3"), row_of(decided, "d2"))
    assert (groups_of(decided), decided.decisions) == (DECIDED, 2)
    assert decided.prices.table["sellers"].tolist() == [2, 2, 2, 2, 3, 2, 1]
    assert decided.undo() == (row_of(decided, "d3"), "Took back merging “Gull garden hose 20 m”.")
    decided.undo()
    assert groups_of(decided) == sorted(PRODUCTS, key=sorted)


def test_decisions_follow_their_offers_into_renamed_and_reordered_files(decided, tmp_path):
    (later := tmp_path / "april").mkdir()
    *files, german = seller_files(later)
    pd.read_excel(german, dtype=str)[::-1].to_csv(later / "berlin.csv", index=False)
    files = [files[0], later / "berlin.csv", *files[1:]]
    assert groups_of(trained(later, files, from_run=tmp_path / "run-0")) == DECIDED


def test_training_again_from_the_page_reads_the_same_files(decided, tmp_path):
    request = retraining_request(StoredRun(tmp_path / "run-0"), decided, Workspace.local(), {})
    again = trained(tmp_path, request.inputs.files, from_run=tmp_path / "run-0")
    assert groups_of(again) == DECIDED
    assert again.changes is None
    pd.testing.assert_frame_equal(again.prices.wide(), decided.prices.wide())


def test_splits_teach_which_words_part_other_products(tmp_path):
    things = "Varis paistinpannu", "Tikka pyyhe", "Lokki reppu", "Haukka lamppu", "Kurki termos"
    rows = [
        (seller, f"{thing} {thing[::-1]} {colour}")
        for thing in things
        for seller, colour in (("a", "musta"), ("b", "sininen"))
    ]
    results = of_offers(tmp_path, rows)
    assert len(groups_of(results)) == 5
    for offer in "13":
        results.decide("split", row_of(results, offer))
    assert len(groups_of(results)) == 7
    later = trained(tmp_path, [tmp_path / "offers.csv"], from_run=tmp_path / "run-0")
    assert len(groups_of(later)) == 10


def test_the_queue_finds_mistakes_and_never_asks_a_settled_question(tmp_path):
    offers = market.offers(600, 6, 3).drop(columns="price")
    offers.drop(columns="product").to_csv(tmp_path / "offers.csv", index=False)
    results, truth = trained(tmp_path, [tmp_path / "offers.csv"]), offers["product"].to_numpy()

    def is_wrong(row):
        return set(results.review.rows_with(row)) != set((truth == truth[row]).nonzero()[0])

    usual = sum(map(is_wrong, results.products.table["row"])) / len(results.products.table)
    first = results.review.next_rows([], 10)
    assert sum(map(is_wrong, first)) / 10 > 3 * usual > 0
    card = results.review.card(first[0])
    results.decide("confirm", first[0], card.neighbour[0].row if card.neighbour else None)
    assert first[0] not in results.review.next_rows([], 5)
    assert first[1] not in results.review.next_rows([first[1]], 1000)


def test_one_table_of_sellers_still_gives_and_takes_pairs(tmp_path):
    rows = [
        ("a", "Crow saw ZQ-5500"),
        ("b", "crow saw zq5500"),
        ("c", "Crow ZQ 5500"),
        ("a", "Gull"),
    ]
    of_offers(tmp_path, rows)
    run = core.open_run(tmp_path / "run-0")
    run.export(tmp_path / "pairs.csv")
    pairs = pd.read_csv(tmp_path / "pairs.csv").query("is_match == 1")
    assert sorted(zip(pairs["left_id"], pairs["right_id"], strict=True)) == [(1, 2), (1, 3), (2, 3)]
    asked = fixtures.write_csv(tmp_path / "asked.csv", [("left_id", "right_id"), (3, 1), (4, 1)])
    assert run.apply(asked)["is_match"].tolist() == [1, 0]
    assert run.apply(tmp_path / "offers.csv")["is_match"].sum() == 3

    run.export(book := tmp_path / "matches.xlsx")
    sheets = pd.read_excel(book, None, dtype=str)
    listed = pd.concat([sheets["Matches"], sheets["Review"]]).query("right_id == '3'")
    listed.assign(decision="no").to_excel(book, index=False)
    later = trained(tmp_path, [tmp_path / "offers.csv"], from_run=tmp_path / "run-0", labels=book)
    assert groups_of(later) == [{"1", "2"}, {"3"}, {"4"}]

import openpyxl
import pandas as pd
import pytest

import core
from core.errors import InputError, Notices
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.tasks.match.labels.gathering import exported_sheets, read_workbook
from core.tasks.match.review.exports import export_workbook, with_records
from core.tasks.match.review.reviewer import Reviewer
from tests import fixtures
from tests.tasks.match.tables import files_of, matches_of, named, pairs_in, trained_on

LEFT = [
    "Heron drill KX-1000",
    "Swan chisel 12 mm",
    "Crow saw ZQ-5500",
    "Robin kettle 1.7 l",
    "=1+1",
]
RIGHT = ["HERON DRILL KX1000", "Swan chisel 18 mm", "Crow saw ZQ5500", "Gull toaster"]


@pytest.fixture
def results(tmp_path):
    return trained_on(tmp_path, files_of(tmp_path, *named(LEFT, RIGHT)))


def filled_in(results, path, answers):
    """The exported workbook with answers by sheet and row, saved by another program."""
    export_workbook(results.linkage, path)
    book = openpyxl.load_workbook(path)
    for (sheet, row), answer in answers.items():
        book[sheet].cell(row, [cell.value for cell in book[sheet][1]].index("decision") + 1, answer)
    book.save(path)
    return path


def test_a_decision_overrides_the_model_until_it_is_undone(results):
    before = matches_of(results.linkage)
    results.linkage.record(0, 0, False)
    results.linkage.record(3, 3, True)
    assert set(matches_of(results.linkage)) == set(before) - {(0, 0)} | {(3, 3)} != set(before)
    for expected in [(3, 3), (0, 0)]:
        (reviewer := Reviewer("review")).undo(results.linkage)
        assert reviewer.on_screen == expected
    assert matches_of(results.linkage) == before


def test_a_line_cut_short_loses_no_other_decision(results):
    results.linkage.record(0, 0, False)
    with results.journal.path.open("a") as file:
        file.write('\n{"kind": "decis')
    results.linkage.record(3, 3, True)
    assert pairs_in(results.linkage.reviewed) == [(0, 0), (3, 3)]


def test_the_queue_opens_with_the_doubtful_pairs_and_drops_the_settled(results):
    assert pairs_in(results.review_queue().head(1)) == [(1, 1)]
    assert (1, 1) not in pairs_in(results.review_queue(skipped=[(1, 1)]))
    results.linkage.record(1, 1, False)
    assert (1, 1) not in pairs_in(results.review_queue())


def test_an_audit_counts_only_its_own_random_sample(tmp_path):
    results = trained_on(tmp_path, fixtures.product_files(tmp_path)[:2])
    results.linkage.record(5, 5, False)
    for answer in [True] * 9 + [False]:
        results.linkage.record(*pairs_in(results.audit().waiting.head(1))[0], answer, "audit")
    found = results.audit()
    assert (found.right, found.checked, len(found.waiting)) == (9, 10, 49)
    assert found.interval == pytest.approx((0.596, 0.982), abs=1e-3)


def test_a_threshold_or_rule_is_kept_and_moves_the_piles(results):
    results.change_policy(threshold=0.001)
    assert (1, 1) in matches_of(results.linkage)
    results.change_policy(numbers_must_agree=True)
    assert (1, 1) not in matches_of(results.linkage)
    assert results.linkage.policy.threshold == 0.001


def test_the_workbook_has_every_record_once_with_its_own_columns(results, tmp_path):
    path = filled_in(results, tmp_path / "book.xlsx", {})
    sheets = pd.read_excel(path, None, engine="openpyxl", dtype=str)
    assert list(sheets) == ["Matches", "Review", "Unmatched left", "Unmatched right"]
    for side, titles in (("left", LEFT), ("right", RIGHT)):
        paired = [*sheets["Matches"][f"{side}_name"], *sheets["Review"][f"{side}_name"]]
        assert sorted([*paired, *sheets[f"Unmatched {side}"]["name"]]) == sorted(titles)
    assert "Same code" in sheets["Matches"]["reason"][0]


def test_the_price_difference_is_right_less_left(tmp_path):
    tables = [[["name", "price"], ["Heron drill", price]] for price in ("$10.00", "8,50 €")]
    linkage = trained_on(tmp_path, files_of(tmp_path, *tables)).linkage
    assert with_records(linkage.pairs, linkage.tables)["price_difference"].tolist() == [-1.5]


def test_a_filled_in_workbook_follows_its_records_into_reordered_tables(results, tmp_path):
    path = filled_in(results, tmp_path / "book.xlsx", {("Review", 2): " Yes", ("Matches", 2): "N"})
    refused = pd.read_excel(path, engine="openpyxl")["left_id"][0] - 1
    later = trained_on(tmp_path, files_of(tmp_path, *named(LEFT[::-1], RIGHT)), labels=[path])
    decided = later.linkage.reviewed[["left", "right", "answer"]].to_numpy().tolist()
    assert decided == [[4 - refused, refused, False], [3, 1, True]]


def test_a_workbook_adds_only_what_is_new_and_names_what_is_unclear(results, tmp_path):
    def read(answers):
        sheets = exported_sheets(filled_in(results, tmp_path / "b.xlsx", answers))
        return read_workbook(sheets, results.tables, results.linkage.decisions, Notices())[0]

    assert read({}) == []
    with pytest.raises(InputError, match="Review: row 2 has the label “perhaps”"):
        read({("Review", 2): "perhaps"})
    results.linkage.record(0, 0, False)
    assert [decision.answer for decision in read({("Review", 2): 1})] == [True]


def test_next_months_run_keeps_decisions_and_rules_through_a_zip(tmp_path):
    def tables(price, left):
        rows = ([["name", "price"], *([title, price] for title in side)] for side in (left, RIGHT))
        return files_of(tmp_path, *rows)

    first = core.train("match", tables(10, LEFT), out=tmp_path / "first")
    results = StoredRun(first.folder).results()
    results.linkage.record(0, 0, False)
    results.change_policy(price_factor=3)
    first.export(tmp_path / "first.zip")
    workspace = Workspace.local()
    copy = workspace.run(workspace.import_run("first.zip", (tmp_path / "first.zip").read_bytes()))

    files = tables(12, ["Wren lamp", *LEFT])
    later = core.train("match", files, from_run=copy.folder, out=tmp_path / "later")
    linkage = StoredRun(later.folder).results().linkage
    assert (pairs_in(linkage.rejected), linkage.policy.price_factor) == ([(1, 0)], 3)
    refused = first.apply(files).query("left_id == '2' and right_id == '1'")
    assert refused["is_match"].tolist() == [0]


def test_decisions_teach_the_model_about_other_pairs(tmp_path):
    products = [f"{bird} {tool}" for bird in fixtures.TOPICS["birds"] for tool in ("saw", "drill")]
    files = files_of(tmp_path, *named(products, [f"{product} case" for product in products]))
    first = trained_on(tmp_path, files)
    assert len(matches_of(first.linkage)) == 16
    for row in range(8):
        first.linkage.record(row, row, False)
    assert len(matches_of(first.linkage)) == 8
    assert matches_of(trained_on(tmp_path, files, earlier=first).linkage) == []


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_workbooks_decision_stays_with_its_variant_when_ids_shift(tmp_path, has_ids):
    def files(sizes):
        rows = [
            ["sku", "name", "size"],
            *([f"A{n}", "Classic tee", s] for n, s in enumerate(sizes)),
        ]
        return files_of(tmp_path, [row[not has_ids :] for row in rows], *named(["Classic tee M"]))

    answers = {("Matches", 2): "no"}
    path = filled_in(trained_on(tmp_path, files("SML")), tmp_path / "book.xlsx", answers)
    later = trained_on(tmp_path, files(["XS", *"SML"]), labels=[path])
    assert pairs_in(later.linkage.reviewed) == [(2, 0)]

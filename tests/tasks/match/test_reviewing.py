"""Undoing and redoing, in the journal and on the way through a queue."""

import pytest

from core.data.journal import Journal, SettingsChange, ThresholdChange
from core.tasks.match.review.reviewer import Reviewer
from tests.tasks.match.tables import files_of, named, trained_on

TITLES = ["Heron drill KX-1000", "Swan chisel 12 mm", "Crow saw ZQ-5500"]


@pytest.fixture
def results(tmp_path):
    return trained_on(tmp_path, files_of(tmp_path, *named(TITLES, TITLES)))


def answers(results):
    return {row.left: row.answer for row in results.linkage.reviewed.itertuples()}


def test_any_kind_of_entry_is_undone_and_redone_in_order(tmp_path):
    def anything(entry):
        return True

    journal, kind = Journal(tmp_path / "journal.jsonl"), SettingsChange
    a, b = (SettingsChange(values={"name": name}) for name in "ab")
    journal.append([a, b, other := ThresholdChange(model="other", value=0.5)])
    for _ in range(2):
        journal.undo(journal.to_undo(kind, anything))
    assert (journal.read(kind), journal.read(ThresholdChange)) == ([], [other])
    assert [line.entry for line in journal.undone(kind)] == [b, a]
    assert journal.to_undo(kind, anything) is None
    journal.redo(journal.to_redo(kind, anything))
    assert (journal.read(kind), journal.to_redo(kind, anything).entry) == ([a], b)
    journal.append([a])
    assert journal.to_redo(kind, anything) is None


def test_the_audit_undoes_only_its_own_answers(results):
    results.linkage.record(0, 0, False)
    auditor = Reviewer("audit")
    assert not auditor.can_undo(results.linkage)
    auditor.undo(results.linkage)
    assert (answers(results), auditor.message) == ({0: False}, "")


def test_an_undo_says_what_it_took_back_and_leaves_the_answer_before(results):
    reviewer = Reviewer("review")
    for answer in (True, False):
        reviewer.answer(results.linkage, (1, 1), answer)
    reviewer.undo(results.linkage)
    assert answers(results) == {1: True}
    assert reviewer.message.startswith("Took back your no for “Swan chisel 12 mm”")
    reviewer.redo(results.linkage)
    assert answers(results) == {1: False}


def test_skips_and_answers_are_undone_last_first(results):
    reviewer, back = Reviewer("review"), []
    reviewer.skip(results.linkage, (0, 0))
    reviewer.answer(results.linkage, (1, 1), True)
    reviewer.skip(results.linkage, (2, 2))
    while reviewer.can_undo(results.linkage):
        reviewer.undo(results.linkage)
        back.append(reviewer.on_screen)
    assert back == [(2, 2), (1, 1), (0, 0)]


def test_an_answer_that_was_taken_back_by_a_later_entry_is_not_undone_again(results):
    for row, answer in ((0, True), (1, True), (1, None)):
        results.linkage.record(row, row, answer)
    Reviewer("review").undo(results.linkage)
    assert answers(results) == {}


def test_a_runs_figures_follow_its_decisions_and_rules(results):
    results.linkage.record(0, 0, False)
    results.linkage.record(1, 1, True)
    results.change_policy(price_factor=2)
    figures = results.summary()
    assert (figures["Matched"], figures["Rejected"]) == ("2", "1")
    assert figures["Prices within a factor of"] == "2"
    assert figures["Decisions that the model agrees with"] == "1 of 2"

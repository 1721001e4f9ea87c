"""Undoing and redoing, in the journal and on the way through a queue."""

import pytest

from core.data.journal import Journal
from core.tasks.match.figures import figures_of
from core.tasks.match.outcome import outcome_of
from core.tasks.match.reviewer import Reviewer
from tests.tasks.match.tables import files_of, named, trained_on

TITLES = ["Heron drill KX-1000", "Swan chisel 12 mm", "Crow saw ZQ-5500"]


@pytest.fixture
def trained(tmp_path):
    return trained_on(tmp_path, files_of(tmp_path, *named(TITLES, TITLES)))


def answers(trained):
    return {row.left: row.answer for row in outcome_of(trained).reviewed.itertuples()}


def test_any_kind_of_entry_is_undone_and_redone_in_order(tmp_path):
    def is_name(entry):
        return entry["kind"] == "name"

    journal = Journal(tmp_path / "journal.jsonl")
    a, b, other = {"kind": "name", "is": "a"}, {"kind": "name", "is": "b"}, {"kind": "other"}
    journal.append([a, b, other])
    for _ in range(2):
        journal.undo(journal.to_undo(is_name))
    assert (journal.entries(), journal.undone(), journal.to_undo(is_name)) == (
        [other],
        [b, a],
        None,
    )
    journal.redo(journal.to_redo(is_name))
    assert (journal.entries(), journal.to_redo(is_name).entry) == ([a, other], b)
    journal.append([a])
    assert journal.to_redo(is_name) is None


def test_the_audit_undoes_only_its_own_answers(trained):
    outcome_of(trained).record(0, 0, False)
    auditor = Reviewer("audit")
    assert not auditor.can_undo(outcome_of(trained))
    auditor.undo(outcome_of(trained))
    assert (answers(trained), auditor.report) == ({0: False}, "")


def test_an_undo_says_what_it_took_back_and_leaves_the_answer_before(trained):
    reviewer = Reviewer("review")
    for answer in (True, False):
        reviewer.answer(outcome_of(trained), (1, 1), answer)
    reviewer.undo(outcome_of(trained))
    assert answers(trained) == {1: True}
    assert reviewer.report.startswith("Took back your no for “Swan chisel 12 mm”")
    reviewer.redo(outcome_of(trained))
    assert answers(trained) == {1: False}


def test_skips_and_answers_are_undone_last_first(trained):
    reviewer, back = Reviewer("review"), []
    reviewer.skip(outcome_of(trained), (0, 0))
    reviewer.answer(outcome_of(trained), (1, 1), True)
    reviewer.skip(outcome_of(trained), (2, 2))
    while reviewer.can_undo(outcome_of(trained)):
        reviewer.undo(outcome_of(trained))
        back.append(reviewer.on_screen)
    assert back == [(2, 2), (1, 1), (0, 0)]


def test_an_answer_that_was_taken_back_by_a_later_entry_is_not_undone_again(trained):
    for row, answer in ((0, True), (1, True), (1, None)):
        outcome_of(trained).record(row, row, answer)
    Reviewer("review").undo(outcome_of(trained))
    assert answers(trained) == {}


def test_a_runs_figures_follow_its_decisions_and_rules(trained):
    outcome_of(trained).record(0, 0, False)
    outcome_of(trained).record(1, 1, True)
    outcome_of(trained).change(price_factor=2)
    figures = figures_of(outcome_of(trained))
    names = (
        "Matched",
        "Rejected",
        "Prices within a factor of",
        "Decisions that the model agrees with",
    )
    assert [figures[name] for name in names] == ["2", "1", "2", "1 of 2"]

from typing import Literal

import pytest

from core.data.journal import Annotation, Journal, SettingsChange, ThresholdChange


class Mark(Annotation, frozen=True):
    kind: Literal["mark"] = "mark"
    on: str
    value: int

    @property
    def subject(self):
        return self.on


@pytest.fixture
def journal(tmp_path):
    journal = Journal(tmp_path / "journal.jsonl")
    journal.append(Mark(on=on, value=n) for n, on in enumerate("aba"))
    return journal


def anything(entry):
    return True


def test_the_last_annotation_on_a_subject_counts(journal):
    assert [(mark.on, mark.value) for mark in journal.latest(Mark)] == [("b", 1), ("a", 2)]


def test_undo_uncovers_the_earlier_annotation_and_redo_covers_it(journal):
    journal.undo(journal.to_undo(Mark, anything))
    assert {mark.on: mark.value for mark in journal.latest(Mark)} == {"a": 0, "b": 1}
    journal.redo(journal.to_redo(Mark, anything))
    assert {mark.on: mark.value for mark in journal.latest(Mark)} == {"a": 2, "b": 1}
    assert journal.to_redo(Mark, anything) is None


def test_a_new_annotation_ends_redoing(journal):
    journal.undo(journal.to_undo(Mark, anything))
    journal.append([Mark(on="c", value=3)])
    assert journal.to_redo(Mark, anything) is None
    assert [line.entry.value for line in journal.undone(Mark)] == [2]


@pytest.mark.parametrize("line", ['{"kind": "mark", "on"', '{"kind": "mark"}', "[]", "7", "{}"])
def test_a_broken_line_costs_no_other(journal, line):
    with journal.path.open("a") as file:
        file.write(f"\n{line}")
    journal.append([Mark(on="c", value=3)])
    assert [mark.value for mark in journal.read(Mark)] == [0, 1, 2, 3]


def test_changed_settings_add_up(journal):
    changes = [SettingsChange(values={"a": 1, "b": 1}), SettingsChange(values={"b": 2})]
    journal.append([*changes, ThresholdChange(model="tfidf", value=0.4)])
    assert journal.settings() == {"a": 1, "b": 2, "threshold": 0.4}

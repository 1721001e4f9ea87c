"""Answering the queue, changing the classes, and the audit."""

import threading

import numpy as np
import pytest
from scipy.stats import binomtest

from core.errors import DownloadError, InputError
from core.runs.run import StoredRun
from core.tasks.classify.labelling import loop, model
from core.tasks.classify.labelling.audit import Accuracy
from core.tasks.classify.labelling.results import NO_LABEL
from tests.tasks.classify.labelling.topics import CLASSES, TRUTH, answer


def labelled(results):
    return results.classes().set_index("label")["labelled"].to_dict()


def test_descriptions_alone_label_every_row_and_give_no_score(run, results):
    frame = results.labelled().frame
    assert (frame["label"] == frame["text"].map(TRUTH)).mean() > 0.95
    assert set(frame["labelled_by"]) == {"model"}
    assert results.accuracy() is None
    assert run.manifest["metrics"] == {"self-training": {}}
    assert "accuracy" not in run.leaderboard()


def test_every_fifth_card_is_of_the_audit_and_shows_no_guess(results):
    cards = answer(results, 15)
    assert len({card.key for card in cards}) == 15
    assert [n for n, card in enumerate(cards, 1) if card.is_audit] == [5, 10, 15]
    for card in cards:
        assert "".join(piece for piece, _ in card.words) == card.text
        assert (card.guess is None) == card.is_audit == (not any(w for _, w in card.words))
    assert cards[4].choices == list(CLASSES)
    assert results.accuracy().texts == results.tally().audited == 3


def test_the_words_of_the_guessed_class_are_shaded_for_it(results):
    weights = dict(results.explain("the plum hammer", "fruit"))
    assert weights["plum"] > abs(weights["the"])
    assert weights["hammer"] < 0


def test_wrong_audit_answers_lower_the_score_and_teach_nothing(results):
    before = results.ask("plum robin saw").rows
    for card in [card for card in results.next_cards(100) if card.is_audit]:
        results.answer(card.key, next(name for name in CLASSES if name != TRUTH[card.text]))
    assert results.is_up_to_date()
    assert results.ask("plum robin saw").rows == before
    assert (results.accuracy().texts, results.accuracy().value) == (20, 0)


def test_no_fit_sees_a_text_of_the_audit(results, monkeypatch):
    seen, refitted = set(), model.SelfTraining.refitted

    def watched(self, x, keys, supervision):
        seen.update(keys, supervision.labels)
        return refitted(self, x, keys, supervision)

    monkeypatch.setattr(model.SelfTraining, "refitted", watched)
    audit = {card.key for card in results.next_cards(200) if card.is_audit}
    answer(results, 30)
    assert results.learning_curve()["labels"].tolist() == [0, 10, 20, 24]
    assert len(audit) == len(TRUTH) // 5 == len(TRUTH) - len(seen)
    assert not audit & seen


def test_an_answer_and_the_next_card_do_not_wait_for_the_fit(results, monkeypatch):
    may_fit, self_train = threading.Event(), model.self_train
    monkeypatch.setattr(model, "self_train", lambda *own: may_fit.wait(20) and self_train(*own))
    (first,) = results.next_cards()
    results.answer(first.key, TRUTH[first.text])
    assert results.next_cards()[0].key != first.key
    assert not results.is_up_to_date()
    may_fit.set()
    results.wait()
    assert results.is_up_to_date()


def test_a_fit_that_fails_in_the_background_is_reported(results, monkeypatch):
    def fail(*_):
        raise DownloadError("The encoder", "it could not be downloaded", "Try again.")

    monkeypatch.setattr(model, "self_train", fail)
    results.add_class("fish")
    for thread in (thread for thread in threading.enumerate() if thread.name == "labelling"):
        thread.join()
    with pytest.raises(InputError, match="downloaded"):
        results.is_up_to_date()
    results.undo()
    assert results.is_up_to_date()


def test_answers_overrule_misleading_names(train):
    swapped = dict(zip(CLASSES, np.roll(list(CLASSES.values()), 1).tolist(), strict=True))
    run = train(options={"classes": swapped, "reads_by": "words"})
    assert run.ask("plum grape lemon")[0][0] != "fruit"
    answer(StoredRun(run.folder).results(), 25)
    assert run.ask("plum grape lemon")[0][0] == "fruit"


def test_a_restart_and_an_undo_lead_to_the_same_model(run, results):
    answer(results, 7)
    expected = results.ask("plum robin").rows
    (card,) = answer(results, 1)
    assert results.ask("plum robin").rows != expected
    loop.loop_of.cache_clear()
    again = StoredRun(run.folder).results()
    assert again.undo().key == card.key
    assert again.ask("plum robin").rows == expected
    assert again.tally().labelled == 7


@pytest.mark.slow
def test_the_queue_ends_when_every_text_is_answered_or_skipped(results):
    cards = results.next_cards(1000)
    assert sorted(card.text for card in cards) == sorted(TRUTH)
    for card in cards:
        results.skip(card.key)
    assert results.next_cards() == []
    assert (results.tally().left, results.accuracy()) == (0, None)


def test_merging_and_renaming_keep_the_answers(results):
    answer(results, 20)
    before = labelled(results)
    results.merge_classes(["fruit", "birds"], "alive")
    results.rename_class("TOOLS", "kit")
    assert labelled(results) == {"alive": before["fruit"] + before["birds"], "kit": before["tools"]}
    assert results.accuracy().value == 1
    assert results.ask("heron").rows[0][0] == "alive"
    results.undo(), results.undo()
    assert labelled(results) == before


def test_a_split_sends_its_answers_back_as_one_of_the_parts(results):
    fruit = {c.key for c in answer(results, 20) if TRUTH[c.text] == "fruit"}
    results.split_class("fruit", {"stone": "plum peach mango", "pip": "apple pear grape"})
    results.wait()
    returned = [card for card in results.next_cards(40) if card.earlier]
    assert {card.key for card in returned} == fruit
    assert {card.earlier for card in returned} == {("stone", "pip")}
    assert {card.guess for card in returned} <= {"stone", "pip", None}
    assert results.ask("plum peach").rows[0][0] == "stone"


def test_none_of_these_is_learnt_and_gives_no_label(train, tmp_path):
    two = {name: CLASSES[name] for name in ("fruit", "tools")}
    run = train(options={"classes": two, "reads_by": "words"})
    results = StoredRun(run.folder).results()
    for card in results.next_cards(40):
        results.answer(card.key, TRUTH[card.text].replace("birds", NO_LABEL))
    applied = run.apply(tmp_path / "texts.csv")
    expected = applied["text"].map(TRUTH).replace("birds", "")
    assert (applied["predicted"] == expected).mean() > 0.9
    assert (applied["needs_review"] == (applied["predicted"] == "")).all()


def test_classes_that_cannot_be_told_apart_are_refused(results):
    with pytest.raises(InputError, match="“Fruit” is taken"):
        results.add_class(" Fruit")
    with pytest.raises(InputError, match="only one"):
        results.merge_classes(list(CLASSES), "all")
    with pytest.raises(InputError, match="no class “fish”"):
        results.answer(results.next_cards()[0].key, "fish")
    assert results.to_undo() is None


def test_the_interval_is_wilsons_and_widens_for_a_split():
    truth = [("a",)] * 40
    found = Accuracy.of(truth, ["a"] * 33 + ["b"] * 7)
    expected = binomtest(33, 40).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)
    split = Accuracy.of([("a", "c")] * 5 + truth[5:], ["a"] * 33 + ["b"] * 7)
    assert split.low < found.low
    assert split.high == found.high

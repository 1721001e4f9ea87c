"""The labelling loop: answers go into the journal, and a thread fits the model to them again.

The journal is the only record. A model is fitted from it anew each time, so that an undo, a
restart and a second browser tab all lead to the same one.
"""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from core.data.journal import Journal
from core.errors import InputError
from core.tasks.classify.labelling.answers import Action, Answers
from core.tasks.classify.labelling.audit import Accuracy, Audit
from core.tasks.classify.labelling.data import answers_about, distinct_texts
from core.tasks.classify.labelling.model import SelfTraining, Supervision
from core.tasks.classify.labelling.queue import dealt, most_useful
from core.tasks.classify.predictions import Predictions
from core.tasks.classify.settings import ClassifySettings

_log = logging.getLogger(__name__)
_READY = 40  # Texts that are chosen ahead, so that the next one never waits for a fit.
_FIRST_POINT, _POINTS = 10, 4


@dataclass(frozen=True)
class Fit:
    model: SelfTraining
    probabilities: np.ndarray  # (texts, the model's labels)
    useful: list[str]  # The keys of the texts to label next.

    @property
    def guesses(self) -> np.ndarray:
        return _likeliest(self.model, self.probabilities)


class Loop:
    def __init__(
        self, stored: SelfTraining, rows: pd.DataFrame, settings: ClassifySettings, journal: Journal
    ) -> None:
        self.stored, self._rows, self._settings, self._journal = stored, rows, settings, journal
        distinct = distinct_texts(rows)
        self.keys: list[str] = distinct["key"].tolist()
        self.texts: list[str] = distinct["text"].tolist()
        self.first_rows: list[int] = distinct.index.tolist()
        self.numbers = {key: number for number, key in enumerate(self.keys)}
        self.audit = Audit(rows, settings.seed)
        self._features = stored.features(self.texts)
        self._replayed: tuple[int, Answers] | None = None
        self._fit = self._ready(stored)
        self._fitting, self._starting = threading.Lock(), threading.Lock()
        self._is_learning = False
        self._failure: tuple[int, Exception] | None = None  # With the journal's size then.
        self._curve_guesses: LRUCache[str, np.ndarray] = LRUCache(4 * _POINTS)

    def answers(self) -> Answers:
        size, replayed = self._journal.size, self._replayed
        if replayed is None or replayed[0] != size:
            actions = self._journal.read(Action)
            self._replayed = replayed = size, answers_about(self._rows, self._settings, actions)
        return replayed[1]

    def number_of(self, key: str) -> int:
        if key not in self.numbers:
            raise InputError("This text", "it is not one of this run's", "Open the queue again.")
        return self.numbers[key]

    def is_audit(self, key: str) -> bool:
        self.number_of(key)
        return key in self.audit.held_out(self.answers())

    def record(self, action: Action) -> None:
        self._journal.append([action])
        self.latest()

    def latest(self) -> Fit:
        """Return the newest fit at once. If it lacks some answers, start on the next."""
        with self._starting:
            if not self._is_learning and self._needs_learning():
                self._is_learning = True
                threading.Thread(target=self._catch_up, name="labelling").start()
        return self._fit

    def current(self) -> Fit:
        """Return a fit to all the answers so far."""
        if self._has_caught_up():
            return self._fit
        with self._fitting:
            if not self._has_caught_up():
                self._fit = self._ready(self._refitted(Supervision.of(self.answers())))
            return self._fit

    def is_up_to_date(self) -> bool:
        self.latest()
        if (failure := self._failure) and failure[0] == self._journal.size:
            raise failure[1]
        return self._has_caught_up()

    def _has_caught_up(self) -> bool:
        return self._fit.model.has_learnt(Supervision.of(self.answers()))

    def _needs_learning(self) -> bool:
        has_failed = self._failure is not None and self._failure[0] == self._journal.size
        return not has_failed and not self._has_caught_up()

    def _catch_up(self) -> None:
        while True:
            with self._starting:
                if not self._needs_learning():
                    self._is_learning = False
                    return
            size = self._journal.size
            try:
                self.current()
            except Exception as error:  # It is raised again for whoever asks about the model.
                _log.exception("The model could not learn from the answers")
                self._failure = size, error

    def _refitted(self, supervision: Supervision) -> SelfTraining:
        held_out = self.audit.held_out(self.answers())
        keys = [key for key in self.keys if key not in held_out]
        return self.stored.refitted(self._features.take(self._rows_of(keys)), keys, supervision)

    def _ready(self, model: SelfTraining) -> Fit:
        probabilities = model.probabilities(self._features)
        return Fit(model, probabilities, list(islice(self._most_useful(probabilities), _READY)))

    def _rows_of(self, keys: list[str]) -> np.ndarray:
        return np.array([self.numbers[key] for key in keys], int)

    def _most_useful(self, probabilities: np.ndarray) -> Iterator[str]:
        answers = self.answers()
        held_out = self.audit.held_out(answers)
        done = [*sorted(answers.skipped - held_out), *answers.for_training]
        closed = held_out.union(done)
        rows = self._rows_of([key for key in self.keys if key not in closed]), self._rows_of(done)
        for row in most_useful(self._features.vectors, probabilities, *rows, self._settings.seed):
            yield self.keys[row]

    def queue(self, fit: Fit, count: int) -> list[str]:
        answers = self.answers()

        def useful() -> Iterator[str]:
            seen = {*answers.labels, *answers.skipped}
            for key in chain(
                fit.useful if count < _READY else (), self._most_useful(fit.probabilities)
            ):
                if key not in seen:
                    seen.add(key)
                    yield key

        returned = (key for key in answers.for_training if not answers.is_settled(key))
        start = sum(map(answers.is_settled, {*answers.labels, *answers.skipped}))
        return list(islice(dealt(useful(), returned, self.audit.waiting(answers), start), count))

    def accuracy(self, guesses: np.ndarray) -> Accuracy | None:
        """Score a guess for each text, on those that the audit has answers for."""
        if not (truth := self.answers().for_audit):
            return None
        return Accuracy.of(list(truth.values()), guesses[self._rows_of(list(truth))].tolist())

    def audited(self, fit: Fit) -> Predictions:
        truth = {k: labels[0] for k, labels in self.answers().for_audit.items() if len(labels) == 1}
        rows = self._rows_of(list(truth))
        columns = {
            "text": [self.texts[row] for row in rows],
            "label": list(truth.values()),
            "predicted": fit.guesses[rows].tolist(),
        }
        confidence = fit.probabilities[rows].max(axis=1)
        return Predictions(
            pd.DataFrame(columns, dtype="str").assign(group=rows, confidence=confidence)
        )

    def learning_curve(self) -> pd.DataFrame:
        """Score fits to the first 0, …, 40, 80, 160 labels and so on, and the fit to all."""
        answers, points = self.answers(), []
        if answers.for_audit:
            supervision, now = Supervision.of(answers), self.current().guesses
            total = len(supervision.labels)
            doublings = [n for power in range(20) if (n := _FIRST_POINT * 2**power) < total]
            sizes = [0] * bool(total) + doublings[-_POINTS:]
            guesses = {n: self._guesses_after(supervision.first(n)) for n in sizes} | {total: now}
            scores = {n: self.accuracy(own) for n, own in guesses.items()}
            points = [(n, s.value, s.low, s.high) for n, s in scores.items() if s]
        return pd.DataFrame(points, columns=["labels", "accuracy", "low", "high"])

    def _guesses_after(self, supervision: Supervision) -> np.ndarray:
        with self._fitting:
            if (key := supervision.fingerprint) not in self._curve_guesses:
                model = self._refitted(supervision)
                self._curve_guesses[key] = _likeliest(model, model.probabilities(self._features))
            return self._curve_guesses[key]


def _likeliest(model: SelfTraining, probabilities: np.ndarray) -> np.ndarray:
    return np.asarray(np.array(model.labels, object)[probabilities.argmax(axis=1)])


@cached(LRUCache(4), key=lambda run, opened: run, condition=threading.Condition())
def loop_of(run: Hashable, opened: Callable[[], Loop]) -> Loop:
    """Return the one loop that all of this process's visitors to a run share."""
    return opened()

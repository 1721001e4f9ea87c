"""Texts that are set aside at random, and what their labels say of the model's accuracy.

The queue prefers hard texts, and a file's own labels may be of any, so neither can give a score.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import pandas as pd

from core.data.splits import shuffle_key
from core.errors import Notices, counted, some_of
from core.maths.intervals import wilson_interval
from core.tasks.classify.labelling.answers import Action, Answers

ONE_IN = 5  # Of the texts, and of the queue.
_MOST_RESERVED = 500
_FEWEST_TO_ADVISE = 20
_WORTHWHILE = 0.02


class Audit:
    def __init__(self, rows: pd.DataFrame, seed: int) -> None:
        """Reserve some of the texts that the file has no label for, in a random order."""
        keys = set(rows["key"].tolist()) - {"", *rows["key"][rows["label"] != ""].tolist()}
        drawn = sorted(keys, key=lambda key: shuffle_key(key, seed))
        self.reserved = dict.fromkeys(drawn[: min(len(keys) // ONE_IN, _MOST_RESERVED)])

    def held_out(self, answers: Answers) -> set[str]:
        """Return the texts that no model may see, with their labels or without."""
        return answers.audited | (self.reserved.keys() - answers.labels.keys())

    def waiting(self, answers: Answers) -> list[str]:
        held_out = self.held_out(answers)
        keys = dict.fromkeys([*self.reserved, *sorted(answers.audited)])
        return [key for key in keys if key in held_out and not answers.is_settled(key)]

    def action_for(self, labels: Mapping[str, str], answers: Answers, notices: Notices) -> Action:
        """Make an action of a file's answers. Reserved texts join the audit as far as they were
        answered in the order drawn. Any after that were picked by someone, and are not random."""
        waiting = self.waiting(answers)
        answered = accumulate(key in labels for key in waiting)
        end = max((n for n, count in enumerate(answered, 1) if 2 * count > n), default=0)
        known = Answers(dict(answers.classes))
        known.take(Action(labels=dict(labels)))
        if new := [f"“{name}”" for name in known.classes if name not in answers.classes]:
            notices.warnings.append(f"The answers add to the classes: {some_of(new)}.")
        return Action(labels=dict(labels), audited=[key for key in waiting[:end] if key in labels])


@dataclass(frozen=True)
class Accuracy:
    value: float
    low: float  # The 95% interval's ends.
    high: float
    texts: int
    undecided: int  # Texts whose class was split, and whose guess is one of its parts.

    @classmethod
    def of(cls, truth: Sequence[tuple[str, ...]], guesses: Sequence[str]) -> Self:
        """Score guesses. Where a class was split since the answer, a guess of one of its parts may
        be right or wrong, and the interval allows for both."""
        pairs, count = list(zip(truth, guesses, strict=True)), len(truth)
        surely = sum(labels == (guess,) for labels, guess in pairs) / count
        perhaps = sum(guess in labels for labels, guess in pairs) / count
        low, high = wilson_interval(surely, count)[0], wilson_interval(perhaps, count)[1]
        return cls((surely + perhaps) / 2, low, high, count, round((perhaps - surely) * count))

    def metrics(self) -> dict[str, float]:
        return {"accuracy": self.value, "accuracy_low": self.low, "accuracy_high": self.high}

    def __str__(self) -> str:
        if self.undecided:
            return (
                f"The model is likely right on {self.low:.0%} to {self.high:.0%} of the texts. The "
                "range is wide until those of a class that was split are answered again."
            )
        return (
            f"The model is right on {self.value:.0%} of {counted(self.texts, 'text')} drawn at "
            f"random and never trained on, so on all it is likely right on {self.low:.0%} to "
            f"{self.high:.0%}."
        )


def advice(curve: pd.DataFrame, accuracy: Accuracy | None, left: int) -> str:
    """Say whether to go on, by what the last doubling of the labels did on the audit."""
    if not left:
        return "The queue is done."
    if (audited := accuracy.texts if accuracy else 0) < _FEWEST_TO_ADVISE:
        return (
            f"Go on: one text in {ONE_IN} measures the accuracy, and it takes about "
            f"{ONE_IN * (_FEWEST_TO_ADVISE - audited)} more answers to tell whether labels help."
        )
    now = curve.iloc[-1]
    then = curve[curve["labels"] <= now["labels"] / 2].iloc[-1]
    change = (
        f"From {then['labels']:,.0f} labels to {now['labels']:,.0f}, the accuracy went from "
        f"{then['accuracy']:.0%} to {now['accuracy']:.0%}"
    )
    noise = (
        f"One audited text is worth {100 / audited:.1f} points, so a small change may be chance."
    )
    if now["accuracy"] - then["accuracy"] >= _WORTHWHILE:
        return f"More labels still seem to help. {change}. {noise}"
    return f"More labels seem to help little. {change}. Stop if that is good enough. {noise}"

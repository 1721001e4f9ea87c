"""One person's way through a queue of pairs: answering, skipping, undoing and redoing."""

from dataclasses import dataclass, field

import pandas as pd

from core.data.journal import Line
from core.tasks.match.decisions import Decision, Source, pairs_of
from core.tasks.match.labels import YES_OR_NO
from core.tasks.match.outcome import Outcome
from core.tasks.match.review import Pair, to_redo, to_undo


@dataclass
class Reviewer:
    """Answers go to the journal. Skips last only as long as this object does."""

    source: Source
    skipped: dict[Pair, int] = field(default_factory=dict)  # With the line of the answer before.
    on_screen: Pair | None = None
    report: str = ""  # What the last undo or redo did.

    def answer(self, outcome: Outcome, pair: Pair, is_match: bool) -> None:
        outcome.record(*pair, is_match, self.source)
        self.report = ""

    def skip(self, outcome: Outcome, pair: Pair) -> None:
        self.skipped[pair], self.report = self._last_line(outcome), ""

    def can_undo(self, outcome: Outcome) -> bool:
        return bool(self.skipped) or to_undo(outcome, self.source) is not None

    def undo(self, outcome: Outcome) -> None:
        """Takes back the last answer or skip, and puts its pair on screen again."""
        if self.skipped and [*self.skipped.values()][-1] >= self._last_line(outcome):
            self.on_screen, self.report = self.skipped.popitem()[0], "Took back a skip."
        elif line := to_undo(outcome, self.source):
            outcome.trained.journal.undo(line)
            self.on_screen = pairs_of(Decision.model_validate(line.entry), outcome.tables)[0]
            self.report = f"Took back {_in_words(line)}."

    def redo(self, outcome: Outcome) -> None:
        if line := to_redo(outcome, self.source):
            outcome.trained.journal.redo(line)
            self.report = f"Put back {_in_words(line)}."

    def in_order(self, queue: pd.DataFrame) -> pd.DataFrame:
        """The queue, led by the pair on screen: an answer may reorder it, but not that one."""
        left, right = self.on_screen or (-1, -1)
        is_shown = (queue["left"] == left) & (queue["right"] == right)
        return pd.concat([queue[is_shown], queue[~is_shown]])

    def _last_line(self, outcome: Outcome) -> int:
        return line.number if (line := to_undo(outcome, self.source)) else -1


def _in_words(line: Line) -> str:
    decision = Decision.model_validate(line.entry)
    answer = YES_OR_NO[bool(decision.answer)]
    return f"your {answer} for “{decision.left.title}” and “{decision.right.title}”"

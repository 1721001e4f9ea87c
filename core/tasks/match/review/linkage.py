"""The links between records as they stand now, by one model's scores and every decision."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.data.journal import Journal
from core.maths.intervals import wilson_interval
from core.tasks.match.labels.decisions import (
    FROM_FILES,
    Decision,
    Origin,
    current_decisions,
    decide,
    unplaced,
)
from core.tasks.match.labels.pairs import Pairs
from core.tasks.match.options import Policy
from core.tasks.match.records.tables import SIDES, Tables, find_pairs, rows_of
from core.tasks.match.resolution.resolver import evaluate_policy, look_up, resolve, with_decisions


@dataclass(eq=False)
class Linkage:
    """A linkage gives the verdicts for one state of the journal, and sorts them into piles."""

    tables: Tables
    scored: pd.DataFrame
    validation: pd.DataFrame
    policy: Policy
    decisions: list[Decision]
    journal: Journal

    @cached_property
    def labelled(self) -> pd.DataFrame:
        return current_decisions(self.decisions, self.tables)

    @property
    def reviewed(self) -> pd.DataFrame:
        if all(decision.source in FROM_FILES for decision in self.decisions):
            return current_decisions([], self.tables)  # Placing the files' labels takes seconds.
        return self.labelled[~self.labelled["source"].isin(FROM_FILES)]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """These are all the verdicts, with the matches first and the surest of those first."""
        pairs = self.resolved_with(self.labelled)
        return pairs.sort_values(["is_match", "score"], ascending=False, kind="stable")

    def resolved_with(self, decided: pd.DataFrame) -> pd.DataFrame:
        return resolve(with_decisions(self.scored, decided), self.tables, self.policy)

    def predict(self, asked: pd.DataFrame) -> pd.DataFrame:
        """Add verdicts to scored pairs. Label files are not used, as that would leak the answer."""
        return look_up(asked, self.resolved_with(self.reviewed), self.tables, self.policy)

    @cached_property
    def metrics(self) -> dict[str, float]:
        """These score the held-out labels, if there are any, under the present policy."""
        scored = with_decisions(self.scored, self.reviewed)
        return evaluate_policy(self.validation, scored, self.tables, self.policy)

    def intervals(self) -> dict[str, tuple[float, float]]:
        """Return the 95% intervals of the held-out precision and recall."""
        found, errors = self.metrics, {"precision": "false_positives", "recall": "false_negatives"}
        return {
            name: wilson_interval(found[name], int(found["true_positives"] + found[error]))
            for name, error in errors.items()
            if found
        }

    @property
    def matched(self) -> pd.DataFrame:
        return self.pairs[self.pairs["is_match"] > self.pairs["needs_review"]]

    @property
    def to_review(self) -> pd.DataFrame:
        return self.pairs[self.pairs["needs_review"] == 1]

    @property
    def rejected(self) -> pd.DataFrame:
        return self.pairs[(self.pairs["decision"] == 0) & ~self.pairs["source"].isin(FROM_FILES)]

    def unmatched(self, side: str) -> pd.DataFrame:
        """Return a row for each record of one side that is in neither other pile. It has the
        record's closest pair that nobody has refused, or else -1 for the other record."""
        pairs, records = self.symmetric_pairs(), self.tables.sides[side]
        taken = pairs[side][(pairs["is_match"] == 1) | (pairs["needs_review"] == 1)]
        alone = pd.DataFrame({side: np.setdiff1d(np.flatnonzero(~records.is_blank), taken)})
        undecided = pairs[pairs["decision"].isna()].drop_duplicates(side)
        blanks = dict.fromkeys(SIDES, -1) | {"is_match": 0, "needs_review": 0}
        closest = alone.merge(undecided, how="left", on=side).fillna(blanks)
        closest = closest.astype(dict.fromkeys(blanks, int))
        return closest.sort_values("score", ascending=False, kind="stable")

    def piles(self) -> dict[str, pd.DataFrame]:
        """Return the matched and the doubtful pairs, and each table's unmatched records."""
        alone = {self.title("Unmatched", side): self.unmatched(side) for side in self.tables.sides}
        return {"Matched": self.matched, "To review": self.to_review} | alone

    def title(self, pile: str, side: str) -> str:
        return pile if self.tables.is_single else f"{pile} {side}"

    def worth_listing(self) -> pd.DataFrame:
        """Return the matched, doubtful and rejected pairs, and each left record's best."""
        pairs = self.pairs
        is_listed = (pairs["is_match"] == 1) | (pairs["needs_review"] == 1)
        is_listed |= ~pairs["left"].duplicated()
        return pairs[is_listed | pairs.index.isin(self.rejected.index)]

    def symmetric_pairs(self) -> pd.DataFrame:
        """Return the verdicts. One table's pairs are stored once, and listed in both orders."""
        if not self.tables.is_single:
            return self.pairs
        swaps = {"left": "right", "left_price": "right_price"}
        turned = self.pairs.rename(columns=swaps | {b: a for a, b in swaps.items()})
        return pd.concat([self.pairs, turned]).sort_values("score", ascending=False, kind="stable")

    @cached_property
    def likely_errors(self) -> pd.DataFrame:
        """These are the pairs whose score flatly contradicts a reviewer's decision."""
        pairs = self.pairs[self.pairs["decision"].notna() & ~self.pairs["source"].isin(FROM_FILES)]
        rows = rows_of(pairs)
        scores = np.append(self.scored["score"], 0)[find_pairs(rows, rows_of(self.scored))]
        return pairs[Pairs(rows, pairs["decision"].to_numpy(bool)).likely_errors(scores)]

    def unplaced(self) -> pd.DataFrame:
        return unplaced(self.decisions, self.tables)

    def record(self, left: int, right: int, answer: bool | None, source: Origin = "review") -> None:
        pair = Pairs(np.array([[left, right]]), np.array([answer]))
        self.journal.append(decide(self.tables, pair, source))

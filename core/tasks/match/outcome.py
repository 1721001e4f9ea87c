"""One model's verdicts as they stand now: its scores, the user's policy and every decision."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from core.maths.intervals import wilson_interval
from core.tasks.contract import Trained
from core.tasks.match.decisions import FROM_FILES, Decision, Source, decide, decisions_in, standing
from core.tasks.match.metrics import pair_metrics
from core.tasks.match.pairs import Pairs
from core.tasks.match.policy import Policy, Rules
from core.tasks.match.records import Records, Tables, find_pairs
from core.tasks.match.resolver import look_up, resolve, rows_of, with_decisions
from core.tasks.match.slips import are_slips


@dataclass(frozen=True, eq=False)
class Outcome:
    trained: Trained
    tables: Tables
    scored: pd.DataFrame
    policy: Policy
    decisions: list[Decision]

    @cached_property
    def known(self) -> pd.DataFrame:
        return standing(self.decisions, self.tables)

    @property
    def reviewed(self) -> pd.DataFrame:
        return self.known[~self.known["source"].isin(FROM_FILES)]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The matches first, and the surest of them first."""
        ranks = ["is_match", "score"]
        return self.given(self.known).sort_values(ranks, ascending=False, kind="stable")

    def given(self, decided: pd.DataFrame) -> pd.DataFrame:
        return resolve(with_decisions(self.scored, decided), self.tables, self.policy)

    @cached_property
    def _without_label_files(self) -> pd.DataFrame:
        return self.given(self.reviewed)

    def judge(self, asked: pd.DataFrame) -> pd.DataFrame:
        """Verdicts on scored pairs. Labels have no say here, or they would mark their own work."""
        return look_up(asked, self._without_label_files, self.tables, self.policy)

    @cached_property
    def expected(self) -> dict[str, float]:
        """Precision and recall on the held-out labels, if there are any."""
        if (valid := self.trained.table("validation")).empty:
            return {}
        return pair_metrics(
            self.judge(valid)["is_match"].to_numpy(bool), valid["label"].to_numpy(bool)
        )

    @property
    def expected_ranges(self) -> dict[str, tuple[float, float]]:
        """The 95% intervals of that precision and recall, which rest on few pairs."""
        if not (found := self.expected):
            return {}
        misses = {"precision": found["false_positives"], "recall": found["false_negatives"]}
        return {
            name: wilson_interval(found[name], int(found["true_positives"] + missed))
            for name, missed in misses.items()
        }

    @cached_property
    def queried(self) -> pd.DataFrame:
        """The pairs whose reviewer's decision looks like a slip."""
        pairs = self.pairs[self.pairs["decision"].notna() & ~self.pairs["source"].isin(FROM_FILES)]
        rows = rows_of(pairs)
        scores = np.append(self.scored["score"], 0)[find_pairs(rows, rows_of(self.scored))]
        return pairs[are_slips(Pairs(rows, pairs["decision"].to_numpy(bool)), scores)]

    def record(self, left: int, right: int, answer: bool | None, source: Source = "review") -> None:
        self.save(decide(self.tables, np.array([[left, right]]), [answer], source))

    def save(self, decisions: list[Decision]) -> None:
        self.trained.journal.append(decision.model_dump() for decision in decisions)

    def change(self, **values: object) -> None:
        """Rules hold for the whole run, and a threshold for one model's scores."""
        Policy.parse(self.policy.model_dump() | values)
        journal, key = self.trained.journal, self.trained.spec.key
        if "threshold" in values:
            journal.append([{"kind": "threshold", "model": key, "value": values.pop("threshold")}])
        if values:
            journal.change_settings(values)


def outcome_of(trained: Trained) -> Outcome:
    return _outcome(trained, trained.journal.size)


@lru_cache(maxsize=4)
def _outcome(trained: Trained, journal_size: int) -> Outcome:
    entries, policy = trained.journal.entries(), trained_policy(trained).model_dump()
    changed = trained.journal.settings()
    policy |= {name: changed[name] for name in (*Rules.model_fields, "relation") if name in changed}
    for entry in entries:
        if (entry.get("kind"), entry.get("model")) == ("threshold", trained.spec.key):
            policy["threshold"] = entry.get("value")
    tables, scored = stored_tables(trained), trained.table("scores")
    return Outcome(trained, tables, scored, Policy.parse(policy), decisions_in(entries))


def trained_policy(trained: Trained) -> Policy:
    return Policy.parse(trained.table("policy").to_dict("records")[0])  # type: ignore[arg-type]


def tables_to_keep(tables: Tables) -> dict[str, pd.DataFrame]:
    about = [
        (side, r.name, r.title_column, tables.candidates_each) for side, r in tables.sides.items()
    ]
    kept = {"sides": pd.DataFrame(about, columns=["side", "file", "title_column", "candidates"])}
    for side, records in tables.sides.items():
        kept |= {side: records.original, f"{side}-fields": records.fields}
    return kept


@lru_cache(maxsize=2)
def stored_tables(trained: Trained) -> Tables:
    sides = trained.table("sides")
    records = [
        Records(file, trained.table(side), trained.table(f"{side}-fields"), title_column)
        for side, file, title_column, _ in sides.itertuples(index=False)
    ]
    return Tables(records[0], records[-1], int(sides["candidates"].iloc[0]))

"""Training matchers: reading the tables, and scoring each model's verdicts on labelled pairs."""

from pathlib import Path

import pandas as pd
from pydantic import JsonValue

from core.tasks.contract import ComparesModels, Evaluation, Inputs, Task
from core.tasks.match.catalogue import BASELINE
from core.tasks.match.data import MatchData, read_data
from core.tasks.match.metrics import with_gains
from core.tasks.match.model import MatchModel
from core.tasks.match.options import MatchOptions, MatchSettings
from core.tasks.match.reading.schema import column_names
from core.tasks.match.resolution.resolver import evaluate_policy, with_decisions
from core.tasks.match.resolution.scoring import scored_candidates, scored_pairs
from core.tasks.match.resolution.tuning import fit_policy
from core.tasks.results import Metrics


class MatchTask(
    Task[MatchSettings, MatchData, MatchOptions, MatchModel], ComparesModels[MatchData]
):
    def read(self, inputs: Inputs) -> MatchData:
        return read_data(inputs, self.settings)

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        return column_names(files, self.settings)

    def tables(self, data: MatchData) -> dict[str, pd.DataFrame]:
        sides, candidates = data.tables.sides, data.tables.candidates_each
        about = [(side, r.name, r.title_column, candidates) for side, r in sides.items()]
        columns = ["side", "file", "title_column", "candidates"]
        kept = {"sides": pd.DataFrame(about, columns=columns)}
        for side, records in sides.items():
            kept |= {side: records.original, f"{side}-fields": records.fields}
        return kept

    def evaluate(self, model: MatchModel, data: MatchData) -> Evaluation:
        tables = data.tables
        kept = {"scores": scored_candidates(model, tables)}
        for name, pairs in (("validation", data.valid), ("test", data.test)):
            kept[name] = scored_pairs(model, tables, pairs.rows).assign(label=pairs.is_match)
        scored = with_decisions(kept["scores"], data.reviewed)
        policy = fit_policy(model, data, scored, kept["validation"])
        kept["policy"] = pd.DataFrame([policy.model_dump()])

        valid = evaluate_policy(kept["validation"], scored, tables, policy)
        test = evaluate_policy(kept["test"], scored, tables, policy)
        tuned: dict[str, JsonValue] = {}
        if self.settings.relation == "auto" and not tables.is_single:
            tuned["relation"] = policy.relation
        if self.settings.threshold is None:
            tuned["threshold"] = policy.threshold
        return Evaluation(valid, test, kept, tuned=tuned)

    def compare(self, valid: Metrics, test: Metrics, data: MatchData) -> tuple[Metrics, Metrics]:
        return with_gains(valid, BASELINE), with_gains(test, BASELINE)

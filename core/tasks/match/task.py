"""Training matchers: reading the tables, and scoring each model's verdicts on labelled pairs."""

from pathlib import Path

import pandas as pd
from pydantic import JsonValue

from core.tasks.contract import ComparesModels, Evaluation, Inputs, LooksBack, Task
from core.tasks.match.catalogue import BASELINE
from core.tasks.match.data import MatchData, read_data
from core.tasks.match.grouping.verdicts import obeying
from core.tasks.match.market.changes import listing
from core.tasks.match.metrics import pair_metrics, with_gains
from core.tasks.match.model import MatchModel
from core.tasks.match.models.products import ProductGrouper
from core.tasks.match.models.self_taught import SelfTaught
from core.tasks.match.options import MatchOptions, MatchSettings, Policy
from core.tasks.match.reading.schema import column_names
from core.tasks.match.records.offers import offers_of
from core.tasks.match.records.tables import SIDES
from core.tasks.match.resolution.questions import question_turns
from core.tasks.match.resolution.resolver import evaluate_policy, resolve, with_decisions
from core.tasks.match.resolution.scoring import scored_candidates, scored_pairs
from core.tasks.match.resolution.tuning import fit_policy
from core.tasks.match.results import MatchResults
from core.tasks.match.review.lessons import lessons
from core.tasks.results import Metrics, Results
from core.tasks.spec import Need


class MatchTask(
    Task[MatchSettings, MatchData, MatchOptions, MatchModel],
    ComparesModels[MatchData],
    LooksBack[MatchData],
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
        if data.stacked:
            kept["files"] = pd.DataFrame({"name": [table.name for table in data.stacked]})
            kept |= {f"file-{n}": table.as_written() for n, table in enumerate(data.stacked)}
        return kept

    def tables_from(self, earlier: Results, data: MatchData) -> dict[str, pd.DataFrame]:
        assert isinstance(earlier, MatchResults)
        before = listing(offers_of(earlier.tables))
        if not before.equals(listing(offers_of(data.tables))):
            return {"before": before}
        return {} if earlier.before is None else {"before": earlier.before}

    def evaluate(self, model: MatchModel, data: MatchData) -> Evaluation:
        tables = data.tables
        if isinstance(model, ProductGrouper) and Need.SELLERS in data.met_needs:
            return _evaluate_groups(model, data)
        kept = {"scores": scored_candidates(model, tables)}
        for name, pairs in (("validation", data.valid), ("test", data.test)):
            kept[name] = scored_pairs(model, tables, pairs.rows).assign(label=pairs.is_match)
        scored = with_decisions(kept["scores"], data.reviewed)
        policy = fit_policy(model, data, scored, kept["validation"])
        kept["policy"] = pd.DataFrame([policy.model_dump()])
        resolved = resolve(scored, tables, policy).head(len(kept["scores"]))
        kept["scores"]["turn"] = question_turns(resolved, tables, policy.threshold)
        if isinstance(model, SelfTaught):
            kept["lessons"] = lessons(model, tables)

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


def _evaluate_groups(model: ProductGrouper, data: MatchData) -> Evaluation:
    pairs, groups = data.test.rows, obeying(model.grouping(data.tables).groups, data.verdicts)
    are_one = groups[pairs[:, 0]] == groups[pairs[:, 1]]
    kept = model.tables(data.tables)
    kept["test"] = pd.DataFrame(pairs, columns=list(SIDES)).assign(label=data.test.is_match)
    policy = Policy(relation="many-to-many", threshold=model.threshold, doubt=model.doubt)
    kept["policy"] = pd.DataFrame([policy.model_dump()])
    return Evaluation({}, pair_metrics(are_one, data.test.is_match) if len(pairs) else {}, kept)

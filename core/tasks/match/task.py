from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import Notices, counted
from core.files.applied import Applied
from core.files.write import write_table
from core.tasks.contract import Answer, Evaluation, Inputs, Points, Scores, Section, Task, Trained
from core.tasks.match import fitness, results
from core.tasks.match.applying import applied
from core.tasks.match.barcodes import barcodes_of, read_barcode
from core.tasks.match.candidates import index_of
from core.tasks.match.catalogue import BASELINE, MatchSettings
from core.tasks.match.data import MatchData, read_data
from core.tasks.match.figures import figures_of
from core.tasks.match.metrics import pair_metrics, with_gains
from core.tasks.match.model import RecordEmbedder, Scorer
from core.tasks.match.outcome import outcome_of, stored_tables, tables_to_keep
from core.tasks.match.reading import column_names
from core.tasks.match.record_map import embeddings
from core.tasks.match.resolver import look_up, resolve, with_decisions
from core.tasks.match.scoring import fit_policy, scored_candidates, scored_pairs
from core.tasks.match.workbook import export_workbook

_ANSWERS = 5  # From each table.
_REPORTED_PAIRS = 25


class MatchTask(Task[MatchSettings, MatchData]):
    def read(self, inputs: Inputs) -> MatchData:
        return read_data(inputs, self.settings)

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        return column_names(files, self.settings)

    def keep(self, data: MatchData) -> dict[str, pd.DataFrame]:
        return tables_to_keep(data.tables) | {"embeddings": embeddings(data.tables)}

    def evaluate(self, model: Scorer, data: MatchData) -> Evaluation:
        tables = data.tables
        kept = {"scores": scored_candidates(model, tables)}
        for name, pairs in (("validation", data.valid), ("test", data.test)):
            kept[name] = scored_pairs(model, tables, pairs.rows).assign(label=pairs.is_match)
        scored = with_decisions(kept["scores"], data.reviewed)
        policy = fit_policy(model, data, scored, kept["validation"])
        kept["policy"] = pd.DataFrame([policy.model_dump()])
        if isinstance(model, RecordEmbedder):
            kept["embeddings"] = embeddings(tables, model)

        def metrics(labelled: pd.DataFrame) -> dict[str, float]:
            if labelled.empty:
                return {}
            verdicts = look_up(labelled, resolve(scored, tables, policy), tables, policy)
            return pair_metrics(verdicts["is_match"].to_numpy(bool), labelled["label"].to_numpy())

        left_open = {"relation": self.settings.relation == "auto" and not tables.is_single}
        left_open["threshold"] = self.settings.threshold is None
        tuned = {name: getattr(policy, name) for name, is_open in left_open.items() if is_open}
        return Evaluation(metrics(kept["validation"]), metrics(kept["test"]), kept, tuned=tuned)

    def compared(self, valid: Scores, test: Scores, data: MatchData) -> tuple[Scores, Scores]:
        return with_gains(valid, BASELINE), with_gains(test, BASELINE)

    def ask(self, trained: Trained, text: str) -> Answer:
        """By barcode or shared n-grams: a bare description has no columns for a model to weigh."""
        tables = stored_tables(trained)
        index, asked = index_of(tables), [gtin for gtin in read_barcode(text) if gtin]
        rows: list[tuple[str | float, ...]] = []
        for (side, records), barcodes in zip(
            tables.sides.items(), barcodes_of(tables), strict=False
        ):
            cosines = (getattr(index, side) @ index.vector(text).toarray()[0]).clip(max=1)
            cosines[np.isin(barcodes, asked)] = 1
            titles = records.titles
            for row in np.argsort(-cosines, kind="stable")[:_ANSWERS]:
                if cosines[row] > 0:
                    rows.append((records.ids[row], float(cosines[row]), records.name, titles[row]))
        rows.sort(key=lambda row: row[1], reverse=True)
        return Answer(rows, "" if rows else "No record has anything in common with this text.")

    def apply(self, trained: Trained, files: tuple[Path, ...], notices: Notices) -> Applied:
        return applied(outcome_of(trained), files, self.settings, notices)

    def unfit(self, trained: Trained) -> str | None:
        return fitness.unfit(trained)

    def figures(self, trained: Trained) -> dict[str, str]:
        return figures_of(outcome_of(trained))

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        outcome = outcome_of(trained)
        if (file_format or to.suffix).lower().lstrip(".") == "xlsx":
            export_workbook(outcome, to)
            return
        listed = results.worth_listing(outcome.pairs)
        table = results.with_records(listed, outcome.tables)
        if outcome.tables.is_single:
            group_of = results.groups(outcome.pairs, outcome.tables.left).set_index("row")["group"]
            group = listed["left"].map(group_of).where(listed["is_match"] == 1)
            table["group"] = group.astype("Int64").array
        write_table(table, to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        outcome = outcome_of(trained)
        pairs, tables = outcome.pairs, outcome.tables
        return [
            Section(
                name,
                f"{counted(len(pile), 'row')}, by {trained.spec.key}. The first:",
                results.with_titles(pile.head(_REPORTED_PAIRS), tables),
            )
            for name, pile in results.piles(pairs, tables).items()
        ]

    def points(self, trained: Trained) -> Points:
        table, sides = trained.table("embeddings"), stored_tables(trained).sides
        titles = {side: records.titles for side, records in sides.items()}
        places = zip(table["side"], table["row"], strict=True)
        vectors = table.drop(columns=["side", "row"]).to_numpy(np.float32)
        groups = [f"{side}: {sides[side].name}" for side in table["side"]]
        return Points([titles[side][row] for side, row in places], groups, vectors)

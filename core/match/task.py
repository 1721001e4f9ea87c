from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import counted
from core.files.table import Table
from core.files.write import write_table
from core.match import results
from core.match.barcodes import read_barcode
from core.match.candidates import index_of
from core.match.catalogue import BASELINE, MatchSettings
from core.match.columns import NO_COLUMN, ROLES
from core.match.data import MatchData, read_data
from core.match.metrics import pair_metrics, with_gains
from core.match.model import RecordEmbedder, Scorer
from core.match.outcome import outcome_of, stored_tables, tables_to_keep
from core.match.pairs import read_pair_file
from core.match.products import stock_of
from core.match.reading import line_up, read_product_tables
from core.match.record_map import embeddings
from core.match.records import SIDES
from core.match.resolver import look_up, resolve, with_decisions
from core.match.scoring import fit_policy, scored_candidates, scored_pairs
from core.match.workbook import export_workbook
from core.remarks import Remarks
from core.task import Answer, Evaluation, Inputs, Points, Scores, Section, Task, Trained

_ANSWERS = 5  # From each table.
_REPORTED_PAIRS = 25


class MatchTask(Task[MatchSettings, MatchData]):
    def read(self, inputs: Inputs) -> MatchData:
        return read_data(inputs, self.settings)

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

        return Evaluation(metrics(kept["validation"]), metrics(kept["test"]), kept)

    def compared(self, valid: Scores, test: Scores, data: MatchData) -> tuple[Scores, Scores]:
        return with_gains(valid, BASELINE), with_gains(test, BASELINE)

    def ask(self, trained: Trained, text: str) -> Answer:
        """By barcode or shared n-grams: a bare description has no columns for a model to weigh."""
        tables = stored_tables(trained)
        index, barcode = index_of(tables), read_barcode(text)
        rows: list[tuple[str | float, ...]] = []
        for side, records in tables.sides.items():
            cosines = (getattr(index, side) @ index.vector(text).toarray()[0]).clip(max=1)
            if barcode:
                cosines[getattr(stock_of(tables), side).barcodes == barcode] = 1
            titles = records.titles
            for row in np.argsort(-cosines, kind="stable")[:_ANSWERS]:
                if cosines[row] > 0:
                    rows.append((records.ids[row], float(cosines[row]), records.name, titles[row]))
        rows.sort(key=lambda row: row[1], reverse=True)
        return Answer(rows, "" if rows else "No record has anything in common with this text.")

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> pd.DataFrame:
        outcome = outcome_of(trained)
        known = outcome.tables
        given = read_product_tables(files, self.settings)
        is_new_table = known.is_single and given[0].find(known.left.title_column)
        if len(given) == 1 and not is_new_table:
            pairs = read_pair_file(files, known)
            if pairs.unknown_ids():
                raise pairs.refusal()
            asked = scored_pairs(trained.model, known, pairs.rows())
            return results.with_ids(outcome.judge(asked), known)

        tables, _ = line_up(given, self._settings_for(given), remarks)
        outcome = replace(outcome, tables=tables, scored=scored_candidates(trained.model, tables))
        return results.with_ids(results.worth_listing(outcome.pairs), tables)

    def _settings_for(self, tables: list[Table]) -> MatchSettings:
        """The run's column choices where the new tables have those columns; else new guesses."""
        changes: dict[str, str | None] = {}
        for side, table in zip(SIDES, tables, strict=False):
            is_alike = table.find(getattr(self.settings, f"{side}_title") or "")
            for name in (f"{side}_{role}" for role in ROLES):
                column = getattr(self.settings, name) or ""
                changes[name] = (
                    NO_COLUMN if column == NO_COLUMN and is_alike else table.find(column)
                )
        ignored = (self.settings.ignore or "").split(",")
        changes["ignore"] = ",".join(n for n in ignored if any(t.find(n) for t in tables))
        return self.settings.model_copy(update=changes)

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
        piles = {"Matched": results.matched(pairs), "To review": results.to_review(pairs)}
        piles |= {f"Unmatched, {s}": results.unmatched(pairs, tables, s) for s in tables.sides}
        return [
            Section(
                name,
                f"{counted(len(pile), 'row')}, by {trained.spec.key}. The first:",
                results.with_titles(pile.head(_REPORTED_PAIRS), tables),
            )
            for name, pile in piles.items()
        ]

    def points(self, trained: Trained) -> Points:
        table, sides = trained.table("embeddings"), stored_tables(trained).sides
        titles = {side: records.titles for side, records in sides.items()}
        places = zip(table["side"], table["row"], strict=True)
        vectors = table.drop(columns=["side", "row"]).to_numpy(np.float32)
        groups = [f"{side}: {sides[side].name}" for side in table["side"]]
        return Points([titles[side][row] for side, row in places], groups, vectors)

from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from core.analysis.maps import MOST_POINTS
from core.errors import counted
from core.files.table import Table
from core.files.write import write_table
from core.match import results
from core.match.catalogue import MatchSettings
from core.match.columns import NO_COLUMN, ROLES
from core.match.data import MatchData, read_data
from core.match.model import RecordEmbedder, Scorer
from core.match.pairs import PairFile
from core.match.records import SIDES, Records, Tables, line_up, read_product_tables
from core.match.resolver import pair_metrics
from core.remarks import Remarks
from core.task import Answer, Evaluation, Inputs, Points, Section, Task, Trained

_ANSWERS = 5  # From each table.


class MatchTask(Task[MatchSettings, MatchData]):
    def read(self, inputs: Inputs) -> MatchData:
        return read_data(inputs, self.settings)

    def keep(self, data: MatchData) -> dict[str, pd.DataFrame]:
        sides = data.tables.sides
        kept = {
            "sides": pd.DataFrame({"side": list(sides), "file": [r.name for r in sides.values()]})
        }
        for side, records in sides.items():
            kept |= {side: records.original, f"{side}-fields": records.fields}
        return kept

    def evaluate(self, model: Scorer, data: MatchData) -> Evaluation:
        tables = {"matches": results.match_tables(model, data.tables, data.candidates)}
        metrics = {}
        for name, pairs in (("validation", data.valid), ("test", data.test)):
            decided = results.match_pairs(model, data.tables, pairs.rows, tables["matches"])
            tables[name] = decided.assign(label=pairs.is_match.astype(int))
            metrics[name] = pair_metrics(decided["is_match"].to_numpy(bool), pairs.is_match)
        if isinstance(model, RecordEmbedder):
            tables["embeddings"] = _embeddings(model, data.tables, tables["matches"])
        return Evaluation(metrics["validation"], metrics["test"], tables)

    def ask(self, trained: Trained, text: str) -> Answer:
        """By shared character n-grams: a bare description has no columns for a model to compare."""
        tables = stored_tables(trained)
        query = tables.index.vectors([text])
        rows: list[tuple[str | float, ...]] = []
        for side, records in tables.sides.items():
            cosines = (getattr(tables.index, side) @ query.T).toarray()[:, 0]
            titles = records.field("title")
            for row in np.argsort(-cosines, kind="stable")[:_ANSWERS]:
                if cosines[row] > 0:
                    rows.append((records.ids[row], float(cosines[row]), records.name, titles[row]))
        rows.sort(key=lambda row: row[1], reverse=True)
        return Answer(rows, "" if rows else "No record has anything in common with this text.")

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> pd.DataFrame:
        known = stored_tables(trained)
        given = read_product_tables(files, self.settings)
        is_new_table = known.is_single and given[0].find(self.settings.left_title or "")
        if len(given) == 1 and not is_new_table:
            pairs = PairFile(files, known)
            if pairs.unknown_ids():
                raise pairs.refusal()
            decided = results.match_pairs(
                trained.model, known, pairs.rows(), trained.table("matches")
            )
            return results.with_ids(decided, known)

        tables, _ = line_up(given, self._settings_for(given), remarks)
        candidates = tables.index.candidates(self.settings.candidates)
        decided = results.match_tables(trained.model, tables, candidates)
        return results.with_ids(results.worth_listing(decided), tables)

    def _settings_for(self, tables: list[Table]) -> MatchSettings:
        """The run's column choices where the new tables have those columns; else new guesses."""
        changes: dict[str, str | None] = {}
        for side, table in zip(SIDES, tables, strict=False):
            for name in (f"{side}_{role}" for role in ROLES):
                column = getattr(self.settings, name) or ""
                declined = column == NO_COLUMN and table.find(
                    getattr(self.settings, f"{side}_title")
                )
                changes[name] = NO_COLUMN if declined else table.find(column)
        ignored = (self.settings.ignore or "").split(",")
        changes["ignore"] = ",".join(n for n in ignored if any(t.find(n) for t in tables))
        return self.settings.model_copy(update=changes)

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        listed = results.worth_listing(trained.table("matches"))
        write_table(results.with_records(listed, stored_tables(trained)), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        return [
            Section(
                name,
                f"{counted(len(pile), 'pair')}, by {trained.spec.key}. The first:",
                results.with_titles(pile.head(25), stored_tables(trained)),
            )
            for name, pile in results.piles(trained.table("matches")).items()
        ]

    def points(self, trained: Trained) -> Points:
        embeddings, sides = trained.table("embeddings"), stored_tables(trained).sides
        titles = {side: records.field("title") for side, records in sides.items()}
        places = zip(embeddings["side"], embeddings["row"], strict=True)
        vectors = embeddings.drop(columns=["side", "row"]).to_numpy(np.float32)
        return Points(
            [titles[side][row] for side, row in places], embeddings["side"].tolist(), vectors
        )


@lru_cache(maxsize=2)
def stored_tables(trained: Trained) -> Tables:
    records = [
        Records(file, trained.table(side), trained.table(f"{side}-fields"))
        for side, file in trained.table("sides").itertuples(index=False)
    ]
    return Tables(records[0], records[-1])


def _embeddings(model: RecordEmbedder, tables: Tables, decisions: pd.DataFrame) -> pd.DataFrame:
    """Of as many records as a map can show, taking matched ones first."""
    matched = decisions[decisions["is_match"] == 1].sample(frac=1, random_state=0)
    rows = {
        side: pd.unique(np.append(matched[side], np.arange(len(records))))[: MOST_POINTS // 2]
        for side, records in tables.sides.items()
    }
    places = pd.DataFrame(
        [(side, row) for side in rows for row in rows[side]], columns=["side", "row"]
    )
    vectors = pd.DataFrame(model.embed(tables, rows), dtype=np.float32).add_prefix("v")
    return pd.concat([places, vectors], axis=1)

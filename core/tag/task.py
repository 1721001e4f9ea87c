from contextlib import suppress
from pathlib import Path

import pandas as pd

from core.catalogue import Ability
from core.errors import InputError
from core.files.source import open_sources
from core.files.write import write_table
from core.remarks import Remarks
from core.tag import applying, scores
from core.tag.catalogue import TagSettings
from core.tag.data import TagData, read_data, token_table
from core.tag.model import Tagger
from core.tag.reading import read_tokens
from core.tag.spans import spans_of
from core.tag.texts import has_spans, tag_texts
from core.task import Answer, Evaluation, Inputs, Section, Task, Trained


class TagTask(Task[TagSettings, TagData]):
    def read(self, inputs: Inputs) -> TagData:
        return read_data(inputs, self.settings)

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        with suppress(InputError):
            source, guessing = next(open_sources(files)), self.settings.guessing_columns()
            return [read_tokens(source, guessing, Remarks()).table.columns]
        return []

    def keep(self, data: TagData) -> dict[str, pd.DataFrame]:
        kinds = {span.kind for sentence in data.train for span in spans_of(sentence.tags)}
        return {
            "files": token_table(data.train),
            "spellings": pd.DataFrame(data.spellings.items(), columns=["token", "count"]),
            "types": pd.DataFrame({"type": sorted(kinds)}),
        }

    def evaluate(self, model: Tagger, data: TagData) -> Evaluation:
        valid = scores.predictions(model, data.valid, data)
        tables, test_metrics = {"predictions": valid}, {}
        if data.test:
            tables["test_predictions"] = scores.predictions(model, data.test, data)
            test_metrics = scores.overall(tables["test_predictions"], data.has_spans)
        return Evaluation(scores.overall(valid, data.has_spans), test_metrics, tables)

    def verdict(self, trained: Trained) -> list[str]:
        if len(trained.leaderboard()) > 1 and Ability.LEARNS not in trained.spec.abilities:
            return ["No network beat the most frequent tag. They need more sentences or more time."]
        return []

    def ask(self, trained: Trained, text: str) -> Answer:
        sentences = tag_texts(trained, self.settings, [text])[0].pairs()
        if not sentences:
            raise InputError("The text", "it is blank", "Give a sentence to tag.")
        return Answer([pair for sentence in sentences for pair in sentence])

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> pd.DataFrame:
        return applying.tag_files(trained, files, self.settings, remarks)

    def write_applied(self, table: pd.DataFrame, to: Path) -> None:
        applying.write(table, to)

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        write_table(trained.leaderboard(), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        table, by = trained.table("predictions"), f"By {trained.spec.key}, on held-out sentences."
        return [
            Section("By type", by, scores.by_type(table, has_spans(trained))),
            Section("Commonest confusions", by, scores.confusions(table)),
        ]

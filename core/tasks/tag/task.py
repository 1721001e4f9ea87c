from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

import pandas as pd

from core.errors import InputError, Notices
from core.files.applied import Applied
from core.files.source import open_sources
from core.files.write import write_table
from core.tasks.contract import Answer, Evaluation, Inputs, Section, Task, Trained
from core.tasks.tag import applying, scores
from core.tasks.tag.catalogue import ACCURACY, SPAN_F1, TagSettings
from core.tasks.tag.data import TagData, read_data, token_table
from core.tasks.tag.model import Tagger
from core.tasks.tag.names import is_description
from core.tasks.tag.reading import read_tokens
from core.tasks.tag.spans import spans_of
from core.tasks.tag.splitting import keeps_signs
from core.tasks.tag.texts import has_spans, tag_texts

_BASELINE = "most-frequent"
_LEAST_F1, _LEAST_ACCURACY, _FLAWLESS = 0.5, 0.7, 0.99


class TagTask(Task[TagSettings, TagData]):
    def read(self, inputs: Inputs) -> TagData:
        return read_data(inputs, self.settings)

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        with suppress(InputError):
            for source in filterfalse(is_description, open_sources(files)):
                file = read_tokens(source, self.settings.guessing_columns(), Notices())
                return [file.table.columns]
        return []

    def keep(self, data: TagData) -> dict[str, pd.DataFrame]:
        kinds = {span.kind for sentence in data.train for span in spans_of(sentence.tags)}
        return {
            "files": token_table(data.train),
            "spellings": pd.DataFrame(data.spellings.items(), columns=["token", "count"]),
            "types": pd.DataFrame({"type": sorted(kinds)}),
            "tokenizer": pd.DataFrame({"signs": [keeps_signs(s.tokens for s in data.train)]}),
        }

    def evaluate(self, model: Tagger, data: TagData) -> Evaluation:
        valid = scores.predictions(model, data.valid, data)
        tables, test_metrics = {"predictions": valid}, {}
        if data.test:
            tables["test_predictions"] = scores.predictions(model, data.test, data)
            test_metrics = scores.overall(tables["test_predictions"], data.has_spans)
        return Evaluation(scores.overall(valid, data.has_spans), test_metrics, tables)

    def unfit(self, trained: Trained) -> str | None:
        metric, least = (SPAN_F1, _LEAST_F1) if has_spans(trained) else (ACCURACY, _LEAST_ACCURACY)
        key, score, board = trained.spec.key, trained.metrics[metric.key], trained.leaderboard()
        if score >= _FLAWLESS:
            return None
        scored = f"its held-out {metric.title} is {metric.format(score)}"
        remedy = "Give it more sentences, more epochs or minutes, or word vectors to start from."
        if key == _BASELINE:
            if len(board) > 1 and score >= board[metric.key].max():
                return f"No network beat {key}, which only remembers words: {scored}. {remedy}"
            remedy = "Use a network."
        elif score <= (baseline := trained.sibling(_BASELINE).metrics.get(metric.key, -1)):
            against = f"{scored}, against {metric.format(baseline)}"
            return f"{key} is no better than each word's most frequent tag: {against}. {remedy}"
        return f"{key} is too often wrong: {scored}. {remedy}" if score < least else None

    def ask(self, trained: Trained, text: str) -> Answer:
        sentences = tag_texts(trained, self.settings, [text])[0].pairs()
        if not sentences:
            raise InputError("The text", "it is blank", "Give a sentence to tag.")
        return Answer([pair for sentence in sentences for pair in sentence])

    def apply(self, trained: Trained, files: tuple[Path, ...], notices: Notices) -> Applied:
        return applying.tag_files(trained, files, self.settings, notices)

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        write_table(trained.leaderboard(), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        table, by = trained.table("predictions"), f"By {trained.spec.key}, on held-out sentences."
        return [
            Section("By type", by, scores.by_type(table, has_spans(trained))),
            Section("Commonest confusions", by, scores.confusions(table)),
        ]

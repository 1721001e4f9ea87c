"""Training taggers: reading tagged sentences, and scoring each model on held-out ones."""

from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

import pandas as pd

from core.errors import InputError, Notices
from core.files.source import open_sources
from core.tasks.contract import Evaluation, Inputs, Task
from core.tasks.tag.data import TagData, read_data, token_table
from core.tasks.tag.formats.tag_names import is_description
from core.tasks.tag.formats.token_files import read_tokens
from core.tasks.tag.metrics import predict
from core.tasks.tag.model import Tagger
from core.tasks.tag.options import TagOptions, TagSettings
from core.tasks.tag.spans import spans_of
from core.tasks.tag.tokenizing import keeps_signs


class TagTask(Task[TagSettings, TagData, TagOptions, Tagger]):
    def read(self, inputs: Inputs) -> TagData:
        return read_data(inputs, self.settings)

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        with suppress(InputError):
            for source in filterfalse(is_description, open_sources(files)):
                file = read_tokens(source, self.settings.with_guessed_columns(), Notices())
                return [file.table.columns]
        return []

    def tables(self, data: TagData) -> dict[str, pd.DataFrame]:
        kinds = {span.kind for sentence in data.train for span in spans_of(sentence.tags)}
        return {
            "files": token_table(data.train),
            "spellings": pd.DataFrame(data.token_counts.items(), columns=["token", "count"]),
            "types": pd.DataFrame({"type": sorted(kinds)}),
            "tokenizer": pd.DataFrame({"signs": [keeps_signs(s.tokens for s in data.train)]}),
        }

    def evaluate(self, model: Tagger, data: TagData) -> Evaluation:
        valid = predict(model, data.valid, data)
        tables, test_metrics = {"predictions": valid.table}, {}
        if data.test:
            test = predict(model, data.test, data)
            tables["test_predictions"], test_metrics = test.table, test.metrics()
        return Evaluation(valid.metrics(), test_metrics, tables)

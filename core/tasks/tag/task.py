"""Training taggers: reading tagged sentences, and scoring each model on held-out ones."""

from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

import pandas as pd

from core.errors import InputError, Notices
from core.files.source import open_sources
from core.tasks.contract import Evaluation, Inputs, Task
from core.tasks.spec import ModelSpec, Need
from core.tasks.tag.data import TagData, read_data, token_table
from core.tasks.tag.formats.tag_names import is_description
from core.tasks.tag.formats.token_files import read_tokens
from core.tasks.tag.metrics import predict
from core.tasks.tag.model import Tagger
from core.tasks.tag.options import TagOptions, TagSettings
from core.tasks.tag.tokenizing import keeps_signs

_LAYER_TOKENS_A_SECOND = 4000  # Through a transformer, on two cores.


class TagTask(Task[TagSettings, TagData, TagOptions, Tagger]):
    def read(self, inputs: Inputs) -> TagData:
        return read_data(inputs, self.settings)

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        with suppress(InputError):
            for source in filterfalse(is_description, open_sources(files)):
                file = read_tokens(source, self.settings.with_guessed_columns(), Notices())
                return [file.table.columns]
        with suppress(InputError):
            return super().columns(files)
        return []

    def tables(self, data: TagData) -> dict[str, pd.DataFrame]:
        given = dict(zip(("tagged", "valid", "test"), map(token_table, data.given), strict=True))
        return {
            "files": token_table(data.train),
            "spellings": pd.DataFrame(data.token_counts.items(), columns=["token", "count"]),
            "types": pd.DataFrame({"type": data.types}, dtype="str"),
            "tokenizer": pd.DataFrame({"signs": [keeps_signs(s.tokens for s in data.train)]}),
        } | (given | {"untagged": data.untagged} if len(data.untagged) else {})

    def seconds(self, spec: ModelSpec, data: TagData, options: TagOptions) -> float:
        encoding = data.size * options.number("depth") / _LAYER_TOKENS_A_SECOND
        return spec.seconds(data.size, options) + encoding + 10 * (Need.DOWNLOAD in spec.needs)

    def evaluate(self, model: Tagger, data: TagData) -> Evaluation:
        tables, scores = {}, []
        if model.types is not None:
            tables["types"] = pd.DataFrame({"type": model.types}, dtype="str")
        for name, split in (("predictions", data.valid), ("test_predictions", data.test)):
            predictions = predict(model, split, data) if split else None
            tables |= {name: predictions.table} if predictions else {}
            scores.append(predictions.metrics() if predictions else {})
        return Evaluation(scores[0], scores[1], tables)

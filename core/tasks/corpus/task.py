"""Indexing a corpus, so that its questions are answered at once."""

from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import cast

import pandas as pd

from core.corpus.corpus import Parts
from core.corpus.question import Question
from core.corpus.reader import Reader, moved_table
from core.errors import InputError
from core.model import Context
from core.tasks.contract import Diagnoses, Evaluation, Inputs, Task
from core.tasks.corpora import moved_analysis
from core.tasks.corpus.catalogue import CORPUS
from core.tasks.corpus.data import CorpusData, read_data
from core.tasks.corpus.model import ContextModel
from core.tasks.corpus.options import ContextOptions, ReadingSettings


class CorpusTask(
    Task[ReadingSettings, CorpusData, ContextOptions, ContextModel], Diagnoses[CorpusData]
):
    _model: ContextModel | None = None

    def read(self, inputs: Inputs) -> CorpusData:
        return read_data(inputs, self.settings)

    def tables(self, data: CorpusData) -> dict[str, pd.DataFrame]:
        corpus = data.corpus
        data.counts["words"] = len(corpus.index.ids)  # The preview only counted spaces.
        return corpus.tables() | corpus.index.tables() | corpus.terms.tables()

    def evaluate(self, model: ContextModel, data: CorpusData) -> Evaluation:
        self._model = model
        return Evaluation({})

    def diagnose(self, data: CorpusData, context: Context) -> dict[str, pd.DataFrame]:
        """Find the words that moved between the earlier periods and the later, if there are any."""
        if self._model and (column := data.guesses.get("date_column")):
            parts = SimpleNamespace(index=data.corpus.index, vectors=self._model.vectors)
            question = Question(by=str(column), periods=self.settings.periods or "auto")
            reader = Reader(replace(data.corpus, parts=cast(Parts, parts)), question)
            with suppress(InputError):  # The page says why, when it is asked for the same.
                name = moved_analysis(reader, CORPUS.models[0].key).name
                return {name: moved_table(reader.sides(reader.periods), lambda done: None)}
        return {}

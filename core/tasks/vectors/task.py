"""Training word vectors: checking the vocabulary, and scoring each model on the tests."""

from typing import IO

import pandas as pd

from core.config import config
from core.errors import InputError, counted
from core.model import Context
from core.tasks.contract import Evaluation, HasVocabulary, Inputs, Task
from core.tasks.spec import ModelSpec
from core.tasks.tokenizers import TOKENIZER, tokenizer_table
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.data import VectorData, read_data, tokenizer_of
from core.tasks.vectors.metrics import score_questions, score_standard_tests
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.options import CorpusOptions, VectorOptions, VectorSettings
from core.text.token_file import TokenFile

_FEWEST_WORDS = 5
_UPDATES_IN_NEGATIVE_SAMPLING = 4  # What it costs, counted in a softmax's rows.
_Row = ModelSpec[VectorOptions, WordVectorModel]


class VectorTask(
    Task[VectorSettings, VectorData, VectorOptions, WordVectorModel],
    HasVocabulary[VectorData, VectorOptions],
):
    shows_start_vectors = True

    def read(self, inputs: Inputs) -> VectorData:
        return read_data(inputs, self.settings)

    def tables(self, data: VectorData) -> dict[str, pd.DataFrame | IO[bytes]]:
        return {"texts": data.texts, TOKENIZER: tokenizer_table(tokenizer_of(self.settings))}

    def vocabulary_size(self, data: VectorData, options: VectorOptions) -> int:
        if isinstance(data.source, TokenFile) and isinstance(options, CorpusOptions):
            return _words_kept(data.source, options.min_count)
        return 0

    def check_vocabulary(self, data: VectorData, options: VectorOptions) -> None:
        if not (isinstance(data.source, TokenFile) and isinstance(options, CorpusOptions)):
            return
        counts = sorted(data.source.counts.values(), reverse=True)
        if len(counts) < 2:
            raise InputError(data.name, "it has only one distinct word", "Give more text.")
        if counts[:_FEWEST_WORDS][-1] < options.min_count:
            kept = counted(_words_kept(data.source, options.min_count), "word")
            workable = counts[:20][-1]
            more = counted(_words_kept(data.source, workable), "word")
            remedy = f"Set min_count={workable}, which keeps {more}."
            raise InputError(data.name, f"min_count={options.min_count} leaves {kept}", remedy)
        if 0 < (limit := config().max_vocabulary) < (words := self.vocabulary_size(data, options)):
            cause = f"its vocabulary of {words:,} words passes this host's limit of {limit:,}"
            raise InputError(data.name, cause, f"Set min_count={counts[limit] + 1}.")

    def seconds(self, spec: _Row, data: VectorData, options: VectorOptions) -> float:
        words = self.vocabulary_size(data, options)
        updates = options.row_updates(words) if isinstance(options, CorpusOptions) else 0
        size = data.size * max(1, updates / _UPDATES_IN_NEGATIVE_SAMPLING)
        return spec.seconds(round(size), options)

    def fit(
        self, spec: _Row, data: VectorData, options: VectorOptions, context: Context
    ) -> WordVectorModel:
        given = data.source
        source = EncodedCorpus(given, options) if isinstance(given, TokenFile) else given
        return spec.load().fit(source, options, context)

    def evaluate(self, model: WordVectorModel, data: VectorData) -> Evaluation:
        metrics, sections = score_standard_tests(model)
        return Evaluation(metrics, score_questions(model, data.questions), {"analogies": sections})


def _words_kept(tokens: TokenFile, min_count: int) -> int:
    return int((tokens.totals[1:] >= min_count).sum())

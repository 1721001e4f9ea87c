"""Training language models: reading a corpus, and scoring each model on held-out text."""

import pandas as pd

from core.config import config
from core.errors import InputError
from core.tasks.contract import Evaluation, HasVocabulary, Inputs, Task
from core.tasks.lm.data import LanguageData, detokenize, read_data
from core.tasks.lm.metrics import metrics_of
from core.tasks.lm.model import LENGTH, LanguageModel, Sampling
from core.tasks.lm.options import LanguageOptions, LanguageSettings, NeuralOptions, WordOptions
from core.tasks.lm.rarity import held_out_table
from core.tasks.spec import ModelSpec
from core.tasks.tokenizers import TOKENIZER, tokenizer_table
from core.text.vocabulary import END

_MULTIPLICATIONS_A_SECOND = 1.1e10  # In training, on two cores.


class LanguageTask(
    Task[LanguageSettings, LanguageData, LanguageOptions, LanguageModel],
    HasVocabulary[LanguageData, LanguageOptions],
):
    def read(self, inputs: Inputs) -> LanguageData:
        return read_data(inputs, self.settings)

    def check_vocabulary(self, data: LanguageData, options: LanguageOptions) -> None:
        if 0 < (limit := config().max_vocabulary) < (words := len(data.vocabulary)):
            cause = f"its vocabulary of {words:,} words passes this host's limit of {limit:,}"
            raise InputError(data.corpora["files"].name, cause, f"Set max_words={limit}.")

    def vocabulary_size(self, data: LanguageData, options: LanguageOptions) -> int:
        return len(data.vocabulary) if isinstance(options, WordOptions) else 0

    def seconds(self, spec: ModelSpec, data: LanguageData, options: LanguageOptions) -> float:
        if not isinstance(options, NeuralOptions):
            return spec.seconds(data.size, options)
        multiplications = data.size * options.epochs * options.multiplications(len(data.vocabulary))
        seconds = multiplications / _MULTIPLICATIONS_A_SECOND
        return 3 + min(seconds, 60 * options.number("minutes") or seconds)

    def tables(self, data: LanguageData) -> dict[str, pd.DataFrame]:
        # The texts keep their column's name, so that a run trained further from them knows it.
        column = data.guesses["text_column"]
        names = {"text": column} if isinstance(column, str) and column != "file" else {}
        texts = {role: texts.frame().rename(columns=names) for role, texts in data.corpora.items()}
        return texts | {
            TOKENIZER: tokenizer_table(data.tokenizer),
            "tokens": pd.DataFrame({"id": data.train.ids}),
            "spellings": pd.DataFrame({"spelling": data.train.spellings}),
        }

    def evaluate(self, model: LanguageModel, data: LanguageData) -> Evaluation:
        opening, rows = data.valid.tokens()[:4], []
        prompt = opening[: opening.index(END)] if END in opening else opening
        for t in (0.5, Sampling.temperature, 1.0):
            tokens = model.continuation(prompt, LENGTH, Sampling(t, seed=self.settings.seed))
            text = detokenize(tokens, data.tokenizer).rstrip()
            rows.append((t, data.tokenizer.join(prompt), text))
        samples = pd.DataFrame(rows, columns=["temperature", "prompt", "continuation"])
        logs, test, test_metrics = model.log_probabilities(data.valid), data.test, {}
        if test:
            test_metrics = metrics_of(model, test, model.log_probabilities(test), data)
        tables = {"samples": samples, "held_out": held_out_table(logs, data.valid, data.train)}
        return Evaluation(metrics_of(model, data.valid, logs, data), test_metrics, tables)

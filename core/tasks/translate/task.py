"""Training translators: reading pairs of texts, and scoring each model on held-out ones."""

import pandas as pd

from core.tasks.contract import Evaluation, Inputs, Task
from core.tasks.spec import ModelSpec
from core.tasks.translate.data import TranslationData, read_data
from core.tasks.translate.metrics import corpus_scores, scores_by_length
from core.tasks.translate.model import Translator
from core.tasks.translate.options import (
    PretrainedOptions,
    RewardOptions,
    Seq2SeqOptions,
    TranslationOptions,
    TranslationSettings,
)

_MULTIPLICATIONS_A_SECOND = 1.5e10  # In training, on two cores.
_REWARDED_TOKENS_A_SECOND, _FINE_TUNED_CHARACTERS_A_SECOND = 2500, 1200


class TranslationTask(Task[TranslationSettings, TranslationData, TranslationOptions, Translator]):
    def read(self, inputs: Inputs) -> TranslationData:
        return read_data(inputs, self.settings)

    def tables(self, data: TranslationData) -> dict[str, pd.DataFrame]:
        """Store the pairs under the user's column names, which a fine-tuned run then expects."""
        splits = {"files": data.train, "valid": data.valid, "test": data.test}
        return {k: t.set_axis(data.columns, axis=1) for k, t in splits.items() if t is not None}

    def seconds(self, spec: ModelSpec, data: TranslationData, options: TranslationOptions) -> float:
        if isinstance(options, Seq2SeqOptions):
            each = options.hidden * (options.hidden * (7 * options.layers + 2) + data.subwords / 2)
            seconds = data.size * options.epochs * each / _MULTIPLICATIONS_A_SECOND
        elif isinstance(options, RewardOptions):
            seconds = data.size * options.epochs / _REWARDED_TOKENS_A_SECOND
        elif isinstance(options, PretrainedOptions):
            characters = data.train.map(len).to_numpy().sum()
            seconds = 15 + characters * options.epochs / _FINE_TUNED_CHARACTERS_A_SECOND
        else:
            return 1
        return 3 + min(seconds, 60 * (options.minutes or seconds))

    def evaluate(self, model: Translator, data: TranslationData) -> Evaluation:
        valid, tokenizer = _translated(model, data.valid), data.bleu_tokenizer
        metrics, test_metrics = corpus_scores(valid, tokenizer), {}
        tables = {"translated": valid, "by_length": scores_by_length(valid, tokenizer)}
        if data.test is not None:
            test_metrics = corpus_scores(_translated(model, data.test), tokenizer)
        if model.fine_tuning:
            before = corpus_scores(_translated(model.fine_tuning.before, data.valid), tokenizer)
            metrics |= {f"{name}_before": score for name, score in before.items()}
            tables["rewards"] = model.fine_tuning.rewards
        return Evaluation(metrics, test_metrics, tables)


def _translated(model: Translator, pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(translation=[t.text for t in model.translate(pairs["source"].tolist())])

from functools import lru_cache
from pathlib import Path

import pandas as pd

from core.errors import Notices
from core.files.applied import Applied
from core.files.write import write_table
from core.options import Options
from core.tasks.contract import Answer, Evaluation, Inputs, Section, Task, Trained
from core.tasks.spec import ModelSpec
from core.tasks.translate import scores
from core.tasks.translate.applying import translate_files, troubles
from core.tasks.translate.catalogue import BLEU, CHRF, EXACT_MATCH, TranslationSettings
from core.tasks.translate.data import TranslationData, read_data
from core.tasks.translate.model import Translator
from core.tasks.translate.options import RewardOptions, TranslatorOptions

_MULTIPLICATIONS_A_SECOND = 1.2e10  # In training, on two cores.
_REWARDED_UNITS_A_SECOND = 2500
_EXAMPLES = 20
_BASELINE, _FLAWLESS = "copy", 0.99
# A model is too poor to use if it reaches none of these. Each suits another kind of text.
_USABLE = ((CHRF, 35), (BLEU, 10), (EXACT_MATCH, 0.5))


class TranslationTask(Task[TranslationSettings, TranslationData]):
    def read(self, inputs: Inputs) -> TranslationData:
        return read_data(inputs, self.settings)

    def keep(self, data: TranslationData) -> dict[str, pd.DataFrame]:
        """The columns bear the user's names, which a run that learns from them then expects."""
        tables = {"files": data.train, "valid": data.valid, "test": data.test}
        return {
            role: pairs.set_axis(data.columns, axis=1)
            for role, pairs in tables.items()
            if pairs is not None
        }

    def seconds(self, spec: ModelSpec, data: TranslationData, options: Options) -> float:
        if isinstance(options, TranslatorOptions):
            each = options.hidden * (options.hidden * (7 * options.layers + 2) + data.subwords / 2)
            seconds = data.size * options.epochs * each / _MULTIPLICATIONS_A_SECOND
        elif isinstance(options, RewardOptions):
            seconds = data.size * options.epochs / _REWARDED_UNITS_A_SECOND
        else:
            return 1
        return 5 + min(seconds, 60 * (options.minutes or seconds))

    def evaluate(self, model: Translator, data: TranslationData) -> Evaluation:
        valid = _translated(model, data.valid)
        metrics, test_metrics = scores.of_table(valid, data.bleu_tokenizer), {}
        tables = {"translated": valid, "by_length": scores.by_length(valid, data.bleu_tokenizer)}
        if data.test is not None:
            test_metrics = scores.of_table(_translated(model, data.test), data.bleu_tokenizer)
        if (before := getattr(model, "before", None)) is not None:
            earlier = scores.of_table(_translated(before, data.valid), data.bleu_tokenizer)
            metrics |= {f"{name}_before": score for name, score in earlier.items()}
            tables["rewards"] = model.rewards  # type: ignore[attr-defined]
        return Evaluation(metrics, test_metrics, tables)

    def unfit(self, trained: Trained) -> str | None:
        key, metrics = trained.spec.key, trained.metrics
        chrf, remedy = metrics[CHRF.key], "Give it more pairs, or more epochs or minutes."
        if metrics[EXACT_MATCH.key] >= _FLAWLESS:
            return None
        if key == _BASELINE:
            board = trained.leaderboard()
            if len(board) > 1 and chrf >= board[CHRF.key].max():
                return f"No model beat {key}, which only repeats the input. {remedy}"
            return f"{key} is the baseline, and only repeats the input. Use a network."
        if chrf <= (copying := _chrf_of_copying(trained)):
            return (
                f"{key} is no better than copying the input: its held-out chrF is {chrf:.1f}, "
                f"against {copying:.1f}. {remedy}"
            )
        if all(metrics[metric.key] < least for metric, least in _USABLE):
            return f"{key} writes little that is right: its held-out chrF is {chrf:.1f}. {remedy}"
        return None

    def verdict(self, trained: Trained) -> list[str]:
        return [
            f"Rewards lowered the held-out chrF, from {before:.1f} to {after:.1f}."
            for own in map(trained.sibling, trained.leaderboard()["model"])
            for before, after in [(own.metrics.get("chrf_before", 0), own.metrics[CHRF.key])]
            if after < before - 0.05
        ]

    def ask(self, trained: Trained, text: str) -> Answer:
        translations = trained.model.translate(text.split("\n"))
        note = " ".join(troubles(translations, "line", range(1, len(translations) + 1)))
        return Answer([(own.text,) for own in translations], note)

    def apply(self, trained: Trained, files: tuple[Path, ...], notices: Notices) -> Applied:
        return translate_files(trained, files, self.settings, notices)

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        write_table(trained.leaderboard(), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        translated, by = trained.table("translated"), f"By {trained.spec.key}, on held-out pairs."
        examples = translated.iloc[:: -(-len(translated) // _EXAMPLES)]
        return [
            Section("Examples", by, examples),
            Section("By length", f"{by} Length is in characters.", lengths_compared(trained)),
        ]


def lengths_compared(trained: Trained) -> pd.DataFrame:
    keys = trained.leaderboard()["model"]
    tables = {key: trained.sibling(key).table("by_length") for key in keys}
    return pd.concat(tables, names=["model"]).reset_index(level=0).reset_index(drop=True)


@lru_cache(maxsize=16)
def _chrf_of_copying(trained: Trained) -> float:
    """The baseline's score, which a run without that model lacks."""
    if metrics := trained.sibling(_BASELINE).metrics:
        return metrics[CHRF.key]
    pairs = trained.table("translated")
    return scores.chrf(pairs["source"].tolist(), pairs["target"].tolist())


def _translated(model: Translator, pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(translation=[t.text for t in model.translate(pairs["source"].tolist())])

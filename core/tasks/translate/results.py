"""A finished translator: its held-out translations and scores, and what it makes of new texts."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from core.errors import Notices
from core.files.sections import Section
from core.files.write import write_table
from core.tasks.results import (
    Answer,
    OptionalTable,
    Results,
    Retrainable,
    StoredTable,
    TrainingFiles,
    WithoutTexts,
)
from core.tasks.translate.applying import Translated, translate_files, warnings_about
from core.tasks.translate.catalogue import BLEU, CHRF, EXACT_MATCH, REINFORCE
from core.tasks.translate.metrics import chrf_score
from core.tasks.translate.model import Translator
from core.tasks.translate.options import TranslationOptions, TranslationSettings

_EXAMPLES = 20
_BASELINE, _FLAWLESS = "copy", 0.99
# A model is too poor to use if it reaches none of these. Each suits another kind of text.
_USABLE = ((CHRF, 35), (BLEU, 10), (EXACT_MATCH, 0.5))


class TranslationResults(Results[TranslationSettings, TranslationOptions, Translator], Retrainable):
    translated = StoredTable()  # The held-out `source` and `target`, and the `translation`
    rewards = StoredTable()  # See `FineTuning.rewards`. Only a fine-tuned model has this table.
    _by_length = StoredTable("by_length")  # `length`, `pairs` and each metric
    _valid = StoredTable("valid")  # The source and the target, under the user's names
    _copying = OptionalTable("copying")  # The baseline's `chrf`, if there are no texts to give it.

    def scores_by_length(self) -> pd.DataFrame:
        """Return a row of scores for each of the run's models and each band of input lengths."""
        tables = {results.key: results._by_length for results in self.of_every_model()}
        return pd.concat(tables, names=["model"]).reset_index(level=0).reset_index(drop=True)

    def reward(self) -> str:
        """Return the key of the metric by which the run's fine-tuned model was rewarded."""
        return self._store.options(REINFORCE).reward

    def translate(self, text: str, beam: int | None = None) -> tuple[list[str], list[str]]:
        """Return a translation for each line of the text, and any warnings about them."""
        translations = self.model.translate(text.split("\n"), beam)
        warnings = warnings_about(translations, "line", range(1, len(translations) + 1))
        return [translation.text for translation in translations], warnings

    def ask(self, text: str) -> Answer:
        lines, warnings = self.translate(text)
        return Answer([(line,) for line in lines], " ".join(warnings))

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Translated:
        return translate_files(self.model, files, self.settings, self._valid.iloc[:, 0], notices)

    def training_files(self) -> TrainingFiles:
        source, target = self._valid.columns
        return TrainingFiles(
            self._tables_as_files("files", "valid", "test"),
            {"source_column": source, "target_column": target, "reverse": False},
        )

    def without_texts(self) -> WithoutTexts:
        copying = pd.DataFrame({CHRF.key: [_chrf_of_copying(self)]})
        return WithoutTexts({"valid": self._valid[:0], "copying": copying})

    def export(self, to: Path, file_format: str | None) -> None:
        write_table(self.leaderboard(), to, file_format)

    def report(self) -> list[Section]:
        translated, by = self.translated, f"By {self.key}, on held-out pairs."
        return [
            Section("Examples", by, translated.iloc[:: -(-len(translated) // _EXAMPLES)]),
            Section("By length", f"{by} Length is in characters.", self.scores_by_length()),
        ]

    def unfit(self) -> str | None:
        key, metrics = self.key, self.metrics
        chrf, remedy = metrics[CHRF.key], "Give it more pairs, or more epochs or minutes."
        if metrics[EXACT_MATCH.key] >= _FLAWLESS:
            return None
        if key == _BASELINE:
            if len(board := self.leaderboard()) > 1 and chrf >= board[CHRF.key].max():
                return f"No model beat {key}, which only repeats the input. {remedy}"
            return f"{key} is the baseline, and only repeats the input. Use a network."
        if chrf <= (copying := _chrf_of_copying(self)):
            scored = f"its held-out chrF is {chrf:.1f}, against {copying:.1f}"
            return f"{key} is no better than copying the input: {scored}. {remedy}"
        if all(metrics[metric.key] < least for metric, least in _USABLE):
            return f"{key} writes little that is right: its held-out chrF is {chrf:.1f}. {remedy}"
        return None

    def warnings(self) -> list[str]:
        metrics = self.of(REINFORCE.key).metrics
        if (after := metrics.get(CHRF.key, 0)) < (before := metrics.get("chrf_before", 0)) - 0.05:
            return [f"Rewards lowered the held-out chrF, from {before:.1f} to {after:.1f}."]
        return []


@lru_cache(maxsize=16)
def _chrf_of_copying(results: TranslationResults) -> float:
    """Return the baseline's chrF, which has to be computed for a run without that model."""
    if results._copying is not None:
        return float(results._copying[CHRF.key].iloc[0])
    if metrics := results.of(_BASELINE).metrics:
        return metrics[CHRF.key]
    return chrf_score(results.translated["source"].tolist(), results.translated["target"].tolist())

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from core.catalogue import Ability, ModelSpec, Options
from core.errors import InputError, counted, some_of
from core.files.atomic import write_text
from core.files.documents import is_pdf
from core.files.source import Source, open_source
from core.files.table import Table
from core.files.write import TABLE_FORMATS, with_columns, write_table
from core.remarks import Remarks
from core.task import Answer, Evaluation, Inputs, Section, Task, Trained
from core.translate import scores
from core.translate.catalogue import CHRF, TranslationSettings
from core.translate.data import TranslationData, read_data
from core.translate.model import Translation, Translator
from core.translate.options import RewardOptions, TranslatorOptions
from core.translate.pairs import SOURCE_NAMES, is_table, lines_of, read_columns

_MULTIPLICATIONS_A_SECOND = 1.2e10  # In training, on two cores.
_REWARDED_UNITS_A_SECOND = 2500
_EXAMPLES = 20


class TranslationTask(Task[TranslationSettings, TranslationData]):
    def read(self, inputs: Inputs) -> TranslationData:
        return read_data(inputs, self.settings)

    def keep(self, data: TranslationData) -> dict[str, pd.DataFrame]:
        tables = {"files": data.train, "valid": data.valid}
        return tables if data.test is None else tables | {"test": data.test}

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
        metrics, test_metrics = _scored(valid), {}
        tables = {"translated": valid, "by_length": scores.by_length(valid)}
        if data.test is not None:
            test_metrics = _scored(_translated(model, data.test))
        if (before := getattr(model, "before", None)) is not None:
            earlier = _scored(_translated(before, data.valid))
            metrics |= {f"{name}_before": score for name, score in earlier.items()}
            tables["rewards"] = model.rewards  # type: ignore[attr-defined]
        return Evaluation(metrics, test_metrics, tables)

    def verdict(self, trained: Trained) -> list[str]:
        changes = [
            f"Rewards lowered the held-out chrF, from {before:.1f} to {after:.1f}."
            for own in map(trained.sibling, trained.leaderboard()["model"])
            for before, after in [(own.metrics.get("chrf_before", 0), own.metrics[CHRF.key])]
            if after < before - 0.05
        ]
        has_rivals = len(trained.leaderboard()) > 1
        if has_rivals and Ability.LEARNS not in trained.spec.abilities:
            return ["No model beat copying the input. It needs more pairs or more time.", *changes]
        return changes

    def ask(self, trained: Trained, text: str) -> Answer:
        translations = trained.model.translate(text.split("\n"))
        note = " ".join(troubles(translations, "line", range(1, len(translations) + 1)))
        return Answer([(own.text,) for own in translations], note)

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> pd.DataFrame:
        parts = []
        for source in map(open_source, files):
            if (table := self._as_table(source)) is not None:
                column, kind = self._column_to_translate(table, trained), "row"
                remarks.notes += [*table.notes, f"{source.name}: translated the column “{column}”."]
                frame = table.frame
            else:
                lines, column, kind = lines_of(source, self.settings, remarks), "source", "line"
                frame = pd.DataFrame({column: lines}, range(1, len(lines) + 1))
            translations = trained.model.translate(frame[column].tolist())
            remarks.warnings += [
                f"{source.name}: {trouble}" for trouble in troubles(translations, kind, frame.index)
            ]
            parts.append(with_columns(frame, {"translation": [own.text for own in translations]}))
        return pd.concat(parts, ignore_index=True).fillna("")

    def _as_table(self, source: Source) -> Table | None:
        if is_pdf(source) or source.suffix == ".docx":
            remedy = "Save it as text, with a line for each thing to translate."
            raise InputError(source.name, "it is a document, and has no lines to keep", remedy)
        return read_columns(source, self.settings) if is_table(source, self.settings) else None

    def _column_to_translate(self, table: Table, trained: Trained) -> str:
        chosen = (
            self.settings.target_column if self.settings.reverse else self.settings.source_column
        )
        if chosen and (found := table.find(chosen)):
            return found
        if len(table.columns) == 1:
            return table.columns[0]
        named = [] if self.settings.reverse else table.named_like(SOURCE_NAMES)
        varied = table.frame.nunique() > len(table.frame) / 2  # And not a column of categories.
        named = [name for name in named if varied[name]]
        return named[0] if named else _most_like(trained.table("valid")["source"], table)

    def write_applied(self, table: pd.DataFrame, to: Path) -> None:
        if to.suffix.lower() in set(TABLE_FORMATS) - {".txt"}:
            write_table(table, to)
        else:
            write_text(to, "".join(f"{line}\n" for line in table["translation"]))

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


def troubles(
    translations: Sequence[Translation], kind: str, numbers: Sequence[int] | pd.Index
) -> list[str]:
    """What the reader of these translations should know."""
    placed = list(zip(numbers, translations, strict=True))
    letters = some_of(sorted({letter for own in translations for letter in own.unknown}), 12)
    found = {
        "longer than any in training, and translated in pieces": [
            n for n, t in placed if t.pieces > 1
        ],
        "stopped, because the output did not end": [n for n, t in placed if not t.has_ended],
        f"read without characters that training never saw ({letters})": [
            n for n, t in placed if t.unknown
        ],
    }
    return [
        f"{counted(len(places), kind)} {'was' if len(places) == 1 else 'were'} {what}: "
        f"{kind} {some_of(places, 10)}."
        for what, places in found.items()
        if places
    ]


def _most_like(sources: pd.Series, table: Table) -> str:
    """The column whose text is spelt most like the training inputs."""

    def pairs_of_letters(texts: pd.Series) -> pd.Series:
        text = " ".join(texts.head(300))
        return pd.Series(map(str.__add__, text, text[1:])).value_counts(normalize=True) ** 0.5

    ours = pairs_of_letters(sources)
    overlaps = {name: (ours * pairs_of_letters(table.frame[name])).sum() for name in table.columns}
    return max(overlaps, key=overlaps.__getitem__)


def _translated(model: Translator, pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(translation=[t.text for t in model.translate(pairs["source"].tolist())])


def _scored(translated: pd.DataFrame) -> dict[str, float]:
    return scores.of_corpus(translated["translation"].tolist(), translated["target"].tolist())

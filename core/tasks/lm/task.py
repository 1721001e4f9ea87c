from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from core.config import config
from core.errors import InputError, Notices
from core.files.applied import Applied
from core.files.rows import read_rows
from core.files.vectors import write_vectors
from core.options import Options
from core.tasks.contract import Answer, Evaluation, Inputs, Section, Task, Trained
from core.tasks.lm.catalogue import LanguageSettings
from core.tasks.lm.copying import copied
from core.tasks.lm.data import LanguageData, read_data, tokenizer_of, training_stream
from core.tasks.lm.fitness import metrics_of, why_unfit
from core.tasks.lm.model import LanguageModel, Sampling
from core.tasks.lm.options import NeuralOptions, WordOptions
from core.tasks.lm.spelling import Speller
from core.tasks.spec import Ability, ModelSpec
from core.tasks.tokenizers import TOKENIZER, kept_tokenizer, trained_tokenizer
from core.text.stream import TokenStream, tokenize_all
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END

LENGTH = 50
_LONGEST_PROMPT = 500
_MULTIPLICATIONS_A_SECOND = 2e10  # In training, on two cores.


class LanguageTask(Task[LanguageSettings, LanguageData]):
    def read(self, inputs: Inputs) -> LanguageData:
        return read_data(inputs, self.settings)

    def check(self, data: LanguageData, options: Options) -> None:
        if 0 < (limit := config().max_vocabulary) < (words := len(data.vocabulary)):
            cause = f"its vocabulary of {words:,} words passes this host's limit of {limit:,}"
            raise InputError(data.corpora["files"].name, cause, f"Set max_words={limit}.")

    def vocabulary_size(self, data: LanguageData, options: Options) -> int:
        return len(data.vocabulary) if isinstance(options, WordOptions) else 0

    def seconds(self, spec: ModelSpec, data: LanguageData, options: Options) -> float:
        if not isinstance(options, NeuralOptions):
            return spec.seconds(data.size, options)
        return 3 + min(_training_seconds(data, options), 60 * (options.minutes or np.inf))

    def keep(self, data: LanguageData) -> dict[str, pd.DataFrame]:
        # The texts keep their column's name, so that a run trained further from them knows it.
        column = data.guesses["text_column"]
        names = {"text": column} if column not in (None, "file") else {}
        texts = {role: own.frame().rename(columns=names) for role, own in data.corpora.items()}
        return texts | {
            TOKENIZER: kept_tokenizer(data.tokenizer),
            "tokens": pd.DataFrame({"id": data.train.ids}),
            "spellings": pd.DataFrame({"spelling": data.train.spellings}),
        }

    def evaluate(self, model: LanguageModel, data: LanguageData) -> Evaluation:
        opening = data.valid.tokens()[:4]
        prompt = opening[: opening.index(END)] if END in opening else opening
        samples = pd.DataFrame(
            {"temperature": t, "prompt": data.tokenizer.join(prompt), "continuation": text}
            for t in (0.5, Sampling.temperature, 1.0)
            for sampling in [Sampling(t, seed=self.settings.seed)]
            for text in [self._text(model.continuation(prompt, LENGTH, sampling)).rstrip()]
        )
        test_metrics = metrics_of(model, data.test, data) if data.test else {}
        return Evaluation(metrics_of(model, data.valid, data), test_metrics, {"samples": samples})

    def ask(self, trained: Trained, text: str) -> Answer:
        sampling = Sampling(seed=self.settings.seed)
        written = trained.model.continuation(self._prompt(trained, text), LENGTH, sampling)
        passages = [own for own, is_copied in self._spans(trained, written) if is_copied]
        note = f"Copied from the training text: {' … '.join(passages)}" if passages else ""
        return Answer([(self._text(written).rstrip(),)], " ".join(note.split()))

    def continue_text(
        self, trained: Trained, prompt: str, length: int, sampling: Sampling
    ) -> list[tuple[str, bool]]:
        """In spans, each with whether it is copied from the training text."""
        written = trained.model.continuation(self._prompt(trained, prompt), length, sampling)
        return self._spans(trained, written)

    def next_words(self, trained: Trained, prompt: str, count: int = 10) -> list[tuple[str, float]]:
        """Rank what the model may write next. At temperature 0 it writes the first."""
        found = trained.model.next_words(self._prompt(trained, prompt), count)
        return [("(the end of the line)" if word == END else word, p) for word, p in found]

    def unknown_share(self, trained: Trained, prompt: str) -> float:
        """Return the probability left for words outside the vocabulary, which are never written."""
        model: LanguageModel = trained.model
        return 0 if model.spells_every_word else model.unknown_share(self._prompt(trained, prompt))

    def surprise(self, trained: Trained, text: str) -> list[tuple[str, float]]:
        """Each token with the bits that it took to predict. An unknown word is in ⟨brackets⟩."""
        model: LanguageModel = trained.model
        stream = tokenize_all(text.split("\n"), self._tokenizer(trained))
        bits = -_log_probabilities(trained, stream) / np.log(2)
        shown = [
            (token if model.spells_every_word or token in model.vocabulary else f"⟨{token}⟩", own)
            for token, own in zip(stream.tokens(), bits.tolist(), strict=True)
        ]
        return [("\n", 0.0) if token == END else (token, own) for token, own in shown[:-1]]

    def neighbours(self, trained: Trained, strings: list[str], count: int = 5) -> pd.DataFrame:
        """A column for each string, and `count` rows for each kind of vector in the run."""
        columns: dict[str, dict[tuple[str, int], str]] = {}
        for string in strings:
            spelt = string.lower() if self.settings.lowercase else string
            cells = columns[string] = {}
            for model in with_vectors(trained):
                for kind, found in model.model.neighbours(spelt, count).items():
                    words = [word for word, _ in found] or ["(not in its vocabulary)"]
                    title = f"{model.spec.key} {kind}".strip()
                    cells |= {(title, n): w for n, w in enumerate((words + [""] * count)[:count])}
        return pd.DataFrame(columns).droplevel(1)

    def _tokenizer(self, trained: Trained) -> Tokenizer:
        return trained_tokenizer(trained, tokenizer_of(self.settings))

    def _prompt(self, trained: Trained, text: str) -> list[str]:
        tokens = tokenize_all(lines := text.split("\n"), self._tokenizer(trained)).tokens()
        return tokens[-_LONGEST_PROMPT : -1 if lines[-1].strip() else None]

    def _spans(self, trained: Trained, tokens: list[str]) -> list[tuple[str, bool]]:
        is_copied = copied(tokens, training_stream(trained))
        runs = groupby(zip(tokens, is_copied.tolist(), strict=True), lambda pair: pair[1])
        return [(self._text([token for token, _ in run]), own) for own, run in runs]

    def _text(self, tokens: list[str]) -> str:
        lines = " ".join(tokens).split(END)
        return "\n".join(tokenizer_of(self.settings).join(line.split()) for line in lines)

    def apply(self, trained: Trained, files: tuple[Path, ...], notices: Notices) -> Applied:
        rows, tokenizer = read_rows(files, self.settings, notices), self._tokenizer(trained)
        words = np.array([len(tokenizer(text)) for text in rows.texts])
        tokens = words + (words > 0)  # The end mark counts, but a blank line has none.
        scores = _log_probabilities(trained, tokenize_all(rows.texts, tokenizer))
        sums = np.bincount(np.repeat(np.arange(len(tokens)), tokens), scores, len(tokens))
        return rows.with_columns({"tokens": tokens, "log_prob": sums.round(6)})

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        """A model without word vectors leaves it to the run's best that has some."""
        if not (models := with_vectors(trained)):
            remedy = "Train char-lstm, word-lstm or bengio."
            raise InputError(trained.spec.key, "it has no word vectors", remedy)
        chosen = trained if Ability.EMBEDS in trained.spec.abilities else models[0]
        write_vectors(chosen.model.word_vectors(), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        text = f"By {trained.spec.key}. A higher temperature takes more risks."
        return [Section("Continuations", text, trained.table("samples"))]

    def unfit(self, trained: Trained) -> str | None:
        return why_unfit(trained)


def with_vectors(trained: Trained) -> list[Trained]:
    """The run's models that have word vectors, the best first."""
    models = map(trained.sibling, trained.leaderboard()["model"])
    return [model for model in models if Ability.EMBEDS in model.spec.abilities]


def _training_seconds(data: LanguageData, options: NeuralOptions) -> float:
    each = options.multiplications(len(data.vocabulary))
    return data.size * options.epochs * each / _MULTIPLICATIONS_A_SECOND


def _log_probabilities(trained: Trained, stream: TokenStream) -> np.ndarray:
    """Score each token. A word model predicts an unknown word as `<unk>`, and then spells it."""
    model: LanguageModel = trained.model
    logs = model.log_probabilities(stream)
    if model.spells_every_word:
        return logs
    return np.asarray(logs + _speller(trained).log_probabilities(stream, model.vocabulary))


@lru_cache(maxsize=2)
def _speller(trained: Trained) -> Speller:
    return Speller(training_stream(trained))

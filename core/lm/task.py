from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from core.catalogue import Ability, ModelSpec, Options
from core.config import config
from core.errors import InputError, counted
from core.files.corpus import read_corpus
from core.files.vectors import write_vectors
from core.lm.catalogue import BITS, PERPLEXITY, LanguageSettings
from core.lm.copying import copied
from core.lm.data import LanguageData, read_data, tokenizer_of
from core.lm.model import LanguageModel, Sampling
from core.lm.options import NeuralOptions, WordOptions
from core.lm.spelling import characters_in, log_probability_of_unknown_spellings
from core.remarks import Remarks
from core.task import Answer, Evaluation, Inputs, Section, Task, Trained
from core.text.stream import TokenStream, tokenize_all
from core.text.vocabulary import END, UNKNOWN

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
        return {role: corpus.frame() for role, corpus in data.corpora.items()} | {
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
            for text in [self._text(model.continuation(prompt, LENGTH, sampling)).strip()]
        )
        test_metrics = _metrics(model, data.test, data) if data.test else {}
        return Evaluation(_metrics(model, data.valid, data), test_metrics, {"samples": samples})

    def ask(self, trained: Trained, text: str) -> Answer:
        sampling = Sampling(seed=self.settings.seed)
        written = trained.model.continuation(self._prompt(text), LENGTH, sampling)
        passages = [own for own, is_copied in self._spans(trained, written) if is_copied]
        note = f"Copied from the training text: {' … '.join(passages)}" if passages else ""
        return Answer([(self._text(written).strip(),)], " ".join(note.split()))

    def continue_text(
        self, trained: Trained, prompt: str, length: int, sampling: Sampling
    ) -> list[tuple[str, bool]]:
        """In spans, each with whether it is copied from the training text."""
        return self._spans(
            trained, trained.model.continuation(self._prompt(prompt), length, sampling)
        )

    def next_words(self, trained: Trained, prompt: str, count: int = 10) -> list[tuple[str, float]]:
        names = {END: "(the end of the line)", UNKNOWN: "(some rare word)"}
        found = trained.model.next_words(self._prompt(prompt), count)
        return [(names.get(word, word), probability) for word, probability in found]

    def surprise(self, trained: Trained, text: str) -> list[tuple[str, float]]:
        """Each token with the bits that it took to predict. An unknown word is in ⟨brackets⟩."""
        model: LanguageModel = trained.model
        stream = tokenize_all(text.split("\n"), tokenizer_of(self.settings))
        bits = -model.log_probabilities(stream) / np.log(2)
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

    def _prompt(self, text: str) -> list[str]:
        tokens = tokenize_all(text.split("\n"), tokenizer_of(self.settings)).tokens()
        return tokens[-_LONGEST_PROMPT : None if text.endswith("\n") else -1]

    def _spans(self, trained: Trained, tokens: list[str]) -> list[tuple[str, bool]]:
        spellings, ids = trained.table("spellings")["spelling"], trained.table("tokens")["id"]
        is_copied = copied(tokens, TokenStream(spellings.tolist(), ids.to_numpy()))
        runs = groupby(zip(tokens, is_copied.tolist(), strict=True), lambda pair: pair[1])
        return [(self._text([token for token, _ in run]), own) for own, run in runs]

    def _text(self, tokens: list[str]) -> str:
        lines = " ".join(tokens).split(END)
        return "\n".join(tokenizer_of(self.settings).join(line.split()) for line in lines)

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> pd.DataFrame:
        by_line = self.settings.model_copy(update={"layout": "lines"})
        texts = read_corpus(files, by_line, remarks, keep_blank=True).texts
        tokenizer = tokenizer_of(self.settings)
        words = np.array([len(tokenizer(text)) for text in texts])
        tokens = words + (words > 0)  # The end mark counts, but a blank line has none.
        model, stream = trained.model, tokenize_all(texts, tokenizer)
        scores = model.log_probabilities(stream)
        unknown = sum(n for word, n in stream.counts.items() if word not in model.vocabulary)
        if unknown and not model.spells_every_word:
            remarks.warnings.append(
                f"{counted(unknown, 'word')} outside the vocabulary scored only as “some rare "
                "word”, which flatters lines of nonsense. letter-lstm scores their spelling."
            )
        sums = np.bincount(np.repeat(np.arange(len(texts)), tokens), scores, len(texts))
        return pd.DataFrame({"text": texts, "tokens": tokens, "log_prob": sums.round(6)})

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

    def verdict(self, trained: Trained) -> list[str]:
        metrics = trained.metrics
        if metrics.get(PERPLEXITY.key, 0) < metrics.get("unigram_perplexity", np.inf):
            return []
        return ["The model did no better than word frequencies. It needs more text or more time."]


def with_vectors(trained: Trained) -> list[Trained]:
    """The run's models that have word vectors, the best first."""
    models = map(trained.sibling, trained.leaderboard()["model"])
    return [model for model in models if Ability.EMBEDS in model.spec.abilities]


def _training_seconds(data: LanguageData, options: NeuralOptions) -> float:
    each = options.multiplications(len(data.vocabulary))
    return data.size * options.epochs * each / _MULTIPLICATIONS_A_SECOND


def _metrics(model: LanguageModel, stream: TokenStream, data: LanguageData) -> dict[str, float]:
    logs, nats_to_bits = model.log_probabilities(stream), 1 / np.log(2) / characters_in(stream)
    if model.spells_every_word:
        return {BITS.key: float(-logs.sum() * nats_to_bits)}
    vocabulary, spelling = data.vocabulary, log_probability_of_unknown_spellings(stream, data)
    seen, asked = data.train.numbered(vocabulary), stream.numbered(vocabulary)
    frequencies = np.bincount(seen, minlength=len(vocabulary)).clip(min=1)
    return {
        PERPLEXITY.key: float(np.exp(-logs.mean())),
        BITS.key: float(-(logs.sum() + spelling) * nats_to_bits),
        "unigram_perplexity": float(np.exp(-np.log(frequencies[asked] / frequencies.sum()).mean())),
        "unknown_rate": float(np.mean(asked == vocabulary.index[UNKNOWN])),
    }

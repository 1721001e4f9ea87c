"""What a finished language model writes, how it scores a text, and what it has learned of words."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import entr

from core.corpus.question import Question
from core.data.text_rows import read_rows
from core.errors import InputError, Notices
from core.files.applied import Applied
from core.files.sections import Section
from core.files.vectors import write_vectors
from core.files.write import free_name
from core.model import HasWordVectors
from core.tasks.lm.catalogue import BITS, PERPLEXITY, UNIGRAM_BITS, UNIGRAM_PERPLEXITY
from core.tasks.lm.copying import LONG_SPAN, copied
from core.tasks.lm.data import detokenize, tokenizer_of
from core.tasks.lm.metrics import Speller
from core.tasks.lm.model import LENGTH, CharacterAware, HasNeighbours, LanguageModel, Sampling
from core.tasks.lm.options import (
    CharLstmOptions,
    LanguageOptions,
    LanguageSettings,
    NeuralOptions,
    WordLstmOptions,
)
from core.tasks.lm.rarity import gain_section, gains
from core.tasks.lm.spelling import letter_counts
from core.tasks.lm.tracing import Trace
from core.tasks.results import (
    Answer,
    OptionalTable,
    Results,
    Retrainable,
    StoredTable,
    TrainingFiles,
    WithoutTexts,
)
from core.tasks.spec import TEST, VALID, Ability
from core.tasks.tokenizers import TOKENIZER, stored_tokenizer
from core.text.stream import TokenStream, tokenize_all
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END

__all__ = ["LENGTH", "LONG_SPAN", "LanguageResults", "Sampling"]

STRINGS = "while, richard, computer-aided, misinformed, loooooook"
HOW_NEIGHBOURS_DIFFER = (
    "A word model has no vector for a word outside its vocabulary, but a character model builds "
    "one for any string. Before the highway layers, neighbours are spelt alike. After them, they "
    "tend to be used alike."
)

_LONGEST_PROMPT, _MOST_STRINGS = 500, 12
# A network starts as the unigram, so one that has learnt next to nothing is a little below it.
_MOST_OF_PERPLEXITY, _MOST_OF_BITS = 0.9, 0.97


class LanguageResults(Results[LanguageSettings, LanguageOptions, LanguageModel], Retrainable):
    samples = StoredTable()  # `temperature`, `prompt` and `continuation`
    _held_out = OptionalTable("held_out")  # See `held_out_table`.
    _texts = StoredTable("files")  # `file`, and the texts under their column's name
    _tokens = StoredTable("tokens")  # The `id` of each training token: a row of `_spellings`.
    _spellings = StoredTable("spellings")  # `spelling`
    _tokenizer_flags = OptionalTable(TOKENIZER)  # `flag`

    @property
    def _tokenizer(self) -> Tokenizer:
        return stored_tokenizer(self._tokenizer_flags, tokenizer_of(self.settings))

    def _training_stream(self) -> TokenStream:
        return TokenStream(self._spellings["spelling"].tolist(), self._tokens["id"].to_numpy())

    def _prompt(self, text: str) -> list[str]:
        tokens = tokenize_all(lines := text.split("\n"), self._tokenizer).tokens()
        return tokens[-_LONGEST_PROMPT : -1 if lines[-1].strip() else None]

    def ask(self, text: str) -> Answer:
        sampling = Sampling(seed=self.settings.seed)
        tokens = self.model.continuation(self._prompt(text), LENGTH, sampling)
        passages = [span for span, is_copied in self._spans(tokens) if is_copied]
        note = f"Copied from the training text: {' … '.join(passages)}" if passages else ""
        return Answer([(detokenize(tokens, self._tokenizer).rstrip(),)], " ".join(note.split()))

    def continue_text(self, prompt: str, length: int, sampling: Sampling) -> list[tuple[str, bool]]:
        """Return a continuation in spans, each with whether the training text has it too."""
        return self._spans(self.model.continuation(self._prompt(prompt), length, sampling))

    def _spans(self, tokens: list[str]) -> list[tuple[str, bool]]:
        is_copied, tokenizer = copied(tokens, self._training_stream()).tolist(), self._tokenizer
        spans = groupby(range(len(tokens)), is_copied.__getitem__)
        return [(detokenize([tokens[n] for n in span], tokenizer), mark) for mark, span in spans]

    def next_words(self, prompt: str, count: int = 10) -> list[tuple[str, float]]:
        """Rank what the model may write next. At temperature 0 it writes the first."""
        found = self.model.next_words(self._prompt(prompt), count)
        return [("(the end of the line)" if word == END else word, p) for word, p in found]

    def unknown_share(self, prompt: str) -> float:
        """Return the probability left for words outside the vocabulary, which are never written."""
        return 0 if self.model.spells_every_word else self.model.unknown_share(self._prompt(prompt))

    def surprisal(self, text: str) -> list[tuple[str, float]]:
        """Return each token with the bits that it cost. An unknown word is in ⟨brackets⟩."""
        model, stream = self.model, tokenize_all(text.split("\n"), self._tokenizer)
        bits = (-self._log_probabilities(stream) / np.log(2)).tolist()
        shown = [
            (token if model.spells_every_word or token in model.vocabulary else f"⟨{token}⟩", cost)
            for token, cost in zip(stream.tokens(), bits, strict=True)
        ]
        return [("\n", 0.0) if token == END else (token, cost) for token, cost in shown[:-1]]

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied:
        rows, tokenizer = read_rows(files, self.settings, notices), self._tokenizer
        words = np.array([len(tokenizer(text)) for text in rows.texts])
        tokens = words + (words > 0)  # The end mark counts, but a blank line has none.
        scores = self._log_probabilities(tokenize_all(rows.texts, tokenizer))
        sums = np.bincount(np.repeat(np.arange(len(tokens)), tokens), scores, len(tokens))
        return rows.with_columns({"tokens": tokens, "log_prob": sums.round(6)})

    def _log_probabilities(self, stream: TokenStream) -> np.ndarray:
        """Score each token. A word model predicts an unknown word as `<unk>`, then spells it."""
        logs = self.model.log_probabilities(stream)
        if self.model.spells_every_word:
            return logs
        return logs + _speller(self).log_probabilities(stream, self.model.vocabulary)

    def with_word_vectors(self) -> list["LanguageResults"]:
        """Return the results of the run's models that have word vectors, the best first."""
        return [other for other in self.of_every_model() if Ability.EMBEDS in other.spec.abilities]

    def neighbours(self, strings: list[str], count: int = 5) -> pd.DataFrame:
        """Return a column for each string, and `count` rows for each kind of vector in the run."""
        columns: dict[str, dict[tuple[str, int], str]] = {string: {} for string in strings}
        for results in self.with_word_vectors():
            assert isinstance(results.model, HasNeighbours)
            for string, cells in columns.items():
                spelt = string.lower() if self.settings.lowercase else string
                for kind, found in results.model.neighbours(spelt, count).items():
                    words = (found or ["(not in its vocabulary)"]) + [""] * count
                    cells |= {
                        (f"{results.spec.title} {kind}".strip(), n): words[n] for n in range(count)
                    }
        return pd.DataFrame(columns).droplevel(1)

    def export(self, to: Path, file_format: str | None) -> None:
        """Write this model's word vectors or, if it has none, those of the best model that has."""
        if not (candidates := self.with_word_vectors()):
            raise _no_vectors(self.key)
        model = (self if self in candidates else candidates[0]).model
        assert isinstance(model, HasWordVectors)
        write_vectors(model.word_vectors(), to, file_format)

    @property
    def is_character_aware(self) -> bool:
        return isinstance(self.options, CharLstmOptions)

    def filter_ngrams(self) -> pd.DataFrame:
        """Return the n-grams that each filter of a character-aware model responds to most."""
        assert isinstance(self.model, CharacterAware)
        return self.model.filter_ngrams

    def gates(self, strings: list[str]) -> dict[str, np.ndarray]:
        """Return a character-aware model's gates for each string in each highway layer."""
        assert isinstance(self.model, CharacterAware)
        return {
            f"{string}, layer {number}": gates
            for number, layer in enumerate(self.model.gates(strings), 1)
            for string, gates in zip(strings, layer, strict=True)
        }

    def trace(self, text: str) -> Trace:
        """Follow a text's last word through a model that reads letters with filters."""
        if not (tokens := self._tokenizer(text)[-_LONGEST_PROMPT:]):
            raise InputError("The words", "there are none", "Give a word, after any others.")
        assert isinstance(self.model, CharacterAware)
        return self.model.trace(tokens)

    def named_tables(self) -> dict[str, Callable[[Question], Section]]:
        return {
            "neighbours": self._neighbour_section,
            "filters": lambda question: self._by_letters()._filter_section(),
            "gates": lambda question: self._by_letters()._gate_section(question),
            "gains": lambda question: self._by_letters().gain_section(),
        }

    def default_question(self, table: str) -> Question:
        return Question(words=STRINGS)

    def usual_questions(self) -> dict[str, Question]:
        names = ["neighbours"] * bool(self.with_word_vectors())
        if any(other.is_character_aware for other in self.of_every_model()):
            names += ["filters", "gates", *["gains"] * bool(self._word_models())]
        return dict.fromkeys(names, Question(words=STRINGS))

    def _by_letters(self) -> "LanguageResults":
        """Return these results if their model is character-aware, or else the best such model's."""
        for results in (self, *self.of_every_model()):
            if results.is_character_aware:
                return results
        raise InputError("This run", "it has no character-aware model", "Train char-lstm.")

    def _word_models(self) -> list["LanguageResults"]:
        """List the models that read whole words and kept their scores, a word LSTM first."""
        others = (r for r in self.of_every_model() if r._held_out is not None)
        found = (r for r in others if PERPLEXITY.key in r.metrics and not r.is_character_aware)
        return sorted(found, key=lambda results: not isinstance(results.options, WordLstmOptions))

    def _neighbour_section(self, question: Question) -> Section:
        if not self.with_word_vectors():
            raise _no_vectors(self.key)
        table = self.neighbours(strings_in(question.words))
        table = table.reset_index(names=free_name("vectors of", table.columns))
        return Section("Neighbours", HOW_NEIGHBOURS_DIFFER, table)

    def _filter_section(self) -> Section:
        text = f"What each filter of {self.key} responds to most. ‹ and › mark a word's ends."
        return Section("Filters", text, self.filter_ngrams()[::-1].reset_index(drop=True))

    def _gate_section(self, question: Question) -> Section:
        gates = self.gates(strings_in(question.words))
        rows = [
            (name, g.mean(), *np.quantile(g, [0, 0.25, 0.5, 0.75, 1])) for name, g in gates.items()
        ]
        columns = [
            "string",
            "mean",
            "lowest",
            "lower_quartile",
            "median",
            "upper_quartile",
            "highest",
        ]
        text = "A highway's gate at 0 carries a filter's response through, and at 1 transforms it."
        return Section("Gates", text, pd.DataFrame(rows, columns=columns))

    @property
    def has_gains(self) -> bool:
        return self._held_out is not None and bool(self._word_models())

    def gain_section(self) -> Section:
        """Set this character-aware model against the run's word model, by a word's rarity."""
        if self._held_out is None or not (others := self._word_models()):
            remedy = "Use a whole run that has both char-lstm and word-lstm."
            raise InputError("This run", "it has no word model's scores to compare", remedy)
        assert others[0]._held_out is not None
        return gain_section(gains(self._held_out, others[0]._held_out), others[0].key)

    @property
    def answers_without_texts(self) -> bool:
        return isinstance(self.options, NeuralOptions)

    def without_texts(self) -> WithoutTexts:
        """Keep the training tokens in alphabetical order, from which unknown words are spelt."""
        if not self.answers_without_texts:
            cause = "it is made of its texts' phrases, so it cannot be exported without them"
            raise InputError(self.key, cause, "Choose a network, such as char-lstm.")
        counts = self._training_stream().counts
        spellings = [END, *sorted(counts.keys() - {END})]
        ids = np.repeat(np.arange(len(spellings), dtype=np.int32), [counts[s] for s in spellings])
        tables = {
            "spellings": pd.DataFrame({"spelling": spellings}),
            "tokens": pd.DataFrame({"id": ids}),
        }
        return WithoutTexts(self._tables(TOKENIZER) | tables)

    def can_train_further(self) -> bool:
        return any(isinstance(other.options, NeuralOptions) for other in self.of_every_model())

    def training_files(self) -> TrainingFiles:
        files = self._tables_as_files("files", VALID.key, TEST.key)
        return TrainingFiles(files, {"text_column": self._texts.columns[-1]})

    def report(self) -> list[Section]:
        text = f"By {self.key}. A higher temperature takes more risks."
        return [Section("Continuations", text, self.samples)]

    def unfit(self) -> str | None:
        if PERPLEXITY.key in (metrics := self.metrics):
            score, baseline = metrics[PERPLEXITY.key], metrics[UNIGRAM_PERPLEXITY.key]
            most = _MOST_OF_PERPLEXITY
            figures = f"a perplexity of {score:,.1f} against {baseline:,.1f}"
        else:
            score = metrics[BITS.key]
            baseline = min(metrics.get(UNIGRAM_BITS.key, np.inf), _letter_entropy(self))
            most, figures = _MOST_OF_BITS, f"{score:.2f} bits a character against {baseline:.2f}"
        if score < most * baseline:
            return None
        how = "hardly better" if score < baseline else "no better"
        remedy = "Give it more text, or a lower order"
        if isinstance(self.options, NeuralOptions):
            remedy = "Train it further, give it more text, or use kneser-ney"
        return (
            f"{self.key} is not fit to use: it predicts held-out text {how} than the unigram, "
            f"which guesses by frequency alone ({figures}). {remedy}."
        )


def strings_in(typed: str) -> list[str]:
    return list(dict.fromkeys(filter(None, re.split(r"[,\s]+", typed))))[:_MOST_STRINGS]


def _no_vectors(key: str) -> InputError:
    return InputError(key, "it has no word vectors", "Train char-lstm, word-lstm or bengio.")


@lru_cache(maxsize=2)
def _speller(results: LanguageResults) -> Speller:
    return Speller(results._training_stream())


@lru_cache(maxsize=16)
def _letter_entropy(results: LanguageResults) -> float:
    """Return the bits a character that the training text's letter frequencies would take."""
    counts = letter_counts(results._training_stream())
    return float(entr(counts / counts.sum()).sum() / np.log(2))

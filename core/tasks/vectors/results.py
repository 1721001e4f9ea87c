"""A finished model's word vectors: neighbours, maps, analyses and exports."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from core.compute.device import threads_for
from core.corpus.corpus import Corpus
from core.corpus.groups import Sides
from core.corpus.reader import moved_section, moved_table
from core.data.text_rows import read_rows
from core.errors import InputError, Notices, counted, some_of
from core.files.applied import Applied
from core.files.atomic import replacing
from core.files.sections import Section
from core.files.vectors import write_vectors
from core.files.write import table_format, write_table
from core.maps.points import Points
from core.model import Context, Step
from core.pretrained import wordnet
from core.tasks.corpora import TextResults
from core.tasks.results import (
    Analysis,
    Answer,
    Mappable,
    OptionalTable,
    StoredTable,
    WithoutTexts,
)
from core.tasks.tokenizers import TOKENIZER, stored_tokenizer
from core.tasks.vectors import landmarks
from core.tasks.vectors.analyses import stability
from core.tasks.vectors.analyses.documents import corpus_of
from core.tasks.vectors.analyses.stability import RESAMPLES
from core.tasks.vectors.analyses.two_corpora import CorpusPair, TwoCorpora
from core.tasks.vectors.concordance import Quote, concordance
from core.tasks.vectors.data import tokenize_again, tokenizer_of
from core.tasks.vectors.directions import Analogy, Directions
from core.tasks.vectors.metrics import ANALOGY_WORDS, score_questions, why_unfit
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.options import CorpusOptions, VectorOptions, VectorSettings
from core.tasks.vectors.query import Term, parse_pairs, parse_words
from core.tasks.vectors.questions import Questions, read_questions
from core.text.tokenizer import Tokenizer

# Pages take these from here, as they import no other module of the task.
__all__ = ["RESAMPLES", "Analogy", "parse_pairs", "parse_words", "read_questions"]

RARE = 20  # The neighbours of a word with fewer uses cannot be trusted.
# These are the kinds of analysis. Only older runs hold shifts that were ranked by cosine distance.
_LAYERS, _STABILITY, _SHIFTS, _OLDER_SHIFTS = "layers", "stability", "two-corpora", "shifts"
_HOW_OLDER_WERE_RANKED = (
    "Cosine distances between two parts of the corpus, after alignment, beside those that parts "
    "drawn at random give. Both are by skip-gram at its defaults."
)


class Neighbours(NamedTuple):
    nearest: list[tuple[str, float]]
    terms: list[Term]
    word: str | None  # The vocabulary's spelling of a query that is one known word.
    notices: Notices

    def stability(self, table: pd.DataFrame) -> tuple[str, dict[str, list[str]]]:
        return stability.describe(table, self.word)

    def senses(self) -> tuple[list[wordnet.Sense], list[str]]:
        """Return WordNet's senses of the first term, and the neighbours that are its synonyms."""
        senses = wordnet.senses(self.terms[0].word)
        synonyms = {synonym.lower() for sense in senses for synonym in sense.synonyms}
        return senses, [word for word, _ in self.nearest if word.replace("_", " ") in synonyms]


class VectorResults(TextResults[VectorSettings, VectorOptions, WordVectorModel], Mappable):
    analogy_sections = StoredTable("analogies")  # `section`, `questions`, `asked` and `right`
    _texts = StoredTable("texts")  # `file`, `input`, `group` and `text`
    _tokenizer_table = OptionalTable(TOKENIZER)  # `flag`

    @property
    def directions(self) -> Directions:
        return Directions(self.model)

    @property
    def _best(self) -> Self:
        return self.of_every_model()[0]

    @property
    def _tokenizer(self) -> Tokenizer:
        return stored_tokenizer(self._tokenizer_table, tokenizer_of(self.settings))

    def ask(self, text: str) -> Answer:
        return Answer(self.model.neighbours(self.model.parse(text)))

    def neighbours(self, query: str, count: int) -> Neighbours:
        model, notices = self.model, Notices()
        terms = model.parse(query)
        rows = [model.find(term.word) for term in terms]
        for (_, typed), row in zip(terms, rows, strict=True):
            if row is None:
                unseen = f"“{typed}” is not in the corpus"
                notices.notes.append(f"{unseen}, so its vector is from its letters.")
            elif 0 < model.counts[row] < RARE:
                uses = f"“{typed}” occurs {model.counts[row]} times"
                notices.warnings.append(f"{uses}, too few to trust its neighbours.")
        word = model.vocabulary.words[rows[0]] if len(rows) == 1 and rows[0] is not None else None
        return Neighbours(model.neighbours(terms, count), terms, word, notices)

    def example_word(self) -> str:
        """Return a word to start from, which is the same for all the run's models."""
        return landmarks.example_words(self._best.model, 1)[0]

    def uses(self, word: str) -> int:
        """Count a word in the corpus. Imported vectors have no corpus, and give 0."""
        return int(self.model.counts[self.model.row(word)])

    def concordance(self, word: str, count: int, among: pd.Series | None = None) -> list[Quote]:
        """Find the word in the run's texts, or in those for which `among` is true."""
        texts = self._texts if among is None else self._texts[among]
        return concordance(texts, word, self._tokenizer, count)

    def scores_on(self, questions: Questions) -> pd.DataFrame:
        """Score each of the run's models on a user's analogies and rated pairs."""
        every = self.of_every_model()
        return pd.DataFrame([{"model": r.key} | score_questions(r.model, questions) for r in every])

    def unfit(self) -> str | None:
        return why_unfit(self.key, self.metrics, self.analogy_sections)

    def without_texts(self) -> WithoutTexts:
        return WithoutTexts(self._tables("analogies", TOKENIZER))

    def points(self) -> Points:
        words, counts = self.model.vocabulary.words, self.model.counts
        columns = {"Uses": counts} if counts.any() else {}
        table = pd.DataFrame({"Word": pd.array(words, "str")} | columns)
        return Points("word", table, ("their vectors",), np.arange(len(words)), are_words=True)

    def point_vectors(self, points: np.ndarray, basis: str, context: Context) -> np.ndarray:
        return self.model.units[points]

    def rows_near(self, query: str) -> list[int]:
        """Return the vocabulary's rows for a query's words and their twelve neighbours."""
        found = self.neighbours(query, 12)
        words = [term.word for term in found.terms] + [word for word, _ in found.nearest]
        return [row for row in map(self.model.find, words) if row is not None]

    def two_corpora(self) -> TwoCorpora:
        return TwoCorpora(self._texts, self.journal)

    def layer_cost_analysis(self) -> Analysis:
        return Analysis(model=self._best.key, kind=_LAYERS)

    def stability_analysis(self) -> Analysis | None:
        """Return None for a model that was not trained on the run's texts."""
        is_trained = isinstance(self.options, CorpusOptions)
        return Analysis(model=self.key, kind=_STABILITY) if is_trained else None

    def shift_analysis(self, pair: CorpusPair) -> Analysis:
        choices = [sorted(pair.first), sorted(pair.second), [pair.by]]
        return Analysis(model=self._best.key, kind=_SHIFTS, choices=choices)

    def older_shifts(self, pair: CorpusPair) -> Section | None:
        """Return the ranking by cosine distance, if an older version stored one for the pair."""
        key, sides = self._best.key, self.shift_analysis(pair).choices[:2]
        name = Analysis(model=key, kind=_OLDER_SHIFTS, choices=sides).name
        is_stored = self._store.has_table(key, name)
        return _older_section(self._store.table(key, name)) if is_stored else None

    def _read_corpus(self) -> Corpus:
        if self._texts.empty:
            raise InputError("These vectors", "they came without a corpus", "Train on texts.")
        return corpus_of(self._texts, self.two_corpora().partitions, self.settings.seed)

    def analyse(self, analysis: Analysis, context: Context) -> pd.DataFrame:
        if analysis.kind == _LAYERS:
            from core.tasks.vectors.analyses.layer_costs import time_output_layers

            return time_output_layers(context)
        if analysis.kind == _STABILITY:
            return self._stability(context)
        if analysis.kind != _SHIFTS:
            return super().analyse(analysis, context)
        first, second, (by,) = analysis.choices
        return self._shifts(CorpusPair(first=first, second=second, by=by), context)

    def _stability(self, context: Context) -> pd.DataFrame:
        if self.stability_analysis() is None:
            cause = "it was not trained on this run's texts"
            raise InputError(self.key, cause, "Choose a model that was.")
        texts = self._texts["text"].tolist()
        corpus = tokenize_again(texts, self._tokenizer, self.settings.phrases)
        bootstrap = stability.Bootstrap(self.spec.load(), self.options, corpus)
        return stability.stability_table(self.model, bootstrap, context)

    def _shifts(self, pair: CorpusPair, context: Context) -> pd.DataFrame:
        if not (pair.first and pair.second):
            remedy = "Give each at least one part, on the run's page."
            raise InputError("The two corpora", "one of them is empty", remedy)
        corpus, groups = self.corpus, (tuple(pair.first), tuple(pair.second))
        masks = np.stack([corpus.documents[pair.by].isin(parts) for parts in groups])
        sides = Sides(corpus, groups, masks, (some_of(pair.first, 12), some_of(pair.second, 12)))
        return moved_table(sides, lambda done: context.report(Step(done)))

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied:
        rows = read_rows(files, self.settings, notices)
        vectors, known = self.model.text_vectors(rows.texts, self._tokenizer)
        if unknown := known.count(0):
            notices.warnings.append(f"{counted(unknown, 'line')} with no known word got zeros.")
        numbers = {f"v{n}": column for n, column in enumerate(vectors.T)}
        return rows.with_columns({"known_words": known} | numbers)

    def write_applied(self, applied: Applied, to: Path) -> None:
        """Write bare numbers for programs, or a table with the texts for people."""
        if (suffix := to.suffix.lower()) not in {".txt", ".vec", ".npy"}:
            applied.write(to)
            return
        # Our columns are the last, whatever names the user's own have left free for them.
        dimensions = (applied.frame if applied.table is None else applied.added).loc[:, "v0":]
        vectors = applied.frame.iloc[:, -dimensions.shape[1] :].fillna(0).to_numpy()
        with replacing(to) as draft, draft.open("wb") as file:
            if suffix == ".npy":
                np.save(file, vectors, allow_pickle=False)
            else:
                np.savetxt(file, vectors, fmt="%.7g")

    def export(self, to: Path, file_format: str | None) -> None:
        if file_format in ("stability", "shifts"):
            table_format(to)  # Refuses a wrong name before the wait.
        context = Context(self.settings.seed, threads_for(self.settings.threads))
        if file_format == "stability":
            write_table(self._stability(context).round(4), to)
        elif file_format == "shifts":
            write_table(self._shifts(self.two_corpora().chosen(), context).round(4), to)
        elif file_format == "neighbours":
            write_table(stability.neighbour_table(self.model)[0].round(4), to)
        elif file_format == "scores":
            write_table(self.leaderboard(), to)
        else:
            write_vectors(self.model.word_vectors(), to, file_format)

    def report(self) -> list[Section]:
        examples, sections = landmarks.example_words(self.model, 20), []
        for table in self._store.analyses(self.key, _STABILITY):
            if "cosine_in_model" not in table:  # An older run's table has no mean.
                table = table.rename(columns={"cosine": "cosine_in_model"})
            shown = table[table["word"].isin(examples[:5])]
            sections.append(
                Section("Stability", stability.HOW_MEASURED, shown, method=stability.METHOD)
            )
        for kind, key in product((_SHIFTS, _OLDER_SHIFTS), self.leaderboard()["model"]):
            for table in self._store.analyses(key, kind):
                section = moved_section(table) if kind == _SHIFTS else _older_section(table)
                sections.append(replace(section, table=table.head(30)))
        nearest = (self.model.neighbours([Term(1, word)], 8) for word in examples)
        listed = [", ".join(word for word, _ in found) for found in nearest]
        neighbours = pd.DataFrame({"word": examples, "neighbours": listed})
        similar = (
            f"By {self.key}, nearest first. Neighbours are used in similar contexts: they may be "
            "synonyms, opposites or just companions."
        )
        asked = f"Asked where all four words are among the first {ANALOGY_WORDS:,}."
        analogies = Section("Analogies", asked, self.analogy_sections)
        return [*sections, Section("Neighbours", similar, neighbours), analogies]


def _older_section(table: pd.DataFrame) -> Section:
    sides = f"The first corpus is {table['first'][0]}, and the second {table['second'][0]}."
    return Section("Words that moved", f"{sides} {_HOW_OLDER_WERE_RANKED}", table)

from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from core.compute.device import threads_for
from core.config import config
from core.errors import InputError, Notices, counted, some_of
from core.files.applied import Applied
from core.files.atomic import replacing
from core.files.rows import read_rows
from core.files.vectors import write_vectors
from core.files.write import table_format, write_table
from core.maths.maps import MOST_POINTS
from core.model import Context
from core.options import Options
from core.tasks.contract import Answer, Evaluation, Inputs, Points, Section, Task, Trained
from core.tasks.spec import ModelSpec
from core.tasks.tokenizers import TOKENIZER, kept_tokenizer, trained_tokenizer
from core.tasks.vectors import corpora, scores, shifts
from core.tasks.vectors.catalogue import VectorSettings
from core.tasks.vectors.data import CorpusData, VectorData, read_data, tokenizer_of
from core.tasks.vectors.fitness import why_unfit
from core.tasks.vectors.options import CorpusOptions, Word2VecOptions
from core.tasks.vectors.passages import Passage, find_passages
from core.tasks.vectors.query import Term
from core.tasks.vectors.reports import SHIFTS, analysis_sections
from core.tasks.vectors.resampling import Passages
from core.tasks.vectors.space import Space, Trainable
from core.tasks.vectors.stability import neighbour_table, study_stability
from core.text.token_file import TokenFile
from core.text.tokenizer import Tokenizer

_FEWEST_WORDS = 5
_UPDATES_IN_NEGATIVE_SAMPLING = 4  # What it costs, counted in a softmax's rows.


class VectorTask(Task[VectorSettings, VectorData]):
    shows_start_vectors = True

    def read(self, inputs: Inputs) -> VectorData:
        return read_data(inputs, self.settings)

    def check(self, data: VectorData, options: Options) -> None:
        if not (isinstance(data, CorpusData) and isinstance(options, CorpusOptions)):
            return
        counts = sorted(data.tokens.counts.values(), reverse=True)
        if len(counts) < 2:
            raise InputError(data.name, "it has only one distinct word", "Give more text.")
        if counts[:_FEWEST_WORDS][-1] < options.min_count:
            kept = counted(_words_kept(data, options.min_count), "word")
            workable = counts[:20][-1]
            more = counted(_words_kept(data, workable), "word")
            remedy = f"Set min_count={workable}, which keeps {more}."
            raise InputError(data.name, f"min_count={options.min_count} leaves {kept}", remedy)
        if 0 < (limit := config().max_vocabulary) < (words := self.vocabulary_size(data, options)):
            cause = f"its vocabulary of {words:,} words passes this host's limit of {limit:,}"
            raise InputError(data.name, cause, f"Set min_count={counts[limit] + 1}.")

    def vocabulary_size(self, data: VectorData, options: Options) -> int:
        if isinstance(data, CorpusData) and isinstance(options, CorpusOptions):
            return _words_kept(data, options.min_count)
        return 0

    def seconds(self, spec: ModelSpec, data: VectorData, options: Options) -> float:
        size = data.size
        if isinstance(data, CorpusData) and isinstance(options, CorpusOptions):
            updates = options.row_updates(_words_kept(data, options.min_count))
            size = round(size * max(1, updates / _UPDATES_IN_NEGATIVE_SAMPLING))
        return spec.seconds(size, options)

    def keep(self, data: VectorData) -> dict[str, pd.DataFrame | IO[bytes]]:
        if isinstance(data, CorpusData):
            return {"texts": data.texts, TOKENIZER: kept_tokenizer(data.tokenizer)}
        texts = pd.DataFrame(columns=["file", "input", "group", "text"], dtype="str")
        return {"texts": texts, TOKENIZER: kept_tokenizer(tokenizer_of(self.settings))}

    def evaluate(self, model: Space, data: VectorData) -> Evaluation:
        metrics, sections = scores.score(model)
        return Evaluation(metrics, scores.score_own(model, data.questions), {"analogies": sections})

    def study(
        self, trained: Trained, kind: str, choices: list[list[str]], context: Context
    ) -> pd.DataFrame:
        if kind == "layers":
            from core.tasks.vectors.layer_costs import study_layer_costs

            return study_layer_costs(context)
        texts = trained.table("texts")
        reading = self._tokenizer(trained), self.settings.phrases
        if kind == "stability":
            if not isinstance(trained.model, Trainable):
                cause = "it was not trained on this run's texts"
                raise InputError(trained.spec.key, cause, "Choose a model that was.")
            passages = Passages([texts["text"].tolist()], *reading)
            return study_stability(trained.model, trained.options, passages, context)
        ways = corpora.partitions(texts)
        saved = corpora.saved_choice(trained.journal, ways)
        first, second, by = corpora.Choice.of_lists(choices) if choices else saved
        if not (first and second):
            remedy = "Give each at least one part, on the run's page."
            raise InputError("The two corpora", "one of them is empty", remedy)
        sides = [texts["text"][ways[by].isin(parts)].tolist() for parts in (first, second)]
        table = shifts.study_shifts(Passages(sides, *reading), _skipgram, context)
        return table.assign(first=some_of(first, 12), second=some_of(second, 12))

    def unfit(self, trained: Trained) -> str | None:
        return why_unfit(trained)

    def _tokenizer(self, trained: Trained) -> Tokenizer:
        return trained_tokenizer(trained, tokenizer_of(self.settings))

    def ask(self, trained: Trained, text: str) -> Answer:
        space: Space = trained.model
        return Answer(list(space.neighbours(space.parse(text))))

    def passages(
        self, trained: Trained, word: str, count: int = 3, among: pd.Series | None = None
    ) -> list[Passage]:
        """Find the word in the run's texts, or in those for which `among` is true."""
        texts = trained.table("texts")
        return find_passages(
            texts if among is None else texts[among], word, self._tokenizer(trained), count
        )

    def apply(self, trained: Trained, files: tuple[Path, ...], notices: Notices) -> Applied:
        rows = read_rows(files, self.settings, notices)
        vectors, known = trained.model.text_vectors(rows.texts, self._tokenizer(trained))
        if unknown := known.count(0):
            notices.warnings.append(f"{counted(unknown, 'line')} with no known word got zeros.")
        numbers = {f"v{n}": column for n, column in enumerate(vectors.T)}
        return rows.with_columns({"known_words": known} | numbers)

    def write_applied(self, applied: Applied, to: Path) -> None:
        """Bare numbers for programs, or a table with the texts for people."""
        if (suffix := to.suffix.lower()) not in {".txt", ".vec", ".npy"}:
            super().write_applied(applied, to)
            return
        # Our columns are the last, whatever names the user's own have left free for them.
        dimensions = (applied.frame if applied.table is None else applied.added).loc[:, "v0":]
        vectors = applied.frame.iloc[:, -dimensions.shape[1] :].fillna(0).to_numpy()
        with replacing(to) as draft, draft.open("wb") as file:
            if suffix == ".npy":
                np.save(file, vectors, allow_pickle=False)
            else:
                np.savetxt(file, vectors, fmt="%.7g")

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        space: Space = trained.model
        if file_format in ("stability", "shifts"):
            table_format(to)  # Refuses a wrong name before the wait.
            context = Context(self.settings.seed, threads_for(self.settings.threads))
            kind = SHIFTS if file_format == "shifts" else file_format
            write_table(self.study(trained, kind, [], context).round(4), to)
        elif file_format == "neighbours":
            write_table(neighbour_table(space).round(4), to)
        elif file_format == "scores":
            write_table(trained.leaderboard(), to)
        else:
            write_vectors(space.word_vectors(), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        space: Space = trained.model
        rows = [
            (word, ", ".join(near for near, _ in space.neighbours([Term(1, word)], 8)))
            for word in example_words(space, 20)
        ]
        return [
            *analysis_sections(trained, [word for word, _ in rows[:5]]),
            Section(
                "Neighbours",
                f"By {trained.spec.key}, nearest first. Neighbours are used in similar contexts: "
                "they may be synonyms, opposites or just companions.",
                pd.DataFrame(rows, columns=["word", "neighbours"]),
            ),
            Section(
                "Analogies",
                f"Asked where all four words are among the first {scores.ANALOGY_WORDS:,}.",
                trained.table("analogies"),
            ),
        ]

    def points(self, trained: Trained) -> Points:
        space: Space = trained.model
        words = space.vocabulary.words[:MOST_POINTS]
        return Points(words, ["word"] * len(words), space.units[: len(words)])


def _words_kept(data: CorpusData, min_count: int) -> int:
    return int((data.tokens.totals[1:] >= min_count).sum())


def _skipgram(tokens: TokenFile, context: Context) -> Space:
    from core.tasks.vectors.word2vec import SkipGram

    options = Word2VecOptions.parse(Word2VecOptions.defaults_for(tokens.word_count))
    return SkipGram.learn(tokens, options, context)


def example_words(space: Space, count: int) -> list[str]:
    """Frequent words past the function words, those with the closest company first."""
    words = space.vocabulary.words[:1500]
    rows = [
        n for n, word in enumerate(words) if (word.isalpha() and len(word) > 3) or len(words) < 60
    ]
    rows = rows[len(rows) // 20 :][:300] or list(range(len(words)))
    cosines = np.sort(space.units[rows] @ space.units[: len(words)].T, axis=1)
    chosen: list[int] = []
    for place in np.argsort(-cosines[:, -8:].mean(axis=1)):
        if len(chosen) < count and (space.units[chosen] @ space.units[rows[place]] < 0.45).all():
            chosen.append(rows[place])
    return [words[row] for row in chosen]

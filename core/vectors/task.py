from pathlib import Path

import numpy as np
import pandas as pd

from core.analysis.maps import MOST_POINTS
from core.catalogue import Options
from core.errors import InputError, counted
from core.files.atomic import replacing
from core.files.corpus import read_corpus
from core.files.vectors import write_vectors
from core.remarks import Remarks
from core.task import Answer, Evaluation, Inputs, Points, Section, Task, Trained
from core.text.vocabulary import END
from core.vectors import scores
from core.vectors.catalogue import VectorSettings, Word2VecOptions
from core.vectors.data import CorpusData, ImportedData, read_data, tokenizer_of
from core.vectors.passages import Passage, find_passages
from core.vectors.query import Term
from core.vectors.space import Space

VectorData = CorpusData | ImportedData

_FEWEST_WORDS = 5


class VectorTask(Task[VectorSettings, VectorData]):
    def read(self, inputs: Inputs) -> VectorData:
        return read_data(inputs, self.settings)

    def check(self, data: VectorData, options: Options) -> None:
        if not (isinstance(data, CorpusData) and isinstance(options, Word2VecOptions)):
            return
        counts = sorted((n for word, n in data.stream.counts.items() if word != END), reverse=True)
        if len(counts) < 2:
            raise InputError(data.corpus.name, "it has only one distinct word", "Give more text.")
        if counts[:_FEWEST_WORDS][-1] < options.min_count:
            kept = counted(sum(count >= options.min_count for count in counts), "word")
            workable = counts[:20][-1]
            remedy = (
                f"Set min_count={workable}, which keeps "
                f"{counted(sum(count >= workable for count in counts), 'word')}."
            )
            raise InputError(
                data.corpus.name, f"min_count={options.min_count} leaves {kept}", remedy
            )

    def keep(self, data: VectorData) -> dict[str, pd.DataFrame]:
        if isinstance(data, CorpusData):
            return {"texts": data.corpus.frame()}
        return {"texts": pd.DataFrame({"file": [], "text": []}, dtype="str")}

    def evaluate(self, model: Space, data: VectorData) -> Evaluation:
        metrics, sections = scores.score(model)
        return Evaluation(metrics, tables={"analogies": sections})

    def ask(self, trained: Trained, text: str) -> Answer:
        space: Space = trained.model
        return Answer(list(space.neighbours(space.parse(text))))

    def passages(self, trained: Trained, word: str, count: int = 3) -> list[Passage]:
        return find_passages(trained.table("texts"), word, tokenizer_of(self.settings), count)

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> pd.DataFrame:
        by_line = self.settings.model_copy(update={"layout": "lines"})
        texts = read_corpus(files, by_line, remarks, keep_blank=True).texts
        vectors, known = trained.model.text_vectors(texts, tokenizer_of(self.settings))
        if unknown := known.count(0):
            remarks.warnings.append(f"{counted(unknown, 'line')} with no known word got zeros.")
        numbers = pd.DataFrame(vectors).add_prefix("v")
        return pd.concat([pd.DataFrame({"text": texts, "known_words": known}), numbers], axis=1)

    def write_applied(self, table: pd.DataFrame, to: Path) -> None:
        """Bare numbers for programs, or a table with the texts for people."""
        if (suffix := to.suffix.lower()) not in {".txt", ".vec", ".npy"}:
            super().write_applied(table, to)
            return
        vectors = table.iloc[:, 2:].to_numpy()
        with replacing(to) as draft, draft.open("wb") as file:
            if suffix == ".npy":
                np.save(file, vectors, allow_pickle=False)
            else:
                np.savetxt(file, vectors, fmt="%.7g")

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        write_vectors(trained.model.word_vectors(), to, file_format)

    def report(self, trained: Trained) -> list[Section]:
        space: Space = trained.model
        rows = [
            (word, ", ".join(near for near, _ in space.neighbours([Term(1, word)], 8)))
            for word in example_words(space, 20)
        ]
        return [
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

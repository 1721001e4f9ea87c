"""An indexed corpus: its tables, its report, and counts of words in new texts."""

from pathlib import Path

import numpy as np
import pandas as pd

from core.corpus.corpus import Corpus
from core.corpus.groups import dated_columns, group_columns
from core.corpus.index import Index
from core.corpus.query import find
from core.corpus.question import Question
from core.corpus.terms import Terms
from core.corpus.vectors import ContextVectors
from core.data.text_rows import read_rows
from core.errors import Notices
from core.files.applied import Applied
from core.files.sections import Section
from core.files.write import write_table
from core.tasks.corpora import IN_TIME, TextResults
from core.tasks.corpus.model import ContextModel
from core.tasks.corpus.options import ContextOptions, ReadingSettings
from core.tasks.results import Answer, StoredTable

_ANSWERS = 100


class CorpusResults(TextResults[ReadingSettings, ContextOptions, ContextModel]):
    _passages = StoredTable("passages")
    _documents = StoredTable("documents")
    _words = StoredTable("words")
    _tokens = StoredTable("tokens")
    _terms = StoredTable("terms")
    _counts = StoredTable("counts")

    def _read_corpus(self) -> Corpus:
        settings = self.settings
        return Corpus.from_tables(
            self._passages, self._documents, settings.language, settings.seed, parts=self
        )

    @property
    def index(self) -> Index:
        return Index.from_tables(self._words, self._tokens)

    @property
    def terms(self) -> Terms:
        return Terms.from_tables(self._terms, self._counts, len(self._passages))

    @property
    def vectors(self) -> ContextVectors:
        return self.model.vectors

    def default_question(self, table: str) -> Question:
        settings, usual = self.settings, super().default_question(table)
        column = (settings.date_column if table in IN_TIME else None) or settings.group_column
        return Question(by=column or usual.by, periods=settings.periods or usual.periods)

    def example_words(self) -> str:
        return self.settings.words or super().example_words()

    def usual_questions(self) -> dict[str, Question]:
        words = {"words": self.example_words()}
        first = {"words": Question.parse(words).queries[0]}
        questions = {"concordance": self.default_question("concordance").model_copy(update=first)}
        if group_columns(self.corpus):
            followed = self.default_question("trend").model_copy(update=words)
            questions |= dict.fromkeys(["keyness", "groups"], self.default_question("keyness"))
            questions |= dict.fromkeys(["trend", "collocates", "neighbours"], followed)
        if dated_columns(self.corpus):
            questions |= dict.fromkeys(["changes", "moved"], self.default_question("changes"))
        return questions

    def ask(self, text: str) -> Answer:
        """List the first uses of a word, a phrase or a pattern."""
        found = self.reader(Question(words=text)).concordance(_ANSWERS)
        assert found.table is not None
        cells = found.table.astype("str").fillna("")
        note = found.text * (len(cells) in (0, _ANSWERS))
        return Answer(list(cells.itertuples(index=False, name=None)), note)

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied:
        """Count each text's words, and its uses of each word or phrase in the setting `words`."""
        rows = read_rows(files, self.settings, notices)
        new = Corpus.of_rows(rows.texts, pd.DataFrame(index=range(len(rows.texts))))
        counts = {"words": new.document_words}
        for query in Question(words=self.settings.words or "").queries:
            documents = new.token_document[find(new, query).first]
            counts[f"uses of {query}"] = np.bincount(documents, minlength=len(rows.texts))
        return rows.with_columns(counts)

    def export(self, to: Path, file_format: str | None) -> None:
        """Write the frequency list: every word with its uses, the commonest first."""
        index = self.corpus.index
        write_table(pd.DataFrame({"word": index.words, "uses": index.uses}), to, file_format)

    def report(self) -> list[Section]:
        return []

    def unfit(self) -> None:
        return None

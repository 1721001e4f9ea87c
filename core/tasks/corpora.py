"""What a run that holds texts can be asked about their words, whatever its task."""

from abc import abstractmethod
from collections.abc import Callable
from functools import lru_cache, partial

import pandas as pd

from core.corpus.corpus import Corpus
from core.corpus.groups import dated_columns, group_columns
from core.corpus.question import Question
from core.corpus.reader import Reader, moved_section, moved_table, varying_word
from core.files.sections import Section
from core.model import Context, Step
from core.tasks.results import Analysable, Analysis, Results
from core.tasks.spec import ModelT_co, OptionsT_co, SettingsT_co

IN_TIME = "trend", "collocates", "neighbours", "changes", "moved", "over-time"

_MOVED = "moved"


class TextResults(Results[SettingsT_co, OptionsT_co, ModelT_co], Analysable):
    @abstractmethod
    def _read_corpus(self) -> Corpus:
        """Return the texts with the user's own columns, which no model of the run changes."""

    def _with_own_columns(self, corpus: Corpus) -> Corpus:
        """Add what the run says of each document, such as its label or its topic."""
        return corpus

    @property
    def corpus(self) -> Corpus:
        return _corpus(self, self.journal.annotated_size())

    def reader(self, question: Question) -> Reader:
        return Reader(self.corpus, question)

    def default_question(self, table: str) -> Question:
        corpus = self.corpus
        columns = [*(dated_columns(corpus) if table in IN_TIME else ()), *group_columns(corpus)]
        return Question(by=next(iter(columns), ""))

    def example_words(self) -> str:
        return varying_word(self.corpus, self.default_question("trend"))

    def named_tables(self) -> dict[str, Callable[[Question], Section]]:
        def answered(method: Callable[[Reader], Section], question: Question) -> Section:
            return method(self.reader(question))

        methods: dict[str, Callable[[Reader], Section]] = {
            "keyness": Reader.keyness,
            "groups": Reader.each_group,
            "concordance": Reader.concordance,
            "trend": Reader.trend,
            "collocates": Reader.collocates,
            "neighbours": Reader.neighbours,
            "changes": Reader.changes,
        }
        return {name: partial(answered, m) for name, m in methods.items()} | {_MOVED: self.moved}

    def moved_analysis(self, question: Question) -> Analysis:
        return moved_analysis(self.reader(question), self.key)

    def moved(self, question: Question) -> Section:
        analysis = self.moved_analysis(question)
        if self._store.has_table(self.key, analysis.name):
            return moved_section(self._store.table(self.key, analysis.name))
        return moved_section(self.analyse(analysis, Context()))

    def analyse(self, analysis: Analysis, context: Context) -> pd.DataFrame:
        (by, periods), first, second = analysis.choices
        question = Question(by=by, periods=periods, first=tuple(first), second=tuple(second))
        reader = self.reader(question)
        return moved_table(reader.sides(reader.periods), lambda done: context.report(Step(done)))


def moved_analysis(reader: Reader, model: str) -> Analysis:
    """Return the analysis of a question's two sides, which is the same however it names them."""
    periods = reader.periods
    first, second = reader.sides(periods).groups
    step = reader.question.periods if periods.step == "era" else periods.step or "auto"
    choices = [[periods.column, step], sorted(first), sorted(second)]
    return Analysis(model=model, kind=_MOVED, choices=choices)


@lru_cache(maxsize=2)
def _texts(results: TextResults) -> Corpus:
    return results._read_corpus()


@lru_cache(maxsize=2)
def _corpus(results: TextResults, journal_size: int) -> Corpus:
    return results._with_own_columns(_texts(results.of_first_model()))

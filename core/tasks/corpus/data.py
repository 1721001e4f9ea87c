"""Documents as a corpus, with the columns that group and date them."""

from dataclasses import dataclass

from pydantic import JsonValue

from core.corpus.corpus import Corpus
from core.corpus.groups import dated_columns, group_columns, groups_by
from core.corpus.question import Question
from core.data.collection.reading import read_collection, sources_by_role
from core.errors import InputError, Notices, counted, some_of
from core.tasks.contract import Data, Inputs
from core.tasks.corpus.options import ReadingSettings
from core.text.tokenizer import is_word


@dataclass(frozen=True, kw_only=True)
class CorpusData(Data):
    corpus: Corpus


def read_data(inputs: Inputs, settings: ReadingSettings) -> CorpusData:
    notices, skipped = Notices(), list[InputError]()
    reading = read_collection(
        sources_by_role(inputs.files, skipped)["files"], settings, notices, skipped
    )
    collection = reading.collection
    corpus = Corpus.of_collection(collection, dict(settings) | reading.guesses)
    if not any(map(is_word, corpus.passages)):
        raise InputError(inputs.files[0].name, "it has no words", "Give running text.")
    Question.parse({"words": settings.words or ""}).lines()
    return CorpusData(
        size=collection.words,
        counts=collection.counts(),
        notices=notices,
        previews={"Passages": collection.preview()},
        guesses=reading.guesses | _columns(corpus, settings, notices),
        corpus=corpus,
    )


def _columns(corpus: Corpus, settings: ReadingSettings, notices: Notices) -> dict[str, JsonValue]:
    """Find the columns that group and date the documents, and say what they hold."""
    found: dict[str, JsonValue] = {}
    if date_column := settings.date_column or next(iter(dated_columns(corpus)), None):
        periods = groups_by(corpus, date_column, settings.periods or "auto")
        if not periods.step:
            remedy = "Choose a column of dates or years, or leave it out."
            raise InputError(f"The column “{periods.column}”", "it holds no dates", remedy)
        found["date_column"], names = periods.column, periods.names
        notices.notes.append(
            f"By “{periods.column}”, the documents fall in {counted(len(names), 'period')}, "
            f"from {names[0]} to {names[-1]}."
        )
        if undated := len(corpus.documents) - len(periods.of_documents):
            notices.warnings.append(f"No period has {counted(undated, 'document')} of the corpus.")
    elif settings.periods:
        remedy = "Add a column of dates or years, or put the year in each file's name."
        raise InputError(f"periods={settings.periods}", "the documents have no dates", remedy)
    if settings.group_column or group_columns(corpus):
        groups = groups_by(corpus, settings.group_column, settings.periods or "auto")
        found["group_column"] = groups.column
        if groups.column != found.get("date_column"):
            notices.notes.append(f"The groups in “{groups.column}” are {some_of(groups.names)}.")
    return found

"""Documents, and the counts of the terms that can tell their subjects apart."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from core.config import config
from core.data.collection.documents import Collection
from core.data.collection.reading import ParsedCollection, read_collection, sources_by_role
from core.data.collection.terms import Analyzer, Lexicon
from core.data.collection.weighting import texts_with_each_term
from core.errors import InputError, Notices, counted
from core.files.table import Table
from core.model import Context
from core.tasks.contract import Data, Inputs
from core.tasks.spec import Need
from core.tasks.topics.cleaning import VAGUE_WORDS, without_markup
from core.tasks.topics.factorisation import against_chance, score_topic_counts, suggested
from core.tasks.topics.meaning import Embedded
from core.tasks.topics.names import TopicName
from core.tasks.topics.options import TopicSettings

_MOST_TERMS = 20_000
_FEWEST = 4  # Passages, and terms.
_FEW_PASSAGES = 100
_MOST_WORDS_IN_A_SHORT_TEXT = 80  # An encoder reads about as many of a passage.
_MOST_WORDS_FOR_AN_ENCODER = 400_000
_ENCODER_MB = 1_400  # A job that ran out of memory would cost the later models too.
_NUMBER = re.compile(r"[\d.,:;_'-]+[a-z]?")  # Such as 1,200 or 1990s, but not b12 or c#.


@dataclass(frozen=True, kw_only=True)
class TopicData(Data):
    collection: Collection
    tables: list[Table]
    lexicon: Lexicon
    term_counts: sparse.csr_array  # (passages, terms)
    settings: TopicSettings
    _embedded: list[Embedded] = field(default_factory=list)

    def embedded(self, context: Context) -> Embedded:
        """Return the passages' sentence vectors, which only the first call computes."""
        if not self._embedded:
            self._embedded.append(Embedded.of(self.collection.texts, context))
        return self._embedded[0]

    @cached_property
    def topic_count_scores(self) -> pd.DataFrame:
        return score_topic_counts(self.term_counts, self.settings.seed)

    @cached_property
    def chance(self) -> pd.DataFrame:
        return against_chance(self.term_counts, self.topics, self.settings.seed)

    @property
    def topics(self) -> int:
        return self.settings.topics or suggested(self.topic_count_scores)


def read_documents(
    inputs: Inputs, settings: TopicSettings, notices: Notices, *, is_applied: bool = False
) -> ParsedCollection:
    skipped: list[InputError] = []
    sources = sources_by_role(inputs.files, skipped)["files"]
    return read_collection(sources, settings, notices, skipped, is_applied=is_applied)


def read_data(inputs: Inputs, settings: TopicSettings) -> TopicData:
    notices = Notices()
    reading = read_documents(inputs, settings, notices)
    collection, texts = reading.collection, without_markup(reading.collection.texts)
    analyzer = Analyzer.of(settings, reading.guesses["language"]).fitted_to(texts)
    lexicon, fields = Lexicon.counting({"text": texts}, analyzer)
    terms = _telling_terms(lexicon, fields["text"], settings)
    counts = fields["text"][:, terms]
    passages, name = int((counts.sum(axis=1) > 0).sum()), inputs.files[0].name
    if min(passages, len(terms)) < max(settings.topics or 0, _FEWEST):
        cause = (
            f"it has only {counted(passages, 'passage')} and {counted(len(terms), 'usable word')}"
        )
        remedy = "Give more documents, ask for fewer topics, or set min_count=1 and max_share=1."
        raise InputError(name, cause, remedy)
    if passages < _FEW_PASSAGES:
        notices.warnings.append(f"With only {passages} passages, the topics will be rough.")
    return TopicData(
        size=collection.words,
        met_needs=frozenset({Need.DOWNLOAD, *[Need.SHORT_TEXTS] * _suits_an_encoder(collection)}),
        counts=collection.counts() | {"terms": len(terms)},
        notices=notices,
        previews={"Passages": collection.preview()},
        guesses=reading.guesses,
        journal=inputs.earlier_journal.read(TopicName),
        collection=collection,
        tables=reading.tables,
        lexicon=lexicon.only(terms),
        term_counts=counts,
        settings=settings,
    )


def _suits_an_encoder(collection: Collection) -> bool:
    lengths = [len(text.split()) for text in collection.texts if text]
    is_brief = np.median(lengths) <= _MOST_WORDS_IN_A_SHORT_TEXT
    fits = not 0 < config().max_job_mb < _ENCODER_MB
    return bool(is_brief) and fits and collection.words <= _MOST_WORDS_FOR_AN_ENCODER


def _telling_terms(
    lexicon: Lexicon, counts: sparse.csr_array, settings: TopicSettings
) -> np.ndarray:
    having, passages = texts_with_each_term(counts), counts.shape[0]
    fewest = settings.min_count or int(np.clip(passages // 200, 1 + (passages >= 20), 5))
    listed = f"{settings.stop_words or ''} {VAGUE_WORDS.get(lexicon.analyzer.language, '')}"
    words = lexicon.analyzer.tokenizer(listed.replace(",", " "))
    unwanted = {
        *lexicon.analyzer.terms(words),
        *filter(lexicon.analyzer.function_words.__contains__, words),
    }
    is_word = [term not in unwanted and not _NUMBER.fullmatch(term) for term in lexicon.terms.words]
    is_telling = (having >= fewest) & (having <= settings.max_share * passages + 0.5)
    terms = np.flatnonzero(lexicon.is_content & np.array(is_word, bool) & is_telling)
    return np.sort(terms[np.argsort(-having[terms], kind="stable")[:_MOST_TERMS]])

"""Documents, and the counts of the terms that can tell their subjects apart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from core.collection.documents import Collection
from core.collection.reading import read_collection, sources_by_role
from core.collection.terms import Analyzer, Lexicon
from core.collection.weighting import texts_with_each_term
from core.errors import InputError, counted
from core.files.journal import Journal
from core.remarks import Remarks
from core.task import Data, Inputs
from core.topics.catalogue import TopicSettings
from core.topics.choosing import suggested, try_counts
from core.topics.cleaning import VAGUE_WORDS, without_markup

_MOST_TERMS = 20_000
_FEWEST = 4  # Passages, and terms.
_FEW_PASSAGES = 100


@dataclass(frozen=True, kw_only=True)
class TopicData(Data):
    collection: Collection
    lexicon: Lexicon
    term_counts: sparse.csr_array  # (passages, terms)
    settings: TopicSettings

    @cached_property
    def trials(self) -> pd.DataFrame:
        return try_counts(self.term_counts, self.settings.seed)

    @property
    def topics(self) -> int:
        return self.settings.topics or suggested(self.trials)


def read_documents(
    inputs: Inputs, settings: TopicSettings, remarks: Remarks
) -> tuple[Collection, dict[str, str]]:
    skipped: list[InputError] = []
    sources = sources_by_role(inputs.files, skipped)["files"]
    return read_collection(sources, settings, remarks, skipped)


def read_data(inputs: Inputs, settings: TopicSettings) -> TopicData:
    remarks = Remarks()
    collection, guesses = read_documents(inputs, settings, remarks)
    analyzer = Analyzer.of(settings, guesses["language"])
    lexicon, fields = Lexicon.counting({"text": without_markup(collection.texts)}, analyzer)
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
        remarks.warnings.append(f"With only {passages} passages, the topics will be rough.")
    return TopicData(
        size=collection.words,
        offers=frozenset(),
        counts=collection.counts() | {"terms": len(terms)},
        remarks=remarks,
        previews={"Passages": collection.preview()},
        guesses=guesses,
        journal=[entry for path in inputs.journal for entry in Journal(path).entries()],
        collection=collection,
        lexicon=lexicon.only(terms),
        term_counts=counts,
        settings=settings,
    )


def _telling_terms(
    lexicon: Lexicon, counts: sparse.csr_array, settings: TopicSettings
) -> np.ndarray:
    having, passages = texts_with_each_term(counts), counts.shape[0]
    fewest = settings.min_count or int(np.clip(passages // 200, 1 + (passages >= 20), 5))
    listed = f"{settings.stop_words or ''} {VAGUE_WORDS.get(lexicon.analyzer.language, '')}"
    unwanted = set(lexicon.analyzer(listed.replace(",", " ")))
    is_word = [
        term not in unwanted and not (term.isascii() and sum(map(str.isalpha, term)) < 2)
        for term in lexicon.terms.words
    ]
    is_telling = (having >= fewest) & (having <= settings.max_share * passages + 0.5)
    terms = np.flatnonzero(lexicon.is_content & np.array(is_word, bool) & is_telling)
    return np.sort(terms[np.argsort(-having[terms], kind="stable")[:_MOST_TERMS]])

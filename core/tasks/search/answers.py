"""Answering a question: retrieve passages, and let the reader mark the answer in one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from core.data.collection.documents import collection_of
from core.errors import InputError, Notices
from core.files.corpus import read_corpus
from core.files.source import open_source
from core.options import CorpusSettings
from core.tasks.contract import Answer, Trained
from core.tasks.search import hits, squad

LONGEST_PASSAGE = 50_000
NO_ANSWER = "No passage seems to answer that."
_PASSAGES_READ = 5
_SURE = 0.95  # No further passage is read after an answer as likely as this.


@dataclass(frozen=True)
class Found:
    passage: str
    start: int
    end: int
    confidence: float  # Against there being no answer in the passage.
    source: str = ""

    @property
    def text(self) -> str:
        return self.passage[self.start : self.end].strip()

    @property
    def is_answer(self) -> bool:
        return self.confidence >= 0.5


def from_passage(passage: str, question: str) -> Found:
    if not question.strip():
        raise InputError("The question", "it is empty", "Type one.")
    if len(passage) > LONGEST_PASSAGE:
        cause = f"it passes the limit of {LONGEST_PASSAGE:,} characters"
        raise InputError("The passage", cause, "Make a search run of it, and ask that.")
    from core.pretrained.reader import best_span

    span = best_span(question.strip(), passage)
    return Found(passage, span.start, span.end, float(expit(span.margin)))


def from_file(path: Path, question: str) -> Found:
    passage = "\n".join(read_corpus([path], CorpusSettings(), Notices()).texts)
    return replace(from_passage(passage, question), source=path.name)


def from_collection(trained: Trained, question: str) -> Found | None:
    """The likeliest span, even if it is no answer; or None if nothing was retrieved."""
    collection, scores = collection_of(trained), hits.scored(trained.model, question)
    rows = np.flatnonzero(scores.is_hit)
    best: Found | None = None
    for row in rows[np.argsort(-scores.total[rows], kind="stable")[:_PASSAGES_READ]]:
        found = from_passage(collection.texts[row][:LONGEST_PASSAGE], question)
        if best is None or found.confidence > best.confidence:
            best = replace(found, source=collection.source_of(row))
        if best.confidence >= _SURE:
            break
    return best


def printed(found: Found | None) -> Answer:
    if found is None or not found.is_answer:
        return Answer([], NO_ANSWER)
    return Answer([(found.text, found.confidence, found.source, found.passage)])


def scored(file: Path, trained: Trained | None, report: Callable[[float], None]) -> pd.DataFrame:
    """Each question of a SQuAD file, answered from its own passage or else from a run's.
    The reader may decline only if the file has questions without an answer, as SQuAD 2.0 does."""
    questions = squad.read_squad(open_source(file))
    may_decline = not all(question.answers for question in questions)

    def rows() -> Iterable[tuple[object, ...]]:
        for done, asked in enumerate(questions, 1):
            found = (
                from_collection(trained, asked.text)
                if trained
                else from_passage(asked.passage, asked.text)
            )
            given = found.text if found and (found.is_answer or not may_decline) else ""
            scores = squad.exact_match(given, asked.answers), squad.f1(given, asked.answers)
            yield (
                asked.id,
                asked.text,
                given,
                found.confidence if found else 0,
                " | ".join(asked.answers),
                *scores,
            )
            report(done / len(questions))

    columns = ["id", "question", "answer", "confidence", "expected", "exact_match", "f1"]
    return pd.DataFrame(rows(), columns=columns)

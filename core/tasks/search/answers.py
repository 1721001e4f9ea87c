"""Answering a question: retrieve passages, and let the reader mark the answer in one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from scipy.special import expit

from core.data.collection.documents import Collection
from core.data.corpus import read_corpus
from core.errors import InputError, Notices
from core.files.source import open_source
from core.options import CorpusSettings
from core.tasks.results import Answer
from core.tasks.search.formats import squad
from core.tasks.search.hits import score_passages
from core.tasks.search.model import Ranker

LONGEST_PASSAGE = 50_000
NO_ANSWER = "No passage seems to answer that."
_PASSAGES_READ = 5
_SURE = 0.95  # No further passage is read after an answer as likely as this.


@dataclass(frozen=True)
class AnswerSpan:
    passage: str
    start: int
    end: int
    confidence: float  # The probability of this span, against that of no answer in the passage.
    source: str = ""

    @property
    def text(self) -> str:
        return self.passage[self.start : self.end].strip()

    @property
    def is_answer(self) -> bool:
        return self.confidence >= 0.5


def from_passage(passage: str, question: str) -> AnswerSpan:
    if not question.strip():
        raise InputError("The question", "it is empty", "Type one.")
    if len(passage) > LONGEST_PASSAGE:
        cause = f"it passes the limit of {LONGEST_PASSAGE:,} characters"
        raise InputError("The passage", cause, "Make a search run of it, and ask that.")
    from core.pretrained.reader import best_span

    span = best_span(question.strip(), passage)
    return AnswerSpan(passage, span.start, span.end, float(expit(span.margin)))


def from_file(path: Path, question: str) -> AnswerSpan:
    passage = "\n".join(read_corpus([path], CorpusSettings(), Notices()).texts)
    return replace(from_passage(passage, question), source=path.name)


def from_collection(ranker: Ranker, collection: Collection, question: str) -> AnswerSpan | None:
    """Return the likeliest span, even if it is no answer, or None if nothing was retrieved."""
    best: AnswerSpan | None = None
    for row in score_passages(ranker, question).top_hits(_PASSAGES_READ):
        found = from_passage(collection.texts[row][:LONGEST_PASSAGE], question)
        if best is None or found.confidence > best.confidence:
            best = replace(found, source=collection.source_of(row))
        if best.confidence >= _SURE:
            break
    return best


def printed(found: AnswerSpan | None) -> Answer:
    if found is None or not found.is_answer:
        return Answer([], NO_ANSWER)
    return Answer([(found.text, found.confidence, found.source, found.passage)])


def scored(
    file: Path, search: Callable[[str], AnswerSpan | None] | None, report: Callable[[float], None]
) -> pd.DataFrame:
    """Answer and score each question of a SQuAD file, by `search` or else from its own passage."""
    questions, rows = squad.read_squad(open_source(file)), []
    may_decline = not all(question.answers for question in questions)  # As in SQuAD 2.0.
    for asked in questions:
        found = search(asked.text) if search else from_passage(asked.passage, asked.text)
        given = found.text if found and (found.is_answer or not may_decline) else ""
        confidence, expected = found.confidence if found else 0, " | ".join(asked.answers)
        scores = squad.exact_match(given, asked.answers), squad.f1(given, asked.answers)
        rows.append((asked.id, asked.text, given, confidence, expected, *scores))
        report(len(rows) / len(questions))
    columns = ["id", "question", "answer", "confidence", "expected", "exact_match", "f1"]
    return pd.DataFrame(rows, columns=columns)


def count_questions(file: Path) -> int:
    return len(squad.read_squad(open_source(file)))

"""Questions in SQuAD's format, and its two scores (Rajpurkar et al. 2016)."""

import json
import re
import string
from collections import Counter
from dataclasses import dataclass

from core.errors import InputError
from core.files.source import Source

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    title: str
    passage: str
    answers: tuple[str, ...]  # Empty for a question that the passage does not answer.


def is_squad(source: Source) -> bool:
    start = source.head(200_000)
    return source.suffix == ".json" and b'"paragraphs"' in start and b'"qas"' in start


def read_squad(source: Source) -> list[Question]:
    text = source.text(None, [])
    try:
        questions = [
            Question(
                str(asked.get("id", "")),
                asked["question"].strip(),
                str(article.get("title", "")).replace("_", " "),
                paragraph["context"].strip(),
                tuple(answer["text"].strip() for answer in asked["answers"]),
            )
            for article in json.loads(text)["data"]
            for paragraph in article["paragraphs"]
            for asked in paragraph["qas"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        questions = []
    if not questions:
        remedy = "Give JSON with data → paragraphs → context and qas → question and answers."
        raise InputError(source.name, "it is not in SQuAD's format", remedy)
    return questions


def exact_match(given: str, answers: tuple[str, ...]) -> float:
    return float(any(_words(given) == _words(answer) for answer in answers or [""]))


def f1(given: str, answers: tuple[str, ...]) -> float:
    def overlap(ours: list[str], theirs: list[str]) -> float:
        shared = (Counter(ours) & Counter(theirs)).total()
        return 2 * shared / (len(ours) + len(theirs)) if ours or theirs else 1.0

    return max(overlap(_words(given), _words(answer)) for answer in answers or [""])


def _words(answer: str) -> list[str]:
    return re.sub(r"\b(a|an|the)\b", " ", answer.lower().translate(_NO_PUNCTUATION)).split()

"""Tagging in the browser: the sentences that wait, a guess for each, and people's answers."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from core.data.journal import Annotation, Journal
from core.errors import InputError
from core.tasks.tag.spans import OUTSIDE, repaired, spans_of

_LONGEST_REMEMBERED = 6  # Tokens.


class TaggedSentence(Annotation, frozen=True):
    kind: Literal["tags"] = "tags"
    text: str
    tokens: list[str]
    tags: list[str]  # In BIO. A sentence that was skipped has none.

    @property
    def subject(self) -> str:
        return self.text


@dataclass(frozen=True)
class Queue:
    texts: Sequence[str]  # In a random order, so that any first few are a fair sample.
    journal: Journal
    guess: Callable[[str], tuple[list[str], list[str]]]  # A text's tokens, and the model's tags.

    def answers(self) -> list[TaggedSentence]:
        """List the sentences that were tagged or skipped, the latest last."""
        return self.journal.latest(TaggedSentence)

    def waiting(self) -> list[str]:
        answered = {answer.text for answer in self.answers()}
        return [text for text in self.texts if text not in answered]

    def next_cards(self, count: int) -> list[TaggedSentence]:
        """Return the next sentences with the model's tags, under any phrase that people tagged."""
        phrases, cards = _usual_phrases(self.answers()), []
        for text in islice(self.waiting(), count):
            tokens, tags = self.guess(text)
            cards.append(
                TaggedSentence(text=text, tokens=tokens, tags=_with(phrases, tokens, tags))
            )
        return cards

    def record(self, answer: TaggedSentence) -> None:
        fits = len(answer.tags) in (0, len(answer.tokens)) and answer.tags == repaired(answer.tags)
        if not fits or "".join(answer.tokens) != "".join(answer.text.split()):
            raise InputError("These tags", "they do not fit their sentence", "Open the page again.")
        self.journal.append([answer])


def _usual_phrases(answers: Iterable[TaggedSentence]) -> dict[tuple[str, ...], str]:
    """Give each phrase the type that it was given in over half of its uses, if there is one."""
    tagged = [([token.casefold() for token in a.tokens], a.tags) for a in answers if a.tags]
    marked = Counter(
        (tuple(words[start:end]), kind)
        for words, tags in tagged
        for kind, start, end in spans_of(tags)
    )
    firsts = {phrase[0] for phrase, _ in marked}
    uses = Counter(
        tuple(words[start:end])
        for words, _ in tagged
        for start in range(len(words))
        if words[start] in firsts
        for end in range(start + 1, min(start + _LONGEST_REMEMBERED, len(words)) + 1)
    )
    return {
        phrase: kind for (phrase, kind), count in marked.items() if 2 * count > uses[phrase] > 0
    }


def _with(phrases: dict[tuple[str, ...], str], tokens: list[str], guessed: list[str]) -> list[str]:
    """Mark the phrases, the longest first, except within a longer span of the model's."""
    words, tags, start = [token.casefold() for token in tokens], list(guessed), 0
    while start < len(words):
        ends = range(min(start + _LONGEST_REMEMBERED, len(words)), start, -1)
        if end := next((end for end in ends if tuple(words[start:end]) in phrases), 0):
            edges = [*guessed, OUTSIDE][start], [*guessed, OUTSIDE][end]
            if not any(tag.startswith("I-") for tag in edges):
                kind = phrases[tuple(words[start:end])]
                tags[start:end] = [f"B-{kind}", *[f"I-{kind}"] * (end - start - 1)]
        start = end or start + 1
    return tags

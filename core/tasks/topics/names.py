"""The names that people give topics. A name follows its words into other models and runs."""

from collections.abc import Sequence
from typing import Literal

from core.data.journal import Annotation
from core.tasks.topics.metrics import TOP_WORDS

# The shares of a name's words that a topic needs among its top words, and among all that it lists.
_AMONG_TOP, _AMONG_LISTED = 0.5, 0.7


class TopicName(Annotation, frozen=True):
    kind: Literal["topic"] = "topic"
    words: list[str]
    name: str  # An empty one takes an earlier name back.

    @property
    def subject(self) -> frozenset[str]:
        return frozenset(self.words)


def assign_names(names: Sequence[TopicName], topics: Sequence[list[str]]) -> list[str]:
    """Give each topic the name whose words fit it best, or an empty one if none does."""
    assigned, closest = [""] * len(topics), [(0, 0)] * len(topics)
    for given in names:
        named = given.subject
        fits = [(len(named & {*words[:TOP_WORDS]}), len(named & {*words})) for words in topics]
        top, anywhere = fit = max(fits)
        is_same = top >= _AMONG_TOP * len(named) and anywhere >= _AMONG_LISTED * len(named)
        if is_same and fit >= closest[topic := fits.index(fit)]:
            assigned[topic], closest[topic] = given.name, fit
    return assigned

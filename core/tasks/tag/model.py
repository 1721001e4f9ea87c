"""What a tagger answers, and the one that only remembers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

from core.model import Context, State
from core.tasks.tag import spans
from core.tasks.tag.data import TagData


class Tagger(Protocol):
    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """A tag for each token. BIO tags are well formed."""


@dataclass
class MostFrequentTag:
    tags: dict[str, str]  # By word, as it was written and in lower case.
    of_unseen: str

    @classmethod
    def fit(cls, data: TagData, options: Any, context: Context) -> Self:
        exact: dict[str, Counter[str]] = defaultdict(Counter)
        folded: dict[str, Counter[str]] = defaultdict(Counter)
        rarest, rare = min(data.spellings.values()), Counter[str]()
        for sentence in data.train:
            for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
                exact[token][tag] += 1
                folded[token.lower()][tag] += 1
                rare[tag] += data.spellings[token] == rarest
        tags = {word: own.most_common(1)[0][0] for word, own in (folded | exact).items()}
        return cls(tags, rare.most_common(1)[0][0])

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        def of(token: str) -> str:
            return self.tags.get(token) or self.tags.get(token.lower(), self.of_unseen)

        tagged = [list(map(of, sentence)) for sentence in sentences]
        return [spans.repaired(tags) if spans.is_bio(tags) else tags for tags in tagged]

    def state(self) -> State:
        tags = [*self.tags.values(), self.of_unseen]
        return State(strings={"words": list(self.tags), "tags": tags})

    @classmethod
    def restore(cls, state: State, options: Any) -> Self:
        *tags, of_unseen = state.strings["tags"]
        return cls(dict(zip(state.strings["words"], tags, strict=True)), of_unseen)

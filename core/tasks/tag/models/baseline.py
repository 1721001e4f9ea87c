"""The baseline, which remembers each word's most frequent tag."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from core.model import Context, State
from core.tasks.tag import spans
from core.tasks.tag.data import TagData
from core.tasks.tag.model import Tagger
from core.tasks.tag.options import TagOptions


@dataclass
class MostFrequentTag(Tagger):
    tags: dict[str, str]  # By word, as it was written and in lower case.
    unseen_tag: str

    @classmethod
    def fit(cls, data: TagData, options: TagOptions, context: Context) -> Self:
        exact: dict[str, Counter[str]] = defaultdict(Counter)
        folded: dict[str, Counter[str]] = defaultdict(Counter)
        rarest, rare = min(data.token_counts.values(), default=0), Counter[str]()
        for sentence in data.train:
            for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
                exact[token][tag] += 1
                folded[token.lower()][tag] += 1
                rare[tag] += data.token_counts[token] == rarest
        tags = {word: counts.most_common(1)[0][0] for word, counts in (folded | exact).items()}
        return cls(tags, rare.most_common(1)[0][0] if rare else spans.OUTSIDE)

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        def tag_of(token: str) -> str:
            return self.tags.get(token) or self.tags.get(token.lower(), self.unseen_tag)

        tagged = [list(map(tag_of, sentence)) for sentence in sentences]
        return [spans.repaired(tags) if spans.is_bio(tags) else tags for tags in tagged]

    def state(self) -> State:
        words = sorted(self.tags)  # In their first order, they would spell out the sentences.
        return State(
            strings={"words": words, "tags": [*map(self.tags.__getitem__, words), self.unseen_tag]}
        )

    @classmethod
    def restore(cls, state: State, options: TagOptions) -> Self:
        *tags, unseen_tag = state.strings["tags"]
        return cls(dict(zip(state.strings["words"], tags, strict=True)), unseen_tag)

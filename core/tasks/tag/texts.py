"""Raw texts with their tags, which keep the spaces and the letter case that they came with."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from typing import Self

from core.tasks.tag.model import Tagger
from core.tasks.tag.spans import spans_of
from core.tasks.tag.tokenizing import Offsets, TrainedTokenizer


@dataclass(frozen=True)
class TaggedText:
    text: str
    offsets: list[list[Offsets]]  # By sentence.
    tags: list[list[str]]

    @classmethod
    def of_tokens(cls, tokens: list[str], tags: list[str]) -> Self:
        starts = accumulate((len(token) + 1 for token in tokens), initial=0)
        offsets = [(start, following - 1) for start, following in pairwise(starts)]
        return cls(" ".join(tokens), [offsets], [tags])

    def sentences(self) -> list[list[tuple[str, str]]]:
        """Return each sentence's tokens with their tags."""
        return [
            [(self.text[start:end], tag) for (start, end), tag in zip(offsets, tags, strict=True)]
            for offsets, tags in zip(self.offsets, self.tags, strict=True)
        ]

    def segments(self, *, by_token: bool = False) -> list[tuple[str, str]]:
        """Cut the text into spans, each with its type, and the text between, whose type is ""."""
        segments, done = [], 0
        for offsets, tags in zip(self.offsets, self.tags, strict=True):
            spans = [(t, n, n + 1) for n, t in enumerate(tags)] if by_token else spans_of(tags)
            for kind, first, after in spans:
                start, end = offsets[first][0], offsets[after - 1][1]
                segments += [(self.text[done:start], ""), (self.text[start:end], kind)]
                done = end
        return [*segments, (self.text[done:], "")]

    def spans_by_type(self) -> dict[str, str]:
        """Return the distinct spans of each type as one cell of a table."""
        found = defaultdict(list)
        for text, kind in self.segments():
            found[kind].append(text)
        return {kind: "; ".join(dict.fromkeys(texts)) for kind, texts in found.items()}


def tag_texts(model: Tagger, tokenizer: TrainedTokenizer, texts: Sequence[str]) -> list[TaggedText]:
    tokenized = [(text, tokenizer.sentences(text)) for text in texts]
    sentences = [[text[a:b] for a, b in each] for text, offsets in tokenized for each in offsets]
    tags = iter(model.tag(sentences))
    return [TaggedText(text, offsets, [*islice(tags, len(offsets))]) for text, offsets in tokenized]

"""Tagging raw texts, and their spans as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from typing import Literal, Self

from core.tasks.contract import Trained
from core.tasks.tag.catalogue import SPAN_F1, TagSettings
from core.tasks.tag.spans import spans_of
from core.tasks.tag.splitting import Place, Splitter
from core.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class TaggedText:
    text: str
    places: list[list[Place]]  # By sentence.
    tags: list[list[str]]

    @classmethod
    def of_tokens(cls, tokens: list[str], tags: list[str]) -> Self:
        starts = accumulate((len(token) + 1 for token in tokens), initial=0)
        places = [(start, following - 1) for start, following in pairwise(starts)]
        return cls(" ".join(tokens), [places], [tags])

    def pairs(self) -> list[list[tuple[str, str]]]:
        """Each sentence's tokens with their tags."""
        return [
            [(self.text[start:end], tag) for (start, end), tag in zip(places, tags, strict=True)]
            for places, tags in zip(self.places, self.tags, strict=True)
        ]

    def spans(self, *, by_token: bool = False) -> list[tuple[str, int, int]]:
        """Each one's type, and where it starts and ends in the text."""
        found = []
        for places, tags in zip(self.places, self.tags, strict=True):
            own = [(t, n, n + 1) for n, t in enumerate(tags)] if by_token else spans_of(tags)
            found += [(kind, places[start][0], places[end - 1][1]) for kind, start, end in own]
        return found

    def runs(self, *, by_token: bool = False) -> list[tuple[str, str]]:
        """The whole text in pieces, each with its span's type or with none."""
        runs, done = [], 0
        for kind, start, end in self.spans(by_token=by_token):
            runs += [(self.text[done:start], ""), (self.text[start:end], kind)]
            done = end
        return [*runs, (self.text[done:], "")]


def has_spans(trained: Trained) -> bool:
    return SPAN_F1.key in trained.metrics


@lru_cache(maxsize=4)
def _splitter(trained: Trained, kind: Literal["unicode", "spaces"]) -> Splitter:
    """A run that kept no tokenizer parts C# into two tokens, unless it was trained on that one."""
    signs = trained.has_table("tokenizer") and bool(trained.table("tokenizer")["signs"].iloc[0])
    return Splitter(dict(trained.table("spellings").to_numpy()), Tokenizer(kind, signs=signs))


def tag_texts(trained: Trained, settings: TagSettings, texts: Sequence[str]) -> list[TaggedText]:
    splitter = _splitter(trained, settings.tokenizer)
    places = [splitter.sentences(text) for text in texts]
    sentences = [
        [text[start:end] for start, end in sentence]
        for text, own in zip(texts, places, strict=True)
        for sentence in own
    ]
    tags = iter(trained.model.tag(sentences))
    return [
        TaggedText(text, own, list(islice(tags, len(own))))
        for text, own in zip(texts, places, strict=True)
    ]


def span_columns(tagged: Sequence[TaggedText], kinds: Sequence[str]) -> dict[str, list[str]]:
    """A column for each type. A cell has its text's spans, as they were written."""
    columns: dict[str, list[list[str]]] = {kind: [[] for _ in tagged] for kind in kinds}
    for row, own in enumerate(tagged):
        for kind, start, end in own.spans():
            columns[kind][row].append(own.text[start:end])
    return {kind: ["; ".join(dict.fromkeys(cell)) for cell in own] for kind, own in columns.items()}

"""Tokenizing text into characters or subwords, and back without loss (Sennrich et al. 2016)."""

import json
from collections.abc import Iterable, Sequence
from typing import Self

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

from core.model import State

PAD, UNKNOWN, START, END = range(4)
# These are from the private use area, so that no text such as "<pad>" can stand for them.
_RESERVED = ["\ue000", "\ue001", "\ue002", "\ue003"]
_WITHOUT_RESERVED = str.maketrans(dict.fromkeys(_RESERVED, "\ufffd"))
# Merges stay inside a word. Digits stay apart, so that an unseen number can be copied.
_PIECE = r" ?[\p{L}\p{M}]+| ?[^\p{L}\p{M} ]"
_MOST_CHARACTERS = 6000


class BytePairEncoding:
    """With no merges, the tokens of a byte-pair encoding are characters."""

    def __init__(self, tokens: list[str], merges: list[tuple[str, str]]) -> None:
        self.tokens, self.merges = tokens, merges
        index = {token: number for number, token in enumerate(tokens)}
        self._tokenizer = _tokenizer(models.BPE(index, merges, unk_token=_RESERVED[UNKNOWN]))

    @classmethod
    def fit(cls, texts: Iterable[str], size: int) -> Self:
        """Learn `size` tokens, or just the characters if there are more of those."""
        learner = _tokenizer(models.BPE())
        trainer = trainers.BpeTrainer(
            vocab_size=size,
            min_frequency=3,
            special_tokens=_RESERVED,
            limit_alphabet=_MOST_CHARACTERS,
            show_progress=False,
        )
        learner.train_from_iterator(map(_prepared, texts), trainer)
        model = json.loads(learner.to_str())["model"]
        return cls(sorted(model["vocab"], key=model["vocab"].get), [*map(tuple, model["merges"])])

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        """Return each text's token ids, followed by the end token."""
        return [[*self._tokenizer.encode(_prepared(text)).ids, END] for text in texts]

    def decode(self, ids: Sequence[int]) -> str:
        return " ".join("".join(self.tokens[n] for n in ids if n > END).split())

    def labels(self, ids: Sequence[int]) -> list[str]:
        names = {UNKNOWN: "(unknown)", END: "(end)"}
        return [names.get(n) or self.tokens[n].strip() or "␣" for n in ids]

    def state(self, side: str) -> State:
        halves = [half for merge in self.merges for half in merge]
        return State(strings={f"{side}_units": self.tokens, f"{side}_merges": halves})

    @classmethod
    def restore(cls, state: State, side: str) -> Self:
        halves = state.strings[f"{side}_merges"]
        return cls(state.strings[f"{side}_units"], [*zip(halves[::2], halves[1::2], strict=True)])

    def __len__(self) -> int:
        return len(self.tokens)


def _tokenizer(model: models.BPE) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_PIECE), "isolated")
    return tokenizer


def _prepared(text: str) -> str:
    """Put a space first, so that a word has the same tokens wherever it stands."""
    return " " + text.translate(_WITHOUT_RESERVED)

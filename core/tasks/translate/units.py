"""Text into characters or subwords, and back without loss (Sennrich et al. 2016)."""

import json
from collections.abc import Iterable, Sequence
from typing import Self

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

from core.model import State

PAD, UNKNOWN, START, END = range(4)
# Of the private use area, so that no text such as "<pad>" can stand for them.
_RESERVED = ["\ue000", "\ue001", "\ue002", "\ue003"]
_WITHOUT_RESERVED = str.maketrans(dict.fromkeys(_RESERVED, "\ufffd"))
# Merges stay inside a word. Digits stay apart, so that an unseen number can be copied.
_PIECE = r" ?[\p{L}\p{M}]+| ?[^\p{L}\p{M} ]"
_MOST_CHARACTERS = 6000


class Units:
    """Byte-pair encoding. With no merges, its units are characters."""

    def __init__(self, spellings: list[str], merges: list[tuple[str, str]]) -> None:
        self.spellings, self.merges = spellings, merges
        index = {spelling: number for number, spelling in enumerate(spellings)}
        self._tokenizer = _tokenizer(models.BPE(index, merges, unk_token=_RESERVED[UNKNOWN]))

    @classmethod
    def learned(cls, texts: Sequence[str], size: int) -> Self:
        """Of `size` units, or just the characters if there are more of those."""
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
        """Each with its end mark."""
        return [[*self._tokenizer.encode(_prepared(text)).ids, END] for text in texts]

    def decode(self, ids: Sequence[int]) -> str:
        return " ".join("".join(self.spellings[n] for n in ids if n > END).split())

    def shown(self, ids: Sequence[int]) -> list[str]:
        names = {UNKNOWN: "(unknown)", END: "(end)"}
        return [names.get(n) or self.spellings[n].strip() or "␣" for n in ids]

    def state(self, side: str) -> State:
        halves = [half for merge in self.merges for half in merge]
        return State(strings={f"{side}_units": self.spellings, f"{side}_merges": halves})

    @classmethod
    def restore(cls, state: State, side: str) -> Self:
        halves = state.strings[f"{side}_merges"]
        return cls(state.strings[f"{side}_units"], [*zip(halves[::2], halves[1::2], strict=True)])

    def __len__(self) -> int:
        return len(self.spellings)


def _tokenizer(model: models.BPE) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_PIECE), "isolated")
    return tokenizer


def _prepared(text: str) -> str:
    """A space goes first, so that a word has the same units wherever it stands."""
    return " " + text.translate(_WITHOUT_RESERVED)

"""Taggers on downloaded transformers: one that reads its states, and one that is ready-made."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Self

import numpy as np
import torch
from tokenizers import BertWordPieceTokenizer, Tokenizer
from torch import Tensor, nn

from core.model import Context, State, Step
from core.nn.batches import Batch
from core.nn.training import seed_torch
from core.pretrained import hub
from core.pretrained.encoders import Encoder, encoder_for
from core.pretrained.frozen import frozen
from core.pretrained.word_states import word_states
from core.tasks.tag import spans
from core.tasks.tag.data import TagData
from core.tasks.tag.model import Tagger
from core.tasks.tag.models.neural import NeuralTagger
from core.tasks.tag.options import (
    READY_MADE_TYPES,
    EncoderTaggerOptions,
    NeuralTaggerOptions,
    TagOptions,
)

_ENCODING_SHARE = 0.5  # Of the progress.
_NAMES = "dslim/bert-base-NER"


class EncoderTagger(NeuralTagger):
    """The transformer is frozen, so each training sentence goes through it only once."""

    _kept: Mapping[tuple[str, ...], np.ndarray] = MappingProxyType({})  # Only during training.

    @classmethod
    def fit(cls, data: TagData, options: NeuralTaggerOptions, context: Context) -> Self:
        assert isinstance(options, EncoderTaggerOptions)
        seed_torch(context)
        key = {"english": "cased"}.get(options.transformer, options.transformer)
        if key == "auto":
            words = (
                token.lower()
                for s in data.train[:: 1 + len(data.train) // 500]
                for token in s.tokens
            )
            key = "cased" if encoder_for(words, "small").key == "small" else "multilingual"
        context.notes.append(f"The encoder is {Encoder(key).checkpoint.name}.")
        model = cls._untrained(data, options, context, {"encoder": [key, str(options.depth)]})

        sentences = sorted({tuple(s.tokens) for s in (*data.train, *data.valid)})
        part = context.part(0, _ENCODING_SHARE)
        states = model._states(
            sentences, context.claim_device(), lambda done: part.report(Step(done))
        )
        model._kept = dict(zip(sentences, states, strict=True))
        model._train(data, options, context.part(_ENCODING_SHARE, 1))
        model._kept = {}
        return model

    @property
    def state_width(self) -> int:
        return Encoder(self.strings["encoder"][0]).checkpoint.width

    def inputs(self, sentences: Sequence[Sequence[str]]) -> Batch:
        kept = [self._kept.get(tuple(sentence)) for sentence in sentences]
        new = iter(self._states([s for s, own in zip(sentences, kept, strict=True) if own is None]))
        states = [next(new) if own is None else own for own in kept]
        padded = np.zeros((len(states), max(map(len, states)), states[0].shape[1]), np.float32)
        for row, own in zip(padded, states, strict=True):
            row[: len(own)] = own
        return *super().inputs(sentences), torch.from_numpy(padded)

    def _states(
        self,
        sentences: Sequence[Sequence[str]],
        device: str = "cpu",
        report: Callable[[float], None] = lambda done: None,
    ) -> list[np.ndarray]:
        if not sentences:
            return []
        key, depth = self.strings["encoder"]
        transformer = frozen(Encoder(key).checkpoint.name, int(depth)).to(device)

        def read(ids: Tensor, mask: Tensor) -> Tensor:
            """Average the upper half of the layers, of which no one is best for every task."""
            layers = transformer(
                ids.to(device), mask.to(device), output_hidden_states=True
            ).hidden_states
            mean = torch.stack(layers[len(layers) // 2 :]).mean(dim=0)
            return nn.functional.layer_norm(mean, mean.shape[-1:])

        return word_states(read, Encoder(key).tokenizer, sentences, report)


class ReadyMadeTagger(Tagger):
    def __init__(self, names: list[str]) -> None:
        self.names = (
            names  # For each of `READY_MADE_TYPES`. One that the user's file lacks has none.
        )

    @classmethod
    def fit(cls, data: TagData, options: TagOptions, context: Context) -> Self:
        _names_model()
        theirs = {kind.casefold(): kind for kind in data.types}
        if not any(data.given):
            return cls([names[0] for names in READY_MADE_TYPES.values()])
        return cls(
            [
                next((theirs[n] for n in names if n in theirs), "")
                for names in READY_MADE_TYPES.values()
            ]
        )

    @property
    def types(self) -> list[str]:
        return list(filter(None, self.names))

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        (model, tokenizer), names = (
            _names_model(),
            dict(zip(READY_MADE_TYPES, self.names, strict=True)),
        )
        tags = [
            f"{label[:2]}{name}" if (name := names.get(label[2:])) else spans.OUTSIDE
            for _, label in sorted(model.config.id2label.items())
        ]
        filled = [sentence for sentence in sentences if sentence]
        scores = word_states(
            lambda *batch: model(*batch).logits, tokenizer, filled, first_piece_only=True
        )
        best = (spans.repaired([tags[n] for n in own.argmax(axis=1)]) for own in scores)
        return [next(best) if sentence else [] for sentence in sentences]

    def state(self) -> State:
        return State(strings={"names": self.names})

    @classmethod
    def restore(cls, state: State, options: TagOptions) -> Self:
        return cls(state.strings["names"])


@lru_cache(maxsize=1)
def _names_model() -> tuple[hub.Transformer, Tokenizer]:
    pieces = BertWordPieceTokenizer(str(hub.fetch(_NAMES, "vocab.txt")), lowercase=False)
    model = hub.load_model(_NAMES, "AutoModelForTokenClassification")
    return model, Tokenizer.from_str(pieces.to_str())

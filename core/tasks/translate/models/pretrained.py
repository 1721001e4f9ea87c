"""A small pretrained text-to-text model, fine-tuned through low-rank changes (Hu et al. 2022)."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from core.compute.cores import sharing_the_cores
from core.model import Context, State
from core.nn.batches import Batch, ShuffledBatches, pad
from core.nn.network import Network
from core.nn.training import Validation, seed_torch, train
from core.pretrained import hub
from core.tasks.translate.data import TranslationData
from core.tasks.translate.model import (
    LENGTH_FACTOR,
    SPARE_TOKENS,
    Translation,
    Translator,
    in_pieces,
)
from core.tasks.translate.options import PretrainedOptions
from core.tasks.translate.pairs import SIDES

_NAME = "google/flan-t5-small"
_PAD, _END, _UNKNOWN = 0, 1, 2
_SENTINELS = 100  # Tokens that T5 learnt to copy, and no text uses.
_PREDICTION_BATCH, _MOST_HELD_OUT, _LONGEST_HELD_OUT = 32, 200, 1000


class LowRank(nn.Module):
    """This gives W x + B A x, of which only A and B learn. B starts at zero."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.layer, self.weight = layer, layer.weight  # T5 asks a layer for its weights' type.
        self.down = nn.Linear(layer.in_features, rank, bias=False)
        self.up = nn.Linear(rank, layer.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x: Tensor) -> Tensor:
        return self.layer(x) + self.up(self.down(x))


class AdaptedT5(Network):
    def __init__(self, rank: int) -> None:
        super().__init__()
        self.t5 = hub.load_model(_NAME, "AutoModelForSeq2SeqLM")
        for parent in [*self.t5.encoder.modules(), *self.t5.decoder.modules()]:
            for name, layer in list(parent.named_children()):
                if isinstance(layer, nn.Linear):
                    setattr(parent, name, LowRank(layer, rank))

    def logits(self, source: Tensor, target: Tensor) -> Tensor:
        """Return (target tokens, vocabulary) scores, without the padding."""
        shifted = nn.functional.pad(target[:, :-1], (1, 0), value=_PAD)
        output = self.t5(source, source != _PAD, decoder_input_ids=shifted, use_cache=False)
        return output.logits[target != _PAD]

    def loss(self, *batch: Tensor) -> Tensor:
        source, target = batch
        return nn.functional.cross_entropy(self.logits(source, target), target[target != _PAD])

    def train(self, mode: bool = True) -> Self:
        """Leave T5's dropout off, which saves drawing its masks at every step."""
        super().train(mode).t5.eval()
        return self

    def arrays(self) -> dict[str, np.ndarray]:
        trained = ((name, p) for name, p in self.named_parameters() if p.requires_grad)
        return {name: weights.detach().cpu().numpy().copy() for name, weights in trained}

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        self.load_state_dict({n: torch.tensor(arrays[n]) for n in self.arrays()}, strict=False)
        return self.eval()


class Pieces:
    """T5's word pieces lack many characters, such as ñ and {. Sentinels stand in for those."""

    def __init__(self, characters: list[str]) -> None:
        self._tokenizer, self.characters = hub.load_tokenizer(_NAME), characters
        self._sentinel = self._tokenizer.get_vocab()["<extra_id_0>"]
        self._ordinary = range(_UNKNOWN + 1, self._sentinel - _SENTINELS + 1)
        self._tokenizer.encode_special_tokens = True  # A text's own </s> is only text.
        self._tokenizer.normalizer = None  # It would turn ² into 2, and … into three dots.
        self._stand_ins = {c: self._sentinel - n for n, c in enumerate(characters)}

    def unknown(self, text: str) -> str:
        lacking = (c for c in set(text) if self._tokenizer.token_to_id(c) is None)
        return "".join(sorted(c for c in lacking if not c.isspace() and c not in self._stand_ins))

    def encode(self, text: str) -> list[int]:
        found, ids = self._tokenizer.encode(text, add_special_tokens=False), list[int]()
        for number, (start, end) in zip(found.ids, found.offsets, strict=True):
            spelt = (
                self._stand_ins.get(c) or self._tokenizer.token_to_id(c) for c in text[start:end]
            )
            ids += [number] if number in self._ordinary else filter(None, spelt)
        return [*ids, _END]

    def decode(self, ids: Sequence[int]) -> str:
        characters = {number: c for c, number in self._stand_ins.items()}
        pieces = (
            self._tokenizer.id_to_token(n) if n in self._ordinary else characters.get(n, "")
            for n in ids
        )
        return " ".join("".join(filter(None, pieces)).replace("▁", " ").split())


class PretrainedTranslator(Translator):
    def __init__(self, pieces: Pieces, lengths: np.ndarray, options: PretrainedOptions) -> None:
        """`lengths` has the longest input's characters, and the output's tokens for each of its."""
        self.pieces, self.lengths, self.beam = pieces, lengths, options.beam
        self.network = AdaptedT5(options.rank)

    @classmethod
    def fit(cls, data: TranslationData, options: PretrainedOptions, context: Context) -> Self:
        seed_torch(context)
        pairs = data.train
        uses = Counter("".join([*pairs["source"], *pairs["target"]]))
        pieces = Pieces(
            sorted(Pieces([]).unknown("".join(uses)), key=uses.__getitem__)[-_SENTINELS:]
        )
        ratio = max(len(pieces.encode(b)) / len(pieces.encode(a)) for a, b in pairs.to_numpy())
        model = cls(pieces, np.array([pairs["source"].str.len().max(), ratio]), options)
        valid = data.valid[:_MOST_HELD_OUT].map(lambda text: text[:_LONGEST_HELD_OUT])
        held_out = list(model._batches(valid, _PREDICTION_BATCH).epoch(np.random.default_rng(0)))

        @torch.no_grad()
        def validate() -> Validation:
            device, loss, right = model.network.device, [], []
            for source, target in held_out:
                logits, wanted = (
                    model.network.logits(source.to(device), target.to(device)).cpu(),
                    target[target != _PAD],
                )
                loss += nn.functional.cross_entropy(logits, wanted, reduction="none").tolist()
                right += (logits.argmax(dim=1) == wanted).tolist()
            return Validation(float(np.mean(loss)), float(np.mean(right)))

        train(model.network, model._batches(pairs, options.batch_size), validate, options, context)
        return model

    def _batches(self, pairs: pd.DataFrame, size: int) -> ShuffledBatches:
        sources, targets = (list(map(self.pieces.encode, pairs[side])) for side in SIDES)

        def collate(numbers: np.ndarray) -> Batch:
            return pad([sources[n] for n in numbers]), pad([targets[n] for n in numbers])

        return ShuffledBatches(
            [len(a + b) for a, b in zip(sources, targets, strict=True)], size, collate
        )

    def translate(self, texts: Sequence[str], beam: int | None = None) -> list[Translation]:
        split = [in_pieces(text, int(self.lengths[0])) for text in texts]
        by_length = defaultdict(list)  # A batch has one length, so that it has one limit too.
        for piece in sorted({piece for pieces in split for piece in pieces}):
            by_length[len(self.pieces.encode(piece))].append(piece)
        outputs: dict[str, list[int]] = {}
        for alike in by_length.values():
            for start in range(0, len(alike), _PREDICTION_BATCH):
                batch = alike[start : start + _PREDICTION_BATCH]
                outputs |= zip(batch, self._generate(batch, beam or self.beam), strict=True)
        return [
            Translation(
                " ".join(filter(None, (self.pieces.decode(outputs[piece]) for piece in pieces))),
                len(pieces),
                all(_END in outputs[piece] for piece in pieces),
                self.pieces.unknown("".join(pieces)),
            )
            for pieces in split
        ]

    def _generate(self, texts: list[str], beam: int) -> list[list[int]]:
        source = torch.tensor(list(map(self.pieces.encode, texts)))
        most = int(LENGTH_FACTOR * self.lengths[1] * source.shape[1]) + SPARE_TOKENS
        with sharing_the_cores():
            found = self.network.t5.generate(
                source, attention_mask=torch.ones_like(source), num_beams=beam, max_new_tokens=most
            )
        return list(found.tolist())

    def state(self) -> State:
        arrays = self.network.arrays() | {"lengths": self.lengths}
        return State(arrays, {"characters": self.pieces.characters})

    @classmethod
    def restore(cls, state: State, options: PretrainedOptions) -> Self:
        model = cls(Pieces(state.strings["characters"]), state.arrays["lengths"], options)
        model.network.load_arrays(state.arrays)
        return model

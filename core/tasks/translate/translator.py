"""The encoder-decoder with its units: from texts to texts."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd
import torch

from core.model import Context, State
from core.nn.batches import Batch, ShuffledBatches, pad
from core.nn.training import Validation, seed_torch, start_from_earlier, train
from core.tasks.translate.data import TranslationData
from core.tasks.translate.model import Translation
from core.tasks.translate.network import EncoderDecoder
from core.tasks.translate.options import Shape, TranslatorOptions
from core.tasks.translate.search import beam_search
from core.tasks.translate.units import END, PAD, Units
from core.text.tokenizer import sentences

_SEARCHED_AT_ONCE = 64
_CONVINCING = 2000  # Held-out units.
_ROOM, _SPARE_UNITS = 1.5, 10  # Beyond the lengths that training saw.


@dataclass
class NeuralTranslator:
    source: Units
    target: Units
    shape: Shape
    network: EncoderDecoder
    longest_input: int  # In characters.
    growth: float  # Units written for each unit read, in all but the most lopsided pairs.
    beam: int

    @classmethod
    def fit(cls, data: TranslationData, options: TranslatorOptions, context: Context) -> Self:
        seed_torch(context)
        (source, target), shape = data.units, Shape(**options.model_dump(include=_SHAPE))
        network = EncoderDecoder(
            len(source), len(target), shape, options.dropout, options.label_smoothing
        )
        read, written = source.encode(data.train["source"]), target.encode(data.train["target"])
        growth = np.quantile([len(b) / len(a) for a, b in zip(read, written, strict=True)], 0.99)
        longest = int(data.train["source"].str.len().max())
        model = cls(source, target, shape, network, longest, float(growth), options.beam)

        counts = np.bincount(np.concatenate(written), minlength=len(target)) + 1
        network.bias.data.copy_(torch.tensor(np.log(counts / counts.sum())))
        is_trained = start_from_earlier(network, model.state(), context)
        batches, validate = (
            _batches(read, written, options.batch_size),
            model.validation(data.valid),
        )
        train(network, batches, validate, options, context, is_trained=is_trained)
        context.notes.append(f"It has {sum(p.numel() for p in network.parameters()):,} weights.")
        return model

    def batches(self, pairs: pd.DataFrame, size: int) -> ShuffledBatches:
        return _batches(
            self.source.encode(pairs["source"]), self.target.encode(pairs["target"]), size
        )

    def validation(self, pairs: pd.DataFrame) -> Callable[[], Validation]:
        fit = (pairs["source"].str.len() <= _ROOM * self.longest_input) | (pairs.index == 0)
        held_out = self.batches(pairs[fit], _SEARCHED_AT_ONCE)
        return partial(_validate, self.network, list(held_out.epoch(np.random.default_rng(0))))

    def translate(self, texts: Sequence[str], beam: int | None = None) -> list[Translation]:
        parted = [self._pieces(text) for text in texts]
        written = iter(self._written([piece for own in parted for piece in own], beam or self.beam))
        translations, known = [], set(self.source.spellings)
        for pieces in parted:
            outputs = list(islice(written, len(pieces)))
            text = " ".join(filter(None, map(self.target.decode, outputs)))
            unknown = "".join(sorted(set("".join(pieces)) - known))
            has_ended = all(output[-1] == END for output in outputs)
            translations.append(Translation(text, len(pieces), has_ended, unknown))
        return translations

    @torch.no_grad()
    def attention(self, text: str, beam: int | None = None) -> pd.DataFrame | None:
        if not (pieces := self._pieces(text)[:1]) or not self.network.attention:
            return None
        read, written = self.source.encode(pieces), self._written(pieces, beam or self.beam)
        _, weights = self.network(pad(read), pad(written))
        return pd.DataFrame(
            weights[0].numpy(), self.target.shown(written[0]), self.source.shown(read[0])
        )

    def limits(self, source: torch.Tensor) -> torch.Tensor:
        """The most units that each output may have."""
        return (_ROOM * self.growth * (source != PAD).sum(dim=1)).long() + _SPARE_UNITS

    def _pieces(self, text: str) -> list[str]:
        """The whole text; or its sentences, and as much of each as fits."""
        text, longest = " ".join(text.split()), int(_ROOM * self.longest_input)
        if len(text) <= longest:
            return [text] if text else []
        return [p for own in sentences(text) for p in textwrap.wrap(own, self.longest_input)]

    def _written(self, texts: list[str], beam: int) -> list[list[int]]:
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        outputs: list[list[int]] = []
        for start in range(0, len(distinct), _SEARCHED_AT_ONCE):
            source = pad(self.source.encode(distinct[start : start + _SEARCHED_AT_ONCE]))
            outputs += beam_search(self.network, source, self.limits(source), beam)
        found = dict(zip(distinct, outputs, strict=True))
        return [found[text] for text in texts]

    def state(self) -> State:
        lengths = {"lengths": np.array([self.longest_input, self.growth])}
        own = State(self.network.arrays() | lengths, {"shape": [self.shape.model_dump_json()]})
        return own | self.source.state("source") | self.target.state("target")

    @classmethod
    def restore(cls, state: State, options: Any) -> Self:
        source, target = Units.restore(state, "source"), Units.restore(state, "target")
        shape = Shape.model_validate_json(state.strings["shape"][0])
        network = EncoderDecoder(len(source), len(target), shape).with_arrays(state.arrays)
        longest, growth = state.arrays["lengths"].tolist()
        return cls(source, target, shape, network, int(longest), growth, options.beam)


_SHAPE = set(Shape.model_fields)


def _batches(read: list[list[int]], written: list[list[int]], size: int) -> ShuffledBatches:
    def collate(numbers: np.ndarray) -> Batch:
        return pad([read[n] for n in numbers]), pad([written[n] for n in numbers])

    lengths = [len(a) + 2 * len(b) for a, b in zip(read, written, strict=True)]
    return ShuffledBatches(lengths, size, collate)


@torch.no_grad()
def _validate(network: EncoderDecoder, batches: list[Batch]) -> Validation:
    """Scored by the share of units foreseen, which goes on rising after the loss has turned."""
    losses, right, units = 0.0, 0, 0
    for batch in batches:
        source, target = (part.to(network.device) for part in batch)
        scores, wanted = network(source, target)[0][target != PAD], target[target != PAD]
        losses += float(torch.nn.functional.cross_entropy(scores, wanted, reduction="sum"))
        right, units = right + int((scores.argmax(dim=1) == wanted).sum()), units + len(wanted)
    return Validation(losses / units, right / units, is_flawless=right == units >= _CONVINCING)

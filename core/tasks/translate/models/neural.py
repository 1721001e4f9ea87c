"""The encoder-decoder between its two tokenizers, and its training on pairs of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd
import torch

from core.model import Context, State
from core.nn.batches import Batch, ShuffledBatches, pad
from core.nn.training import Validation, seed_torch, start_from_earlier, train
from core.tasks.translate.data import TranslationData
from core.tasks.translate.model import (
    LENGTH_FACTOR,
    SPARE_TOKENS,
    Translation,
    Translator,
    in_pieces,
)
from core.tasks.translate.models.bpe import END, PAD, BytePairEncoding
from core.tasks.translate.models.decoding import beam_search
from core.tasks.translate.models.network import EncoderDecoder
from core.tasks.translate.options import Architecture, RewardOptions, Seq2SeqOptions
from core.tasks.translate.pairs import SIDES

_PREDICTION_BATCH = 64
_FEWEST_TO_END_EARLY = 2000  # Held-out tokens, all of which must be right.


@dataclass
class NeuralTranslator(Translator):
    """A neural translator is a trained network. Each subclass has a way of training it."""

    source: BytePairEncoding
    target: BytePairEncoding
    shape: Architecture
    network: EncoderDecoder
    longest_input: int  # In characters.
    length_ratio: float  # Output tokens for each input token, in all but the most lopsided pairs.
    beam: int

    def batches(self, pairs: pd.DataFrame, size: int) -> ShuffledBatches:
        sources, targets = self.source.encode(pairs["source"]), self.target.encode(pairs["target"])
        return _batches(sources, targets, size)

    def translate(self, texts: Sequence[str], beam: int | None = None) -> list[Translation]:
        split = [in_pieces(text, self.longest_input) for text in texts]
        decoded = iter(self._decode([piece for pieces in split for piece in pieces], beam))
        translations, known = [], set(self.source.tokens)
        for pieces in split:
            outputs = list(islice(decoded, len(pieces)))
            text = " ".join(filter(None, map(self.target.decode, outputs)))
            unknown = "".join(sorted(set("".join(pieces)) - known))
            has_ended = all(output[-1] == END for output in outputs)
            translations.append(Translation(text, len(pieces), has_ended, unknown))
        return translations

    @torch.no_grad()
    def attention(self, text: str, beam: int | None = None) -> pd.DataFrame | None:
        if not (pieces := in_pieces(text, self.longest_input)[:1]) or not self.network.attention:
            return None
        (source,), (output,) = self.source.encode(pieces), self._decode(pieces, beam)
        weights = self.network(pad([source]), pad([output]))[1][0].numpy()
        return pd.DataFrame(weights, self.target.labels(output), self.source.labels(source))

    def limits(self, source: torch.Tensor) -> torch.Tensor:
        """Return the most tokens that each output may have."""
        return (
            LENGTH_FACTOR * self.length_ratio * (source != PAD).sum(dim=1)
        ).long() + SPARE_TOKENS

    def _decode(self, texts: list[str], beam: int | None) -> list[list[int]]:
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        outputs: list[list[int]] = []
        for start in range(0, len(distinct), _PREDICTION_BATCH):
            source = pad(self.source.encode(distinct[start : start + _PREDICTION_BATCH]))
            outputs += beam_search(self.network, source, self.limits(source), beam or self.beam)
        found = dict(zip(distinct, outputs, strict=True))
        return [found[text] for text in texts]

    def state(self) -> State:
        lengths = {"lengths": np.array([self.longest_input, self.length_ratio])}
        state = State(self.network.arrays() | lengths, {"shape": [self.shape.model_dump_json()]})
        return state | self.source.state("source") | self.target.state("target")

    @classmethod
    def restore(cls, state: State, options: Seq2SeqOptions | RewardOptions) -> Self:
        source, target = (BytePairEncoding.restore(state, side) for side in SIDES)
        shape = Architecture.model_validate_json(state.strings["shape"][0])
        network = EncoderDecoder(len(source), len(target), shape).load_arrays(state.arrays)
        longest, ratio = state.arrays["lengths"].tolist()
        return cls(source, target, shape, network, int(longest), ratio, options.beam)


class SupervisedTranslator(NeuralTranslator):
    @classmethod
    def fit(cls, data: TranslationData, options: Seq2SeqOptions, context: Context) -> Self:
        seed_torch(context)
        pairs, valid = data.train, data.valid
        source, target = (BytePairEncoding.fit(pairs[side], data.subwords) for side in SIDES)
        shape = Architecture(**options.model_dump(include=set(Architecture.model_fields)))
        network = EncoderDecoder(
            len(source), len(target), shape, options.dropout, options.label_smoothing
        )
        sources, targets = source.encode(pairs["source"]), target.encode(pairs["target"])
        ratio = np.quantile([len(b) / len(a) for a, b in zip(sources, targets, strict=True)], 0.99)
        longest = int(pairs["source"].str.len().max())
        model = cls(source, target, shape, network, longest, float(ratio), options.beam)

        counts = np.bincount(np.concatenate(targets), minlength=len(target)) + 1
        network.bias.data.copy_(torch.tensor(np.log(counts / counts.sum())))
        is_trained = start_from_earlier(network, model.state(), context)
        valid = valid[(valid["source"].str.len() <= LENGTH_FACTOR * longest) | (valid.index == 0)]
        held_out = model.batches(valid, _PREDICTION_BATCH).epoch(np.random.default_rng(0))
        validate = partial(_validate, network, list(held_out))
        batches = _batches(sources, targets, options.batch_size)
        train(network, batches, validate, options, context, is_trained=is_trained)
        context.notes.append(f"It has {sum(p.numel() for p in network.parameters()):,} weights.")
        return model


def _batches(sources: list[list[int]], targets: list[list[int]], size: int) -> ShuffledBatches:
    def collate(numbers: np.ndarray) -> Batch:
        return pad([sources[n] for n in numbers]), pad([targets[n] for n in numbers])

    lengths = [len(a) + 2 * len(b) for a, b in zip(sources, targets, strict=True)]
    return ShuffledBatches(lengths, size, collate)


@torch.no_grad()
def _validate(network: EncoderDecoder, batches: list[Batch]) -> Validation:
    """Score the accuracy on each next token, which goes on rising after the loss has turned."""
    losses, right, tokens = 0.0, 0, 0
    for batch in batches:
        source, target = (part.to(network.device) for part in batch)
        logits, wanted = network(source, target)[0][target != PAD], target[target != PAD]
        losses += float(torch.nn.functional.cross_entropy(logits, wanted, reduction="sum"))
        right, tokens = right + int((logits.argmax(dim=1) == wanted).sum()), tokens + len(wanted)
    is_perfect = right == tokens >= _FEWEST_TO_END_EARLY
    return Validation(losses / tokens, right / tokens, is_perfect)

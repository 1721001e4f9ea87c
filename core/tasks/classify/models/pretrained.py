"""Classifiers on a downloaded sentence encoder: frozen, or with its upper layers trained."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from core.maths.neighbours import unit
from core.model import Context, Step
from core.nn.network import Network
from core.nn.precision import mixed_precision
from core.nn.training import seed_torch
from core.pretrained.encoders import encoder, encoder_for, mean_state, thirds
from core.tasks.classify.features.familiarity import by_subject, familiarity, familiarity_arrays
from core.tasks.classify.label_sets import as_mask
from core.tasks.classify.model import (
    Classifier,
    EmbeddingClassifier,
    Encoding,
    Examined,
    TrainingData,
)
from core.tasks.classify.models.linear import linear_head
from core.tasks.classify.models.networks import (
    LABEL_SMOOTHING,
    Encoded,
    NeuralClassifier,
    label_loss,
)
from core.tasks.classify.options import EncoderOptions, FineTuningOptions


class EncoderClassifier(Classifier):
    options: EncoderOptions | FineTuningOptions

    def choose_encoder(self, texts: Sequence[str], context: Context) -> None:
        seed_torch(context)
        if self.options.encoder == "auto":
            words = (word for text in texts[:300] for word in self.tokenizer(text[:500]))
            is_minilm = dict(self.options).get("english") == "minilm"
            self.encoder = encoder_for(words, "small" if is_minilm else "english")
        else:
            self.encoder = encoder(self.options.encoder)
        self.strings["encoder"] = [self.encoder.key]
        self.strings["pieces"] = [str(min(self.options.pieces, self.encoder.max_length))]
        context.notes.append(f"The encoder is {self.encoder.checkpoint.name}.")

    def _rebuild(self) -> None:
        self.encoder = encoder(self.strings["encoder"][0])

    @property
    def pieces(self) -> int:
        """This is the number of word pieces of a text that the model read in training."""
        return int(self.strings.get("pieces", [self.options.pieces])[0])

    def knows(self, word: str) -> bool:
        is_distinctive = len(word) > 3 or not word.isascii()  # It knows many short strings.
        return super().knows(word) or (is_distinctive and self.encoder.knows(word))


class FrozenEncoder(EncoderClassifier, EmbeddingClassifier):
    options: EncoderOptions

    def _fit(self, data: TrainingData, context: Context) -> None:
        self.choose_encoder(data.texts, context)
        x = self.embed(data.texts, context)
        weights, bias = linear_head(x, data.y, self.options.cost)
        self.arrays |= {"weights": weights, "bias": bias}
        if data.is_final:
            has_label = as_mask(data.y, len(self.labels))
            self.arrays |= familiarity_arrays(x, has_label, self.options.likeness)

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        return self._head(self.embed(texts))

    def examine(self, texts: Sequence[str]) -> Examined:
        if "familiar" not in self.arrays:
            return super().examine(texts)
        return Examined(self._head(x := self.embed(texts)), familiarity(x, self.arrays))

    def subjects(self, texts: Sequence[str]) -> np.ndarray:
        if "familiar" not in self.arrays:
            return unit((x := self.embed(texts)) - x.mean(axis=0))
        return by_subject(self.embed(texts), self.arrays)

    def encoding(self) -> Encoding:
        checkpoint = self.encoder.checkpoint
        layers = thirds(min(self.options.layers, checkpoint.layers))
        return Encoding(checkpoint.name, checkpoint.prefix, layers, self.pieces)

    def _head(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(x @ self.arrays["weights"] + self.arrays["bias"])

    def embed(self, texts: Sequence[str], context: Context | None = None) -> np.ndarray:
        context = context or Context()
        shape = min(self.options.layers, self.encoder.checkpoint.layers), self.pieces

        def compute(new: list[str]) -> np.ndarray:
            device = context.claim_device()
            return self.encoder.embed(new, *shape, device, lambda done: context.report(Step(done)))

        return np.stack(self.cache.get((self.encoder.key, *shape), texts, compute))

    def cache_embeddings(self, texts: Sequence[str], context: Context) -> None:
        self.choose_encoder(texts, context)
        self.embed(texts, context)


class EncoderNetwork(Network):
    """This network counts ids from 1, so that 0 is padding whatever the vocabulary."""

    def __init__(self, transformer: Any, trained_layers: int, labels: int) -> None:
        super().__init__()
        self.transformer = transformer
        transformer.encoder.layer[-trained_layers:].requires_grad_(True)
        self.head = nn.Linear(transformer.config.hidden_size, labels)

    def forward(self, ids: Tensor) -> Tensor:
        padded = torch.where(ids > 0, ids - 1, self.transformer.config.pad_token_id)
        # Texts come in too many lengths for a CPU to gain from 16 bits.
        with mixed_precision(ids.device, is_training=self.training and ids.is_cuda):
            state = mean_state(self.transformer, padded, ids > 0)
        return self.head(state.float())

    def train(self, mode: bool = True) -> "EncoderNetwork":
        """Leave the transformer's dropout off, since on a CPU it takes a third of the time."""
        super().train(mode).transformer.eval()
        return self

    def loss(self, *batch: Tensor) -> Tensor:
        labels, ids = batch
        return label_loss(self(ids), labels, LABEL_SMOOTHING)

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: p for name, p in self.named_parameters() if p.requires_grad}


class FineTunedEncoder(EncoderClassifier, NeuralClassifier):
    options: FineTuningOptions

    def _fit(self, data: TrainingData, context: Context) -> None:
        self.choose_encoder(data.texts, context)
        self._build()
        self._train_network(data, context)
        trained = self.network.trained().items()
        self.arrays |= {name: weights.detach().half().numpy() for name, weights in trained}
        self._load()  # So that it answers now as it will when it is opened again.

    def _rebuild(self) -> None:
        super()._rebuild()
        self._build()
        self._load()

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return [([n + 1 for n in row],) for row in self.encoder.ids(texts, self.pieces)]

    def _build(self) -> None:
        transformer = self.encoder.new_transformer()
        self.network = EncoderNetwork(transformer, self.options.trained_layers, len(self.labels))

    def _load(self) -> None:
        trained = {name: torch.tensor(self.arrays[name]) for name in self.network.trained()}
        self.network.eval().load_state_dict(trained, strict=False)

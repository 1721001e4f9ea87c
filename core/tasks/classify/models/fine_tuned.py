"""A downloaded sentence encoder with its upper layers trained as a classifier."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from core.model import Context
from core.nn.network import Network
from core.nn.precision import mixed_precision
from core.nn.training import seed_torch
from core.pretrained import hub
from core.tasks.classify.model import TrainingData
from core.tasks.classify.models.networks import (
    LABEL_SMOOTHING,
    Encoded,
    NeuralClassifier,
    label_loss,
)
from core.tasks.classify.models.pretrained import EncoderClassifier
from core.tasks.classify.options import FineTuningOptions


class EncoderNetwork(Network):
    """This network counts ids from 1, so that 0 is padding whatever the vocabulary."""

    def __init__(self, transformer: hub.Transformer, trained_layers: int, labels: int) -> None:
        super().__init__()
        self.transformer = transformer
        transformer.encoder.layer[-trained_layers:].requires_grad_(True)
        self.head = nn.Linear(transformer.config.hidden_size, labels)

    def forward(self, ids: Tensor) -> Tensor:
        mask = ids > 0
        padded = torch.where(mask, ids - 1, self.transformer.config.pad_token_id)
        # Texts come in too many lengths for a CPU to gain from 16 bits.
        with mixed_precision(ids.device, is_training=self.training and ids.is_cuda):
            states = self.transformer(padded, attention_mask=mask).last_hidden_state
        return self.head((states.float() * mask[:, :, None]).sum(dim=1) / mask.sum(1, keepdim=True))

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
        seed_torch(context)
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
        transformer = hub.load_model(self.encoder.checkpoint.name)
        self.network = EncoderNetwork(transformer, self.options.trained_layers, len(self.labels))

    def _load(self) -> None:
        trained = {name: torch.tensor(self.arrays[name]) for name in self.network.trained()}
        self.network.eval().load_state_dict(trained, strict=False)

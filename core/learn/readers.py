"""A CNN, an LSTM and a GRU that tell praise from blame, small enough to show every number."""

import random
from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from core.learn.lesson import TrainedLesson
from core.learn.network import WordNetwork
from core.learn.opinions import opinions
from core.model import Context
from core.nn.batches import Batch, ShuffledBatches, pad
from core.nn.embedders import WordEmbedder
from core.nn.encoders import Convolutions
from core.nn.poolers import LastPooler, MaxPooler
from core.nn.recurrent import Recurrent
from core.nn.training import seed_torch, train
from core.options import TrainingOptions
from core.text.vocabulary import Vocabulary

KINDS = ("cnn", "lstm", "gru")
_WIDTH, _UNITS, _SPAN = 12, 8, 3
_TRAINING = TrainingOptions(epochs=8, learning_rate=0.03, batch_size=64, weight_decay=0.05)


class Reader(nn.Module):
    def __init__(self, words: int, kind: str) -> None:
        super().__init__()
        self.words, self.verdict = WordEmbedder(words, _WIDTH, 0.02), nn.Linear(_UNITS, 1)
        is_cnn = kind == "cnn"
        self.encoder: nn.Module = (
            Convolutions(_WIDTH, [_SPAN], _UNITS)
            if is_cnn
            else Recurrent(_WIDTH, _UNITS, kind, bidirectional=False)
        )
        self.pooler = MaxPooler(_UNITS) if is_cnn else LastPooler(_UNITS)

    def forward(self, ids: Tensor) -> Tensor:
        states = self.encoder(self.words(ids), ids != 0)
        return self.verdict(self.pooler(states, ids != 0))[:, 0]


class Readers(WordNetwork):
    """The three networks share no weight, so one loop can train them all."""

    def __init__(self, words: list[str]) -> None:
        super().__init__(words)
        self.readers = nn.ModuleDict({kind: Reader(len(words), kind) for kind in KINDS})

    def ids(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        return pad([self.vocabulary.encode(sentence) for sentence in sentences])

    def loss(self, *batch: Tensor) -> Tensor:
        ids, is_praise = batch
        scores = torch.stack([reader(ids) for reader in self.readers.values()])
        return nn.functional.binary_cross_entropy_with_logits(scores, is_praise.expand_as(scores))

    def praise(self, kind: str, words: list[str]) -> float:
        return float(self.readers[kind](self.ids([words])).sigmoid())

    def responses(self, words: list[str]) -> tuple[np.ndarray, np.ndarray, float]:
        """Return the (filters, words) responses, each window centred on a word, and the weights
        and the bias that make a score for praise of the strongest ones."""
        reader, ids = self._reader("cnn"), self.ids([words])
        responses = reader.encoder(reader.words(ids), ids != 0)[0].T
        return responses.numpy(), reader.verdict.weight[0].numpy(), float(reader.verdict.bias)

    def gates(self, kind: str, words: list[str]) -> dict[str, np.ndarray]:
        """Return each gate's (units, words) values. Torch hides them, so this redoes its sums."""
        reader = self._reader(kind)
        weights = dict(reader.encoder.get_submodule("rightward").named_parameters())
        h = c = torch.zeros(_UNITS)
        steps = []
        for x in reader.words(self.ids([words]))[0]:
            of_x = weights["weight_ih_l0"] @ x + weights["bias_ih_l0"]
            of_h = weights["weight_hh_l0"] @ h + weights["bias_hh_l0"]
            if kind == "lstm":
                i, f, g, o = (of_x + of_h).chunk(4)
                i, f, o = i.sigmoid(), f.sigmoid(), o.sigmoid()
                c = f * c + i * g.tanh()
                h = o * c.tanh()
                step = {"input": i, "forget": f, "output": o}
            else:
                r, z, _ = (of_x + of_h).sigmoid().chunk(3)
                n = (of_x.chunk(3)[2] + r * of_h.chunk(3)[2]).tanh()
                h = z * h + (1 - z) * n
                step = {"reset": r, "update": z}
            steps.append(step | {"state": h, "praise": reader.verdict(h).sigmoid()})
        return {name: np.stack([step[name] for step in steps], axis=1) for name in steps[0]}

    def _reader(self, kind: str) -> Reader:
        reader = self.readers[kind]
        assert isinstance(reader, Reader)
        return reader


def train_lesson(strings: list[str], context: Context) -> TrainedLesson:
    seed_torch(context)
    rng = random.Random(context.seed)
    sentences, is_praise = zip(*opinions(3000, rng), strict=True)
    network = Readers(Vocabulary.for_network(sentences).words)
    labels = torch.tensor(is_praise).float()

    def collate(rows: np.ndarray) -> Batch:
        return network.ids([sentences[n] for n in rows]), labels[rows]

    batches = ShuffledBatches([*map(len, sentences)], _TRAINING.batch_size, collate)
    train(network, batches, None, _TRAINING, context)
    held_out = [(words, label) for words, label in opinions(600, rng) if words not in sentences]
    unseen, right = zip(*held_out, strict=True)
    accuracies = {
        kind: [float(((reader(network.ids(unseen)) > 0) == torch.tensor(right)).float().mean())]
        for kind, reader in network.readers.items()
    }
    return TrainedLesson({"accuracy": pd.DataFrame(accuracies)}, network.state())

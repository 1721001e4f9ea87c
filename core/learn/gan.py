"""A GAN on short strings, beside a language model of the same shape.

No gradient passes through a drawn letter, so the generator learns by REINFORCE (Yu et al. 2017).
The discriminator rewards each letter, given the two before it. A verdict on the whole string says
too little to a generator that starts from nothing (de Masson d'Autume et al. 2019).
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from core.learn.lesson import TrainedLesson
from core.learn.strings import DRAWN, judged
from core.model import Context
from core.nn.batches import Batch, ShuffledBatches, pad
from core.nn.encoders import windows
from core.nn.network import Network
from core.nn.training import seed_torch, train
from core.options import TrainingOptions

_END = 1  # 0 is padding, and what comes before the first letter.
_WIDTH, _BATCH = 48, 64
_GAN_STEPS, _LANGUAGE_STEPS, _SNAPSHOTS = 800, 300, 20
_ENTROPY_WEIGHT = 0.2  # A bonus for entropy staves off collapse.
_GENERATOR_PACE = 0.2  # One that outruns its discriminator only circles round it.


class LetterGru(nn.Module):
    def __init__(self, letters: int, outputs: int) -> None:
        super().__init__()
        self.pace = 1.0  # Scales its outputs, and so how fast they can change.
        self.letters, self.output = nn.Embedding(letters, _WIDTH // 2), nn.Linear(_WIDTH, outputs)
        self.gru = nn.GRU(_WIDTH // 2, _WIDTH, batch_first=True)

    def forward(self, ids: Tensor, h: Tensor | None = None) -> tuple[Tensor, Tensor]:
        states, h = self.gru(self.letters(ids), h)
        return self.pace * self.output(states), h


class Discriminator(nn.Module):
    def __init__(self, letters: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(letters, _WIDTH // 3, padding_idx=0)
        self.hidden, self.verdict = nn.Linear(_WIDTH, 2 * _WIDTH), nn.Linear(2 * _WIDTH, 1)

    def forward(self, ids: Tensor) -> Tensor:
        """Return, for each letter, the log-odds that it is from the list."""
        triples = windows(self.letters(ids), 2, 0)[ids != 0]
        return self.verdict(self.hidden(triples).relu())[:, 0]


@dataclass
class Record:
    """A record holds every step's losses, and samples drawn at even intervals."""

    real: list[str]
    alphabet: list[str]
    every: int
    steps: int = 0
    losses: list[dict[str, float]] = field(default_factory=list)
    snapshots: list[dict[str, object]] = field(default_factory=list)

    def note(self, writer: "LetterModel", **losses: Tensor) -> None:
        self.steps += 1
        self.losses.append({name: float(loss.detach()) for name, loss in losses.items()})
        if self.steps % self.every == 0 and len(self.snapshots) < _SNAPSHOTS:
            drawn = writer.draw(DRAWN).tolist()
            samples = ["".join(self.alphabet[n] for n in ids) for ids in drawn]
            means = pd.DataFrame(self.losses[-self.every :]).mean()
            row = {
                "done": (len(self.snapshots) + 1) / _SNAPSHOTS,
                "samples": "\n".join(samples[:24]),
            }
            self.snapshots.append({**row, **dict(means), **judged(samples, self.real)})


class LetterModel(Network):
    def __init__(self, real: list[str], steps: int) -> None:
        super().__init__()
        alphabet = ["", "", *sorted(set("".join(real)))]
        self.record, self.longest = (
            Record(real, alphabet, steps // _SNAPSHOTS),
            max(map(len, real)) + 1,
        )
        self.generator = LetterGru(len(alphabet), len(alphabet) - 1)  # It never writes padding.

    def logs(self, ids: Tensor) -> Tensor:
        """Return (strings, length, letters) log-probabilities of each letter at each place."""
        return self.generator(nn.functional.pad(ids[:, :-1], (1, 0)))[0].log_softmax(dim=2)

    @torch.no_grad()
    def draw(self, count: int) -> Tensor:
        ids, h = torch.zeros(count, 1, dtype=torch.long, device=self.device), None
        for _ in range(self.longest):
            scores, h = self.generator(ids[:, -1:], h)
            letters = 1 + torch.multinomial(scores[:, 0].softmax(dim=1), 1)
            ids = torch.cat([ids, letters * (ids != _END).all(dim=1, keepdim=True)], dim=1)
        return ids[:, 1:]

    def loss(self, *batch: Tensor) -> Tensor:
        (real,) = batch
        loss = nn.functional.nll_loss(self.logs(real).mT, real - 1, ignore_index=-1)
        self.record.note(self, language=loss)
        return loss


class Gan(LetterModel):
    """Neither loss has a gradient in the other's weights, so one loop can train both."""

    def __init__(self, real: list[str], steps: int) -> None:
        super().__init__(real, steps)
        self.discriminator = Discriminator(len(self.record.alphabet))
        self.generator.pace = _GENERATOR_PACE

    def loss(self, *batch: Tensor) -> Tensor:
        (real,), log_sigmoid = batch, nn.functional.logsigmoid
        fake = self.draw(len(real))
        is_letter = fake != 0
        of_real, of_fake = self.discriminator(real), self.discriminator(fake)
        discriminator_loss = -log_sigmoid(of_real).mean() - log_sigmoid(-of_fake).mean()

        advantage = (of_fake - of_fake.mean()).detach()
        logs = self.logs(fake)[is_letter]
        chosen = logs.gather(1, fake[is_letter][:, None] - 1)[:, 0]
        entropy = -(logs.exp() * logs).sum(dim=1)
        generator_loss = -log_sigmoid(of_fake).mean()
        self.record.note(self, discriminator=discriminator_loss, generator=generator_loss)
        return discriminator_loss - (advantage * chosen + _ENTROPY_WEIGHT * entropy).mean()


def train_lesson(strings: list[str], context: Context) -> TrainedLesson:
    seed_torch(context)
    tables = {}
    for name, network, steps, part in (
        ("language", LetterModel(strings, _LANGUAGE_STEPS), _LANGUAGE_STEPS, (0, 0.1)),
        ("gan", Gan(strings, _GAN_STEPS), _GAN_STEPS, (0.1, 1)),
    ):
        index = {letter: number for number, letter in enumerate(network.record.alphabet)}
        ids = pad([[*(index[letter] for letter in string), _END] for string in strings])

        def collate(rows: np.ndarray, ids: Tensor = ids) -> Batch:
            return (ids[rows % len(ids)],)

        # One long epoch, so that a short list and a long one get the same steps.
        batches = ShuffledBatches([0] * steps * _BATCH, _BATCH, collate)
        options = TrainingOptions(epochs=1, learning_rate=0.01)
        train(network, batches, None, options, context.part(*part))
        tables[name] = pd.DataFrame(network.record.snapshots)
    return TrainedLesson(tables)

"""A GAN on short strings, beside a language model of the same shape.

No gradient passes through a drawn letter, so the generator learns by REINFORCE (Yu et al. 2017).
The discriminator judges every prefix, which lets it start from nothing (de Masson d'Autume et al.
2019).
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from core.catalogue import TrainingOptions
from core.learn.lesson import Taught
from core.learn.strings import judged
from core.model import Context
from core.nn.batches import Batch, ShuffledBatches, pad
from core.nn.network import Network
from core.nn.training import seed_torch, train

_END = 1  # 0 is padding, and what comes before the first letter.
_WIDTH, _BATCH = 48, 64
_GAN_STEPS, _LANGUAGE_STEPS, _LOOKS, _JUDGED = 600, 200, 20, 300
_DISCOUNT, _CURIOSITY = 0.3, 0.05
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


@dataclass
class Record:
    """How training went, looked at every so often."""

    real: list[str]
    alphabet: list[str]
    every: int
    steps: int = 0
    losses: list[dict[str, float]] = field(default_factory=list)
    looks: list[dict[str, object]] = field(default_factory=list)

    def note(self, writer: "LanguageModel", **losses: Tensor) -> None:
        self.steps += 1
        self.losses.append({name: float(loss.detach()) for name, loss in losses.items()})
        if self.steps % self.every == 0 and len(self.looks) < _LOOKS:
            drawn = writer.draw(_JUDGED).tolist()
            samples = ["".join(self.alphabet[n] for n in ids) for ids in drawn]
            means = pd.DataFrame(self.losses[-self.every :]).mean().to_dict()
            look = {"done": (len(self.looks) + 1) / _LOOKS, "samples": "\n".join(samples[:24])}
            self.looks.append(look | means | judged(samples, self.real))


class LanguageModel(Network):
    def __init__(self, real: list[str], steps: int) -> None:
        super().__init__()
        alphabet = ["", "", *sorted(set("".join(real)))]
        self.record, self.longest = Record(real, alphabet, steps // _LOOKS), max(map(len, real)) + 1
        self.generator = LetterGru(len(alphabet), len(alphabet) - 1)  # It never writes padding.

    def logs(self, ids: Tensor) -> Tensor:
        """(strings, length, letters): of each letter that could stand at each place."""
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


class Gan(LanguageModel):
    """Neither loss has a gradient in the other's weights, so one loop can train both."""

    def __init__(self, real: list[str], steps: int) -> None:
        super().__init__(real, steps)
        self.discriminator = LetterGru(len(self.record.alphabet), 1)
        self.generator.pace = _GENERATOR_PACE

    def loss(self, *batch: Tensor) -> Tensor:
        (real,), log_sigmoid = batch, nn.functional.logsigmoid
        fake = self.draw(len(real))
        is_letter = fake != 0
        of_real, of_fake = (self.discriminator(ids)[0][:, :, 0] for ids in (real, fake))
        judging = -log_sigmoid(of_real[real != 0]).mean() - log_sigmoid(-of_fake[is_letter]).mean()

        rewards = (2 * of_fake.detach().sigmoid() - 1) * is_letter
        later = torch.arange(fake.shape[1], device=fake.device)
        returns = rewards @ (_DISCOUNT ** (later[:, None] - later).clamp(min=0)).tril()
        advantage = returns[is_letter] - returns[is_letter].mean()
        logs = self.logs(fake)[is_letter]
        chosen = logs.gather(1, fake[is_letter][:, None] - 1)[:, 0]
        entropy = -(logs.exp() * logs).sum(dim=1)
        fooling = -log_sigmoid(of_fake[is_letter]).mean()
        self.record.note(self, discriminator=judging, generator=fooling)
        return judging - (advantage * chosen + _CURIOSITY * entropy).mean()


def teach(strings: list[str], context: Context) -> Taught:
    seed_torch(context)
    tables = {}
    for name, network, steps, part in (
        ("language", LanguageModel(strings, _LANGUAGE_STEPS), _LANGUAGE_STEPS, (0, 0.1)),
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
        tables[name] = pd.DataFrame(network.record.looks)
    return Taught(tables)

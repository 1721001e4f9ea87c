"""Self-critical REINFORCE (Rennie et al. 2017): learning from the score of a whole output."""

from collections.abc import Callable
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from core.model import Context, State
from core.nn.network import Network
from core.nn.training import seed_torch, train
from core.tasks.translate import scores
from core.tasks.translate.data import TranslationData
from core.tasks.translate.options import RewardOptions, TranslatorOptions
from core.tasks.translate.search import beam_search, sample, writable
from core.tasks.translate.translator import NeuralTranslator
from core.tasks.translate.units import PAD

_POINTS = 40


class SelfCritic(Network):
    """The network must have no dropout, or it would be credited with another's draws."""

    def __init__(self, translator: NeuralTranslator, reward: Callable[[str, str], float]) -> None:
        super().__init__()
        self.policy, self.translator, self.reward = translator.network, translator, reward
        self.rewards: list[tuple[float, float]] = []  # Each batch's means, drawn and greedy.

    def loss(self, *batch: Tensor) -> Tensor:
        source, target = batch
        limits = self.translator.limits(source)
        drawn = sample(self.policy, source, int(limits.max()))
        of_drawn = self._rewarded(drawn.tolist(), target)
        of_greedy = self._rewarded(beam_search(self.policy, source, limits, beam=1), target)
        self.rewards.append((float(of_drawn.mean()), float(of_greedy.mean())))

        logs = writable(self.policy(source, drawn)[0]).gather(2, drawn[:, :, None])[:, :, 0]
        return -((of_drawn - of_greedy) * logs.masked_fill(drawn == PAD, 0).sum(dim=1)).mean()

    def _rewarded(self, outputs: list[list[int]], target: Tensor) -> Tensor:
        text = self.translator.target.decode
        rewards = map(self.reward, map(text, outputs), map(text, target.tolist()))
        return torch.tensor(list(rewards), device=target.device)


class Reinforced(NeuralTranslator):
    # Only a model that has just been fitted has these.
    before: NeuralTranslator
    rewards: pd.DataFrame

    @classmethod
    def fit(cls, data: TranslationData, options: RewardOptions, context: Context) -> Self:  # type: ignore[override]
        if (start := context.earlier_state()) is None:
            start, context = _from_scratch(data, context), context.part(0.7, 1)
        seed_torch(context)
        model = cls.restore(start, options)
        critic = SelfCritic(model, scores.of_one(options.reward, data.bleu_tokenizer))
        train(critic, model.batches(data.train, options.batch_size), None, options, context)

        model.before = NeuralTranslator.restore(start, options)
        steps = pd.DataFrame(critic.rewards, columns=["drawn", "greedy"])
        steps["step"] = np.arange(len(steps)) + 1
        model.rewards = steps.groupby(steps.index * _POINTS // len(steps)).mean()
        return model


def _from_scratch(data: TranslationData, context: Context) -> State:
    """Rewards teach nothing to a network whose every draw is nonsense."""
    context.notes.append("With no network to start from, it first trained one with attention.")
    options = TranslatorOptions.parse(TranslatorOptions.defaults_for(data.size))
    return NeuralTranslator.fit(data, options, context.part(0, 0.7, with_losses=False)).state()

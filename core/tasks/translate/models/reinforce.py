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
from core.tasks.translate.data import TranslationData
from core.tasks.translate.metrics import sentence_scorer
from core.tasks.translate.model import FineTuning
from core.tasks.translate.models.bpe import PAD
from core.tasks.translate.models.decoding import beam_search, output_log_probs, sample
from core.tasks.translate.models.neural import NeuralTranslator, SupervisedTranslator
from core.tasks.translate.options import RewardOptions, Seq2SeqOptions

_CURVE_POINTS = 40


class SelfCritic(Network):
    """The policy must have no dropout, so that the network that samples is the one that learns."""

    def __init__(self, translator: NeuralTranslator, reward: Callable[[str, str], float]) -> None:
        super().__init__()
        self.policy, self.translator, self.reward = translator.network, translator, reward
        self.rewards: list[tuple[float, float]] = []  # Each batch's means, drawn and greedy.

    def loss(self, *batch: Tensor) -> Tensor:
        source, target = batch
        limits = self.translator.limits(source)
        drawn = sample(self.policy, source, int(limits.max()))
        rewards = self._score(drawn.tolist(), target)
        baseline = self._score(beam_search(self.policy, source, limits, beam=1), target)
        self.rewards.append((float(rewards.mean()), float(baseline.mean())))

        log_probs = output_log_probs(self.policy(source, drawn)[0])
        totals = log_probs.gather(2, drawn[:, :, None])[:, :, 0].masked_fill(drawn == PAD, 0).sum(1)
        return -((rewards - baseline) * totals).mean()

    def _score(self, outputs: list[list[int]], target: Tensor) -> Tensor:
        text = self.translator.target.decode
        rewards = map(self.reward, map(text, outputs), map(text, target.tolist()))
        return torch.tensor(list(rewards), device=target.device)


class ReinforcedTranslator(NeuralTranslator):
    @classmethod
    def fit(cls, data: TranslationData, options: RewardOptions, context: Context) -> Self:
        if (start := context.earlier_state()) is None:
            start, context = _from_scratch(data, context), context.part(0.7, 1)
        seed_torch(context)
        model = cls.restore(start, options)
        critic = SelfCritic(model, sentence_scorer(options.reward, data.bleu_tokenizer))
        train(critic, model.batches(data.train, options.batch_size), None, options, context)

        steps = pd.DataFrame(critic.rewards, columns=["drawn", "greedy"])
        steps["step"] = np.arange(len(steps)) + 1
        rewards = steps.groupby(steps.index * _CURVE_POINTS // len(steps)).mean()
        model.fine_tuning = FineTuning(NeuralTranslator.restore(start, options), rewards)
        return model


def _from_scratch(data: TranslationData, context: Context) -> State:
    """Train a network first, since rewards teach nothing where every sample is nonsense."""
    context.notes.append("With no network to start from, it first trained one with attention.")
    options = Seq2SeqOptions.parse(Seq2SeqOptions.defaults_for(data.size))
    return SupervisedTranslator.fit(data, options, context.part(0, 0.7, with_losses=False)).state()

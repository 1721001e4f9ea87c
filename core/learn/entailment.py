"""Attend, compare, aggregate (Parikh et al. 2016), on generated premises and hypotheses."""

import random
from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from core.learn.lesson import TrainedLesson
from core.learn.network import WordNetwork
from core.model import Context
from core.nn.batches import Batch, ShuffledBatches, pad
from core.nn.embedders import WordEmbedder
from core.nn.poolers import MaxPooler
from core.nn.training import seed_torch, train
from core.options import TrainingOptions
from core.text.vocabulary import Vocabulary

VERDICTS = ("follows", "might be true", "contradicts")
NOTHING = "(nothing)"  # Added to each premise, for a word that it has no match for.

# For each thing that a sentence may say: its words, by the wider word that covers them.
_SLOTS = {
    "who": {"person": ["woman", "man", "girl", "boy"], "animal": ["dog", "cat", "horse"]},
    "size": {"big": ["huge", "tall"], "small": ["tiny", "little"]},
    "mood": {"happy": ["cheerful", "smiling"], "sad": ["gloomy", "crying"]},
    "doing": {"moving": ["running", "jumping", "swimming"], "resting": ["sleeping", "sitting"]},
    "where": {"outdoors": ["park", "garden", "river"], "indoors": ["kitchen", "hall", "barn"]},
}
# With these, neither "in" nor "one" gives away what a sentence says or leaves out.
_OPENINGS = ["", "one morning", "in the morning", "one day in the spring"]
_WIDTH = 32
_TRAINING = TrainingOptions(epochs=6, learning_rate=0.01, weight_decay=0.3, batch_size=64)

Pair = tuple[list[str], list[str], int]


def generated_pair(rng: random.Random) -> Pair:
    """Make up a premise, and a hypothesis that repeats, widens, adds to or changes its parts."""
    facts = {slot: rng.choice(list(groups)) for slot, groups in _SLOTS.items()}
    premise = {slot: rng.choice(_SLOTS[slot][group]) for slot, group in facts.items()}
    verdict, odd = rng.randrange(len(VERDICTS)), rng.choice(list(_SLOTS))
    for slot in rng.sample(list(_SLOTS), rng.randint(0, 2)):
        if slot != odd:
            del premise[slot]
    hypothesis = {
        slot: rng.choice([word, facts[slot]])
        for slot, word in premise.items()
        if slot == "who" or rng.random() < 0.6
    }
    if VERDICTS[verdict] == "contradicts":
        other = next(group for group in _SLOTS[odd] if group != facts[odd])
        hypothesis[odd] = rng.choice([other, *_SLOTS[odd][other]])
    elif VERDICTS[verdict] == "might be true":  # It says more than the premise does.
        hypothesis[odd], premise[odd] = premise[odd], facts[odd]
        if rng.random() < 0.7:
            hypothesis[odd] = rng.choice([hypothesis[odd], premise.pop(odd)])
    return rng.choice(_OPENINGS).split() + _sentence(premise), _sentence(hypothesis), verdict


def _sentence(said: dict[str, str]) -> list[str]:
    where = said.get("where", "")
    place = f"in the {where}" if where and where not in _SLOTS["where"] else where
    looks = f"{said.get('size', '')} {said.get('mood', '')}"
    return f"there is a {looks} {said.get('who', 'one')} {said.get('doing', '')} {place}".split()


class Entailment(WordNetwork):
    def __init__(self, words: list[str]) -> None:
        super().__init__(words)
        self.words = WordEmbedder(len(words), _WIDTH)
        self.likeness = nn.Linear(_WIDTH, _WIDTH, bias=False)  # One for both, so like finds like.
        self.compare = nn.Sequential(nn.Linear(2 * _WIDTH, 2 * _WIDTH), nn.ReLU())
        self.pooler, self.verdict = MaxPooler(2 * _WIDTH), nn.Linear(2 * _WIDTH, len(VERDICTS))

    def forward(self, premise: Tensor, hypothesis: Tensor) -> tuple[Tensor, Tensor]:
        p, h = 5 * self.words(premise), 5 * self.words(hypothesis)
        alike = self.likeness(h) @ self.likeness(p).mT / _WIDTH**0.5
        weights = alike.masked_fill(premise[:, None] == 0, -torch.inf).softmax(dim=2)
        compared = self.compare(torch.cat([h, weights @ p], dim=2))
        return self.verdict(self.pooler(compared, hypothesis != 0)), weights

    def loss(self, *batch: Tensor) -> Tensor:
        return nn.functional.cross_entropy(self(*batch[:2])[0], batch[2])

    def batch(self, pairs: Sequence[Pair]) -> Batch:
        premises = pad([self.vocabulary.encode([*premise, NOTHING]) for premise, _, _ in pairs])
        hypotheses = pad([self.vocabulary.encode(hypothesis) for _, hypothesis, _ in pairs])
        return premises, hypotheses, torch.tensor([verdict for _, _, verdict in pairs])

    def judge(self, premise: list[str], hypothesis: list[str]) -> tuple[pd.Series, pd.DataFrame]:
        """Return each verdict's probability, and the attention of each word of the hypothesis."""
        scores, weights = self(*self.batch([(premise, hypothesis, 0)])[:2])
        attention = pd.DataFrame(weights[0].numpy(), hypothesis, [*premise, NOTHING])
        return pd.Series(scores[0].softmax(dim=0).numpy(), list(VERDICTS)), attention


def train_lesson(strings: list[str], context: Context) -> TrainedLesson:
    seed_torch(context)
    rng = random.Random(context.seed)
    pairs = [generated_pair(rng) for _ in range(8000)]
    network = Entailment(Vocabulary.for_network([*a, *b, NOTHING] for a, b, _ in pairs).words)

    def collate(rows: np.ndarray) -> Batch:
        return network.batch([pairs[n] for n in rows])

    batches = ShuffledBatches([0] * len(pairs), _TRAINING.batch_size, collate)
    train(network, batches, None, _TRAINING, context)
    seen = set(map(str, pairs))
    unseen = [pair for pair in (generated_pair(rng) for _ in range(1000)) if str(pair) not in seen]
    premises, hypotheses, right = network.batch(unseen)
    accuracy = (network(premises, hypotheses)[0].argmax(dim=1) == right).float().mean()
    examples = [(" ".join(a), " ".join(b), VERDICTS[verdict]) for a, b, verdict in unseen[:12]]
    tables = {
        "accuracy": pd.DataFrame({"accuracy": [float(accuracy)]}),
        "examples": pd.DataFrame(examples, columns=["premise", "hypothesis", "verdict"]),
    }
    return TrainedLesson(tables, network.state())

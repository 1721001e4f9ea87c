"""Networks that embed a sequence, pool it into one vector, and label that."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from core.model import Context
from core.nn.batches import Batch, ShuffledBatches, map_by_length, pad
from core.nn.embedders import FineTuningEmbedder, PretrainedEmbedder, WordEmbedder
from core.nn.network import Network
from core.nn.saliency import gradient_times_input, gradients
from core.nn.training import Validation, seed_torch, train
from core.tasks.classify.features.word_vectors import ready_made_vectors
from core.tasks.classify.model import Classifier, Explanation, TrainingData
from core.tasks.classify.options import (
    CharacterOptions,
    FineTuningOptions,
    SequenceOptions,
    WordOptions,
)
from core.text.tokenizer import is_word
from core.text.vocabulary import UNKNOWN, Vocabulary

Encoded = tuple[Sequence[int], ...]  # A text's ids, and then whatever else its network reads.
Embedder = WordEmbedder | PretrainedEmbedder

LABEL_SMOOTHING = 0.05
ATTENTION = "attention"  # As an explanation, it says where a model looked, and not what it saw.
_MOST_WORDS, _MOST_UNTRAINED_WORDS, _MOST_LETTERS = 50_000, 30_000, 3000
_MOST_HELD_OUT = 300  # For the loss curve.


class ClassifierNetwork(Network):
    def __init__(
        self, embedder: Embedder, pooler: Any, labels: int, options: SequenceOptions
    ) -> None:
        super().__init__()
        dropout, self.adversarial = options.dropout, options.adversarial
        self.embedder, self.pooler, self.head = embedder, pooler, nn.Linear(pooler.width, labels)
        self.input_dropout, self.output_dropout = nn.Dropout(dropout / 2), nn.Dropout(dropout)

    def forward(self, ids: Tensor, *structure: Tensor) -> Tensor:
        return self.from_embedded(self.embedder(ids), ids != 0, *structure)

    def from_embedded(self, x: Tensor, mask: Tensor, *structure: Tensor) -> Tensor:
        return self.head(self.output_dropout(self.pooler(self.input_dropout(x), mask, *structure)))

    def loss(self, *batch: Tensor) -> Tensor:
        labels, ids, *structure = batch
        x, mask = self.embedder(ids), ids != 0

        def loss_at(x: Tensor) -> Tensor:
            return self.embedded_loss(labels, x, mask, *structure)

        if not self.adversarial:
            return loss_at(x)
        (worst,) = gradients(loss_at, x)
        size = self.adversarial * x.detach().norm(dim=(1, 2), keepdim=True)
        return loss_at(x + size * nn.functional.normalize(worst.flatten(1)).view_as(x))

    def embedded_loss(self, labels: Tensor, x: Tensor, mask: Tensor, *structure: Tensor) -> Tensor:
        scores = self.from_embedded(x, mask, *structure)
        return label_loss(scores, labels, LABEL_SMOOTHING)


def label_loss(scores: Tensor, labels: Tensor, smoothing: float = 0) -> Tensor:
    """Return the cross-entropy of one class, or the sum of those of several labels' yes or no."""
    if labels.dim() == 1:
        return nn.functional.cross_entropy(scores, labels, label_smoothing=smoothing)
    return (
        nn.functional.binary_cross_entropy_with_logits(scores, labels.to(scores.dtype))
        * labels.shape[1]
    )


class NeuralClassifier(Classifier):
    options: SequenceOptions | FineTuningOptions
    network: Any

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> list[Encoded]: ...

    def _train_network(self, data: TrainingData, context: Context) -> None:
        rows, y = self.encode(data.texts), torch.from_numpy(data.y)
        held_out, expected = data.held_out_texts[:_MOST_HELD_OUT], data.held_out_y[:_MOST_HELD_OUT]

        def collate(numbers: np.ndarray) -> Batch:
            return y[numbers], *padded([rows[n] for n in numbers])

        def validate() -> Validation:
            scores = torch.tensor(self.decision_function(held_out))
            return Validation(float(label_loss(scores, torch.tensor(expected))))

        if (
            y.dim() == 2
        ):  # Most labels are absent, and learning just that would waste the first steps.
            self.network.head.bias.data.copy_(y.float().mean(dim=0).logit())
        batches = ShuffledBatches([len(row[0]) for row in rows], self.options.batch_size, collate)
        train(self.network, batches, validate if held_out else None, self.options, context)

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        rows = self.encode(texts)

        def score(numbers: np.ndarray) -> Tensor:
            inputs = padded([rows[n] for n in numbers])
            return self.network(*(tensor.to(self.network.device) for tensor in inputs))

        return map_by_length(score, [len(row[0]) for row in rows], 64).double().numpy()


class SequenceClassifier(NeuralClassifier):
    """Such a classifier reads words or letters, and a subclass says how they are pooled."""

    options: WordOptions | CharacterOptions
    explanation_method = "gradient × input"
    network_class = ClassifierNetwork

    @abstractmethod
    def units(self, text: str) -> Sequence[str]: ...

    @abstractmethod
    def pooler(self, width: int) -> nn.Module: ...

    def build(self, embedder: Embedder) -> None:
        pooler = self.pooler(embedder.width)
        self.network = self.network_class(embedder, pooler, len(self.labels), self.options)

    def ids(self, text: str) -> list[int]:
        # A text that spells out <pad> has an unknown word there.
        return [max(n, 1) for n in self.vocabulary.encode(self.units(text) or [UNKNOWN])]

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return [(self.ids(text),) for text in texts]

    def _fit(self, data: TrainingData, context: Context) -> None:
        seed_torch(context)
        self._initialise(data, context)
        self._train_network(
            data.with_phrases(context) if self.options.for_phrases else data, context
        )
        if isinstance(self.network.embedder, FineTuningEmbedder):
            self.network.embedder = self.network.embedder.folded()
        self.arrays |= self.network.arrays()
        self.strings["vocabulary"] = self.vocabulary.words

    @abstractmethod
    def _initialise(self, data: TrainingData, context: Context) -> None:
        """Choose the vocabulary, and build the untrained network."""

    def _rebuild(self) -> None:
        self.vocabulary = Vocabulary(self.strings["vocabulary"])
        if isinstance(self.options, WordOptions) and "embedder.fixed" in self.arrays:
            trained, width = self.arrays["embedder.change.weight"].shape
            multichannel = self.options.embeddings == "multichannel"
            self.build(
                PretrainedEmbedder(
                    len(self.vocabulary), trained, width, 0, multichannel=multichannel
                )
            )
        else:
            self.build(WordEmbedder(len(self.vocabulary), self.options.dimensions))
        self.network.load_arrays(self.arrays)

    def unit_weights(self, text: str, label: str) -> list[float]:
        ids, *structure = padded(self.encode([text]))
        embedded, mask = self.network.embedder(ids), ids != 0
        if self.explanation_method == ATTENTION:
            with torch.no_grad():
                return self.network.pooler.weights(embedded, mask, *structure)[0].tolist()

        def margin(x: Tensor) -> Tensor:
            scores = self.network.from_embedded(x, mask, *structure)[0]
            return scores @ scores.new_tensor(self.decoder.direction(label))

        return gradient_times_input(margin, embedded)[0].tolist()


class WordClassifier(SequenceClassifier):
    options: WordOptions

    def units(self, text: str) -> Sequence[str]:
        return self.tokenizer(text)[: self.options.longest]

    def _initialise(self, data: TrainingData, context: Context) -> None:
        options = self.options
        texts = list(map(self.units, data.texts))
        words = Vocabulary.for_network(texts, options.min_count).words[:_MOST_WORDS]
        if context.start_vectors is None and options.embeddings == "random":
            self.vocabulary = Vocabulary(words)
            self.build(WordEmbedder(len(words), options.dimensions, options.word_dropout))
            return
        tokens = [token for text in texts[:300] for token in text[:100]]
        vectors = context.start_vectors or ready_made_vectors(
            options.ready_made, tokens, words[2:] or [UNKNOWN], self.cache, context.part(0, 0)
        )
        untrained = map(str.lower, vectors.words[:_MOST_UNTRAINED_WORDS])
        self.vocabulary = Vocabulary(list(dict.fromkeys([*words, *untrained])))
        is_static = options.embeddings == "static"
        embedder = (PretrainedEmbedder if is_static else FineTuningEmbedder)(
            len(self.vocabulary),
            trained=0 if is_static else len(words),
            width=min(options.dimensions, vectors.matrix.shape[1]),
            word_dropout=options.word_dropout,
            multichannel=options.embeddings == "multichannel",
        )
        found = sum(1 < n < len(words) for n in embedder.start_from(vectors, self.vocabulary))
        source = "the given" if context.start_vectors else "ready-made"
        context.notes.append(f"{found:,} of {len(words) - 2:,} words start from {source} vectors.")
        self.build(embedder)

    def knows(self, word: str) -> bool:
        return word in self.vocabulary

    def explain(self, text: str, label: str) -> Explanation:
        tokens = self.tokenizer(text)
        weights = self.unit_weights(text, label) + [0.0] * len(tokens)  # 0 where unread
        return list(zip(tokens, weights, strict=False))


class LetterClassifier(SequenceClassifier):
    options: CharacterOptions

    def units(self, text: str) -> Sequence[str]:
        return " ".join(self.tokenizer(text))[: self.options.letters]

    def _initialise(self, data: TrainingData, context: Context) -> None:
        letters = Vocabulary.for_network(map(self.units, data.texts)).words
        self.vocabulary = Vocabulary(letters[:_MOST_LETTERS])
        words = {word for text in data.texts for word in self.tokenizer(text)}
        self.trigrams = {trigram for word in words for trigram in _trigrams(word)}
        self.strings["triples"] = sorted(self.trigrams)
        embedder = WordEmbedder(len(self.vocabulary), self.options.dimensions, word_dropout=0.05)
        nn.init.normal_(embedder.weight[1:])
        self.build(embedder)

    def _rebuild(self) -> None:
        super()._rebuild()
        self.trigrams = set(self.strings["triples"])

    def knows(self, word: str) -> bool:
        """Count a word as known also if it is spelt much like the known ones."""
        trigrams = _trigrams(word)
        is_familiar = sum(trigram in self.trigrams for trigram in trigrams) > 0.75 * len(trigrams)
        return super().knows(word) or (is_word(word) and is_familiar)

    def explain(self, text: str, label: str) -> Explanation:
        tokens, weights = self.tokenizer(text), self.unit_weights(text, label)
        spans = pairwise(accumulate((len(token) + 1 for token in tokens), initial=0))
        return [(t, float(sum(weights[a:b]))) for t, (a, b) in zip(tokens, spans, strict=True)]


def padded(rows: Sequence[Encoded]) -> Batch:
    return tuple(map(pad, zip(*rows, strict=True)))


def _trigrams(word: str) -> list[str]:
    return [f" {word} "[n : n + 3] for n in range(len(word))]

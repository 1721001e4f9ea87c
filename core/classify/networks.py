"""Word networks: embed, encode, pool, classify. A model here only chooses its encoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from core.classify.calibration import fit_scale
from core.classify.catalogue import CnnOptions, LstmOptions, WordNetworkOptions
from core.classify.data import ClassifyData
from core.classify.model import telling_tokens
from core.model import Context, State
from core.nn.batches import Batch, ShuffledBatches, map_by_length, pad
from core.nn.embedders import WordEmbedder
from core.nn.encoders import BiLSTM, Convolutions
from core.nn.network import Network
from core.nn.poolers import MaxPooler
from core.nn.saliency import gradient_times_input
from core.nn.training import Validation, seed_torch, train
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import UNKNOWN, Vocabulary

_MOST_WORDS = 50_000


class ClassifierNetwork(Network):
    def __init__(self, embedder: WordEmbedder, encoder: Any, labels: int, dropout: float) -> None:
        super().__init__()
        self.embedder, self.encoder = embedder, encoder
        self.pooler = MaxPooler(encoder.width)
        self.head = nn.Linear(self.pooler.width, labels)
        self.input_dropout, self.output_dropout = nn.Dropout(dropout / 2), nn.Dropout(dropout)

    def forward(self, ids: Tensor) -> Tensor:
        return self.from_embedded(self.embedder(ids), ids != 0)

    def from_embedded(self, x: Tensor, mask: Tensor) -> Tensor:
        encoded = self.encoder(self.input_dropout(x), mask)
        return self.head(self.output_dropout(self.pooler(encoded, mask)))

    def loss(self, *batch: Tensor) -> Tensor:
        ids, labels = batch
        return nn.functional.cross_entropy(self(ids), labels)


class WordNetwork(ABC):
    explanation_method = "gradient × input"

    @staticmethod
    @abstractmethod
    def encoder(width: int, options: Any) -> nn.Module: ...

    def __init__(
        self,
        labels: list[str],
        tokenizer: Tokenizer,
        vocabulary: Vocabulary,
        width: int,
        options: WordNetworkOptions,
    ) -> None:
        self.labels, self.tokenizer, self.vocabulary = labels, tokenizer, vocabulary
        self._longest = options.longest
        embedder = WordEmbedder(len(vocabulary), width, options.word_dropout)
        encoder = self.encoder(width, options)
        self.network = ClassifierNetwork(embedder, encoder, len(labels), options.dropout)

    @classmethod
    def fit(cls, data: ClassifyData, options: WordNetworkOptions, context: Context) -> Self:
        seed_torch(context)
        texts, y = data.numbered(data.train)
        tokens = (data.tokenizer(text)[: options.longest] for text in texts)
        words = Vocabulary.for_network(tokens, options.min_count).words[:_MOST_WORDS]
        vectors = context.start_vectors
        width = vectors.matrix.shape[1] if vectors else options.dimensions
        model = cls(data.labels, data.tokenizer, Vocabulary(words), width, options)
        if vectors:
            found = model.network.embedder.start_from(vectors, model.vocabulary)
            context.notes.append(f"{found:,} of {len(words):,} words start from the given vectors.")

        ids = model._ids(texts)
        valid_texts, valid_y = data.numbered(data.valid)
        valid_ids = model._ids(valid_texts)

        def collate(numbers: np.ndarray) -> Batch:
            return pad([ids[n] for n in numbers]), torch.from_numpy(y[numbers])

        def validate() -> Validation:
            scores, expected = model._scores(valid_ids), torch.from_numpy(valid_y)
            accuracy = (scores.argmax(dim=1) == expected).double().mean()
            return Validation(float(nn.functional.cross_entropy(scores, expected)), float(accuracy))

        batches = ShuffledBatches(list(map(len, ids)), options.batch_size, collate)
        train(model.network, batches, validate if valid_ids else None, options, context)
        if valid_ids:
            scale, _ = fit_scale(model._scores(valid_ids).numpy(), valid_y)
            for parameter in model.network.head.parameters():
                parameter.data *= scale
        return model

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        tokens = (self.tokenizer(text)[: self._longest] or [UNKNOWN] for text in texts)
        # A text that spells out <pad> has an unknown word there.
        return [[max(n, 1) for n in self.vocabulary.encode(words)] for words in tokens]

    def _scores(self, ids: list[list[int]]) -> Tensor:
        def score(numbers: np.ndarray) -> Tensor:
            return self.network(pad([ids[n] for n in numbers]).to(self.network.device))

        return map_by_length(score, list(map(len, ids)))

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return self._scores(self._ids(texts)).double().softmax(dim=1).numpy()

    def recognises(self, text: str) -> bool:
        tokens = telling_tokens(self.tokenizer(text)[: self._longest])
        return any(token in self.vocabulary for token in tokens)

    def explain(self, text: str, label: str) -> list[tuple[str, float]]:
        ids = pad(self._ids([text]))

        def lead(x: Tensor) -> Tensor:
            scores = self.network.from_embedded(x, ids != 0)[0]
            return scores[self.labels.index(label)] - scores.mean()

        weights = gradient_times_input(lead, self.network.embedder(ids))[0].tolist()
        tokens = self.tokenizer(text)
        return list(zip(tokens, weights + [0.0] * len(tokens), strict=False))  # 0 where unread

    def state(self) -> State:
        strings = {
            "labels": self.labels,
            "words": self.vocabulary.words,
            "tokenizer": self.tokenizer.to_strings(),
        }
        return State(self.network.arrays(), strings)

    @classmethod
    def restore(cls, state: State, options: WordNetworkOptions) -> Self:
        strings, width = state.strings, state.arrays["embedder.weight"].shape[1]
        tokenizer = Tokenizer.from_strings(strings["tokenizer"])
        model = cls(strings["labels"], tokenizer, Vocabulary(strings["words"]), width, options)
        model.network.with_arrays(state.arrays)
        return model


class KimCnn(WordNetwork):
    @staticmethod
    def encoder(width: int, options: CnnOptions) -> nn.Module:
        return Convolutions(width, spans=(3, 4, 5), filters=options.filters)


class BiLstm(WordNetwork):
    @staticmethod
    def encoder(width: int, options: LstmOptions) -> nn.Module:
        return BiLSTM(width, options.hidden)

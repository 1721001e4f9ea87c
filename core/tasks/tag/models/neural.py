"""The neural taggers: words and their letters → an encoder → a softmax or a CRF."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from core.errors import counted
from core.model import Context, State
from core.nn.batches import Batch, ShuffledBatches, pad
from core.nn.crf import ConditionalRandomField, IndependentTags
from core.nn.embedders import CharacterCNN, PretrainedEmbedder, WordEmbedder, spell
from core.nn.encoders import Convolutions
from core.nn.network import Network
from core.nn.precision import mixed_precision
from core.nn.recurrent import Recurrent
from core.nn.training import Validation, seed_torch, train
from core.tasks.tag import spans
from core.tasks.tag.data import LONGEST_SENTENCE, Sentence, TagData
from core.tasks.tag.metrics import predict
from core.tasks.tag.model import Tagger
from core.tasks.tag.options import NeuralTaggerOptions
from core.text.vocabulary import Vocabulary

_LETTER_WIDTH, _WIDEST_FILTER = 24, 5
_MOST_PRETRAINED = 100_000
_PREDICTION_BATCH = 64


class TaggerNetwork(Network):
    def __init__(
        self,
        words: nn.Module,
        letters: int,
        states: int,
        tags: list[str],
        options: NeuralTaggerOptions,
    ) -> None:
        super().__init__()
        filters = [options.filters * min(size, 3) for size in range(1, _WIDEST_FILTER + 1)]
        self.words, self.letters = words, CharacterCNN(letters, _LETTER_WIDTH, filters)
        width = 2 * (options.hidden // 2)
        self.joined = nn.Linear(options.dimensions + self.letters.width + states, width)
        self.encoders = nn.ModuleList(
            Recurrent(width, width // 2)
            if options.encoder == "bilstm"
            else Convolutions(width, [3], width)
            for _ in range(options.layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(options.layers + 1))
        self.emissions, self.dropout = nn.Linear(width, len(tags)), nn.Dropout(options.dropout)
        is_bio = spans.is_bio(tags)
        allowed = [[not is_bio or spans.may_follow(a, b) for b in tags] for a in [*tags, ""]]
        self.output = (
            ConditionalRandomField(torch.tensor(allowed))
            if options.output == "crf"
            else IndependentTags()
        )

    def forward(
        self, words: Tensor, spellings: Tensor, token_ids: Tensor, *states: Tensor
    ) -> Tensor:
        """Score the tags. Each distinct token is spelt once, and `token_ids` say where it goes."""
        spelt = nn.functional.embedding(token_ids, self.letters(spellings))
        h = self.joined(self.dropout(torch.cat([4 * self.words(words), spelt, *states], dim=2)))
        for encoder, norm in zip(self.encoders, self.norms, strict=False):
            with mixed_precision(h.device, is_training=self.training, is_recurrent=True):
                encoded = encoder(norm(h), words != 0)
            h = h + self.dropout(encoded.float())
        return self.emissions(self.norms[-1](h))

    def loss(self, *batch: Tensor) -> Tensor:
        *inputs, tags = batch
        mask = inputs[0] != 0
        return self.output.loss(self(*inputs), tags, mask) / mask.sum()


class NeuralTagger(Tagger):
    def __init__(
        self, strings: dict[str, list[str]], options: NeuralTaggerOptions, trained: int = 0
    ) -> None:
        """With pretrained vectors, training changes only those of the first `trained` words."""
        self.strings, self.tags = strings, strings["tags"]
        self.words, self.letters = Vocabulary(strings["words"]), Vocabulary(strings["letters"])
        sizes = options.dimensions, options.word_dropout
        self.embedder = (
            PretrainedEmbedder(len(self.words), trained, *sizes)
            if trained
            else WordEmbedder(len(self.words), *sizes)
        )
        self.network = TaggerNetwork(
            self.embedder, len(self.letters), self.state_width, self.tags, options
        )

    @property
    def state_width(self) -> int:
        """This is the width of a transformer's state for each word, if `inputs` gives one."""
        return 0

    @classmethod
    def fit(cls, data: TagData, options: NeuralTaggerOptions, context: Context) -> Self:
        seed_torch(context)
        model = cls._untrained(data, options, context, {})
        model._train(data, options, context)
        return model

    @classmethod
    def _untrained(
        cls,
        data: TagData,
        options: NeuralTaggerOptions,
        context: Context,
        strings: dict[str, list[str]],
    ) -> Self:
        vectors, lowered = context.start_vectors, (map(str.lower, s.tokens) for s in data.train)
        # A word that is seen once would only be memorised, and the letters would learn less.
        words = Vocabulary.for_network(lowered, min_count=2).words
        pretrained = [word.lower() for word in vectors.words[:_MOST_PRETRAINED]] if vectors else []
        strings = strings | {
            "words": list(dict.fromkeys(words + pretrained)),
            "letters": Vocabulary.for_network(f" {token} " for token in data.token_counts).words,
            "tags": sorted({tag for sentence in data.train for tag in sentence.tags}),
        }
        model = cls(strings, options, trained=len(words) if vectors else 0)
        if vectors and isinstance(model.embedder, PretrainedEmbedder):
            found = model.embedder.start_from(vectors, model.words)
            context.notes.append(f"{counted(len(found), 'word')} started from the given vectors.")
        return model

    def _train(self, data: TagData, options: NeuralTaggerOptions, context: Context) -> None:
        def validate() -> Validation:
            batches = self._batches(data.valid, _PREDICTION_BATCH).epoch(np.random.default_rng(0))
            with torch.no_grad():
                losses = [self.network.loss(*self._on_device(batch)) for batch in batches]
            metrics = predict(self, data.valid, data).metrics()
            loss = float(torch.stack(losses).mean())
            return Validation(loss, metrics.get("span_f1", metrics["accuracy"]))

        batches = self._batches(data.train, options.batch_size)
        train(self.network, batches, validate, options, context)

    def inputs(self, sentences: Sequence[Sequence[str]]) -> Batch:
        distinct = Vocabulary(sorted({token for sentence in sentences for token in sentence}))
        words = pad([self.words.encode(map(str.lower, sentence)) for sentence in sentences])
        token_ids = pad([distinct.encode(sentence) for sentence in sentences])
        is_real = pad([[1] * len(sentence) for sentence in sentences])  # "<pad>" may be a token.
        return words.maximum(is_real), spell(distinct.words, self.letters), token_ids

    def _batches(self, sentences: list[Sentence], size: int) -> ShuffledBatches:
        numbered = {tag: number for number, tag in enumerate(self.tags)}
        known = [s for s in sentences if numbered.keys() >= set(s.tags)]
        known = known or [Sentence(sentences[0].tokens[:1], self.tags[:1])]

        def collate(numbers: np.ndarray) -> Batch:
            tags = pad([[numbered[tag] for tag in known[n].tags] for n in numbers])
            return *self.inputs([known[n].tokens for n in numbers]), tags

        return ShuffledBatches([len(sentence.tokens) for sentence in known], size, collate)

    def _on_device(self, batch: Batch) -> Batch:
        return tuple(part.to(self.network.device) for part in batch)

    @torch.no_grad()
    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        pieces = [  # A very long sentence is read in several.
            (n, start, sentence[start : start + LONGEST_SENTENCE])
            for n, sentence in enumerate(sentences)
            for start in range(0, len(sentence), LONGEST_SENTENCE)
        ]
        pieces.sort(key=lambda piece: len(piece[2]))
        tagged = [[""] * len(sentence) for sentence in sentences]
        for first in range(0, len(pieces), _PREDICTION_BATCH):
            batch = pieces[first : first + _PREDICTION_BATCH]
            inputs = self._on_device(self.inputs([tokens for _, _, tokens in batch]))
            best = self.network.output.decode(self.network(*inputs), inputs[0] != 0).tolist()
            for (n, start, tokens), ids in zip(batch, best, strict=True):
                tagged[n][start : start + len(tokens)] = [self.tags[i] for i in ids[: len(tokens)]]
        return list(map(spans.repaired, tagged)) if spans.is_bio(self.tags) else tagged

    def state(self) -> State:
        return State(self.network.arrays(), self.strings)

    @classmethod
    def restore(cls, state: State, options: NeuralTaggerOptions) -> Self:
        model = cls(state.strings, options, len(state.arrays.get("words.change.weight", ())))
        model.network.load_arrays(state.arrays)
        return model

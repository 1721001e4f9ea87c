"""A matcher that learns from the two descriptions' words, end to end."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from core.nn.poolers import AttentionPooler, MaxPooler, MeanPooler
from core.nn.saliency import gradient_norms
from core.tasks.match.catalogue import ContentOptions
from core.tasks.match.content_matcher import ContentMatcher, ContentNetwork, make_encoder
from core.tasks.match.model import WeightedWords
from core.tasks.match.records import Tables

_CONTENT_WIDTH = 16  # Narrow, because with few labels content is what overfits.
_BIN_CENTRES = (1.0, 0.85, 0.7, 0.55, 0.4, 0.25)
_BIN_WIDTH = 0.1


class PlainNetwork(ContentNetwork):
    def __init__(self, width: int, options: ContentOptions) -> None:
        super().__init__(width, options)
        self.content = nn.Linear(width, _CONTENT_WIDTH)
        self.encoder = make_encoder(options, _CONTENT_WIDTH + len(_BIN_CENTRES))
        kinds = [MeanPooler] if options.encoder == "average" else [MaxPooler, AttentionPooler]
        self.poolers = nn.ModuleList(kind(self.encoder.width) for kind in kinds)
        self.head = nn.Sequential(
            nn.Linear(2 * len(kinds) * self.encoder.width, options.hidden),
            nn.ReLU(),
            nn.Linear(options.hidden, 1),
        )

    def compare(self, a: Tensor, b: Tensor, in_a: Tensor, in_b: Tensor) -> Tensor:
        cosines = normalize(a, dim=2) @ normalize(b, dim=2).mT  # (batch, a's words, b's words)
        cosines = cosines.masked_fill(~(in_a[:, :, None] & in_b[:, None, :]), -1)
        r_a = self._read(a, cosines.max(dim=2).values, in_a)
        r_b = self._read(b, cosines.max(dim=1).values, in_b)
        return self.head(self.dropout(torch.cat([r_a + r_b, r_a * r_b], dim=1)))[:, 0]

    def _read(self, words: Tensor, similarity: Tensor, mask: Tensor) -> Tensor:
        distances = (similarity[:, :, None] - similarity.new_tensor(_BIN_CENTRES)) / _BIN_WIDTH
        bins = torch.exp(-distances.square() / 2)
        content = self.content(self.dropout(words)).tanh()
        h = self.encoder(torch.cat([content, 3 * bins], dim=2), mask)
        return torch.cat([pooler(h, mask) for pooler in self.poolers], dim=1)


class NemoPlain(ContentMatcher):
    def build(self, width: int, options: ContentOptions) -> ContentNetwork:
        return PlainNetwork(width, options)

    def explain(self, tables: Tables, left: int, right: int) -> list[WeightedWords]:
        """The norm of the score's gradient with respect to each word's embedding."""
        pieces, in_left, in_right = self.examples(tables, np.array([[left, right]])).batch(
            np.arange(1)
        )
        words = self.network.embedder(pieces)

        def score(a: Tensor, b: Tensor) -> Tensor:
            return self.network.compare(a, b, in_left != 0, in_right != 0).double().sigmoid()

        texts = tables.left.texts[left], tables.right.texts[right]
        return [
            list(zip((word.shown for word in self.words(text)), norms[0].tolist(), strict=True))
            for text, norms in zip(
                texts, gradient_norms(score, words[in_left], words[in_right]), strict=True
            )
        ]

    @torch.no_grad()
    def embed(self, tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
        """The mean of the learned vectors of a record's headline, less that of all records."""
        embedder = self.network.embedder
        texts = [tables.sides[side].headlines[row] for side in rows for row in rows[side]]
        words = ([word.plain for word in self.words(text)] for text in texts)
        means = torch.stack([embedder(embedder.hashed(plain)).mean(dim=0) for plain in words])
        return (means - means.mean(dim=0)).numpy()

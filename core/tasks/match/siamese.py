"""One encoder for both records, each read alone. A pair's score comes from their cosine."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity

from core.nn.poolers import AttentionPooler
from core.tasks.match.catalogue import ContentOptions
from core.tasks.match.content_matcher import ContentMatcher, ContentNetwork, make_encoder
from core.tasks.match.records import Tables

_SHARPNESS = 12


class SiameseNetwork(ContentNetwork):
    def __init__(self, width: int, options: ContentOptions) -> None:
        super().__init__(width, options)
        self.encoder = make_encoder(options, width)
        self.pooler = AttentionPooler(self.encoder.width)
        self.midpoint = nn.Parameter(torch.tensor(0.7))

    def read(self, words: Tensor, mask: Tensor) -> Tensor:
        """The encoder says how much each word counts. The words' own vectors are what is summed,
        since that keeps a code that was never seen in training close to itself."""
        shares = self.pooler.weights(self.encoder(self.dropout(words), mask), mask)
        return (shares[:, :, None] * words).sum(dim=1)

    def compare(self, a: Tensor, b: Tensor, in_a: Tensor, in_b: Tensor) -> Tensor:
        return _SHARPNESS * (
            cosine_similarity(self.read(a, in_a), self.read(b, in_b)) - self.midpoint
        )


class Siamese(ContentMatcher):
    network: SiameseNetwork

    def build(self, width: int, options: ContentOptions) -> ContentNetwork:
        return SiameseNetwork(width, options)

    @torch.no_grad()
    def embed(self, tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
        embedder, vectors = self.network.embedder, []
        for text in (tables.sides[side].texts[row] for side in rows for row in rows[side]):
            words = embedder(embedder.hashed([word.plain for word in self.words(text)]))[None]
            vectors.append(self.network.read(words, torch.ones(words.shape[:2], dtype=torch.bool)))
        return torch.cat(vectors).numpy()

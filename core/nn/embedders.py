"""Embedders: ids → vectors. Each states its `width`, and id 0 is padding."""

import zlib
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from core.model import WordVectors
from core.nn.batches import pad
from core.nn.encoders import windows
from core.nn.poolers import LastPooler
from core.nn.recurrent import Recurrent
from core.text.vocabulary import Vocabulary, shared_rows

_LONGEST_SPELLING = 24
_READY_MADE_LENGTH = 2  # It sets how fast a projection of ready-made vectors learns.


class WordEmbedder(nn.Embedding):
    """This embedder hides some words as `<unk>` in training, so that `<unk>` gets a meaning."""

    def __init__(self, words: int, width: int, word_dropout: float = 0.0) -> None:
        super().__init__(words, width, padding_idx=0)
        self.width, self.word_dropout = width, word_dropout
        nn.init.uniform_(self.weight[1:], -0.1, 0.1)

    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(_hide_words(ids, self.training * self.word_dropout))


class PretrainedEmbedder(nn.Module):
    """The vectors are fixed, and training adds to those of the first `trained` words (Kim 2014).

    So the vocabulary can hold words that training never sees, at no cost to its steps.
    With `multichannel`, the fixed vectors are also passed on as a channel of their own.
    """

    fixed: Tensor

    def __init__(
        self,
        words: int,
        trained: int,
        width: int,
        word_dropout: float,
        *,
        multichannel: bool = False,
    ) -> None:
        super().__init__()
        self.width, self.word_dropout, self.multichannel = (
            width * (1 + multichannel),
            word_dropout,
            multichannel,
        )
        self.register_buffer("fixed", 0.2 * torch.randn(words, width))
        self.fixed[0] = 0
        self.change = nn.Embedding(max(trained, 1), width, padding_idx=0)
        nn.init.zeros_(self.change.weight).requires_grad_(trained > 0)

    def forward(self, ids: Tensor) -> Tensor:
        ids = _hide_words(ids, self.training * self.word_dropout)
        fixed = self.fixed[ids]
        changed = fixed + self.change_of(ids)
        return torch.cat([fixed, changed], dim=-1) if self.multichannel else changed

    def change_of(self, ids: Tensor) -> Tensor:
        return self.change(ids * (ids < self.change.num_embeddings))

    def start_from(self, vectors: WordVectors, vocabulary: Vocabulary) -> list[int]:
        """Copy the vectors in, reduced by PCA if too wide, and return the ids that got one."""
        ours, theirs = shared_rows(vocabulary.words, vectors)
        if ours:
            known, width = torch.tensor(vectors.matrix[theirs]), self.fixed.shape[1]
            if known.shape[1] > width:
                known = known - known.mean(dim=0)
                known = known @ torch.linalg.eigh(known.T @ known).eigenvectors[:, -width:]
            known = 0.2 * known / known.std(correction=0).clamp(min=1e-6)
            self.fixed[ours] = nn.functional.pad(known, (0, width - known.shape[1]))
        return ours


class FineTuningEmbedder(PretrainedEmbedder):
    """Training also adds P z to every word, where z is its ready-made vector at its full width.

    So a word that is rare or unseen moves along with those that it is like.
    """

    z: Tensor

    def start_from(self, vectors: WordVectors, vocabulary: Vocabulary) -> list[int]:
        ours, theirs = shared_rows(vocabulary.words, vectors)
        known = torch.tensor(vectors.matrix[theirs])
        z = known.new_zeros(len(vocabulary), known.shape[1])
        z[ours] = _READY_MADE_LENGTH * nn.functional.normalize(known - known.mean(dim=0))
        self.register_buffer("z", z, persistent=False)
        self.projection = nn.Parameter(z.new_zeros(z.shape[1], self.fixed.shape[1]))
        return super().start_from(vectors, vocabulary)

    def change_of(self, ids: Tensor) -> Tensor:
        return super().change_of(ids) + self.z[ids] @ self.projection

    @torch.no_grad()
    def folded(self) -> PretrainedEmbedder:
        """Return an embedder that gives the same vectors from its tables alone."""
        (words, width), change = self.fixed.shape, self.change_of(torch.arange(len(self.fixed)))
        if self.multichannel:
            plain = PretrainedEmbedder(words, words, width, 0, multichannel=True)
            plain.fixed, plain.change.weight.data = self.fixed, change
        else:
            plain = PretrainedEmbedder(words, 0, width, 0)
            plain.fixed = self.fixed + change
        return plain.eval()


def _hide_words(ids: Tensor, share: float) -> Tensor:
    if not share:
        return ids
    return torch.where(torch.rand(ids.shape, device=ids.device) < share, ids.clamp(max=1), ids)


class CharacterCNN(nn.Module):
    """This embeds (words, letters) by convolutions of several widths, then max over time."""

    def __init__(self, letters: int, letter_width: int, filters: Sequence[int]) -> None:
        """`filters[n]` is the number of filters that are n + 1 letters wide."""
        super().__init__()
        self.width = sum(filters)
        self.letters = nn.Embedding(letters, letter_width, padding_idx=0)
        self.convolutions = nn.ModuleList(
            nn.Linear(span * letter_width, count) for span, count in enumerate(filters, 1)
        )
        self.norm = nn.BatchNorm1d(self.width)

    def forward(self, spellings: Tensor) -> Tensor:
        is_letter, responses = spellings != 0, self.responses(spellings)
        over_time = responses.new_full((*spellings.shape, self.width), -torch.inf)
        pooled = over_time.index_put_((is_letter,), responses).max(dim=1).values
        if self.training and len(pooled) == 1:  # Batch normalisation needs two rows.
            return torch.tanh(self.norm(pooled.repeat(2, 1)))[:1]
        return torch.tanh(self.norm(pooled))

    def responses(self, spellings: Tensor) -> Tensor:
        """Return (letters, width) responses. A window starts at each letter, even the last."""
        x = windows(self.letters(spellings), 0, len(self.convolutions) - 1)[spellings != 0]
        return torch.cat([conv(x[:, : conv.in_features]) for conv in self.convolutions], dim=1)


class CharacterRNN(nn.Module):
    """This embeds (words, letters) as a bidirectional LSTM's last states (Ling et al. 2015)."""

    def __init__(self, letters: int, letter_width: int, width: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(letters, letter_width, padding_idx=0)
        self.lstm = Recurrent(letter_width, max(width // 4, 1))
        self.last = LastPooler(self.lstm.width, bidirectional=True)
        self.width, self.projection = width, nn.Linear(self.lstm.width, width)

    def forward(self, spellings: Tensor) -> Tensor:
        mask = spellings != 0
        return self.projection(self.last(self.lstm(self.letters(spellings), mask), mask)).tanh()


def spell(words: Sequence[str], letters: Vocabulary) -> Tensor:
    """Return letter ids between two word marks. A very long word keeps its start and its end."""
    half = _LONGEST_SPELLING // 2
    clipped = (w if len(w) <= _LONGEST_SPELLING else w[:half] + w[-half:] for w in words)
    return pad([letters.encode(f" {word} ") for word in clipped])


class SubwordEmbedder(nn.Module):
    """This embeds (words, pieces) as the sum of each word's hashed character n-grams.

    Words never seen in training, such as model codes, still get vectors of their own, and
    similar spellings get similar vectors. Unless `spelt`, a word is one piece.
    """

    def __init__(self, buckets: int, width: int, *, spelt: bool = True) -> None:
        super().__init__()
        self.width, self.buckets, self.spelt = width, buckets, spelt
        self.pieces = nn.EmbeddingBag(buckets, width, mode="sum", padding_idx=0)

    def forward(self, pieces: Tensor) -> Tensor:
        counts = (pieces != 0).sum(dim=1, keepdim=True).clamp(min=1)
        return self.pieces(pieces) / counts.sqrt()

    def hashed(self, words: Sequence[str]) -> Tensor:
        rows, others = [], self.buckets - 1  # The first bucket pads.
        for word in words:
            marked = f"<{word[:_LONGEST_SPELLING]}>"
            pieces = [marked, *(marked[n : n + 3] for n in range(len(marked) - 2) if self.spelt)]
            rows.append([1 + zlib.crc32(piece.encode()) % others for piece in pieces])
        return pad(rows)

"""Classifiers that compose a text up a tree: its own, or one that an autoencoder finds."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from core.nn.poolers import MeanPooler
from core.nn.recursive import (
    MatrixVectorComposition,
    PlainComposition,
    RecursiveAutoencoder,
    TensorComposition,
    compose,
)
from core.tasks.classify.models.networks import (
    ClassifierNetwork,
    Embedder,
    Encoded,
    WordClassifier,
    label_loss,
)
from core.tasks.classify.options import RecursiveOptions, SequenceOptions
from core.tasks.classify.reading.brackets import ParsedText, Tree

_COMPOSITIONS = {
    "plain": PlainComposition,
    "matrix-vector": MatrixVectorComposition,
    "tensor": TensorComposition,
}


class TreePooler(nn.Module):
    """This pools a tree into its root and its mean node. Merges count from 1, and 0 is none."""

    def __init__(self, width: int, composition: str) -> None:
        super().__init__()
        self.width, self.mean = 2 * width, MeanPooler(width)
        self.composition = _COMPOSITIONS[composition](width)
        self.autoencoder = RecursiveAutoencoder(width)

    def nodes(self, x: Tensor, mask: Tensor, given: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (batch, 2 × length − 1, width) nodes, and the autoencoder's loss."""
        merges, has_none = (given - 1).clamp(min=0), (given == 0).all(dim=1)
        if has_none.any():
            found, children = self.autoencoder(x, mask)
            merges = torch.where(has_none[:, None], found, merges)
        nodes = compose(self.composition, x, merges)
        if not has_none.any():  # It learns all the same, for texts that will come without trees.
            children = torch.cat([x[:, :-1], x[:, 1:]], dim=2)[mask[:, 1:]].detach()
            children = nn.functional.normalize(children.unflatten(1, (2, -1)), dim=2).flatten(1)
        return nodes, self.autoencoder.rebuild(children)[1].sum() / max(len(children), 1)

    def of_nodes(self, nodes: Tensor, mask: Tensor) -> Tensor:
        lengths = mask.sum(dim=1)
        root = torch.where(lengths > 1, mask.shape[1] + lengths - 2, 0)
        mean = self.mean(nodes, torch.cat([mask, mask[:, 1:]], dim=1))
        return torch.cat([nodes[torch.arange(len(nodes), device=root.device), root], mean], dim=1)

    def forward(self, x: Tensor, mask: Tensor, merges: Tensor, *labels: Tensor) -> Tensor:
        return self.of_nodes(self.nodes(x, mask, merges)[0], mask)


class TreeNetwork(ClassifierNetwork):
    def __init__(
        self, embedder: Embedder, pooler: TreePooler, labels: int, options: SequenceOptions
    ) -> None:
        super().__init__(embedder, pooler, labels, options)
        self.phrase_head = nn.Linear(embedder.width, labels)

    def embedded_loss(self, labels: Tensor, x: Tensor, mask: Tensor, *structure: Tensor) -> Tensor:
        merges, of_words, of_merges = structure
        nodes, rebuilding = self.pooler.nodes(self.input_dropout(x), mask, merges)
        scores = self.head(self.output_dropout(self.pooler.of_nodes(nodes, mask)))
        of_nodes = torch.cat([of_words, of_merges], dim=1) - 1
        phrases = nn.functional.cross_entropy(
            self.phrase_head(nodes).mT, of_nodes, ignore_index=-1, reduction="sum"
        )
        per_phrase = phrases / (of_nodes >= 0).sum().clamp(min=1)
        return label_loss(scores, labels) + 4 * per_phrase + rebuilding


class RecursiveClassifier(WordClassifier):
    options: RecursiveOptions
    network_class = TreeNetwork

    def pooler(self, width: int) -> nn.Module:
        return TreePooler(width, self.options.composition)

    def units(self, text: str) -> Sequence[str]:
        tree = self._tree(text)
        return [word.lower() for word in tree.words] if tree else super().units(text)

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        numbers = {label: number for number, label in enumerate(self.labels, 1)}
        rows: list[Encoded] = []
        for text in texts:
            ids, tree = self.ids(text), self._tree(text)
            merges = [place + 1 for place in tree.merges] if tree else [0] * (len(ids) - 1)
            labels = [numbers.get(n, 0) for n in tree.labels] if tree else [0] * (2 * len(ids) - 1)
            rows.append((ids, merges, labels[: len(ids)], labels[len(ids) :]))
        return rows

    def _tree(self, text: str) -> Tree | None:
        tree = text.tree if isinstance(text, ParsedText) else None
        return tree if tree and len(tree.words) <= self.options.longest else None

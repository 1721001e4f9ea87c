"""Composing words up a binary tree.

A tree is its merges: at each step, the place of the left of two neighbours that become one.
"""

import torch
from torch import Tensor, nn


class PlainComposition(nn.Module):
    """The parent of a and b is tanh(W [a; b]) (Socher et al. 2011)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width, self.layer = width, nn.Linear(2 * width, width)
        with torch.no_grad():  # It starts near the children's mean, so words reach the root.
            self.layer.weight.mul_(0.3).add_(0.6 * torch.eye(width).repeat(1, 2))

    def leaves(self, x: Tensor) -> Tensor:
        return x

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return self.layer(torch.cat([a, b], dim=-1)).tanh()


class TensorComposition(PlainComposition):
    """The parent is tanh(cᵀ V c + W c), where c = [a; b] (Socher et al. 2013)."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.slices = nn.Parameter(0.1 * torch.randn(2 * width, width * 2 * width))

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        c = torch.cat([a, b], dim=1)
        bilinear = (c @ self.slices).unflatten(1, (self.width, -1)) @ c[:, :, None]
        # Scaled, or each step of Adam would move it as many times further as it has more weights.
        return (bilinear[:, :, 0] / c.shape[1] + self.layer(c)).tanh()


class MatrixVectorComposition(PlainComposition):
    """The parent's vector is tanh(W [B a; A b]), and its matrix Wₘ [A; B] (Socher et al. 2012).

    A node is its vector followed by its matrix. A word's matrix is worked out from its vector,
    since a whole matrix for each word is more than a few thousand texts can teach.
    """

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.of_word = nn.Parameter(0.01 * torch.randn(width, width * width))
        self.of_matrices = nn.Parameter(torch.eye(width).repeat(1, 2) / 2)

    def leaves(self, x: Tensor) -> Tensor:
        identity = torch.eye(self.width, device=x.device).flatten()
        return torch.cat([x, identity + x @ self.of_word], dim=2)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        d = self.width
        (a, of_a), (b, of_b) = ((n[:, :d, None], n[:, d:].unflatten(1, (d, d))) for n in (a, b))
        vector = super().forward((of_b @ a)[:, :, 0], (of_a @ b)[:, :, 0])
        matrix = self.of_matrices @ torch.cat([of_a, of_b], dim=1)
        return torch.cat([vector, matrix.flatten(1)], dim=1)


def compose(composition: PlainComposition, x: Tensor, merges: Tensor) -> Tensor:
    """Return (batch, 2 × length − 1, width) nodes: the words, and then each step's parent."""
    row, nodes = torch.arange(len(x), device=x.device), [x]
    frontier = composition.leaves(x)
    for place in merges.unbind(dim=1):
        parent = composition(frontier[row, place], frontier[row, place + 1])
        frontier = _merged(frontier, place, parent)
        nodes.append(parent[:, None, : composition.width])
    return torch.cat(nodes, dim=1)


def _merged(frontier: Tensor, place: Tensor, parent: Tensor) -> Tensor:
    row = torch.arange(len(frontier), device=frontier.device)
    places = torch.arange(frontier.shape[1] - 1, device=frontier.device)
    shortened = frontier[row[:, None], places + (places > place[:, None])]
    return shortened.index_put((row, place), parent)


class RecursiveAutoencoder(nn.Module):
    """Each step merges the neighbours that their parent best rebuilds (Socher et al. 2011)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.encode, self.decode = nn.Linear(2 * width, width), nn.Linear(width, 2 * width)

    def rebuild(self, children: Tensor) -> tuple[Tensor, Tensor]:
        """Return the parents, at length one lest they shrink to cheat, and their errors."""
        parents = nn.functional.normalize(self.encode(children).tanh(), dim=-1)
        return parents, (self.decode(parents) - children).square().sum(dim=-1)

    @torch.no_grad()
    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return the merges, and the (pairs, 2 × width) children of those that are real."""
        row, frontier = torch.arange(len(x), device=x.device), nn.functional.normalize(x, dim=2)
        merges = torch.zeros_like(mask[:, 1:], dtype=torch.long)
        merged = x.new_zeros(*merges.shape, 2 * x.shape[2])
        for step in range(merges.shape[1]):
            children = torch.cat([frontier[:, :-1], frontier[:, 1:]], dim=2)
            parents, errors = self.rebuild(children)
            # Rounded, so that equal pairs tie in any batch and the first of them wins.
            errors = errors.round(decimals=3).masked_fill(~mask[:, 1 + step :], torch.inf)
            merges[:, step] = place = errors.argmin(dim=1)
            merged[:, step] = children[row, place]
            frontier = _merged(frontier, place, parents[row, place])
        return merges, merged[mask[:, 1:]]

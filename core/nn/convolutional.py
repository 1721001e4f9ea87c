"""Stacks of convolutions that shorten their sequence as they go. Each is a pooler:
(batch, length, width in) and a mask → (batch, `width`)."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from core.nn.batches import mask_of
from core.nn.encoders import windows
from core.nn.network import Layer
from core.nn.poolers import MaxPooler

_VDCNN_BLOCKS = {9: (1, 1, 1, 1), 17: (2, 2, 2, 2), 29: (5, 5, 2, 2)}


def k_max(x: Tensor, mask: Tensor, k: Tensor) -> tuple[Tensor, Tensor]:
    """Keep each feature's k largest values in their order, with a k for each sequence."""
    kept = mask_of(k.minimum(mask.sum(dim=1)))
    ranked = x.detach().masked_fill(~mask[:, :, None], -torch.inf).mT.contiguous()
    best = ranked.argsort(dim=2, descending=True, stable=True)[:, :, : kept.shape[1]]
    places = best.masked_fill(~kept[:, None], x.shape[1] - 1).sort(dim=2).values
    return x.gather(1, places.mT) * kept[:, :, None], kept


def strided_max(x: Tensor, mask: Tensor, stride: int) -> tuple[Tensor, Tensor]:
    x = x.masked_fill(~mask[:, :, None], -torch.inf)
    x = nn.functional.pad(x, (0, 0, 0, -x.shape[1] % stride), value=-torch.inf)
    mask = mask[:, ::stride]
    return x.unflatten(1, (-1, stride)).max(dim=2).values.masked_fill(~mask[:, :, None], 0), mask


def _flattened(x: Tensor, k: int) -> Tensor:
    """Flatten k-max pooling to (batch, k × width), with zeros after a shorter sequence."""
    return nn.functional.pad(x, (0, 0, 0, k - x.shape[1])).flatten(1)


class Dcnn(nn.Module):
    """A DCNN repeats wide convolution, folding and k-max pooling (Kalchbrenner et al. 2014).

    Each dimension of the word vectors is convolved on its own, and folding then adds
    neighbouring dimensions together.
    """

    def __init__(self, width_in: int, maps: int, layers: int, top: int) -> None:
        super().__init__()
        self.top = top
        self.filters, self.biases = nn.ParameterList(), nn.ParameterList()
        rows, maps_in = width_in, 1
        for span in (7, 5, 3)[:layers]:
            scale = 0.3 * (span * maps_in) ** -0.5
            self.filters.append(scale * torch.randn(rows, span, maps_in, maps))
            rows, maps_in = (rows + 1) // 2, maps
            self.biases.append(torch.zeros(rows * maps))
        self.width = top * rows * maps

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        lengths, layers = mask.sum(dim=1), len(self.filters)
        x = x * mask[:, :, None]
        for layer, (filters, bias) in enumerate(zip(self.filters, self.biases, strict=True), 1):
            rows, span, maps_in, _ = filters.shape
            wide = windows(nn.functional.pad(x, (0, 0, 0, span - 1)), span - 1, 0)
            mask = nn.functional.pad(mask, (span - 1, 0), value=True)
            x = torch.einsum("blsri,rsio->blro", wide.unflatten(2, (span, rows, maps_in)), filters)
            folded = nn.functional.pad(x, (0, 0, 0, rows % 2)).unflatten(2, (-1, 2)).sum(dim=3)
            k = (lengths * (layers - layer) / layers).ceil().long().clamp(min=self.top)
            x, mask = k_max((folded.flatten(2) + bias).tanh(), mask, k)
        return _flattened(x, self.top)


class NormalisedConvolution(nn.Module):
    """This convolution's batch normalisation sees only the real positions, and not the padding."""

    def __init__(self, width_in: int, width: int, span: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.span, self.stride = span, stride
        self.filters = nn.Linear(span * width_in, width, bias=False)
        self.norm = nn.BatchNorm1d(width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """Convolve `x`, which must be zero at the padding. So is the result."""
        x = windows(x, self.span // 2, self.span // 2)[:, :: self.stride]
        mask = mask[:, :: self.stride]
        responses = self.filters(x)
        real = responses[mask]
        normalised = self.norm(real.repeat(2, 1))[:1] if len(real) == 1 else self.norm(real)
        return torch.zeros_like(responses).index_put((mask,), normalised)


class CharacterConvNet(Layer):
    """This network has six convolutions, with max pooling after the first two (Zhang et al. 2015).
    It ends in a maximum over the text, where the paper's flattens 1,014 characters."""

    def __init__(self, width_in: int, filters: int) -> None:
        super().__init__(filters)
        self.pooler = MaxPooler(filters)
        self.convolutions = nn.ModuleList(
            NormalisedConvolution(filters if n else width_in, filters, span)
            for n, span in enumerate((7, 7, 3, 3, 3, 3))
        )
        self.dense = nn.Linear(filters, filters)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = x * mask[:, :, None]
        for number, convolution in enumerate(self.convolutions):
            x = convolution(x, mask).relu()
            if number < 2:
                x, mask = strided_max(x, mask, 3)
        return self.dense(self.pooler(x, mask)).relu()


class VdcnnBlock(nn.Module):
    def __init__(self, width_in: int, width: int, shortcuts: str, stride: int) -> None:
        super().__init__()
        self.stride = stride
        self.first = NormalisedConvolution(width_in, width, stride=stride)
        self.second = NormalisedConvolution(width, width)
        carry = nn.Identity() if width == width_in else nn.Linear(width_in, width, bias=False)
        self.carry = None if shortcuts == "none" else carry
        self.gate = nn.Linear(width_in, width) if shortcuts == "highway" else None

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        y = self.first(x, mask).relu()
        x, mask = x[:, :: self.stride], mask[:, :: self.stride]
        y = self.second(y, mask).relu()
        if self.carry is None:
            return y, mask
        if self.gate is None:
            return y + self.carry(x), mask
        t = (self.gate(x) - 1).sigmoid()  # It starts by carrying most of its input through.
        return t * y + (1 - t) * self.carry(x), mask


class Vdcnn(Layer):
    """A VDCNN has four levels, each half as long and twice as wide (Conneau et al. 2017)."""

    def __init__(
        self, width_in: int, filters: int, depth: int, shortcuts: str, downsampling: str, top: int
    ) -> None:
        super().__init__(8 * filters)
        self.downsampling, self.top = downsampling, top
        self.opening = NormalisedConvolution(width_in, filters)
        self.levels = nn.ModuleList()
        widths = pairwise([filters, filters, 2 * filters, 4 * filters, 8 * filters])
        for (before, width), blocks in zip(widths, _VDCNN_BLOCKS[depth], strict=True):
            stride = 2 if downsampling == "convolution" and width > before else 1
            level = [VdcnnBlock(before, width, shortcuts, stride)]
            level += [VdcnnBlock(width, width, shortcuts, 1) for _ in range(blocks - 1)]
            self.levels.append(nn.ModuleList(level))
        self.dense = nn.Linear(top * self.width, self.width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = self.opening(x * mask[:, :, None], mask)
        for number, level in enumerate(self.levels):
            if number and self.downsampling == "max":
                x, mask = strided_max(x, mask, 2)
            elif number and self.downsampling == "k-max":
                x, mask = k_max(x, mask, (mask.sum(dim=1) + 1) // 2)
            for block in level.children():
                x, mask = block(x, mask)
        x, _ = k_max(x, mask, mask.new_full((len(x),), self.top, dtype=torch.long))
        return self.dense(_flattened(x, self.top)).relu()

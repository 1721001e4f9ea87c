"""Recurrent encoders: (batch, length, width in) and a mask → (batch, length, `width`)."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from core.nn.network import Layer


class LstmVariant(nn.Module):
    """This is an LSTM with the variations that torch lacks (Greff et al. 2017)."""

    def __init__(
        self,
        width_in: int,
        hidden: int,
        *,
        peephole: bool = False,
        coupled: bool = False,
        softsign: bool = False,
    ) -> None:
        super().__init__()
        self.of_input = nn.Linear(width_in, 4 * hidden)
        self.of_state = nn.Linear(hidden, 4 * hidden, bias=False)
        self.peepholes = nn.Parameter(torch.zeros(3, hidden)) if peephole else None
        self.coupled = coupled
        self.squash = nn.functional.softsign if softsign else torch.tanh

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        h = c = x.new_zeros(len(x), self.of_state.in_features)
        p, states = self.peepholes, []
        for of_input in self.of_input(x).unbind(dim=1):
            i, f, g, o = (of_input + self.of_state(h)).chunk(4, dim=1)
            if p is not None:
                i, f = i + p[0] * c, f + p[1] * c
            f = f.sigmoid()
            c = f * c + (1 - f if self.coupled else i.sigmoid()) * self.squash(g)
            h = (o if p is None else o + p[2] * c).sigmoid() * self.squash(c)
            states.append(h)
        return torch.stack(states, dim=1), h


class StackedLstm(nn.LSTM):
    """This is torch's LSTM of several layers, batch first, but it applies their dropout itself.

    On Apple's MPS, torch's own dropout between layers gives wrong gradients. `weight_dropout` drops
    recurrent weights, the same ones for a whole batch (Merity et al. 2018).
    """

    def __init__(
        self, width_in: int, hidden: int, layers: int, dropout: float, weight_dropout: float = 0
    ) -> None:
        between_layers = dropout if layers > 1 else 0
        super().__init__(width_in, hidden, layers, batch_first=True, dropout=between_layers)
        self.weight_dropout = weight_dropout

    def forward(  # type: ignore[override]
        self, x: Tensor, memory: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        # cuDNN is right, and is faster with all the layers' weights in one block.
        if (not self.dropout or x.is_cuda) and not (self.training and self.weight_dropout):
            return super().forward(x, memory)
        h, c = memory or x.new_zeros(2, self.num_layers, len(x), self.hidden_size)
        last_h, last_c = [], []
        for n, (of_input, of_state, *biases) in enumerate(self.all_weights):
            kept = nn.functional.dropout(of_state, self.weight_dropout, self.training)
            x, layer_h, layer_c = torch.lstm(
                nn.functional.dropout(x, self.dropout, self.training) if n else x,
                (h[n : n + 1], c[n : n + 1]),
                (of_input, kept, *biases),
                has_biases=True,
                num_layers=1,
                dropout=0.0,
                train=self.training,
                bidirectional=False,
                batch_first=True,
            )
            last_h.append(layer_h)
            last_c.append(layer_c)
        return x, (torch.cat(last_h), torch.cat(last_c))


_CELLS: dict[str, Callable[[int, int], nn.Module]] = {
    "rnn": partial(nn.RNN, batch_first=True),
    "gru": partial(nn.GRU, batch_first=True),
    "lstm": partial(nn.LSTM, batch_first=True),
    "peephole": partial(LstmVariant, peephole=True),
    "coupled": partial(LstmVariant, coupled=True),
    "softsign": partial(LstmVariant, softsign=True),
}


class Recurrent(Layer):
    """A bidirectional encoder is two plain networks, since packed sequences are slow on a CPU."""

    def __init__(
        self, width_in: int, hidden: int, cell: str = "lstm", *, bidirectional: bool = True
    ) -> None:
        super().__init__(hidden * (1 + bidirectional))
        self.rightward = _CELLS[cell](width_in, hidden)
        self.leftward = _CELLS[cell](width_in, hidden) if bidirectional else None

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        from_left, _ = self.rightward(x)
        if self.leftward is None:
            return from_left
        from_right, _ = self.leftward(_reversed(x, mask))
        return torch.cat([from_left, _reversed(from_right, mask)], dim=2)


def _reversed(x: Tensor, mask: Tensor) -> Tensor:
    """Reverse each sequence, leaving its padding at the end."""
    places = torch.arange(x.shape[1], device=x.device)
    order = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)
    return x.gather(1, order[:, :, None].expand_as(x))

"""word2vec in batches of windows, for GPUs. The gradients are written out, as in the kernel."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from core.model import Context
from core.tasks.vectors.corpus import TEXT_END
from core.tasks.vectors.engines.windows import Windows

# All updates in a batch start from the same weights, so a frequent word's hundreds of them would
# overshoot. Together they may move a row no further than this many updates at a rate of one.
_LONGEST_MOVE = 2.0


class BatchedEngine:
    def __init__(self, start: np.ndarray, window: int, context: Context, *, averaged: bool) -> None:
        torch.set_num_threads(context.threads)
        self._averaged, device = averaged, context.device
        self._inputs = torch.tensor(start, device=device)
        self._outputs = torch.zeros_like(self._inputs)
        sides = torch.arange(1, window + 1, device=device)
        self._offsets = torch.cat([-sides, sides])
        self._batch = int(np.clip(len(start) // 8, 64, 1024 if device == "cpu" else 8192))

    def update(self, windows: Windows, rate: float) -> tuple[float, int]:
        device = self._inputs.device
        words, reach, noise = (torch.tensor(part, device=device).long() for part in windows)
        text = torch.cumsum(words == TEXT_END, 0)
        places = torch.arange(len(words), device=device)[:, None] + self._offsets  # (n, 2·window)
        near = places.clamp(0, len(words) - 1)
        inside = (near == places) & (self._offsets.abs() <= reach[:, None])
        inside &= (text[near] == text[:, None]) & (words[near] != TEXT_END)
        centres = torch.nonzero((words != TEXT_END) & inside.any(1))[:, 0]
        contexts, targets = words[near].clamp(min=0), torch.cat([words[:, None], noise], 1)

        # A batch takes every nth window, so that neighbouring windows learn one after another.
        batches = -(-len(centres) // self._batch)
        totals = torch.zeros(2, device=device)
        for batch in (centres[start::batches] for start in range(batches)):
            totals += self._step(contexts[batch], inside[batch].float(), targets[batch], rate)
        loss, predictions = totals.tolist()
        return loss, round(predictions)

    def _step(self, contexts: Tensor, inside: Tensor, targets: Tensor, rate: float) -> Tensor:
        h = self._inputs[contexts]  # (batch, 2·window, dimensions)
        u = self._outputs[targets]  # (batch, 1 + negatives, dimensions)
        predicts = inside
        if self._averaged:
            h = (inside / inside.sum(1, keepdim=True))[:, None, :] @ h
            predicts = inside.new_ones(len(h), 1)
        is_real = torch.arange(targets.shape[1], device=targets.device) == 0
        counts = predicts[:, :, None] * (is_real | (targets != targets[:, :1]))[:, None, :]

        scores = h @ u.mT  # (batch, predictions, 1 + negatives)
        g = rate * (is_real.float() - scores.sigmoid()) * counts
        _add_damped(self._inputs, contexts, (g @ u) * inside[:, :, None], rate * inside)
        _add_damped(self._outputs, targets, g.mT @ h, rate * counts.sum(1))
        losses = -logsigmoid(torch.where(is_real, scores, -scores)) * counts
        return torch.stack([losses.sum(), predicts.sum()])

    def vectors(self) -> np.ndarray:
        return self._inputs.cpu().numpy()


def _add_damped(matrix: Tensor, rows: Tensor, changes: Tensor, rates: Tensor) -> None:
    rows = rows.flatten()
    summed_rates = matrix.new_zeros(len(matrix)).index_add_(0, rows, rates.flatten())
    damping = (_LONGEST_MOVE / summed_rates[rows]).clamp(max=1)
    matrix.index_add_(0, rows, changes.flatten(0, 1) * damping[:, None])

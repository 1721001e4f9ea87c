"""Running an encoder in 32 bits on any device, by PyTorch."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import torch

from core.compute.cores import sharing_the_cores
from core.model import Context, Step
from core.pretrained import hub

_PIECES_AT_ONCE = {"cpu": 2048, "cuda": 32_768, "mps": 8192}


def mean_states(
    name: str, rows: Sequence[list[int]], layers: Sequence[int], context: Context
) -> np.ndarray:
    """Return (rows, layers, width) mean states."""
    torch.set_num_threads(context.threads)
    model = frozen(name, max(layers)).to(device := context.claim_device())
    lengths, done = np.array(list(map(len, rows))), 0
    vectors = np.zeros((len(rows), len(layers), model.config.hidden_size), np.float32)
    with sharing_the_cores(), torch.inference_mode():
        for numbers in _batches(lengths, _PIECES_AT_ONCE[device]):
            ids = torch.tensor([rows[n] for n in numbers], device=device)
            states = model(ids, output_hidden_states=True).hidden_states
            means = [states[layer].mean(dim=1) for layer in layers]
            vectors[numbers] = torch.stack(means, dim=1).cpu().numpy()
            done += ids.numel()
            context.report(Step(done / lengths.sum()))
    return vectors


@lru_cache(maxsize=1)
def frozen(name: str, layers: int) -> hub.Transformer:
    model = hub.load_model(name)
    model.encoder.layer = model.encoder.layer[:layers]
    return model


def _batches(lengths: np.ndarray, pieces: int) -> Iterable[np.ndarray]:
    """Yield batches of rows that all have one length, so that nothing is padded."""
    for length in np.unique(lengths):
        numbers = np.flatnonzero(lengths == length)
        yield from np.array_split(numbers, -(-len(numbers) * length // pieces))

"""Timing the output layers on this machine, as the vocabulary grows."""

import time

import numpy as np
import pandas as pd

from core.model import Context, Step
from core.tasks.vectors.engines import trees
from core.tasks.vectors.engines.hogwild import KernelEngine
from core.tasks.vectors.engines.windows import Windows, noise_table

_SIZES = (1_000, 3_000, 10_000, 30_000, 100_000)
_DIMENSIONS, _NEGATIVES = 100, 5
_SECONDS_EACH = 0.1


def time_output_layers(context: Context) -> pd.DataFrame:
    """Time skip-gram on one core, with a window of one and words drawn by Zipf's law."""
    rng, rows = np.random.default_rng(context.seed), []
    for done, size in enumerate(_SIZES, 1):
        counts = 10 * size // np.arange(1, size + 1)
        start = (rng.random((size, _DIMENSIONS), np.float32) - 0.5) / _DIMENSIONS
        layers = {
            "full softmax": trees.flat(size),
            "two-level softmax": trees.two_level(trees.by_frequency(counts)),
            "Huffman tree": trees.huffman(counts),
            "negative sampling": None,
        }
        words = rng.choice(size, 200_000, p=counts / counts.sum()).astype(np.int32)
        noise = rng.choice(noise_table(counts, 16 * size), (len(words), _NEGATIVES))
        windows = Windows(words, np.ones(len(words), np.int32), noise)
        for name, tree in layers.items():
            engine = KernelEngine(start, tree, averaged=False)
            rows.append((name, size, _microseconds(engine, windows)))
        context.report(Step(done / len(_SIZES)))
    return pd.DataFrame(rows, columns=["layer", "words", "microseconds"])


def _microseconds(engine: KernelEngine, windows: Windows) -> float:
    """Time one prediction. The first, short call compiles the kernel and is not counted."""
    for length in (4**power for power in range(1, 9)):
        started = time.perf_counter()
        engine.update(Windows(*(part[:length] for part in windows)), 0.025)
        if (seconds := time.perf_counter() - started) > _SECONDS_EACH and length > 4:
            break
    return 1e6 * seconds / (2 * (length - 1))

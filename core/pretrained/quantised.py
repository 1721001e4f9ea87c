"""Running an encoder in 8 bits on the CPU, by onnxruntime."""

import os
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from core.compute.memory import release_freed_memory
from core.pretrained import onnx_graph

# onnxruntime reports its use to its makers, unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

VERSION = 1  # Of the arithmetic. It keys the cached states, and stored models depend on it.


def mean_states(name: str, rows: Sequence[list[int]], layers: Sequence[int]) -> np.ndarray:
    """Return (rows, layers, width) mean states, on the calling thread alone."""
    session = _session(name, tuple(layers))
    means = [session.run(None, {"ids": np.array([ids], np.int64)})[0] for ids in rows]
    return np.stack(means).reshape(len(rows), len(layers), -1)


@cached(LRUCache(2), condition=threading.Condition())
def _session(name: str, layers: tuple[int, ...]) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Those that Windows collects.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    graph = onnx_graph.mean_states(name, layers, bits=8)
    release_freed_memory()
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    release_freed_memory()
    return session

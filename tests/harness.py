"""How the contract tests drive one task's models. Each task's tests have a `harness.py`."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

TEXTS = ["the apple pear", "saw", "every robin heron finch crow swan eagle wren gull hammer"]
ODD_TEXTS = ["", "zzyzx qwfp", "a", "!", "<pad>", "国際標準化", "x" * 5000]


@dataclass(frozen=True)
class Harness:
    inputs: Callable  # (folder, needs) → Inputs
    answers: Callable  # (model, data, texts) → an array with a row for each text
    has_learned: Callable  # (model, metrics) → bool
    shades: Callable | None = None  # Like `answers`, but finer, where those are only choices.
    embed: Callable | None = None
    explain: Callable | None = None
    larger: dict = field(default_factory=dict)  # What a model needs beyond SMALL, from scratch.


def as_numbers(answers):
    return np.array([zlib.crc32(repr(answer).encode()) for answer in answers])

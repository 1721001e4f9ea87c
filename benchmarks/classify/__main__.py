"""Runs the named parts of the classifiers' benchmark."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.classify import accuracy, costs, encoder, labels, real_labels
from benchmarks.measure import run_parts

PARTS: dict[str, Callable[[Path], None]] = {
    "presets": accuracy.recommended,
    "thorough": accuracy.thorough,
    "news": costs.news,
    "questions": costs.questions,
    "many": costs.many,
    "encoder": encoder.speed,
    "bits": encoder.accuracy,
    "labels": labels.main,
    "out-of-scope": real_labels.out_of_scope,
    "ratings": real_labels.ratings,
    "several": partial(real_labels.several_labels, "recommended"),
    "several-thorough": partial(real_labels.several_labels, "thorough"),
}

run_parts(PARTS)

"""Runs the named parts of the classifiers' benchmark."""

from benchmarks.classify import accuracy, costs, labels
from benchmarks.measure import run_parts

PARTS = {
    "rows": accuracy.every_row,
    "trees": accuracy.on_trees,
    "presets": accuracy.recommended,
    "thorough": accuracy.thorough,
    "costs": costs.main,
    "labels": labels.main,
}

run_parts(PARTS)

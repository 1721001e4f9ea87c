"""Runs the named parts of the labelling loop's benchmark."""

from functools import partial

from benchmarks.labelling import accuracy, waits
from benchmarks.labelling.sets import SETS
from benchmarks.measure import run_parts

PARTS = {name: partial(accuracy.of_set, name) for name in SETS}

run_parts({**PARTS, "intervals": accuracy.intervals, "waits": waits.main})

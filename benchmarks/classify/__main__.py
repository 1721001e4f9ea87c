import sys
import tempfile
from pathlib import Path

from benchmarks.classify import accuracy, costs, labels

PARTS = {
    "rows": accuracy.every_row,
    "trees": accuracy.on_trees,
    "presets": accuracy.recommended,
    "thorough": accuracy.thorough,
    "costs": costs.main,
    "labels": labels.main,
}

for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[name](Path(scratch))

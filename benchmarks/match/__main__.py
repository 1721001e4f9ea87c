import sys
import tempfile
from pathlib import Path

from benchmarks.match import labelled, review, scale, unlabelled

PARTS = {
    "labelled": labelled.main,
    "unlabelled": unlabelled.main,
    "review": review.main,
    "scale": scale.main,
}

for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[name](Path(scratch))

import sys
import tempfile
from pathlib import Path

from benchmarks.vectors import methods, word2vec

PARTS = {
    "word2vec": word2vec.main,
    "engines": word2vec.engines,
    "methods": methods.every_method,
    "scale": methods.ten_times_the_corpus,
    "shifts": methods.shifts,
}

for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[name](Path(scratch))

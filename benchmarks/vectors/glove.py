"""Our GloVe beside Stanford's program, and what the pairs that never meet would add.

GLOVE_BUILD is the `build` folder of a compiled copy of Stanford's GloVe.
"""

import gzip
import os
import subprocess
from pathlib import Path

from benchmarks.measure import DATA, print_header, print_row, train

_TESTS = ("analogy", "wordsim353", "simlex999")
# The settings of Stanford's demo, at our width and on one thread.
_STANFORD = """
"$GLOVE_BUILD/vocab_count" -min-count 5 < corpus.txt > vocabulary.txt
"$GLOVE_BUILD/cooccur" -vocab-file vocabulary.txt -window-size 15 < corpus.txt > pairs.bin
"$GLOVE_BUILD/shuffle" < pairs.bin > shuffled.bin
"$GLOVE_BUILD/glove" -input-file shuffled.bin -vocab-file vocabulary.txt -save-file stanford \\
    -vector-size 100 -x-max 10 -iter 15 -threads 1
"""


def main(scratch: Path) -> None:
    corpus = scratch / "corpus.txt"
    corpus.write_bytes(gzip.decompress((DATA / "vectors/dictionaries/corpus.txt.gz").read_bytes()))

    def row(title: str, file: Path, key: str, **values: object) -> None:
        _, manifest = train(scratch / title, "vectors", file, "--model", key, threads=1, **values)
        print_row(title, *(100 * manifest["metrics"][key][test] for test in _TESTS))

    print_header("GloVe", "Analogies", "WordSim-353", "SimLex-999")
    row("Ours", corpus, "glove")
    row("Ours, with unseen_weight=0.05", corpus, "glove", unseen_weight=0.05)
    if "GLOVE_BUILD" in os.environ:
        subprocess.run(["sh", "-ec", _STANFORD], cwd=scratch, check=True, capture_output=True)
        row("Stanford's program", scratch / "stanford.txt", "imported")

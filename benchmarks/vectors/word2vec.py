"""Our word2vec beside gensim's fastest mode, at gensim's defaults and scored by gensim."""

import gzip
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import core
from benchmarks.measure import DATA, RUNS, measure, print_header, print_row, train

DEFAULTS = {"dimensions": 100, "window": 5, "negatives": 5, "min_count": 5, "epochs": 5}
PART_LINES = 80_000

GENSIM = """
import sys, time
from gensim.models import Word2Vec
corpus, out, model, threads, seed = sys.argv[1:]
w2v = Word2Vec(sg=model == "skipgram", workers=int(threads), seed=int(seed))
w2v.build_vocab(corpus_file=corpus)
started = time.perf_counter()
w2v.train(corpus_file=corpus, total_words=w2v.corpus_total_words, epochs=w2v.epochs)
print(time.perf_counter() - started)
w2v.wv.save_word2vec_format(out, binary=True)
"""
COLUMNS = ("Command, s", "Training, s", "Peak MB", "Analogies", "WordSim-353", "SimLex-999")


def scores(file: Path) -> list[float]:
    vectors = KeyedVectors.load_word2vec_format(file, binary=True)
    analogies = vectors.evaluate_word_analogies(datapath("questions-words.txt"), 15_000)[0]
    sets = ("wordsim353.tsv", "simlex999.txt")
    return [100 * analogies, *(100 * vectors.evaluate_word_pairs(datapath(s))[1][0] for s in sets)]


def ours(corpus: Path, model: str, **values: object) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        run, file = Path(folder) / "run", Path(folder) / "vectors.bin"
        values = DEFAULTS | {"device": "cpu"} | values
        cost, manifest = train(run, "vectors", corpus, "--model", model, **values)
        core.open_run(run).export(file)
        return [cost.seconds, manifest["timings"][model], cost.megabytes, *scores(file)]


def gensim(corpus: Path, model: str, threads: int, seed: int) -> list[float]:
    file = corpus.with_name("gensim.bin")
    cost = measure([sys.executable, "-c", GENSIM, corpus, file, model, threads, seed])
    return [cost.seconds, float(cost.output), cost.megabytes, *scores(file)]


def _corpus_and_part(scratch: Path) -> tuple[Path, Path]:
    corpus, part = scratch / "corpus.txt", scratch / "part.txt"
    text = gzip.decompress((DATA / "vectors/dictionaries/corpus.txt.gz").read_bytes())
    corpus.write_bytes(text)
    part.write_bytes(b"\n".join(text.split(b"\n")[:PART_LINES]))
    ours(part, "cbow", epochs=1)  # Warms numba's cache.
    return corpus, part


def main(scratch: Path) -> None:
    corpus, _ = _corpus_and_part(scratch)
    print_header("Model", "By", *COLUMNS)
    for model in ("skipgram", "cbow"):
        rows: dict[str, list[list[float]]] = defaultdict(list)
        for seed in RUNS:
            rows["Wordbench"].append(ours(corpus, model, threads=2, seed=seed))
            if model == "skipgram":
                rows["On one thread"].append(ours(corpus, model, threads=1, seed=seed))
            rows["gensim"].append(gensim(corpus, model, 2, seed))
        for by, own in rows.items():
            print_row(model, by, *np.median(own, axis=0))
            print(f"Training took {', '.join(f'{row[1]:.1f}' for row in own)} s.", file=sys.stderr)


def engines(scratch: Path) -> None:
    _, part = _corpus_and_part(scratch)
    print(f"\nThe first {PART_LINES:,} lines ({len(part.read_bytes().split()):,} words):")
    print_header("Model", "Engine", *COLUMNS)
    for model in ("skipgram", "cbow"):
        print_row(model, "kernel", *ours(part, model, engine="kernel", threads=2))
        print_row(model, "torch", *ours(part, model, engine="torch", threads=2, device="auto"))

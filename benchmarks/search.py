"""`python -m benchmarks.search [rankers] [reranker] [scale] [answers]`"""

import json
import random
import sys
from collections import defaultdict
from pathlib import Path

import ir_measures
import numpy as np
import pandas as pd
from ir_measures import nDCG

import core
from benchmarks.measure import (
    DATA,
    RUNS,
    WORDBENCH,
    measure,
    print_header,
    print_row,
    run_parts,
    train,
)

_RANKERS = """bm25 tfidf query-likelihood lsa encoder two-tower hybrid ltr-pointwise ltr-pairwise
    ltr-listwise""".split()
_PASSAGES = 100_000

OURS = """
import json, sys, time, core
from core.tasks.search.hits import best_passages
run, queries = core.open_run(sys.argv[1]), [json.loads(line)["text"] for line in open(sys.argv[2])]
run.ask("loads the index")
results = run._open().results()
ranker, collection = results.model, results.collection
def seconds(answer, query):
    started = time.perf_counter()
    answer(query)
    return time.perf_counter() - started
ways = lambda query: best_passages(ranker.score(query), collection, 10), run.ask
print(json.dumps([[seconds(way, query) for query in queries] for way in ways]))
"""
BM25S = """
import json, sys, time, bm25s, Stemmer
texts, queries = ([json.loads(line)["text"] for line in open(path)] for path in sys.argv[1:])
split = lambda texts: bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False)
index = bm25s.BM25()
index.index(split(texts), show_progress=False)
seconds = []
for query in queries:
    started = time.perf_counter()
    index.retrieve(split([query]), k=10, show_progress=False)
    seconds.append(time.perf_counter() - started)
print(json.dumps(seconds))
"""


def rankers(scratch: Path, keys: list[str] = _RANKERS) -> None:
    """Score each ranker, and check it by ir-measures on the export and the data set's qrels."""
    print_header(
        "Data", "Ranker", "nDCG@10", "Outside", "MAP", "MRR", "Recall@100", "Ungraded", "Seconds"
    )
    for name, more in (("cranfield", []), ("cacm", ["pagerank"])):
        folder, run = DATA / "retrieval" / name, scratch / name
        _, manifest = train(run, "search", folder, *(f"--model={key}" for key in keys + more))
        qrels = pd.read_csv(folder / "qrels.tsv", sep="\t", dtype="str")
        qrels = qrels.set_axis(["query_id", "doc_id", "grade"], axis=1)
        qrels["relevance"] = qrels["grade"].astype(int)
        for key, metrics in manifest["metrics"].items():
            core.open_run(run).export(scratch / "run.trec", model=key)
            hits = ir_measures.read_trec_run(str(scratch / "run.trec"))
            outside = ir_measures.calc_aggregate([nDCG @ 10], qrels, hits)[nDCG @ 10]
            first, *others = list(metrics.values())[:4]
            ungraded = metrics.get("binary_ndcg_at_10", first)
            scores = (f"{score:.3f}" for score in (first, outside, *others, ungraded))
            print_row(name, f"`{key}`", *scores, manifest["timings"][key])
            if (weights := run / key / "weights.parquet").exists() and key == keys[-1]:
                best = pd.read_parquet(weights).sort_values("alone").iloc[-1]
                print_row(name, f"Its best feature: {best['feature']}", f"{best['alone']:.3f}")


def reranker(scratch: Path) -> None:
    rankers(scratch, ["cross-encoder"])


def scale(scratch: Path) -> None:
    """Time BM25 beside bm25s, on passages that are each four random news items."""
    items = pd.read_csv(DATA / "classification/ag-news-7600/all.csv")["text"].tolist()
    rng, corpus, asked = random.Random(0), scratch / "passages.jsonl", scratch / "asked.jsonl"
    queries = [" ".join(item.split()[:8]) for item in rng.sample(items, 200)]
    texts = [" ".join(rng.sample(items, 4)) for _ in range(_PASSAGES)]
    for path, lines in ((corpus, texts), (asked, queries)):
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in lines))

    rows = defaultdict(list)
    for number in RUNS:
        cost, _ = train(run := scratch / str(number), "search", corpus, "--model", "bm25")
        ranked, shown = json.loads(measure([sys.executable, "-c", OURS, run, asked]).output)
        peer = measure([sys.executable, "-c", BM25S, corpus, asked])
        for name, whole, each in (
            ("Wordbench, the ranking", cost, ranked),
            ("Wordbench, with snippets", cost, shown),
            ("bm25s", peer, json.loads(peer.output)),
        ):
            rows[name].append((whole.seconds, whole.megabytes, *1000 * np.quantile(each, [0.5, 1])))
    print_header("By", "Seconds to index", "Peak MB", "Median query, ms", "Slowest, ms")
    for name, own in rows.items():
        print_row(name, *np.median(own, axis=0))


def answers(scratch: Path) -> None:
    file = DATA / "reading/xquad-en/test.json"
    train(scratch / "run", "search", file)
    print_header("The passage is", "Exact match", "F1", "Seconds")
    for name, flags in (("given", []), ("searched for", ["--run", str(scratch / "run")])):
        cost = measure([*WORDBENCH, "score-answers", file, *flags])
        print_row(name, *(100 * float(score) for score in cost.output.split()[1::2]), cost.seconds)


if __name__ == "__main__":
    run_parts({"rankers": rankers, "reranker": reranker, "scale": scale, "answers": answers})

"""The topic models on AG News beside gensim's LDA, which is given the same counts."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from sklearn.metrics import normalized_mutual_info_score

import core
from benchmarks.measure import DATA, print_header, print_row, run_parts, train
from core.tasks.contract import Inputs
from core.tasks.topics.data import read_data
from core.tasks.topics.metrics import coherence, diversity, spread, top_terms, topic_sizes
from core.tasks.topics.options import TopicSettings


def models(scratch: Path) -> None:
    file = DATA / "classification/ag-news-7600/all.csv"
    labels = pd.read_csv(file)["label"]

    def print_scores(name: str, shares: np.ndarray, scores: list[float], seconds: float) -> None:
        largest = shares.argmax(axis=1)
        purity = pd.crosstab(largest, labels).max(axis=1).sum() / len(labels)
        agreement = normalized_mutual_info_score(labels, largest), purity
        print_row(shares.shape[1], name, *(f"{n:.3f}" for n in (*scores, *agreement)), seconds)

    print_header("Topics", "Model", "Coherence", "Diversity", "Spread", "NMI", "Purity", "Seconds")
    counts = read_data(Inputs((file,)), TopicSettings()).term_counts
    for number, values in enumerate(({"topics": 4}, {})):
        _, manifest = train(run := scratch / str(number), "topics", file, **values)
        for key, metrics in manifest["metrics"].items():
            core.open_run(run).export(scratch / "shares.parquet", model=key, format="shares")
            shares = pd.read_parquet(scratch / "shares.parquet").filter(like="topic_").fillna(0)
            print_scores(
                f"`{key}`", shares.to_numpy(), [*metrics.values()][:3], manifest["timings"][key]
            )
        corpus, started = list(Sparse2Corpus(counts.T.tocsc())), time.perf_counter()
        theirs = LdaModel(corpus, shares.shape[1], passes=10, random_state=0, eval_every=None)
        seconds, top = time.perf_counter() - started, top_terms(theirs.get_topics())
        inferred = theirs.inference(corpus)[0]
        scores = [coherence(top, counts).mean(), diversity(top), spread(topic_sizes(inferred))]
        print_scores("gensim's LDA, 10 passes", inferred, scores, seconds)


if __name__ == "__main__":
    run_parts({"models": models})

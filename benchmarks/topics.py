"""The topic models on AG News beside gensim's LDA, and clusters by meaning on other shapes."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from sklearn.metrics import normalized_mutual_info_score

import core
from benchmarks.measure import DATA, print_header, print_row, run_parts, train
from core.runs.run import StoredRun
from core.samples.catalogue import SAMPLES
from core.tasks.contract import Inputs
from core.tasks.topics.data import read_data
from core.tasks.topics.metrics import (
    coherence,
    diversity,
    largest_topics,
    spread,
    top_terms,
    topic_sizes,
)
from core.tasks.topics.options import TopicSettings
from core.tasks.topics.results import TopicResults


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
    by_words = ["--model=lda", "--model=plsa", "--model=lsa"]
    for number, values in enumerate(({"topics": 4}, {})):
        _, manifest = train(run := scratch / str(number), "topics", file, *by_words, **values)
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


def _labelled_sets() -> Iterator[tuple[str, pd.DataFrame]]:
    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(DATA / f"classification/{name}.csv", keep_default_na=False)

    def lopsided(table: pd.DataFrame, sizes: list[int]) -> pd.DataFrame:
        labels = np.random.default_rng(1).permutation(table["label"].unique())
        pairs = zip(labels, sizes, strict=False)
        return pd.concat(table[table["label"] == label].head(size) for label, size in pairs)

    yield "`ag-news-7600`", (news := read("ag-news-7600/all"))
    yield "the same, lopsided", lopsided(news, [1200, 400, 150, 75])
    yield "`clinc150`, test", (clinc := read("clinc150/test"))[clinc["label"] != "oos"]
    yield "its training, lopsided", lopsided(read("clinc150/train"), [100, 100, 50, 30, 20, 10, 10])
    yield "`trec`", read("trec/train")
    tickets = pd.read_csv(SAMPLES["ticket-topics"].fetch().files[0])
    yield "Support tickets", tickets.rename(columns={"team": "label"})
    english, german = (
        pd.Series((DATA / f"translation/multi30k/train.{code}").read_text("utf-8").splitlines())
        for code in ("en", "de")
    )
    subjects = english.str.findall(r"\b(dog|bicycle|guitar|soccer|horse|cook|boat)")
    captions = pd.DataFrame({"text": german, "label": subjects.str[0]})[subjects.map(len) == 1]
    yield "`multi30k`, German", captions.sample(min(len(captions), 1500), random_state=0)


def meaning(scratch: Path) -> None:
    """Ask for as many topics as there are labels. Outliers count as a group of their own, and
    then as members of their nearest topic."""
    print_header(
        "Data", "Texts", "Topics", "`lda`", "`clusters`", "All assigned", "Left out", "Best"
    )
    for number, (name, table) in enumerate(_labelled_sets()):
        table[["text"]].to_csv(file := scratch / f"{number}.csv", index=False)
        count = table["label"].nunique()
        _, manifest = train(run := scratch / f"meaning-{number}", "topics", file, topics=count)
        lda, clusters = (StoredRun(run).results_as(TopicResults, k) for k in ("lda", "clusters"))
        found = [largest_topics(results.passage_shares()[0]) for results in (lda, clusters)]
        assigned, model = found[1].copy(), clusters.model
        model.options = type(model.options).parse({"outliers": False})
        if len(rows := clusters.outliers()):
            texts = [clusters.collection.texts[row] for row in rows]
            assigned[rows] = model.infer(texts).shares.argmax(axis=1)
        scores = (normalized_mutual_info_score(table["label"], own) for own in (*found, assigned))
        left_out, best = f"{clusters.outlier_share():.1%}", f"`{manifest['best']}`"
        print_row(name, f"{len(table):,}", count, *(f"{n:.3f}" for n in scores), left_out, best)


if __name__ == "__main__":
    run_parts({"models": models, "meaning": meaning})

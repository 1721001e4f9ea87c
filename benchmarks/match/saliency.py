"""Does deleting the words that `nemo` calls salient move its score more than deleting others?"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import logit

from benchmarks.measure import print_header, print_row
from core.runs.run import StoredRun
from core.tasks.match.model import PairExplainer, WeightedWords
from core.tasks.match.records.tables import SIDES, Tables
from core.tasks.match.results import MatchResults

DELETED, DRAWS = 3, 5


def print_deletions(run: Path) -> None:
    results = StoredRun(run).results_as(MatchResults, "nemo")
    model, tables = results.model, results.tables
    assert isinstance(model, PairExplainer)
    # No two pairs share a record, so that all can lose their words at once.
    test = results.test_pairs.sort_values("label", ascending=False, kind="stable")
    pairs = test.drop_duplicates("left").drop_duplicates("right")[list(SIDES)].to_numpy()
    words = [model.explain(tables, *pair) for pair in pairs]
    saliency = [np.array([weight for side in pair for _, weight in side]) for pair in words]

    def scores_without(places: list[np.ndarray]) -> np.ndarray:
        return np.asarray(model.score(_without(tables, pairs, words, places), pairs))

    rng, before = np.random.default_rng(0), scores_without([np.arange(0)] * len(pairs))
    deletions = {
        "The most salient": [[np.argsort(-weights)[:DELETED] for weights in saliency]],
        "At random": [[rng.permutation(len(w))[:DELETED] for w in saliency] for _ in range(DRAWS)],
    }
    print_header(f"Words deleted from {len(pairs)} test pairs", "Score moves by", "Log odds by")
    for title, draws in deletions.items():
        after = np.array([scores_without(places) for places in draws])
        moves = np.abs(after - before).mean(), np.abs(logit(after) - logit(before)).mean()
        print_row(title, *(f"{move:.3f}" for move in moves))


def _without(
    tables: Tables, pairs: np.ndarray, words: list[list[WeightedWords]], places: list[np.ndarray]
) -> Tables:
    """Delete words, whose places count through the left headline and on through the right one."""
    sides = []
    for side, records in enumerate((tables.left, tables.right)):
        fields = records.fields.assign(description=records.details)
        for row, both, deleted in zip(pairs[:, side], words, places, strict=True):
            numbered = enumerate(both[side], start=side * len(both[0]))
            fields.loc[row, "title"] = " ".join(w for n, (w, _) in numbered if n not in deleted)
            fields.loc[row, fields.columns.intersection(["brand", "code"])] = ""
        sides.append(replace(records, fields=fields))
    return Tables(sides[0], sides[1])

"""Decisions on pairs of rows, turned into what a user reads."""

import numpy as np
import pandas as pd

from core.match.model import Scorer
from core.match.records import Tables
from core.match.resolver import Rivals, decide


def score_pairs(model: Scorer, tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """A record without text matches nothing, whatever the model makes of it."""
    has_text = [np.array(list(map(bool, side.texts))) for side in (tables.left, tables.right)]
    if tables.is_single:
        pairs = np.sort(pairs, axis=1)
    return np.asarray(
        model.score(tables, pairs) * has_text[0][pairs[:, 0]] * has_text[1][pairs[:, 1]]
    )


def match_tables(model: Scorer, tables: Tables, candidates: np.ndarray) -> pd.DataFrame:
    scores = score_pairs(model, tables, candidates)
    rivals = Rivals.among(tables, candidates, scores)
    return decide(candidates, scores, rivals, model.threshold, best_only=model.best_only)


def match_pairs(
    model: Scorer, tables: Tables, pairs: np.ndarray, whole_tables: pd.DataFrame
) -> pd.DataFrame:
    """A pair gets the decision that it would get in the whole tables, whatever it is asked with."""
    candidates = whole_tables[["left", "right"]].to_numpy()
    rivals = Rivals.among(tables, candidates, whole_tables["score"].to_numpy())
    scores = score_pairs(model, tables, pairs)
    return decide(pairs, scores, rivals, model.threshold, best_only=model.best_only)


def worth_listing(decisions: pd.DataFrame) -> pd.DataFrame:
    """Matches, doubtful pairs and each left record's best candidate, the surest first."""
    ranked = decisions.sort_values(["is_match", "score"], ascending=False, kind="stable")
    return ranked[
        (ranked["is_match"] | ranked["needs_review"]).astype(bool) | ~ranked["left"].duplicated()
    ]


def piles(decisions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    listed = worth_listing(decisions)
    is_match, is_doubtful = listed["is_match"] == 1, listed["needs_review"] == 1
    return {
        "Matched": listed[is_match & ~is_doubtful],
        "To review": listed[is_doubtful],
        "No match": listed[~is_match & ~is_doubtful],
    }


def with_ids(decisions: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    ids = {
        "left_id": tables.left.ids[decisions["left"]],
        "right_id": tables.right.ids[decisions["right"]],
    }
    verdicts = decisions[["score", "is_match", "needs_review"]].reset_index(drop=True)
    return pd.concat([pd.DataFrame(ids, dtype="str"), verdicts.round(4)], axis=1)


def with_titles(decisions: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    return with_ids(decisions, tables).assign(
        left_title=tables.left.fields["title"].to_numpy()[decisions["left"]],
        right_title=tables.right.fields["title"].to_numpy()[decisions["right"]],
    )


def with_records(decisions: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    parts = [with_ids(decisions, tables)]
    for side, records in (("left", tables.left), ("right", tables.right)):
        original = records.original
        if "id" in original and original["id"].equals(records.fields["id"]):
            original = original.drop(columns="id")
        rows = original.iloc[decisions[side]].reset_index(drop=True)
        parts.append(rows.rename(columns={"id": "id_original"}).add_prefix(f"{side}_"))
    return pd.concat(parts, axis=1)

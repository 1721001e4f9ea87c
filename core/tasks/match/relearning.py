"""The files from which a run is trained again, to learn from its decisions."""

import pandas as pd

from core.tasks.match.outcome import Outcome


def stored_inputs(outcome: Outcome, test_name: str) -> dict[str, list[tuple[str, bytes]]]:
    """By role, the run's tables under the names that the user gave them, and its test pairs.
    Its labels and decisions are in its journal."""
    tables, test = outcome.tables, outcome.trained.table("test")
    files = [(records.name, records.original.to_parquet()) for records in tables.sides.values()]
    ids = {"left_id": tables.left.ids[test["left"]], "right_id": tables.right.ids[test["right"]]}
    pairs = pd.DataFrame(ids).assign(label=test["label"]).to_parquet()
    return {"files": files, "test": [(test_name, pairs)] if len(test) else []}

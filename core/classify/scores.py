"""Scores from a table of predictions, with the columns `label` and `predicted`."""

import pandas as pd


def metrics(predictions: pd.DataFrame) -> dict[str, float]:
    if predictions.empty:
        return {}
    accuracy = (predictions["label"] == predictions["predicted"]).mean()
    return {"accuracy": float(accuracy), "macro_f1": float(by_class(predictions)["f1"].mean())}


def confusion(predictions: pd.DataFrame) -> pd.DataFrame:
    """True labels down the side and predicted ones across, the commonest first."""
    labels = [*predictions["label"].value_counts().index, *predictions["predicted"].unique()]
    order = list(dict.fromkeys(labels))
    counts = pd.crosstab(predictions["label"], predictions["predicted"])
    return counts.reindex(index=order, columns=order, fill_value=0)


def by_class(predictions: pd.DataFrame) -> pd.DataFrame:
    matrix = confusion(predictions)
    counts = matrix.to_numpy()
    right, actual, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    return pd.DataFrame(
        {
            "label": matrix.index,
            "texts": actual,
            "precision": right / predicted.clip(min=1),
            "recall": right / actual.clip(min=1),
            "f1": 2 * right / (actual + predicted),
        }
    )


def mistakes(predictions: pd.DataFrame) -> pd.DataFrame:
    """The most confident first, which is where wrong labels gather."""
    wrong = predictions[predictions["label"] != predictions["predicted"]]
    return wrong.sort_values("confidence", ascending=False)

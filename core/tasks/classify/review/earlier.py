"""What a run takes from the one that it continues: its split, labels and predictions."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, Self

import pandas as pd
from pydantic import JsonValue

from core.data.journal import Entry
from core.tasks.classify.review.corrections import text_key
from core.tasks.classify.settings import ClassifySettings

_DECIDE_THE_SPLIT = {"seed", "valid_share", "folds", "group_column", "date_column"}


class EarlierRun(Entry, frozen=True):
    kind: Literal["earlier run"] = "earlier run"
    model: str  # Its best.
    split: dict[str, JsonValue] | None  # The settings that decided it, unless a file did.
    texts: dict[str, list[str] | list[int]]  # `key`, `fold`, `label`, `original` and `predicted`

    @classmethod
    def of(
        cls, model: str, rows: pd.DataFrame, held_out: pd.DataFrame, settings: ClassifySettings
    ) -> Self:
        predicted = held_out["predicted"].reindex(rows.index, fill_value="")
        texts = {"key": list(map(text_key, rows["text"]))}
        texts |= {name: rows[name].tolist() for name in ("fold", "label", "original")}
        has_validation_file = (rows["source_row"] < 0).any()
        split = None if has_validation_file else settings.model_dump(include=_DECIDE_THE_SPLIT)
        return cls(model=model, split=split, texts={**texts, "predicted": predicted.tolist()})

    def rekeyed(self, new_keys: Mapping[str, str]) -> Self:
        keys = [new_keys.get(str(key), key) for key in self.texts["key"]]
        return self.model_copy(update={"texts": self.texts | {"key": keys}})

    def folds(self, keys: Sequence[str], settings: ClassifySettings) -> pd.Series | None:
        """Return each text's earlier fold (NaN if it is new), unless the split is another now."""
        if self.split != settings.model_dump(include=_DECIDE_THE_SPLIT):
            return None
        folds = pd.DataFrame(self.texts).drop_duplicates(["key", "fold"])
        folds = folds.drop_duplicates("key", keep=False)
        return folds.set_index("key")["fold"].reindex(list(keys)).reset_index(drop=True)

    def class_names(self, keys: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
        """Return what has become of each class that was renamed or merged, going by its texts."""
        now = pd.DataFrame({"key": keys, "now": labels}).drop_duplicates("key")
        now = pd.DataFrame(self.texts).merge(now)
        gone = now[~now["label"].isin(set(labels)) & (now["label"] == now["original"])]
        commonest = gone.value_counts(["label", "now"]).reset_index().drop_duplicates("label")
        return dict(zip(commonest["label"], commonest["now"], strict=True))

    def originals(self, keys: Collection[str]) -> dict[str, set[str]]:
        """Return the labels that each of these texts had before anyone corrected it."""
        found = pd.DataFrame(self.texts).loc[lambda t: t["key"].isin(keys)]
        return {str(key): set(labels) for key, labels in found.groupby("key")["original"]}

    def answers(self, held_out: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
        """Return how its best model did on the held-out `row`, `key` and `label` that it shares."""
        scored = pd.DataFrame(self.texts).loc[lambda texts: texts["predicted"] != ""]
        both = _numbered(held_out).merge(_numbered(scored), on=["key", "n"], suffixes=("", "_then"))
        answers = {
            "was_right": both["predicted"] == both["label_then"],
            "is_right": both["predicted"].replace(names) == both["label"],
        }
        return both[["row"]].assign(model=self.model, **answers)


def _numbered(rows: pd.DataFrame) -> pd.DataFrame:
    """Number the repeats of each key, so that each meets the same repeat in the other run."""
    return rows.assign(n=rows.groupby("key").cumcount())


def comparison(answers: pd.DataFrame, held_out: int) -> str:
    """Return a sentence or two on how the earlier run did on the texts that both held out."""
    share = "All" if len(answers) == held_out else f"{len(answers):,} of the"
    then, now = answers["was_right"].mean(), answers["is_right"].mean()
    said = (
        f"{share} {held_out:,} held-out texts were held out in the earlier run too, where "
        f"{answers['model'].iloc[0]} was right on {then:.1%} of them."
    )
    if then == now:
        return said
    return f"{said} By this run's labels the same answers score {now:.1%}: the figure to beat."

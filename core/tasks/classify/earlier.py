"""What a run takes from the one that it carries on from: its split, labels and answers."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from core.data.journal import Journal
from core.tasks.classify.corrections import text_key
from core.tasks.classify.settings import ClassifySettings
from core.tasks.contract import Trained

_KIND = "earlier run"
_DECIDE_THE_SPLIT = {"seed", "valid_share", "folds", "group_column", "date_column"}


def handed_on(trained: Trained, settings: ClassifySettings) -> dict[str, Any]:
    """Return the journal entry from which a later run reads its `EarlierRun`."""
    rows = trained.table("rows")
    predicted = trained.table("validation").set_index("row")["predicted"]
    texts = {
        "key": map(text_key, rows["text"]),
        "fold": rows["fold"].tolist(),
        "label": rows["label"],
        "original": rows.get("original", rows["uncorrected"]),
        "predicted": predicted.reindex(rows.index, fill_value=""),
    }
    has_validation_file = bool((rows["source_row"] < 0).any())
    return {
        "kind": _KIND,
        "model": trained.spec.key,
        "split": None if has_validation_file else settings.model_dump(include=_DECIDE_THE_SPLIT),
        "texts": {name: list(values) for name, values in texts.items()},
    }


@dataclass(frozen=True)
class EarlierRun:
    model: str  # Its best.
    split: dict[str, Any] | None  # The settings that decided it.
    texts: pd.DataFrame  # A row for each of its rows. `predicted` is empty if it was not scored.

    @classmethod
    def in_journals(cls, journals: Iterable[Journal]) -> Self | None:
        entries = [e for journal in journals for e in journal.entries() if e.get("kind") == _KIND]
        if not entries:
            return None
        return cls(entries[-1]["model"], entries[-1]["split"], pd.DataFrame(entries[-1]["texts"]))

    def rekeyed(self, new_keys: Mapping[str, str]) -> Self:
        keys = [new_keys.get(key, key) for key in self.texts["key"]]
        return replace(self, texts=self.texts.assign(key=keys))

    def folds(self, keys: Sequence[str], settings: ClassifySettings) -> pd.Series | None:
        """Return each text's fold then, NaN if it is new; or None if another split is asked for."""
        if self.split != settings.model_dump(include=_DECIDE_THE_SPLIT):
            return None
        folds = self.texts.drop_duplicates(["key", "fold"]).drop_duplicates("key", keep=False)
        return folds.set_index("key")["fold"].reindex(list(keys)).reset_index(drop=True)

    def class_names(self, keys: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
        """Return what has become of each class that was renamed or merged, going by its texts."""
        now = self.texts.merge(pd.DataFrame({"key": keys, "now": labels}).drop_duplicates("key"))
        gone = now[~now["label"].isin(set(labels)) & (now["label"] == now["original"])]
        commonest = gone.value_counts(["label", "now"]).reset_index().drop_duplicates("label")
        return dict(zip(commonest["label"], commonest["now"], strict=True))

    def originals(self, keys: Collection[str]) -> dict[str, set[str]]:
        """Return the labels that each of these texts had before anyone corrected it."""
        found = self.texts[self.texts["key"].isin(keys)].groupby("key")["original"]
        return {str(key): set(labels) for key, labels in found}

    def answers(self, held_out: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
        """Return how its best model did on the held-out `row`, `key` and `label` that it shares."""
        scored = self.texts[self.texts["predicted"] != ""]
        both = _numbered(held_out).merge(_numbered(scored), on=["key", "n"], suffixes=("", "_then"))
        answers = {
            "was_right": both["predicted"] == both["label_then"],
            "is_right": both["predicted"].replace(names) == both["label"],
        }
        return both[["row"]].assign(model=self.model, **answers)


def _numbered(rows: pd.DataFrame) -> pd.DataFrame:
    """Repeats share a key, so each is paired with the same repeat in the other run."""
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

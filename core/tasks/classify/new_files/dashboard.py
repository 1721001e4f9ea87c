"""A labelled file beside the training file: its classes' shares, what is new, and what to check."""

from collections import Counter
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.data.columns import guess_text_column
from core.errors import InputError
from core.files.applied import Applied
from core.files.dates import read_dates
from core.files.report import write_report
from core.files.sections import Section
from core.tasks.classify.label_sets import indicators, labels_in
from core.tasks.classify.new_files.quantification import Quantifier
from core.tasks.classify.predictions import SURE, Predictions

_PERIODS = {"D": 31, "W": 200, "M": 1500, "Y": np.inf}  # Each serves for up to so many days.
_FEWEST_IN_A_PERIOD = 20  # Texts, on average.
_LONGEST_DATE, _MOST_TO_CHECK = 40, 200
HOW_CORRECTED = (
    "A model's errors favour some classes, so each share is corrected by the errors that it made "
    "on held-out texts. The range allows for chance in both, and assumes that texts of a class are "
    "written as before."
)


class Dashboard:
    def __init__(
        self,
        applied: Applied,
        trained_on: pd.Series,
        held_out: Predictions,
        text_column: str | None,
        date_column: str | None,
    ) -> None:
        """Take a classifier's result, the labels that it learnt from, and its held-out answers."""
        assert applied.table is not None
        self.table, self._date_column = applied.table, date_column
        column = self.table.find(text_column or "") or guess_text_column(self.table)
        rows = applied.added.assign(text=self.table.frame[column])
        self.rows = rows[(rows["text"] != "") | (rows["predicted"] != "")]
        self._are_sets = are_sets = held_out.are_sets
        sizes = Counter(
            label for cell in trained_on for label in (labels_in(cell) if are_sets else [cell])
        )
        cells = filter(None, self.rows["predicted"].unique())
        given = [label for cell in cells for label in (labels_in(cell) if are_sets else [cell])]
        self.labels = list(dict.fromkeys([*dict(sizes.most_common()), *held_out.labels, *given]))
        self._before = np.array([sizes[label] for label in self.labels]) / max(len(trained_on), 1)
        self._trained_on = len(trained_on)
        masks = (self._mask(held_out.rows[column]) for column in ("label", "predicted"))
        self._quantifier = Quantifier(*masks, are_sets=are_sets)

    def _mask(self, cells: pd.Series) -> np.ndarray:
        return indicators(cells.tolist(), self.labels, are_sets=self._are_sets)

    @property
    def unlabelled(self) -> pd.DataFrame:
        return self.rows[self.rows["confidence"].isna()]

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each class has its share `in_training`, as `counted` here, and `corrected`, which lies
        from `low` to `high`. `has_changed` says whether chance cannot explain the difference."""
        counted = self._mask(self.rows["predicted"]).sum(axis=0) / max(len(self.rows), 1)
        corrected, before = self._quantifier.shares(counted), self._before
        low, high = self._quantifier.interval(counted, len(self.rows))
        # Many classes are compared at once, so the usual two deviations would cry wolf.
        variance = ((high - low) / 4) ** 2 + before * (1 - before) * (1 / max(self._trained_on, 1))
        floor = before * (1 - before) / max(len(self.rows), 1)
        deviation = np.sqrt(np.maximum(variance, floor))
        has_changed = abs(corrected - before) > ndtri(1 - 0.025 / len(before)) * deviation
        return pd.DataFrame({"label": self.labels, "in_training": before}).assign(
            counted=counted,
            corrected=corrected,
            low=np.minimum(low, corrected),
            high=np.maximum(high, corrected),
            has_changed=has_changed,
        )

    def largest_change(self) -> str:
        if (changed := self.shares[self.shares["has_changed"]]).empty:
            return ""
        most = changed.iloc[int((changed["corrected"] - changed["in_training"]).abs().argmax())]
        return (
            f"The share of “{most['label']}” has changed most: from {most['in_training']:.1%} in "
            f"training to about {most['corrected']:.1%}, after correcting for the model's errors."
        )

    def over_time(self) -> pd.DataFrame | None:
        """Return each period's `texts` and then its corrected shares, if the file has dates.
        Dates that could be read in two ways are refused."""
        if (dates := self._dates()) is None or dates.nunique() < 2:
            return None
        days = (dates.max() - dates.min()).days
        choices = (dates.dt.to_period(unit) for unit, most in _PERIODS.items() if days <= most)
        possible = [periods for periods in choices if periods.nunique() > 1]
        full = (p for p in possible if p.count() >= _FEWEST_IN_A_PERIOD * p.nunique())
        if (periods := next(full, next(reversed(possible), None))) is None:
            return None
        given = pd.DataFrame(self._mask(self.rows["predicted"]), self.rows.index)
        counted = (groups := given.groupby(periods.dt.start_time)).mean()
        corrected = map(self._quantifier.shares, counted.to_numpy())
        table = pd.DataFrame(corrected, counted.index, self.labels)
        table.insert(0, "texts", groups.size(), allow_duplicates=True)
        return table.rename_axis("from")

    def _dates(self) -> pd.Series | None:
        frame = self.table.frame.loc[self.rows.index]
        for name in dict.fromkeys(filter(None, [self.table.find(self._date_column or ""), *frame])):
            cells = frame[name][frame[name] != ""]
            may_be = 2 * len(cells) > len(frame) and cells.str.len().median() < _LONGEST_DATE
            if may_be and (dates := read_dates(cells, f"The column “{name}”")) is not None:
                return dates.reindex(frame.index)
        return None

    def new_classes(self) -> pd.DataFrame:
        """List the groups among the texts that fit no class, the largest first, with an example."""
        names = self.rows.get("possible_class", pd.Series("", self.rows.index))
        groups = self.rows["text"][names != ""].groupby(names.rename("possible_class"))
        table = pd.DataFrame({"texts": groups.size(), "example": groups.first()})
        return table.sort_values("texts", ascending=False).reset_index()

    def to_check(self) -> pd.DataFrame:
        """List the rows that have no label or a doubtful one, the least sure first."""
        is_marked = self.rows.get("needs_review", 0) == 1
        rows = self.rows[is_marked | ~(self.rows["confidence"] >= SURE)]
        rows = rows.sort_values("confidence", na_position="first", kind="stable")
        return rows[["predicted", "confidence", "text"]].rename_axis("row").reset_index()

    def write(self, to: Path) -> None:
        about_shares = f"{self.largest_change()} {HOW_CORRECTED}"
        sections = [Section("Each class's share", about_shares, self.shares)]
        try:
            if (periods := self.over_time()) is not None:
                periods.index = periods.index.astype(str)
                table = periods.reset_index(allow_duplicates=True)
                sections.append(Section("Over time", "The corrected shares in each period.", table))
        except InputError as doubt:
            sections.append(Section("Over time", str(doubt)))
        fit_none = f"{len(self.unlabelled):,} texts fit no class."
        fit_none += " These groups of them are alike." * bool(len(self.new_classes()))
        sections.append(Section("What is new", fit_none, self.new_classes()))
        sections.append(
            Section(
                "Rows to check", "The least sure come first.", self.to_check().head(_MOST_TO_CHECK)
            )
        )
        subtitle = f"{len(self.rows):,} texts, labelled by a model."
        write_report(
            to, title=self.table.name, subtitle=subtitle, warnings=[], sections=sections, curves=[]
        )

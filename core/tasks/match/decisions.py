"""What people have said about pairs, kept by the records' content so that it outlives their ids."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from core.data.journal import Journal
from core.errors import counted, some_of
from core.tasks.match.records import Records, Tables, once_per_tables
from core.tasks.match.rewording import is_reworded, is_same_name

# labels and valid come from files of pairs. The others are a reviewer's own decisions.
Source = Literal["labels", "valid", "review", "audit", "workbook"]
FROM_FILES = ("labels", "valid")

_MOST_COPIES, _LONGEST_TITLE = 20, 200


class Mention(BaseModel, frozen=True):
    id: str
    title: str
    headline: str  # Hashes, which leave out the price: it changes every month.
    text: str

    def clues(self) -> list[tuple[str, ...]]:
        """The ways to find the record again, the surest first."""
        by_text = [(self.id, self.text), (self.text,)]
        return [*by_text, (self.headline,), (self.id, self.headline), (self.id, self.title)]


class Decision(BaseModel, frozen=True):
    kind: Literal["decision"] = "decision"
    left: Mention
    right: Mention
    answer: bool | None  # None takes an earlier one back.
    source: Source


def decide(
    tables: Tables, pairs: np.ndarray, answers: Iterable[bool | None], source: Source
) -> list[Decision]:
    left, right = _finders(tables)
    return [
        Decision(left=left.mention(a), right=right.mention(b), answer=answer, source=source)
        for (a, b), answer in zip(pairs.tolist(), answers, strict=True)
    ]


def decisions_in(entries: Iterable[Mapping[str, Any]]) -> list[Decision]:
    decisions = []
    for entry in entries:
        with suppress(ValidationError):
            decisions.append(Decision.model_validate(entry))
    return decisions


def undone_in(journal: Journal) -> list[Decision]:
    """The decisions that were undone, without their answers. Put before all others they decide
    nothing, but they keep an older workbook from bringing the answers back."""
    return [d.model_copy(update={"answer": None}) for d in decisions_in(journal.undone())]


def standing(decisions: Sequence[Decision], tables: Tables) -> pd.DataFrame:
    """`left`, `right`, `answer` and `source`: the last word on each pair that is in these tables,
    oldest first."""
    latest: dict[tuple[int, int], Decision] = {}
    for decision in decisions:
        for pair in pairs_of(decision, tables):
            latest.pop(pair, None)
            latest[pair] = decision
    rows = [(*pair, d.answer, d.source) for pair, d in latest.items() if d.answer is not None]
    types: dict[str, Any] = {"left": np.int64, "right": np.int64, "answer": bool, "source": "str"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def unplaced(decisions: Sequence[Decision], tables: Tables) -> pd.DataFrame:
    """A row for each reviewer's decision whose records these tables do not both have."""
    latest = {(d.left, d.right): d for d in decisions if d.source not in FROM_FILES}
    rows = []
    for d in (d for d in latest.values() if d.answer is not None and not pairs_of(d, tables)):
        finders = zip(("left", "right"), _finders(tables), (d.left, d.right), strict=True)
        missing = " and ".join(side for side, finder, record in finders if not finder.rows(record))
        answer = "yes" if d.answer else "no"
        rows.append((d.left.id, d.left.title, d.right.id, d.right.title, answer, missing))
    columns = ["left_id", "left_title", "right_id", "right_title", "decided", "not_found"]
    return pd.DataFrame(rows, columns=columns, dtype="str")


def unplaced_warnings(decisions: Sequence[Decision], tables: Tables) -> list[str]:
    if (lost := unplaced(decisions, tables)).empty:
        return []
    pairs = "“" + lost["left_title"] + "” with “" + lost["right_title"] + "”"
    return [
        f"{counted(len(lost), 'earlier decision')} cannot be placed, as a record is gone or has "
        f"become another product: {some_of(pairs)}."
    ]


def pairs_of(decision: Decision, tables: Tables) -> list[tuple[int, int]]:
    """The rows of these tables that a decision is about."""
    left, right = _finders(tables)
    pairs = list(product(left.rows(decision.left), right.rows(decision.right)))
    if tables.is_single:
        return [(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]]
    return pairs or list(product(left.rows(decision.right), right.rows(decision.left)))


class _Finder:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._titles, self._barcodes = records.field("title"), records.field("barcode")
        self._rows: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._row_of = {name: row for row, name in enumerate(records.ids)}

    def mention(self, row: int) -> Mention:
        records, barcode = self._records, self._barcodes[row].lstrip("0")
        return Mention(
            id=records.ids[row],
            title=self._titles[row][:_LONGEST_TITLE],
            headline=_digest(f"headline {records.headlines[row]} {barcode}"),
            text=_digest(f"text {records.texts[row]} {barcode}"),
        )

    def rows(self, mention: Mention) -> list[int]:
        """Copies of a record share its decisions. Records that only look alike do not."""
        found = self._by_clues(mention)
        if (row := self._row_of.get(mention.id)) is None or row in found:
            return found
        old, new = mention.title, self._titles[row][:_LONGEST_TITLE]
        if not self._records.has_own_ids:  # Row numbers shift, so they vouch for little.
            return found or [row] * (old != new and is_same_name(old, new))
        if old != new and is_same_name(old, new):  # Even if a twin still has the old title.
            return [row]
        return found or [row] * is_reworded(old, new)

    def _by_clues(self, mention: Mention) -> list[int]:
        if not self._rows:
            for row in range(len(self._records)):
                for key in self.mention(row).clues():
                    self._rows[key].append(row)
        for key in mention.clues():
            rows = self._rows.get(key, [])
            if 0 < len(rows) <= (_MOST_COPIES if key == (mention.text,) else 1):
                return rows
        return []


@once_per_tables
def _finders(tables: Tables) -> tuple[_Finder, _Finder]:
    finders = [_Finder(records) for records in tables.sides.values()]
    return finders[0], finders[-1]


def _digest(text: str) -> str:
    folded = " ".join(text.casefold().split())
    return hashlib.blake2b(folded.encode(), digest_size=8).hexdigest()

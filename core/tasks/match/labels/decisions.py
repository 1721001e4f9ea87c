"""People's decisions on pairs, kept by the records' content so that they outlive the ids."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Literal

import pandas as pd
from pydantic import BaseModel
from rapidfuzz import fuzz

from core.data.journal import Annotation, Journal
from core.errors import counted, some_of
from core.tasks.match.labels.pairs import Pairs
from core.tasks.match.records.tables import SIDES, Records, Tables, once_per_tables
from core.tasks.match.records.words import words_of

# labels and valid come from files of pairs. The others are a reviewer's own decisions.
Origin = Literal["labels", "valid", "review", "audit", "workbook"]
FROM_FILES = ("labels", "valid")
YES_OR_NO = {True: "yes", False: "no"}

_MOST_COPIES, _LONGEST_TITLE = 20, 200
_PROMOTIONS = frozenset(
    """new sale offer clearance bestseller updated discontinued neu angebot nouveau nouveaute promo
    nuevo oferta""".split()
)
_RESPELT = 75  # A long word that is this alike was corrected, and not replaced.


class RecordKey(BaseModel, frozen=True):
    id: str
    title: str
    headline: str  # Hashes, which leave out the price: it changes every month.
    text: str

    def lookups(self) -> list[tuple[str, ...]]:
        """Return the keys by which to find the record again, the surest first."""
        by_text = [(self.id, self.text), (self.text,)]
        return [*by_text, (self.headline,), (self.id, self.headline), (self.id, self.title)]


class Decision(Annotation, frozen=True):
    kind: Literal["decision"] = "decision"
    left: RecordKey
    right: RecordKey
    answer: bool | None  # None takes an earlier one back.
    source: Origin

    @property
    def subject(self) -> tuple[RecordKey, RecordKey]:
        return self.left, self.right


def decide(tables: Tables, pairs: Pairs, source: Origin) -> list[Decision]:
    left, right = _indexes(tables)
    return [
        Decision(left=left.record_key(a), right=right.record_key(b), answer=answer, source=source)
        for (a, b), answer in zip(pairs.rows.tolist(), pairs.is_match.tolist(), strict=True)
    ]


def undone_in(journal: Journal) -> list[Decision]:
    """Return the decisions that were undone, without their answers. Put before all others they
    decide nothing, but they keep an older workbook from bringing the answers back."""
    return [line.entry.model_copy(update={"answer": None}) for line in journal.undone(Decision)]


def current_decisions(decisions: Sequence[Decision], tables: Tables) -> pd.DataFrame:
    """Return `left`, `right`, `answer` and `source` of the last decision on each pair, oldest
    first. Only the tables tell which decisions are about one pair, so `Journal.latest` cannot do
    this."""
    latest: dict[tuple[int, int], Decision] = {}
    for decision in decisions:
        for pair in pairs_of(decision, tables):
            latest.pop(pair, None)
            latest[pair] = decision
    rows = [(*pair, d.answer, d.source) for pair, d in latest.items() if d.answer is not None]
    types = {"left": "int64", "right": "int64", "answer": "bool", "source": "str"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def unplaced(decisions: Sequence[Decision], tables: Tables) -> pd.DataFrame:
    """Return a row for each reviewer's decision whose records these tables do not both have."""
    latest = {d.subject: d for d in decisions if d.source not in FROM_FILES}
    rows = []
    for d in (d for d in latest.values() if d.answer is not None and not pairs_of(d, tables)):
        indexes = zip(SIDES, _indexes(tables), d.subject, strict=True)
        missing = " and ".join(side for side, index, record in indexes if not index.rows(record))
        answer = YES_OR_NO[bool(d.answer)]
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
    """Return the rows of these tables that a decision is about."""
    left, right = _indexes(tables)
    pairs = list(product(left.rows(decision.left), right.rows(decision.right)))
    if tables.is_single:
        return [(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]]
    return pairs or list(product(left.rows(decision.right), right.rows(decision.left)))


class _RecordIndex:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._titles, self._barcodes = records.field("title"), records.field("barcode")
        self._rows: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._row_of = {name: row for row, name in enumerate(records.ids)}

    def record_key(self, row: int) -> RecordKey:
        records, barcode = self._records, self._barcodes[row].lstrip("0")
        return RecordKey(
            id=records.ids[row],
            title=self._titles[row][:_LONGEST_TITLE],
            headline=_digest(f"headline {records.headlines[row]} {barcode}"),
            text=_digest(f"text {records.texts[row]} {barcode}"),
        )

    def rows(self, record_key: RecordKey) -> list[int]:
        """Find a record's rows. Copies share its decisions, and mere look-alikes do not."""
        found = self._look_up(record_key)
        if (row := self._row_of.get(record_key.id)) is None or row in found:
            return found
        old, new = record_key.title, self._titles[row][:_LONGEST_TITLE]
        if not self._records.has_id_column:  # Row numbers shift, so they vouch for little.
            return found or [row] * (old != new and is_same_name(old, new))
        if old != new and is_same_name(old, new):  # Even if a twin still has the old title.
            return [row]
        return found or [row] * is_reworded(old, new)

    def _look_up(self, record_key: RecordKey) -> list[int]:
        if not self._rows:
            for row in range(len(self._records)):
                for key in self.record_key(row).lookups():
                    self._rows[key].append(row)
        for key in record_key.lookups():
            rows = self._rows.get(key, [])
            if 0 < len(rows) <= (_MOST_COPIES if key == (record_key.text,) else 1):
                return rows
        return []


@once_per_tables
def _indexes(tables: Tables) -> tuple[_RecordIndex, _RecordIndex]:
    indexes = [_RecordIndex(records) for records in tables.sides.values()]
    return indexes[0], indexes[-1]


def _digest(text: str) -> str:
    folded = " ".join(text.casefold().split())
    return hashlib.blake2b(folded.encode(), digest_size=8).hexdigest()


def is_same_name(old: str, new: str) -> bool:
    """Return whether two titles differ only in case, spacing, word order and labels like “NEW”."""
    ours, theirs = _words(old), _words(new)
    return sorted(ours) == sorted(theirs) or "".join(ours) == "".join(theirs)


def is_reworded(old: str, new: str) -> bool:
    """Return whether words were only added, dropped or respelt. One that was replaced, as 12 by 18
    or red by blue, makes another product."""
    ours, theirs = set(_words(old)), set(_words(new))

    def without_counterpart(words: set[str], others: set[str]) -> set[str]:
        return {word for word in words - others if not any(_is_respelt(word, o) for o in others)}

    dropped, added = without_counterpart(ours, theirs), without_counterpart(theirs, ours)
    return is_same_name(old, new) or (dropped != ours and not (dropped and added))


def _words(title: str) -> list[str]:
    words = [word.plain for word in words_of(title)]
    return [word for word in words if word not in _PROMOTIONS] or words


def _is_respelt(word: str, other: str) -> bool:
    return len(word) > 4 and (word + other).isalpha() and fuzz.ratio(word, other) >= _RESPELT

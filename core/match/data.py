"""The tables and their labelled pairs, with some of the pairs held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.analysis.splits import hold_out, shuffle_key
from core.catalogue import Need
from core.errors import InputError
from core.match.catalogue import MatchSettings
from core.match.pairs import PairFile, Pairs
from core.match.records import Tables, line_up, read_product_tables
from core.remarks import Remarks
from core.task import Data, Inputs

_FEWEST_MATCHES = 4


@dataclass(frozen=True, kw_only=True)
class MatchData(Data):
    tables: Tables
    settings: MatchSettings
    given: dict[str, Pairs]  # train, valid and test, as the user labelled them.
    only_matches: frozenset[str]  # Those of them that came from a file with no non-matches.

    @property
    def candidates(self) -> np.ndarray:
        return self.tables.index.candidates(self.settings.candidates)

    @cached_property
    def train(self) -> Pairs:
        return self._completed("train")

    @cached_property
    def valid(self) -> Pairs:
        return self._completed("valid")

    @cached_property
    def test(self) -> Pairs:
        return self._completed("test")

    def train_with_both_answers(self) -> Pairs:
        if min(self.train.is_match.sum(), (~self.train.is_match).sum()) < 2:
            cause = "a learner needs at least two matches and two non-matches to train on"
            raise InputError("The labels", cause, "Label more pairs, or use tfidf.")
        return self.train

    def _completed(self, name: str) -> Pairs:
        """Where every label is a yes, a labelled record's other candidates are taken as noes."""
        pairs = self.given[name]
        if name in self.only_matches:
            known = {tuple(row) for part in self.given.values() for row in part.rows.tolist()}
            rivals = self.candidates[np.isin(self.candidates[:, 0], pairs.rows[:, 0])]
            rivals = rivals[[tuple(row) not in known for row in rivals.tolist()]]
            pairs += Pairs(rivals, np.zeros(len(rivals), bool))
        keys = [
            shuffle_key(content, self.settings.seed) for content in _contents(self.tables, pairs)
        ]
        return pairs[np.array(sorted(range(len(keys)), key=keys.__getitem__), int)]


def read_data(inputs: Inputs, settings: MatchSettings) -> MatchData:
    remarks = Remarks()
    files = read_product_tables(inputs.files, settings)
    tables, guesses = line_up(files, settings, remarks)
    if tables.is_single and len(tables.left) < 2:
        raise InputError(tables.left.name, "it has one row", "Add more rows, or a second table.")

    roles = {"train": inputs.labels, "valid": inputs.valid, "test": inputs.test}
    given = {
        part: PairFile(paths, tables).labelled(remarks) if paths else Pairs.none()
        for part, paths in roles.items()
    }
    labels = given["train"]
    only_matches = {part for part, pairs in given.items() if len(pairs) and pairs.is_match.all()}
    if only_matches:
        remarks.notes.append(
            "Where all labels are matches, a record's other candidates count as non-matches."
        )
    can_learn = labels.is_match.sum() >= _FEWEST_MATCHES
    if inputs.labels and not can_learn:
        remarks.warnings.append(f"Learning needs at least {_FEWEST_MATCHES} pairs that match.")
    if can_learn and not inputs.valid:
        contents = _contents(tables, labels)
        if "train" in only_matches:  # A record's non-matches will go wherever its matches do.
            only_matches.add("valid")
            contents = [tables.left.texts[row] for row in labels.rows[:, 0]]
        held = hold_out(contents, labels.is_match.tolist(), settings.valid_share, settings.seed)
        given["train"], given["valid"] = labels[~held], labels[held]

    names = {"train": "training pairs", "valid": "held-out pairs", "test": "test pairs"}
    counts = {f"{side} records": len(records) for side, records in tables.sides.items()}
    return MatchData(
        size=len(given["train"]) * (settings.candidates if "train" in only_matches else 1)
        or len(tables.left),
        offers=frozenset({Need.LABELS} if can_learn else ()),
        counts=counts | {names[part]: len(pairs) for part, pairs in given.items() if len(pairs)},
        remarks=remarks,
        previews={f"{s.title()} table": r.original.head(50) for s, r in tables.sides.items()},
        guesses=guesses,
        tables=tables,
        settings=settings,
        given=given,
        only_matches=frozenset(only_matches),
    )


def _contents(tables: Tables, pairs: Pairs) -> list[str]:
    return [f"{tables.left.texts[a]}\t{tables.right.texts[b]}" for a, b in pairs.rows.tolist()]

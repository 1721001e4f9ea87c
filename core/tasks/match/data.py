"""The tables and what is known of their pairs, with some of the labels held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.data.splits import hold_out_by_content, shuffle_key
from core.errors import InputError, Notices, counted
from core.tasks.contract import Data, Inputs
from core.tasks.match.candidates import candidates_of
from core.tasks.match.catalogue import MatchSettings
from core.tasks.match.common_sense import plain_matches
from core.tasks.match.decisions import FROM_FILES, standing
from core.tasks.match.labels import gather_decisions
from core.tasks.match.offers import has_many_offers
from core.tasks.match.pairs import Pairs, read_pair_file
from core.tasks.match.reading import header_entries, line_up, read_product_tables
from core.tasks.match.records import Tables, find_pairs, pair_keys
from core.tasks.spec import Need

_FEWEST_MATCHES = 4
_MANY_HELD_OUT_PAIRS, _MANY_HELD_OUT_MATCHES = 60, 10
_PARTS = {
    "train": "training pairs",
    "reviewed": "decisions",
    "valid": "held-out pairs",
    "test": "test pairs",
}


@dataclass(frozen=True, kw_only=True)
class MatchData(Data):
    tables: Tables
    settings: MatchSettings
    reviewed: pd.DataFrame  # A reviewer's decisions, which override every model.
    given: dict[str, Pairs]  # By part, as the user labelled them.
    only_matches: frozenset[str]  # The parts that came from a file with no non-matches.

    @cached_property
    def train(self) -> Pairs:
        """With the reviewer's decisions. They are the hardest pairs, so they never validate."""
        return self._shuffled(self._completed("train") + self.given["reviewed"])

    @cached_property
    def valid(self) -> Pairs:
        return self._shuffled(self._completed("valid"))

    @cached_property
    def test(self) -> Pairs:
        return self._shuffled(self._completed("test"))

    def train_with_both_answers(self) -> Pairs:
        if min(self.train.is_match.sum(), (~self.train.is_match).sum()) < 2:
            cause = "a learner needs at least two matches and two non-matches to train on"
            raise InputError("The labels", cause, "Label more pairs, or use self-taught.")
        return self.train

    def _completed(self, name: str) -> Pairs:
        """Where every label is a yes, a labelled record's other candidates are taken as noes."""
        pairs = self.given[name]
        if name not in self.only_matches:
            return pairs
        known = np.concatenate([pair_keys(part.rows) for part in self.given.values()])
        rivals = candidates_of(self.tables)
        if has_many_offers(self.tables):  # No list is likely to have all of a product's offers.
            rivals = rivals[~plain_matches(self.tables)]
        rivals = rivals[
            np.isin(rivals[:, 0], pairs.rows[:, 0]) & ~np.isin(pair_keys(rivals), known)
        ]
        return pairs + Pairs(rivals, np.zeros(len(rivals), bool))

    def _shuffled(self, pairs: Pairs) -> Pairs:
        keys = [
            shuffle_key(content, self.settings.seed) for content in _contents(self.tables, pairs)
        ]
        return pairs[np.array(sorted(range(len(keys)), key=keys.__getitem__), int)]


def read_data(inputs: Inputs, settings: MatchSettings) -> MatchData:
    notices = Notices()
    read = read_product_tables(inputs.files, settings, inputs.journal)
    tables, guesses = line_up(read, settings, notices)
    if tables.is_single and len(tables.left) < 2:
        raise InputError(tables.left.name, "it has one row", "Add more rows, or a second table.")

    decisions = gather_decisions(inputs, tables, notices)
    known = standing(decisions, tables)
    reviewed = known[~known["source"].isin(FROM_FILES)]
    given = {
        "train": Pairs.of(known[known["source"] == "labels"]),
        "reviewed": Pairs.of(reviewed),
        "valid": Pairs.of(known[known["source"] == "valid"]),
        "test": read_pair_file(inputs.test, tables).labelled(notices)
        if inputs.test
        else Pairs.none(),
    }
    if seen := int((find_pairs(given["test"].rows, Pairs.of(known).rows) >= 0).sum()):
        also = f"{counted(seen, 'test pair')} also among the labels"
        notices.warnings.append(f"With {also}, the test scores are flattering.")
    only_matches = {p for p in _PARTS if p != "reviewed" and given[p].are_all_matches}
    if only_matches:
        notices.notes.append(
            "Where all labels are matches, a record's other candidates count as non-matches."
        )

    labels = given["train"]
    can_learn = (labels + given["reviewed"]).is_match.sum() >= _FEWEST_MATCHES
    if labels.is_match.sum() >= _FEWEST_MATCHES and not len(given["valid"]):
        contents = _contents(tables, labels)
        if "train" in only_matches:  # A record's non-matches will go wherever its matches do.
            only_matches.add("valid")
            contents = [tables.left.texts[row] for row in labels.rows[:, 0]]
        held = hold_out_by_content(
            contents, labels.is_match.tolist(), settings.valid_share, settings.seed
        )
        given["train"], given["valid"] = labels[~held], labels[held]

    def size_of(part: str) -> int:
        return len(given[part]) * (settings.candidates if part in only_matches else 1)

    has_many = size_of("valid") >= _MANY_HELD_OUT_PAIRS
    has_many &= given["valid"].is_match.sum() >= _MANY_HELD_OUT_MATCHES
    met_needs = {Need.LABELS: can_learn, Need.MANY_LABELS: can_learn and has_many}
    counts = {f"{side} records": int((~r.is_blank).sum()) for side, r in tables.sides.items()}
    if aside := sum(map(len, tables.sides.values())) - sum(counts.values()):
        counts["rows set aside"] = aside
    return MatchData(
        size=size_of("train") + sum(counts.values()) // 2,
        met_needs=frozenset(need for need, is_met in met_needs.items() if is_met),
        counts=counts | {_PARTS[part]: len(pairs) for part, pairs in given.items() if len(pairs)},
        notices=notices,
        previews={f"{s.title()} table": r.original.head(50) for s, r in tables.sides.items()},
        guesses=guesses,
        journal=header_entries(read, settings, inputs.journal)
        + [d.model_dump() for d in decisions],
        tables=tables,
        settings=settings,
        reviewed=reviewed,
        given=given,
        only_matches=frozenset(only_matches),
    )


def _contents(tables: Tables, pairs: Pairs) -> list[str]:
    return [f"{tables.left.texts[a]}\t{tables.right.texts[b]}" for a, b in pairs.rows.tolist()]

"""The tables and their labelled pairs, with some of the labels held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.data.columns import NONE
from core.data.splits import hold_out_by_content, shuffle_key
from core.errors import InputError, Notices, counted
from core.files.table import Table
from core.tasks.contract import Data, Inputs
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.prior import obvious_matches
from core.tasks.match.features.profiling import has_many_offers
from core.tasks.match.grouping.verdicts import Verdict
from core.tasks.match.labels.decisions import FROM_FILES, current_decisions
from core.tasks.match.labels.gathering import gather_decisions
from core.tasks.match.labels.pairs import PairFile, Pairs
from core.tasks.match.labels.products import ProductDecision, pair_verdicts, placed
from core.tasks.match.options import MatchSettings, Rules
from core.tasks.match.reading.prices import check_price_settings
from core.tasks.match.reading.schema import align_schemas, header_entries, read_products
from core.tasks.match.records.offers import offers_of
from core.tasks.match.records.tables import SELLER, Tables, find_pairs, pair_keys, rows_of
from core.tasks.spec import TEST, Need

_FEWEST_MATCHES = 4
_MANY_HELD_OUT_PAIRS, _MANY_HELD_OUT_MATCHES = 60, 10
_OFFERS_FOR_A_RECORD = 2  # Grouping takes this much less memory than comparing pairs does.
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
    verdicts: list[Verdict]  # A reviewer's decisions, as they bear on groups of offers.
    stacked: list[Table]  # The files that were made one table, if any.

    @cached_property
    def train(self) -> Pairs:
        """These include a reviewer's decisions, which are too hard to validate on."""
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
        """Return a part. If all its labels are yes, its records' other candidates are noes."""
        pairs = self.given[name]
        if name not in self.only_matches:
            return pairs
        known = np.concatenate([pair_keys(part.rows) for part in self.given.values()])
        rivals = candidates_of(self.tables)
        if has_many_offers(self.tables):  # No list is likely to have all of a product's offers.
            rivals = rivals[~obvious_matches(self.tables)]
        rivals = rivals[np.isin(rivals[:, 0], pairs.rows[:, 0])]
        rivals = rivals[~np.isin(pair_keys(rivals), known)]
        return pairs + Pairs(rivals, np.zeros(len(rivals), bool))

    def _shuffled(self, pairs: Pairs) -> Pairs:
        keys = [shuffle_key(text, self.settings.seed) for text in _contents(self.tables, pairs)]
        return pairs[np.array(sorted(range(len(keys)), key=keys.__getitem__), int)]


def read_data(inputs: Inputs, settings: MatchSettings) -> MatchData:
    notices = Notices()
    read = read_products(inputs.files, settings, inputs.earlier_journal)
    tables, guesses = align_schemas(read, settings, notices)
    if tables.is_single and len(tables.left) < 2:
        raise InputError(tables.left.name, "it has one row", "Add more rows, or a second table.")

    decisions = gather_decisions(inputs, tables, notices)
    known = current_decisions(decisions, tables)
    reviewed = known[~known["source"].isin(FROM_FILES)]
    given = {
        "train": Pairs.of(known[known["source"] == "labels"]),
        "reviewed": Pairs.of(reviewed),
        "valid": Pairs.of(known[known["source"] == "valid"]),
        "test": PairFile(inputs[TEST], tables).labelled(notices) if inputs[TEST] else Pairs.none(),
    }
    if seen := int((find_pairs(given["test"].rows, rows_of(known)) >= 0).sum()):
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
    has_rules = any(dict(settings)[name] for name in Rules.model_fields)
    has_rules |= settings.relation != "auto"
    is_market = tables.has_sellers and not (len(labels) or len(given["valid"]) or has_rules)
    met_needs |= {Need.SELLERS: is_market, Need.PAIRS: not is_market}
    on_products = inputs.earlier_journal.read(ProductDecision)
    verdicts = placed(on_products, offers := offers_of(tables))
    if lost := sum(not len(verdict.ours) for verdict in verdicts):
        gone = f"{counted(lost, 'earlier decision')} cannot be placed, as the offers are gone."
        notices.warnings.append(gone)
    if on_products and not is_market:
        whole = counted(len(on_products), "decision")
        notices.warnings.append(
            f"The {whole} on whole products will count again with more sellers."
        )
    check_price_settings(offers, settings, notices)
    if len(read) > 2 and not offers.seller_named(settings.ours or ""):
        if len(inputs.files) == len(read) and settings.ours != NONE:
            guesses["ours"] = offers.sellers[0]
        else:  # In a folder, the first file is only the first in the alphabet.
            notices.notes.append("To have your prices ranked, set ours to your seller's name.")
    counts = {f"{side} records": int((~r.is_blank).sum()) for side, r in tables.sides.items()}
    size = size_of("train") + sum(counts.values()) // 2
    if is_market:
        counts = {"offers": counts["left records"], "sellers": len(offers.sellers)}
        size //= _OFFERS_FOR_A_RECORD
    if tables.blank_count:
        counts["rows set aside"] = tables.blank_count
    return MatchData(
        size=size,
        met_needs=frozenset(need for need, is_met in met_needs.items() if is_met),
        counts=counts | {_PARTS[part]: len(pairs) for part, pairs in given.items() if len(pairs)},
        notices=notices,
        previews=_previews(tables),
        guesses=guesses,
        journal=[*header_entries(read, settings, inputs.earlier_journal), *decisions, *on_products],
        tables=tables,
        settings=settings,
        reviewed=reviewed,
        given=given,
        only_matches=frozenset(only_matches),
        verdicts=pair_verdicts(reviewed, tables) + verdicts,
        stacked=read if len(read) > 2 else [],
    )


def _previews(tables: Tables) -> dict[str, pd.DataFrame]:
    if not tables.has_sellers:
        return {f"{s.title()} table": r.original.head(50) for s, r in tables.sides.items()}
    turn = tables.left.fields.groupby(SELLER).cumcount()
    return {"Offers": tables.left.original.loc[turn.sort_values(kind="stable").index[:50]]}


def _contents(tables: Tables, pairs: Pairs) -> list[str]:
    return [f"{tables.left.texts[a]}\t{tables.right.texts[b]}" for a, b in pairs.rows.tolist()]

"""The results of grouping offers into products, and what a reviewer can decide about them."""

from collections.abc import Mapping
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from core.data.journal import Line
from core.errors import counted
from core.files.sections import Section
from core.tasks.match.grouping.verdicts import Action, Verdict
from core.tasks.match.labels.decisions import Decision
from core.tasks.match.labels.products import ProductDecision, pair_verdicts, placed
from core.tasks.match.market.pairs import ProductLinkage
from core.tasks.match.market.products import Products
from core.tasks.match.market.report import price_sections
from core.tasks.match.market.review import Card, ProductReview, ShownOffer
from core.tasks.match.model import MatchModel
from core.tasks.match.models.products import ProductGrouper
from core.tasks.match.options import MatchOptions, MatchSettings
from core.tasks.match.records.offers import offers_of
from core.tasks.match.records.tables import Tables
from core.tasks.match.results import MatchResults
from core.tasks.match.review.linkage import Linkage
from core.tasks.results import Store
from core.tasks.spec import TaskSpec

__all__ = ["Action", "Card", "ProductResults", "ShownOffer"]

_TABLES = "members", "links", "variant-words"
_DONE = {"split": "splitting off", "merge": "merging", "confirm": "confirming"}


class ProductResults(MatchResults):
    @property
    def linkage(self) -> ProductLinkage:
        return _linkage(self, self.journal.size)

    @property
    def review(self) -> ProductReview:
        return self.linkage.review

    @property
    def decisions(self) -> int:
        return len(self.review.verdicts)

    def decide(self, action: Action, row: int, other: int | None = None) -> None:
        """Split an offer off its product, or merge or confirm that product against another's."""
        ours, theirs = self.review.rows_with(row), self.review.rows_with(other)
        if action == "split":
            ours, theirs = np.array([row]), ours[ours != row]
        # A second press of the same key has nothing left to do.
        if row not in theirs and (len(theirs) or action == "confirm"):
            verdict = Verdict(action, ours, theirs)
            self.journal.append([ProductDecision.of(verdict, self.review.offers)])

    def to_undo(self) -> Line[ProductDecision] | None:
        return self.journal.to_undo(ProductDecision, lambda decision: True)

    def undo(self) -> tuple[int | None, str]:
        """Take back the last decision. Return an offer that it was about, and what was done."""
        if (line := self.to_undo()) is None:
            return None, ""
        self.journal.undo(line)
        (verdict,) = placed([line.entry], self.review.offers)
        said = f"Took back {_DONE[verdict.action]} “{line.entry.ours[0].title}”."
        return next(iter(verdict.ours.tolist()), None), said

    def report(self) -> list[Section]:
        lessons = Section("What was learnt", "From the offers and your decisions.", self._lessons)
        return [*price_sections(self.prices, self.changes), lessons]

    def unfit(self) -> None:
        return None

    def summary(self) -> dict[str, str]:
        table, queue = self.products.table, self.review.queue
        return {
            "Products": f"{len(table):,}",
            "With several sellers": f"{(table['sellers'] > 1).sum():,}",
            "To review": counted(int(queue["is_doubtful"].sum()), "product"),
            "Decisions": f"{self.decisions:,}",
        }

    def _products_of(self, linkage: Linkage) -> Products:
        assert isinstance(linkage, ProductLinkage)
        return linkage.review.products

    def _linkage_of(self, tables: Tables) -> Linkage:
        if not tables.is_single:
            return super()._linkage_of(tables)
        model = self.model
        assert isinstance(model, ProductGrouper)
        return self._linkage_with(tables, model.tables(tables))

    def _linkage_with(self, tables: Tables, found: Mapping[str, pd.DataFrame]) -> ProductLinkage:
        offers, journal, nothing = offers_of(tables), self.journal, pd.DataFrame()
        members, links, words = (found[name] for name in _TABLES)
        known = partial(ProductReview, offers, members, links, frozenset(words["word"]))
        verdicts = placed(journal.read(ProductDecision), offers)

        def review_of(decided: pd.DataFrame) -> ProductReview:
            return known(pair_verdicts(decided, tables) + verdicts)

        policy, decisions = self.trained_policy, journal.read(Decision)
        return ProductLinkage(tables, nothing, nothing, policy, decisions, journal, review_of)


def open_results(
    store: Store,
    task: TaskSpec[MatchSettings, MatchOptions, MatchModel],
    key: str,
    settings: MatchSettings,
) -> MatchResults:
    """Open the model's results. On two tables, or with labels, it has scored pairs as others do."""
    kind = ProductResults if store.has_table(key, "members") else MatchResults
    return kind(store, task, key, settings)


@lru_cache(maxsize=2)
def _linkage(results: ProductResults, journal_size: int) -> ProductLinkage:
    stored = {name: results._store.table(results.key, name) for name in _TABLES}
    return results._linkage_with(results.tables, stored)

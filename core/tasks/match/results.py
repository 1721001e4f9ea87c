"""A finished matcher's verdicts, and what a user can ask, decide and change about them."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import JsonValue
from rapidfuzz.fuzz import token_sort_ratio
from scipy.special import logit

from core.data.columns import NONE
from core.data.journal import SettingsChange, ThresholdChange
from core.errors import InputError, Notices, counted
from core.files.applied import Applied
from core.files.sections import Section
from core.files.table import Table
from core.maps.points import BY_SPELLING, Points
from core.model import Context
from core.tasks.match.catalogue import PRODUCTS, SELF_TAUGHT
from core.tasks.match.features.ngrams import index_of
from core.tasks.match.features.reasons import (
    MarkedPair,
    MarkedWord,
    add_saliency,
    marked_words,
)
from core.tasks.match.labels.decisions import (
    YES_OR_NO,
    Decision,
    Origin,
    decide,
    undone_in,
    unplaced_warnings,
)
from core.tasks.match.labels.gathering import exported_sheets, read_workbook
from core.tasks.match.labels.pairs import PairFile, Pairs
from core.tasks.match.market.changes import CHANGES
from core.tasks.match.market.prices import STANDINGS, Prices
from core.tasks.match.market.products import Products
from core.tasks.match.market.report import price_sections
from core.tasks.match.market.results import MarketResults
from core.tasks.match.market.workbook import offer_table, write_products
from core.tasks.match.model import PairExplainer, RecordEmbedder
from core.tasks.match.models.self_taught import SelfTaught
from core.tasks.match.options import Policy, Rules
from core.tasks.match.reading import schema
from core.tasks.match.records.barcodes import read_barcode
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.tables import SIDES, Records, Tables, find_pairs, rows_of
from core.tasks.match.resolution.groups import group_table
from core.tasks.match.resolution.scoring import scored_candidates, scored_pairs
from core.tasks.match.review import exports, mapping
from core.tasks.match.review.lessons import score_parts
from core.tasks.match.review.linkage import Linkage
from core.tasks.match.review.reviewer import Audit, Pair, Reviewer, audit, review_queue
from core.tasks.match.review.typed import Verdict, judge
from core.tasks.results import (
    Answer,
    Mappable,
    OptionalTable,
    Retrainable,
    StoredTable,
    Summarisable,
    TrainingFiles,
)
from core.tasks.spec import Ability

__all__ = [
    "CHANGES",
    "STANDINGS",
    "MarkedWord",
    "MatchResults",
    "Origin",
    "Pair",
    "Policy",
    "Prices",
    "Reviewer",
    "Verdict",
    "exported_sheets",
]

_BY_MODEL = "the model's vectors"
_ANSWERS = 5  # From each table.
_EXAMPLES, _REPORTED_PAIRS = 60, 25
_LEAST_F1 = 0.5  # Below this it makes more than two mistakes for each match that it finds.
_FEWEST_MATCHES = 3


class MatchResults(MarketResults, Mappable, Retrainable, Summarisable):
    _scores = StoredTable("scores")  # Rows `left` and `right`, `score`, conflicts, prices, `reason`
    _validation = StoredTable("validation")  # As the scores, with `label` and no `reason`
    test_pairs = StoredTable("test")  # As the validation pairs
    _policy = StoredTable("policy")  # One row, with the fields of `Policy`
    _sides = StoredTable("sides")  # `side`, `file`, `title_column`, `candidates`
    _files = OptionalTable("files")  # The `name` of each, if more than two were made one table
    _lessons = OptionalTable("lessons")

    @property
    def tables(self) -> Tables:
        return _stored_tables(self)

    @property
    def linkage(self) -> Linkage:
        """The verdicts, by the policy and the decisions that the journal has now."""
        return _linkage(self, self.journal.size)

    @property
    def products(self) -> Products:
        return self._products_of(self.linkage)

    def _products_of(self, linkage: Linkage) -> Products:
        return Products.of_pairs(linkage)

    @property
    def trained_policy(self) -> Policy:
        return Policy.parse({str(k): v for k, v in self._policy.to_dict("records")[0].items()})

    def change_policy(self, **values: JsonValue) -> None:
        """Save rules or a relation for the whole run, or a threshold for this model's scores."""
        policy = Policy.parse(self.linkage.policy.model_dump() | values)
        if values.pop("threshold", None) is not None:
            self.journal.append([ThresholdChange(model=self.key, value=policy.threshold)])
        if values:
            self.journal.append([SettingsChange(values=values)])

    def with_titles(self, pairs: pd.DataFrame) -> pd.DataFrame:
        return exports.with_titles(pairs, self.tables)

    def groups(self) -> pd.DataFrame:
        """Return a row for each record of one table that has duplicates, with its title."""
        groups = group_table(self.linkage.pairs, self.tables.left)
        groups.insert(4, "title", [self.tables.left.titles[row] for row in groups.pop("row")])
        return groups

    def review_queue(self, skipped: Collection[Pair] = ()) -> pd.DataFrame:
        return review_queue(self.linkage, skipped)

    def audit(self, skipped: Collection[Pair] = ()) -> Audit:
        return audit(self.linkage, skipped)

    def explaining_model(self, others: Iterable[str]) -> str | None:
        """Name this model if it can explain a pair, or else the first of the others that can."""
        keys = (self.key, *others)
        return next((k for k in keys if Ability.EXPLAINS in self.task.model(k).abilities), None)

    def explain(self, pairs: pd.DataFrame, key: str | None) -> Iterator[MarkedPair]:
        """Mark each pair's words with their agreement, and their saliency by the model `key`."""
        model, rows = self.of(key).model if key else None, rows_of(pairs)
        for pair, marked in zip(rows, marked_words(self.tables, rows), strict=True):
            if isinstance(model, PairExplainer):
                add_saliency(marked, model.explain(self.tables, *pair))
            yield marked

    def compare(self, first: str, second: str) -> Verdict:
        """Judge two descriptions by their words, as the run's self-taught model weighs them."""
        is_trained = SELF_TAUGHT in set(self.leaderboard()["model"])
        model = self.of(SELF_TAUGHT).model if is_trained else None
        return judge((first, second), self.tables, model if isinstance(model, SelfTaught) else None)

    def lessons(self) -> pd.DataFrame | None:
        """Return a row for each `topic` on which the run has learnt a `lesson`."""
        if self._lessons is None and SELF_TAUGHT in set(self.leaderboard()["model"]):
            return self.of(SELF_TAUGHT)._lessons
        return self._lessons

    def score_parts(self, pairs: pd.DataFrame) -> list[dict[str, float]]:
        """Take each pair's log odds apart, if they are those of the self-taught model."""
        if self.key != SELF_TAUGHT or not isinstance(model := self.model, SelfTaught):
            return [{}] * len(pairs)
        parts = score_parts(model, self.tables, rows_of(pairs))
        rest = "Its whole group" if model.in_clusters else "Its rivals"
        rest += ", and your decisions" * (model.correction is not None)
        scores = pairs["score"].to_numpy()
        is_plain = (scores > 0) & (scores < 1)  # Otherwise a rule or a person has set it.
        parts[rest] = np.where(is_plain, logit(scores) - parts.sum(axis=1), 0)
        return [{str(name): value for name, value in row.items()} for _, row in parts.iterrows()]

    def example_pair(self) -> pd.DataFrame:
        """Pick a match to show first: a sure one, of middling likeness in its titles."""
        matched = self.linkage.matched.head(_EXAMPLES)
        is_clear = ~matched["reason"].fillna("").str.contains("differ|conflict")
        sure = matched[is_clear] if is_clear.any() else matched
        titles = self.with_titles(sure)
        likeness = list(map(token_sort_ratio, titles["left_title"], titles["right_title"]))
        return sure.iloc[np.argsort(likeness, kind="stable")[len(sure) // 2 :][:1]]

    def example_descriptions(self) -> list[str]:
        """Return the headlines of `example_pair`, which have any brand and code in them."""
        rows = rows_of(self.example_pair()).ravel() if len(self.linkage.matched) else (0, 0)
        return [side.headlines[row] for side, row in zip(self.tables.both, rows, strict=True)]

    def import_workbook(self, name: str, sheets: list[Table]) -> tuple[Notices, pd.DataFrame]:
        """Save a workbook's new decisions. Return what to say of it, and its conflicting rows."""
        if not sheets:
            cause = "no sheet has the columns left_id, right_id, score and decision"
            raise InputError(name, cause, "Fill in the workbook that this page gives.")
        history, notices = undone_in(self.journal) + self.linkage.decisions, Notices()
        decisions, conflicts = read_workbook(sheets, self.tables, history, notices)
        self.journal.append(decisions)
        return notices, conflicts.assign(
            left_title=[self.tables.left.titles[row] for row in conflicts["left"]],
            right_title=[self.tables.right.titles[row] for row in conflicts["right"]],
            written=conflicts["answer"].map(YES_OR_NO),
        )

    def prefer_workbook(self, conflicts: pd.DataFrame) -> None:
        self.journal.append(decide(self.tables, Pairs.of(conflicts), "workbook"))

    def training_files(self) -> TrainingFiles:
        """Rebuild the tables and the test pairs. The labels and decisions are in the journal."""
        sides, test = self.tables.sides.values(), self.test_pairs
        files = {"files": [(records.name, records.original.to_parquet()) for records in sides]}
        settings: dict[str, JsonValue] = {}
        if (given := self._files) is not None:
            tables = (self._store.table(self.key, f"file-{n}").to_parquet() for n in given.index)
            files["files"] = list(zip(given["name"], tables, strict=True))
            settings["ours"] = self.prices.ours or NONE
        if len(test):
            ids = {f"{s}_id": self.tables.both[n].ids[test[s]] for n, s in enumerate(SIDES)}
            pairs = pd.DataFrame(ids).assign(label=test["label"])
            files["test"] = [(self._store.file_name("test"), pairs.to_parquet())]
        return TrainingFiles(files, settings)

    def ask(self, text: str) -> Answer:
        """Search by barcode and n-grams, since a bare text has no columns for a model to weigh."""
        index, asked = index_of(self.tables), [gtin for gtin in read_barcode(text) if gtin]
        rows: list[tuple[str, float, str, str]] = []
        for n, (side, records) in enumerate(self.tables.sides.items()):
            cosines = (index.sides[side] @ index.vector(text).toarray()[0]).clip(max=1)
            cosines[np.isin(parse_records(self.tables).sides[n].barcodes, asked)] = 1
            for row in np.argsort(-cosines, kind="stable")[:_ANSWERS]:
                if (cosine := float(cosines[row])) > 0:
                    rows.append((records.ids[row], cosine, records.name, records.titles[row]))
        rows.sort(key=lambda row: row[1], reverse=True)
        return Answer(rows, "" if rows else "No record has anything in common with this text.")

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied:
        """Add a verdict to each row of a file of pairs. Given new tables, add to the first each
        record's best match, and put all the pairs that are worth listing beside it."""
        settings, known = self.settings, self.tables
        given = schema.read_products(files, settings, self.journal)
        if len(given) == 1 and not (known.is_single and given[0].find(known.left.title_column)):
            return self._with_verdicts(PairFile(files, known, schema.settings_of("left", settings)))
        tables, _ = schema.align_schemas(given, schema.reusable_settings(given, settings), notices)
        notices.warnings += unplaced_warnings(self.linkage.decisions, tables)
        linkage = self._linkage_of(tables)
        if len(given) > 2:
            return Applied(
                offer_table(self._priced(self._products_of(linkage), is_first_ours=True))
            )
        listed = exports.with_ids(linkage.worth_listing(), tables)
        found = Applied.with_summary(given[0], exports.best_matches(linkage), listed)
        return found.row_for_row() if settings.best_only else found

    def _linkage_of(self, tables: Tables) -> Linkage:
        scored, known = scored_candidates(self.model, tables), self.linkage
        return Linkage(
            tables, scored, known.validation, known.policy, known.decisions, self.journal
        )

    def _with_verdicts(self, pairs: PairFile) -> Applied:
        if pairs.unknown_ids():
            raise pairs.refusal()
        asked = scored_pairs(self.model, self.tables, pairs.rows())
        verdicts = exports.with_ids(self.linkage.predict(asked), self.tables)
        # `left_id` and `right_id` say which column was read as which, unless those are their names.
        named = [c for side, c in zip(SIDES, pairs.columns, strict=True) if c == f"{side}_id"]
        return Applied.of(pairs.table, dict(verdicts.drop(columns=named)))

    def export(self, to: Path, file_format: str | None) -> None:
        if file_format == PRODUCTS or (not file_format and self._files is not None):
            write_products(self.prices, self.changes, to)
        elif (file_format or to.suffix).lower().lstrip(".") == "xlsx":
            exports.export_workbook(self.linkage, to)
        else:
            exports.write_pairs(self.linkage, to, file_format)

    def report(self) -> list[Section]:
        sections = price_sections(self.prices, self.changes) if self.has_prices else []
        for name, pile in self.linkage.piles().items():
            text = f"{counted(len(pile), 'row')}, by {self.key}. The first:"
            sections.append(Section(name, text, self.with_titles(pile.head(_REPORTED_PAIRS))))
        return sections

    def unfit(self) -> str | None:
        truth = self._validation["label"]
        if truth.sum() < _FEWEST_MATCHES:
            return None
        found, all_yes = self.linkage.metrics, 2 * truth.mean() / (1 + truth.mean())
        if found["f1"] < _LEAST_F1:
            cause = f"it finds {found['recall']:.0%} of their matches"
            if found["true_positives"] + found["false_positives"]:
                cause += f", and {found['precision']:.0%} of those that it claims are right"
        elif found["f1"] <= all_yes and found["f1"] < 0.9:
            cause = f"calling every pair a match would score {all_yes:.0%}"
        else:
            return None
        remedies = ["check that the labels' ids and each table's columns are the right ones"]
        if self.linkage.policy.relation != "many-to-many" and not self.tables.is_single:
            remedy = "set the relation to many-to-many if a product may have several offers"
            remedies.insert(0, remedy)
        return (
            f"{self.key} is not fit to use. Its F1 on the held-out pairs is "
            f"{found['f1']:.0%}: {cause}. Label more pairs, or {', or '.join(remedies)}."
        )

    def summary(self) -> dict[str, str]:
        linkage, policy, reviewed = self.linkage, self.linkage.policy, self.linkage.reviewed
        piles = linkage.piles() | {"Rejected": linkage.rejected, "Decisions": reviewed}
        summary = {name: f"{len(pile):,}" for name, pile in piles.items()}
        summary["Threshold"] = f"{policy.threshold:.2f}"
        if not self.tables.is_single:
            summary["Relation"] = policy.relation
        factor = policy.price_factor
        summary |= {
            "Brands must agree": YES_OR_NO[policy.brands_must_agree],
            "Numbers must not conflict": YES_OR_NO[policy.numbers_must_agree],
            "Prices within a factor of": f"{factor:g}" if factor else "any",
            "Audited precision": "not audited",
        }
        if (sample := self.audit()).checked:
            (low, high), right = sample.interval, f"{sample.right} of {sample.checked} right"
            summary["Audited precision"] = f"{low:.0%} to {high:.0%} ({right})"
        if len(reviewed):
            unaided = linkage.resolved_with(reviewed.head(0)).query("is_match == 1")
            says_yes = find_pairs(rows_of(reviewed), rows_of(unaided)) >= 0
            agreed = int((says_yes == reviewed["answer"].to_numpy()).sum())
            summary["Decisions that the model agrees with"] = f"{agreed:,} of {len(reviewed):,}"
        return summary

    def points(self) -> Points:
        embeds = Ability.EMBEDS in self.spec.abilities
        return mapping.points(self.linkage, (BY_SPELLING, *[_BY_MODEL] * embeds))

    def point_vectors(self, points: np.ndarray, basis: str, context: Context) -> np.ndarray:
        model = self.model if basis == _BY_MODEL else None
        return mapping.vectors(
            self.tables, points, model if isinstance(model, RecordEmbedder) else None
        )

    def pair_at(self, point: int) -> pd.DataFrame:
        """Return the best pair of the record at a point of the map, if it has any."""
        return mapping.pair_at(self.linkage, point)


@lru_cache(maxsize=2)
def _stored_tables(results: MatchResults) -> Tables:
    table = partial(results._store.table, results.key)
    records = [
        Records(file, table(side), table(f"{side}-fields"), title_column)
        for side, file, title_column, _ in results._sides.itertuples(index=False)
    ]
    return Tables(records[0], records[-1], int(results._sides["candidates"].iloc[0]))


@lru_cache(maxsize=4)
def _linkage(results: MatchResults, journal_size: int) -> Linkage:
    journal, values = results.journal, results.trained_policy.model_dump()
    changed = journal.settings()
    values |= {name: changed[name] for name in (*Rules.model_fields, "relation") if name in changed}
    for threshold in journal.read(ThresholdChange):
        if threshold.model == results.key:
            values["threshold"] = threshold.value
    policy, decisions = Policy.parse(values), journal.read(Decision)
    return Linkage(results.tables, results._scores, results._validation, policy, decisions, journal)

"""Boosted trees on a pair's comparison features, and on its margins over its rivals."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from rapidfuzz import fuzz, process
from scipy.special import expit, logit

from core.compute.parallel import in_threads
from core.data.splits import assign_folds
from core.maths.forest import forest_arrays, forest_mean
from core.model import Context, State, Step
from core.tasks.match.data import MatchData
from core.tasks.match.features import comparison
from core.tasks.match.features.alignment import FOUND, Aligned, align
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.rivals import Beliefs, margins, symmetric
from core.tasks.match.model import MatchModel
from core.tasks.match.models.boosting import fit_boosted
from core.tasks.match.models.logistic import LogisticModel
from core.tasks.match.models.self_taught import SelfTaught, base_model_of
from core.tasks.match.options import BoostedOptions
from core.tasks.match.records.parsing import ParsedRecords, ParsedTables, parse_records
from core.tasks.match.records.tables import Records, Tables, in_blocks, once_per_tables
from core.tasks.match.records.words import Kind, plain_text

_FOLDS = 5
_PAIRS_AT_ONCE = 10_000
_PENALTIES = 0.5, 0.7  # L2, for features and for words.
_WIDEST_MARGIN = 20
_LEAST_VOTE = 0.003
_OF_EACH_SIDE = "covered", "missing", "spare numbers", "spare code", "has code", "brand found"
_STRING_COMPARISONS = (
    *(("title", "title", s) for s in (fuzz.ratio, fuzz.partial_ratio, fuzz.token_sort_ratio)),
    ("code column", "code column", fuzz.ratio),
    ("code", "code", fuzz.ratio),
    ("code", "letters", fuzz.partial_ratio),
    ("letters", "code", fuzz.partial_ratio),
)
_UNKNOWN = -9
_LONGEST = 300  # Characters compared.


@dataclass(frozen=True, eq=False)
class BoostedTrees(MatchModel):
    base: SelfTaught
    logistic: LogisticModel  # Fitted to the labels. It knows which differing words matter.
    trees: dict[str, np.ndarray]
    forest: dict[str, np.ndarray]  # Randomised trees, which steady the score. It may be empty.

    @classmethod
    def fit(cls, data: MatchData, options: BoostedOptions, context: Context) -> Self:
        from sklearn.ensemble import ExtraTreesClassifier

        tables, train = data.tables, data.train_with_both_answers()
        base, compared = base_model_of(tables), comparison.compare_pairs(tables, train.rows)
        prior, y = base.logistic, train.is_match
        design = prior.design(tables, compared)

        # The trees must see a pair as does a logistic model that never saw its label.
        fold, fitted, x = assign_folds(range(len(y)), [0] * len(y), _FOLDS), [], []
        for held in (fold == number for number in np.unique(fold)):
            ones = np.ones((~held).sum())
            fitted.append(prior.refit(design[~held], y[~held], ones, prior, _PENALTIES))
            x.append(_features(base, fitted[-1], tables, train.rows[held], compared[held]))
            context.report(Step(0.1 * len(x)))

        examples = np.vstack(x), y[np.argsort(fold, kind="stable")]
        forest = ExtraTreesClassifier(
            n_estimators=options.trees // 3 + 1,
            min_samples_leaf=max(2, len(y) // 4_000),  # So that its size stays bounded.
            max_features=0.3,
            random_state=context.seed,
        )
        fits = [partial(fit_boosted, options=options, context=context.part(0.5, 1)), forest.fit]
        trees, _ = in_threads(lambda fit: fit(*examples), fits)
        logistic = replace(prior, weights=np.mean([each.weights for each in fitted], axis=0))
        return cls(base, logistic, trees, forest_arrays(forest.estimators_))

    def features(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        compared = comparison.compare_pairs(tables, pairs)
        return _features(self.base, self.logistic, tables, pairs, compared)

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        x = self.features(tables, pairs)
        logits = forest_mean(self.trees, x)[:, 0]
        if self.forest:
            votes = forest_mean(self.forest, x)[:, 1].clip(_LEAST_VOTE, 1 - _LEAST_VOTE)
            logits = (logits + logit(votes)) / 2
        return np.asarray(expit(logits))

    def state(self) -> State:
        base, labelled = self.base.state(), self.logistic.state("labelled")
        forest = {f"forest {name}": array for name, array in self.forest.items()}
        return base | labelled | State(self.trees | forest)

    @classmethod
    def restore(cls, state: State, options: BoostedOptions) -> Self:
        arrays, parts = state.arrays, ("roots", "children", "feature", "split", "value")
        trees = {name: arrays[name] for name in parts}
        forest = {name: arrays[f"forest {name}"] for name in parts if f"forest {name}" in arrays}
        logistic = LogisticModel.restore(state, "labelled")
        return cls(SelfTaught.restore(state, options), logistic, trees, forest)


def _features(
    base: SelfTaught,
    logistic: LogisticModel,
    tables: Tables,
    pairs: np.ndarray,
    compared: comparison.Comparisons,
) -> np.ndarray:
    candidates, columns = candidates_of(tables), [compared.matrix(logistic.features)]
    blocks = in_blocks(pairs, _PAIRS_AT_ONCE)
    columns.append(np.vstack(list(in_threads(partial(_one_sided_features, tables), blocks))))

    def add_margins(of_candidates: np.ndarray, scores: np.ndarray) -> None:
        found = margins(*symmetric(tables, candidates, of_candidates), pairs, scores)
        found = found.clip(max=_WIDEST_MARGIN)
        columns.extend([scores, found, found.min(axis=1), found.max(axis=1)])

    cosines = comparison.compare_candidates(tables).features["cosine"], compared.features["cosine"]
    add_margins(*(column.to_numpy() for column in cosines))
    for each in (base.logistic, logistic):
        of_candidates = each.pair_logits(tables, candidates)
        add_margins(of_candidates, scores := each.logits(each.design(tables, compared)))
        beliefs = Beliefs.propagate(tables, candidates, of_candidates, base.beliefs(tables).priors)
        columns.append(beliefs.logits_of(pairs, scores))
        columns += [beliefs.competition[side][pairs[:, side]] for side in (0, 1)]
    return np.column_stack(columns).astype(np.float32)


def _one_sided_features(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """Return (pairs, features). Unlike the comparison features, these tell the two tables apart."""
    parsed, ratios = parse_records(tables), comparison.log_price_ratios(tables, pairs)
    dearer = np.fmax(parsed.left.prices[pairs[:, 0]], parsed.right.prices[pairs[:, 1]])
    columns = [ratios, np.abs(ratios), np.log(dearer)]
    for number, side in enumerate(align(tables, pairs)):
        columns += _of_words(parsed, number, side, pairs[:, number])

    left, right = (
        {name: cells[rows] for name, cells in side.items()}
        for side, rows in zip(_strings_of(tables), pairs.T, strict=True)
    )
    for ours, theirs, scorer in _STRING_COMPARISONS:
        similarity = process.cpdist(left[ours], right[theirs], scorer=scorer)
        columns.append(np.where((left[ours] != "") & (right[theirs] != ""), similarity, np.nan))
    return np.nan_to_num(np.column_stack(columns), nan=_UNKNOWN).astype(np.float32)


def _of_words(parsed: ParsedTables, n: int, side: Aligned, rows: np.ndarray) -> list[np.ndarray]:
    totals, is_spare = comparison.side_features(parsed, n, side, rows), side.best < FOUND
    is_word, is_code = (parsed.kinds[side.word] == kind for kind in (Kind.WORD, Kind.CODE))
    rarest_spare, worst_code = np.zeros(len(rows)), np.full(len(rows), 2.0)
    np.maximum.at(rarest_spare, side.pair, parsed.rarity[side.word] * is_spare * is_word)
    np.minimum.at(worst_code, side.pair[is_code], side.best[is_code].astype(float))
    counts = [np.bincount(side.pair, weights, len(rows)) for weights in (None, is_spare)]
    return [*(totals[name] for name in _OF_EACH_SIDE), *counts, rarest_spare, worst_code]


@once_per_tables
def _strings_of(tables: Tables) -> list[dict[str, np.ndarray]]:
    parsed = parse_records(tables)

    def of_side(records: Records, products: ParsedRecords) -> dict[str, np.ndarray]:
        def joined(texts: list[str]) -> list[str]:
            return [plain_text(text[:_LONGEST]).replace(" ", "") for text in texts]

        # A code that is missing from its column has most often strayed to the end of the title.
        ids, starts = products.names
        last_code = np.full(len(records), "", object)
        for place in np.flatnonzero(parsed.kinds[ids] == Kind.CODE):
            last_code[np.searchsorted(starts, place, "right") - 1] = parsed.words[ids[place]]
        column = joined(records.field("code"))
        strings = {
            "title": [plain_text(title[:_LONGEST]) for title in records.field("title")],
            "letters": joined(records.headlines),
            "code column": column,
            "code": [given or found for given, found in zip(column, last_code, strict=True)],
        }
        return {name: np.array(cells, object) for name, cells in strings.items()}

    return [of_side(tables.left, parsed.left), of_side(tables.right, parsed.right)]

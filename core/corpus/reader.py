"""A question about a corpus, answered as a section: a table, a chart, and what they mean."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from core.corpus import charts, rates, shifts, usage, wording
from core.corpus.concordance import Concordance
from core.corpus.corpus import Corpus
from core.corpus.groups import (
    Groups,
    Sides,
    dated_columns,
    groups_by,
    in_order_of_time,
    sides_of,
    times_of,
)
from core.corpus.keyness import PER, keyness
from core.corpus.query import Hits, find
from core.corpus.question import Question
from core.errors import InputError, counted, some_of
from core.files.sections import Section

NEAREST = 8

_MOST_GROUPS, _TERMS_OF_A_GROUP = 30, 12
_COMMON_WORDS = 150
_ON_THE_MAP = 45  # Neighbours, of all the periods together.


@dataclass(frozen=True)
class Reader:
    corpus: Corpus
    question: Question

    @property
    def groups(self) -> Groups:
        return groups_by(self.corpus, self.question.by, self.question.periods)

    @property
    def periods(self) -> Groups:
        """The chosen column's groups, or else the first dated column's periods, if there is one."""
        column = self.question.by or next(iter(dated_columns(self.corpus)), "")
        return groups_by(self.corpus, column, self.question.periods)

    @property
    def sequence(self) -> Groups:
        """These are the periods, in the order in which a chart has them."""
        return in_order_of_time(self.corpus, self.periods)

    def sides(self, groups: Groups) -> Sides:
        return sides_of(self.corpus, groups, self.question.first, self.question.second)

    def keyness(self) -> Section:
        sides = self.sides(self.groups)
        table = self._terms(sides)
        text, chart = wording.keyness(sides, table), charts.keyness_scatter(table, sides)
        title = f"What sets {sides.names[0]} apart from {sides.names[1]}"
        return Section(title, text, table, chart, wording.keyness_method(sides))

    @lru_cache(maxsize=4)  # noqa: B019 (the cache is small, and equal readers share it)
    def each_group(self) -> Section:
        """List the terms that set each of the largest groups apart from the rest."""
        corpus, groups, rows, methods = self.corpus, self.groups, [], {}
        sizes = groups.of_documents.value_counts()
        for name in sizes.index[sizes < len(corpus.documents)][:_MOST_GROUPS]:
            if not corpus.document_words[groups.mask([name], len(corpus.documents))].any():
                continue
            table = self._terms(sides := sides_of(corpus, groups, [name], []))
            own = table["term"][(table["is_distinctive"] == 1) & (table["log_odds"] > 0)]
            strongest = ", ".join(own[:_TERMS_OF_A_GROUP])
            rows.append((name, sizes[name], f"{sides.unit}s", len(own), strongest))
            compared = f"each group that is tested by {sides.unit}s, against the rest"
            methods[sides.unit] = wording.keyness_method(sides, compared)
        columns = ["group", "documents", "tested_by", "distinctive", "strongest"]
        text = wording.each_group(methods) + f" These are the {_MOST_GROUPS} largest." * (
            len(sizes) > _MOST_GROUPS
        )
        title = f"What sets each {groups.step or groups.column} apart"
        return Section(
            title, text, pd.DataFrame(rows, columns=columns), None, " ".join(methods.values())
        )

    def changes(self) -> Section:
        """Compare the earlier side with the later, whichever of them was named first."""
        sides = self.sides(self.periods)
        if (times := times_of(self.corpus, self.periods)) is None:
            raise InputError("These documents", "they have no dates", "Compare them by keyness.")
        first, second = (times[mask[times.index]].mean() for mask in sides.masks)
        table = self._terms(sides := sides.swapped() if first > second else sides)
        table = table.assign(side=np.where(table["log_odds"] > 0, "fell", "rose"))
        table = table.rename(columns={"side": "change"})
        table = table.sort_values("change", ascending=False, kind="stable")
        text, method = wording.keyness(sides, table), wording.keyness_method(sides)
        return Section("Words that rose and fell", text, table, method=method)

    def _terms(self, sides: Sides) -> pd.DataFrame:
        table, question = _keyness(sides), self.question
        terms = self.corpus.terms.table.loc[table.index]
        is_kept = terms["ends_content"] | question.function_words
        if question.terms != "all":
            is_kept &= (terms["words"] == 1) == (question.terms == "words")
        return table[is_kept].reset_index(drop=True)

    def uses(self) -> Concordance:
        return _concordance(self)

    def count(self) -> str:
        found, groups = self.uses(), self.question.first
        within = f" of {some_of(self.groups.named(groups))}" if groups else ""
        return f"{counted(len(found), 'use')} in {counted(found.documents, 'document')}{within}."

    def concordance(self, most: int | None = None) -> Section:
        found = self.uses()
        first = f" These are the first {most:,}." if most and len(found) > most else ""
        title = f"Every use of “{self.question.words}”"
        return Section(title, self.count() + first, found.lines(0, most))

    def trend(self) -> Section:
        corpus, periods, queries = self.corpus, self.sequence, self._queries()
        parts = {}
        for query in queries:
            passages = corpus.index.passage_of[find(corpus, query).first]
            uses = np.bincount(passages, minlength=len(corpus.passages))
            parts[query] = rates.shares(uses, corpus.passage_words, corpus.document_of, periods)
        table = pd.concat(parts, names=["query"]).reset_index(level=0).reset_index(drop=True)
        table[["share", "low", "high"]] *= PER
        table = table.rename(columns={"part": "uses", "share": "rate"})
        points = table.rename(columns={"query": "line", "rate": "value"})
        chart = charts.lines(periods, points, f"Uses in {PER:,} words")
        title = f"{some_of(f'“{query}”' for query in queries)} by {periods.step or periods.column}"
        return Section(title, wording.trend(table), table, chart, wording.RATE_METHOD)

    def collocates(self) -> Section:
        found = {
            period: usage.collocates(self.corpus, hits, uses, NEAREST)
            for period, hits, uses in self._by_period()
        }
        title = f"The collocates of “{self._queries()[0]}”"
        return Section(title, wording.COLLOCATES, _stacked(found), method=wording.COLLOCATE_METHOD)

    def neighbours(self) -> Section:
        corpus, path, found = self.corpus, {}, {}
        for period, hits, uses in self._by_period():
            neighbourhood = usage.Neighbourhood(corpus, uses)
            path[period], table = neighbourhood.neighbours(hits, NEAREST, corpus.seed)
            found[period] = table.assign(uses=len(hits.first))
        table, chart = _stacked(found), None
        if len(table):
            by_rank = table.iloc[table.groupby("period").cumcount().argsort(kind="stable")]
            chart = charts.path_scatter(corpus, path, by_rank["neighbour"].unique()[:_ON_THE_MAP])
            chart = replace(chart, has_path=self.sequence.is_ordered)
        title = f"The neighbours of “{self._queries()[0]}”"
        return Section(title, wording.NEIGHBOURS, table, chart, wording.neighbour_method(corpus))

    def _queries(self) -> list[str]:
        if not (queries := self.question.lines()):
            raise InputError(
                "The question", "it has no word to follow", "Give one, such as energy."
            )
        return queries

    def _by_period(self) -> Iterator[tuple[str, Hits, np.ndarray]]:
        """Yield the periods that use the first query enough, with its hits and all words' uses."""
        corpus, periods = self.corpus, self.sequence
        hits, size = find(corpus, self._queries()[0]), len(corpus.index.words)
        for name in periods.names:
            is_in = periods.mask([name], len(corpus.documents))
            own = hits.where(is_in[corpus.token_document[hits.first]])
            if len(own.first) >= usage.FEWEST_USES:
                ids = corpus.index.ids[np.repeat(is_in, corpus.document_words)]
                yield name, own, np.bincount(ids, minlength=size)


def moved_table(sides: Sides, report: Callable[[float], None]) -> pd.DataFrame:
    """Return the words that moved, with all that is needed to describe them once stored."""
    table = shifts.shifts(sides, sides.corpus.seed, report)
    return table.assign(
        first=sides.names[0], second=sides.names[1], dealt=f"{shifts.unit_of(sides)}s"
    )


def moved_section(table: pd.DataFrame) -> Section:
    method = wording.shift_method(table["dealt"].iloc[0])
    return Section("Words that moved", wording.shifts(table), table, method=method)


@lru_cache(maxsize=4)
def varying_word(corpus: Corpus, question: Question) -> str:
    """Return a common word to show at first: the one whose rate varies most between the groups."""
    common = np.flatnonzero(corpus.is_content)[:_COMMON_WORDS]
    if len(common) and question.by:
        groups = Reader(corpus, question).groups.of_documents
        codes = groups[~groups.index.duplicated()].cat.codes
        group_of = codes.reindex(range(len(corpus.documents)), fill_value=-1).to_numpy(int) + 1
        at = np.flatnonzero(np.isin(corpus.index.ids, common, kind="table"))
        uses = np.zeros((group_of.max() + 1, len(common)))
        np.add.at(
            uses,
            (group_of[corpus.token_document[at]], common.searchsorted(corpus.index.ids[at])),
            1,
        )
        due = np.outer(uses.sum(axis=1), uses.sum(axis=0)) / uses.sum()
        common = common[
            [(((uses - due) ** 2 / due.clip(min=1)).sum(axis=0) / uses.sum(axis=0)).argmax()]
        ]
    return corpus.index.words[next(iter(common), 0)]


def _stacked(by_period: dict[str, pd.DataFrame]) -> pd.DataFrame:
    if not by_period:
        return pd.DataFrame({"period": []})
    return pd.concat(by_period, names=["period"]).reset_index(level=0).reset_index(drop=True)


_keyness = lru_cache(maxsize=4)(keyness)


@lru_cache(maxsize=4)
def _concordance(reader: Reader) -> Concordance:
    corpus, question = reader.corpus, reader.question
    hits = find(corpus, question.words)
    groups = reader.groups if question.by or question.first else None  # Refuses a wrong column.
    if groups and question.first:
        is_in = groups.mask(groups.named(question.first), len(corpus.documents))
        hits = hits.where(is_in[corpus.token_document[hits.first]])
    return Concordance.of(corpus, hits, question.sort)

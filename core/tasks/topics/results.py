"""A finished model's topics: their names and words, and their shares of documents and groups."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.collection.documents import Collection
from core.data.groups import MOST_GROUPS, groups_of
from core.errors import InputError, Notices, counted, unknown_choice
from core.files.applied import Applied
from core.files.table import Table
from core.files.write import with_columns, write_table
from core.maps.points import Points
from core.model import Context
from core.tasks.contract import Inputs
from core.tasks.documents import DocumentResults
from core.tasks.results import Answer, Mappable, OptionalTable, Section, StoredTable
from core.tasks.topics.catalogue import COHERENCE
from core.tasks.topics.data import read_documents
from core.tasks.topics.factorisation import suggested
from core.tasks.topics.metrics import TOP_WORDS, spread, topic_sizes
from core.tasks.topics.model import TopicModel
from core.tasks.topics.names import TopicName, assign_names
from core.tasks.topics.options import TopicOptions, TopicSettings

_DECIMALS = 4
_LEAST_SPREAD = 0.3
_LEAST_LEAD = 1.15  # Times the coherence of shuffled words.


class TopicResults(DocumentResults[TopicSettings, TopicOptions, TopicModel], Mappable):
    topic_count_scores = OptionalTable("trials")  # `coherence` and `diversity`, by `topics`
    _topics = StoredTable("topics")
    _shares = StoredTable("shares")
    _chance = OptionalTable("chance")

    def topics(self) -> pd.DataFrame:
        """Return a row for each topic, with its name, share, coherence and words."""
        table = self._topics.astype({"share": float})
        table.insert(1, "name", self.names())
        return table

    def suggested_topic_count(self) -> int | None:
        return None if (scores := self.topic_count_scores) is None else suggested(scores)

    def given_names(self) -> list[str]:
        """Return the name that the user gave each topic, which is empty if they gave none."""
        return assign_names(self.journal.latest(TopicName), self._words())

    def names(self) -> list[str]:
        """Return a distinct name for each topic. An unnamed one goes by its number and words."""
        given = self.given_names()
        return [
            name if name and given.count(name) == 1 else f"{n}: {name or ', '.join(words[:3])}"
            for n, (name, words) in enumerate(zip(given, self._words(), strict=True), 1)
        ]

    def unused_names(self) -> list[str]:
        """List the names that none of this model's topics bears, each with its first words."""
        used, names = {"", *self.given_names()}, self.journal.latest(TopicName)
        unused = {given.name: given.words for given in names if given.name not in used}
        return [f"{name} ({', '.join(words[:3])})" for name, words in unused.items()]

    def rename(self, topic: int, name: str) -> None:
        words = self.top_words()[topic]
        self.journal.append([TopicName(words=words, name=" ".join(name.split()))])

    def top_words(self) -> list[list[str]]:
        return [words[:TOP_WORDS] for words in self._words()]

    def _words(self) -> list[list[str]]:
        return [words.split(", ") for words in self._topics["words"]]

    def passage_shares(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the (passages, topics) shares, and the number of known words in each passage."""
        return self._shares.drop(columns="words").to_numpy(), self._shares["words"].to_numpy()

    def typical(self, topic: int, count: int) -> list[tuple[int, float]]:
        """Find a topic's most typical passages, each from another document, with their shares."""
        shares, words = self.passage_shares()
        # A few words prove little, so a short passage is marked down.
        order = np.argsort(
            -shares[:, topic] * words / (words + np.median(words) / 4 + 1), kind="stable"
        )
        _, firsts = np.unique(self.collection.document_of[order], return_index=True)
        rows = order[np.sort(firsts)[:count]]
        return [(int(row), float(shares[row, topic])) for row in rows if shares[row, topic] > 0]

    def group_columns(self) -> list[str]:
        """List the columns that are not running text, those with few values first."""
        details = self.collection.details
        values = {c: details[c].nunique() for c in details if details[c].str.len().mean() < 80}
        columns = [str(column) for column, count in values.items() if count > 1]
        return sorted(columns, key=lambda column: values[column] > MOST_GROUPS)

    def shares_by(self, column: str) -> pd.DataFrame:
        """Return a row for each group, with its number of documents and their mean shares."""
        if column not in (details := self.collection.details):
            raise InputError(column, "the documents have no such column", "Choose another.")
        shares = pd.DataFrame(
            _row_shares(self.collection, *self.passage_shares()), columns=self.names()
        )
        groups = shares.dropna().groupby(groups_of(details[column]), observed=True)
        table = groups.mean()
        table.insert(0, "documents", groups.size(), allow_duplicates=True)
        return table.set_axis(table.index.astype(str)).rename_axis(column)

    def unfit(self) -> str | None:
        opening = f"The topics of {self.key} are not fit to use"
        sizes = topic_sizes(self.passage_shares()[0])
        if spread(sizes) < _LEAST_SPREAD and sizes.max() > sizes.sum() / 2:
            return (
                f"{opening}: one of them has {sizes.max():,} of the {sizes.sum():,} passages. "
                "Try lda or plsa, more topics, or stop_words for what all the texts share."
            )
        chance = self._chance
        is_chance = chance is not None and chance["real"][0] < _LEAST_LEAD * chance["shuffled"][0]
        if is_chance or self.metrics[COHERENCE.key] <= 0:
            return (
                f"{opening}: their words go together no more than in shuffled text. "
                "Give more or longer texts, or ask for fewer topics."
            )
        return None

    def ask(self, text: str) -> Answer:
        shares, names = self.model.shares(self.model.count([text]))[0], self.names()
        if not shares.any():
            return Answer([], "None of its words belongs to a topic.")
        return Answer([(names[n], float(shares[n])) for n in np.argsort(-shares, kind="stable")])

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied:
        reading = read_documents(Inputs(files), self.settings, notices, is_applied=True)
        counts = self.model.count(reading.collection.texts)
        shares = _row_shares(reading.collection, self.model.shares(counts), counts.sum(axis=1))
        if unknown := int(np.isnan(shares[:, 0]).sum()):
            notices.warnings.append(f"{counted(unknown, 'text')} with no known word got no shares.")
        table = reading.tables[0] if len(reading.tables) == 1 else None
        return self._with_shares(reading.collection, table, shares)

    def _with_shares(
        self, collection: Collection, table: Table | None, shares: np.ndarray
    ) -> Applied:
        """Add the largest topic and every share to the user's table, or to a row for each file."""
        titles, is_known = self.names(), ~np.isnan(shares[:, 0])
        largest = np.array(titles, object)[np.nan_to_num(shares).argmax(axis=1)]
        columns: dict[str, np.ndarray] = {"topic": np.where(is_known, largest, "")}
        for n, (given, title) in enumerate(zip(self.given_names(), titles, strict=True), 1):
            would_clash = re.fullmatch(r"topic(_\d+)?", title)
            column = f"{n}: {title}" if would_clash else title if given else f"topic_{n}"
            columns[column] = shares[:, n - 1].round(_DECIMALS)
        if table is None:
            return Applied(with_columns(collection.details, columns))
        return Applied.of(table, columns)

    def export(self, to: Path, file_format: str | None) -> None:
        if file_format == "shares":
            shares = _row_shares(self.collection, *self.passage_shares())
            self._with_shares(self.collection, self.source_table(), shares).write(to)
        elif file_format is None:
            write_table(self.topics().round(_DECIMALS), to)
        else:
            raise unknown_choice("--format", "format", file_format, ["shares"])

    def report(self) -> list[Section]:
        rows = [
            (name, self.collection.source_of(row), share, self.collection.texts[row][:300])
            for topic, name in enumerate(self.names())
            for row, share in self.typical(topic, 2)
        ]
        typical = pd.DataFrame(rows, columns=["topic", "source", "share", "text"])
        return [
            Section("Topics", f"By {self.key}.", self.topics()),
            Section("Typical passages", "Those that each topic accounts for best.", typical),
        ]

    def points(self) -> Points:
        shares, names = self.passage_shares()[0], np.array(self.names())
        topics = {"Topic": names[shares.argmax(axis=1)]}
        table, order = self._passage_table(), np.flatnonzero(shares.any(axis=1))
        return Points.of("passage", table, topics, ("their shares of the topics",), order)

    def point_vectors(self, points: np.ndarray, basis: str, context: Context) -> np.ndarray:
        # The roots of shares have length one, and their distances are Hellinger's.
        return np.sqrt(self.passage_shares()[0][points])


def _row_shares(collection: Collection, shares: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Give each of the user's rows the mean of its passages' shares by length, or else NaN."""
    totals = np.add.reduceat(shares * words[:, None], collection.starts).astype(float)
    with np.errstate(invalid="ignore"):
        of_documents = totals / totals.sum(axis=1, keepdims=True)
    return np.asarray(of_documents[collection.detail_ids.map(collection.numbers).to_numpy()])

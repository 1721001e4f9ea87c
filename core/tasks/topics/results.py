"""A finished model's topics: their names and words, and their shares of documents and groups."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
from pydantic import JsonValue

from core.corpus.corpus import Corpus
from core.corpus.groups import dated_columns
from core.corpus.question import Question
from core.data.collection.documents import Collection
from core.data.columns import NONE
from core.data.groups import MOST_GROUPS, groups_of
from core.errors import InputError, Notices, counted, unknown_choice
from core.files.applied import Applied
from core.files.sections import Section
from core.files.table import Table
from core.files.write import with_columns, write_table
from core.maps.points import Points
from core.model import Context
from core.tasks.contract import Inputs
from core.tasks.documents import DocumentResults
from core.tasks.results import (
    Answer,
    Mappable,
    OptionalTable,
    StoredTable,
    TrainingFiles,
    WithoutTexts,
)
from core.tasks.topics.catalogue import COHERENCE
from core.tasks.topics.classes import describe, document_table
from core.tasks.topics.data import read_documents
from core.tasks.topics.factorisation import suggested
from core.tasks.topics.metrics import TOP_WORDS, largest_topics, spread, topic_sizes
from core.tasks.topics.model import TopicModel
from core.tasks.topics.names import TopicName, assign_names
from core.tasks.topics.options import TopicOptions, TopicSettings
from core.tasks.topics.over_time import over_time

NO_TOPIC = "no topic"

_DECIMALS = 4
_LEAST_SPREAD = 0.3
_LEAST_LEAD = 1.15  # Times the coherence of shuffled words.


class TopicResults(DocumentResults[TopicSettings, TopicOptions, TopicModel], Mappable):
    topic_count_scores = OptionalTable(
        "trials"
    )  # By `topics`, the scores that suggest their number.
    _topics = StoredTable("topics")
    _shares = StoredTable("shares")
    _chance = OptionalTable("chance")
    _placement = OptionalTable("placement")  # Each passage's place by meaning, and `typicality`.

    @property
    def is_by_meaning(self) -> bool:
        """Whether the topics are clusters of passages, from which some may be left out."""
        return self._placement is not None

    def outliers(self) -> np.ndarray:
        """Number the passages that were read, and fit no topic."""
        shares, lengths = self.passage_shares()
        return np.flatnonzero(self.is_by_meaning & (lengths > 0) & ~shares.any(axis=1))

    def outlier_share(self) -> float:
        return len(self.outliers()) / np.count_nonzero(self.passage_shares()[1])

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
        taken = given + [NO_TOPIC] * self.is_by_meaning
        return [
            name if name and taken.count(name) == 1 else f"{n}: {name or ', '.join(words[:3])}"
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
        """Return the (passages, topics) shares, and how much each passage counts: its number of
        known words, or one if the model reads it whole."""
        return self._shares.drop(columns="words").to_numpy(), self._shares["words"].to_numpy()

    def typical(self, topic: int, count: int) -> list[tuple[int, float]]:
        """Find a topic's most typical passages, each from another document, with their shares."""
        shares, words = self.passage_shares()
        if (placement := self._placement) is not None:
            shares = shares * (largest_topics(shares) == topic)[:, None]
            fit = np.where(shares[:, topic] > 0, placement["typicality"], -np.inf)
        else:  # A few words prove little, so a short passage is marked down.
            fit = shares[:, topic] * words / (words + np.median(words) / 4 + 1)
        order = np.argsort(-fit, kind="stable")
        _, firsts = np.unique(self.collection.document_of[order], return_index=True)
        rows = order[np.sort(firsts)[:count]]
        return [(int(row), float(shares[row, topic])) for row in rows if shares[row, topic] > 0]

    def class_names(self) -> list[str]:
        """Name the class that each topic would become. An unnamed one goes by its first words,
        and names that differ only in their capitals are made the same."""
        firsts: dict[str, str] = {}
        given = zip(self.given_names(), self._words(), strict=True)
        names = (
            name or ", ".join(words[:3]) or f"Topic {n}" for n, (name, words) in enumerate(given, 1)
        )
        return [firsts.setdefault(name.casefold(), name) for name in names]

    def classes(self, chosen: Sequence[int]) -> dict[str, str]:
        """Describe, by name, the classes that these topics become. Topics of one name merge."""
        names, merged = self.class_names(), defaultdict(list)
        for topic in chosen:
            merged[names[topic]].append(topic)
        words, texts = self.top_words(), self.collection.texts
        return {
            name: describe(
                [words[topic] for topic in topics],
                [texts[row] for topic in topics[:3] for row, _ in self.typical(topic, 1)],
            )
            for name, topics in merged.items()
        }

    def table_to_classify(self) -> TrainingFiles:
        """Return the user's own file, with the settings by which a classifier reads the same
        texts from it. Documents that were not the rows of one table are put in a new one."""
        settings, sources = self.settings, self._sources
        text_column = settings.text_column or "text"
        reading: dict[str, JsonValue]
        if sources is not None and len(sources) == 1:
            name, data = PurePosixPath(sources["name"].iloc[0]).name, sources["data"].iloc[0]
            reading = settings.model_dump(
                include={"sheet", "encoding", "header_row"}, exclude_none=True
            )
        else:
            table = document_table(self.collection, text_column)
            name, data, reading = "documents.csv", table.to_csv(index=False).encode(), {}
        joined = (settings.title_column, settings.snippet_column)
        extra: list[JsonValue] = [c for c in joined if c != NONE and c in self.collection.details]
        columns: dict[str, JsonValue] = {"text_column": text_column, "extra_columns": extra}
        return TrainingFiles({"files": [(name, data)]}, reading | columns)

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
        rows = self._row_shares(self.collection, *self.passage_shares())
        shares = pd.DataFrame(rows, columns=self.names())
        if len(self.outliers()):
            shares[NO_TOPIC] = (~rows.any(axis=1)).astype(float)
        groups = shares.dropna().groupby(groups_of(details[column]), observed=True)
        table = groups.mean()
        table.insert(0, "documents", groups.size(), allow_duplicates=True)
        return table.set_axis(table.index.astype(str)).rename_axis(column)

    def _with_own_columns(self, corpus: Corpus) -> Corpus:
        shares, lengths = self.passage_shares()
        totals = np.add.reduceat(shares * lengths[:, None], self.collection.starts)
        names = np.array([*self.names(), NO_TOPIC], object)
        return corpus.with_columns({"topic": names[largest_topics(totals)]})

    def named_tables(self) -> dict[str, Callable[[Question], Section]]:
        def by_period(question: Question) -> Section:
            return over_time(self.reader(question), self.names(), self.passage_shares()[0])

        return {"over-time": by_period} | super().named_tables()

    def usual_questions(self) -> dict[str, Question]:
        return (
            {"over-time": self.default_question("over-time")} if dated_columns(self.corpus) else {}
        )

    def unfit(self) -> str | None:
        opening = f"The topics of {self.key} are not fit to use"
        sizes = topic_sizes(self.passage_shares()[0])
        # Clusters by meaning are meant to find a small subject beside a large one.
        if (
            not self.is_by_meaning
            and spread(sizes) < _LEAST_SPREAD
            and sizes.max() > sizes.sum() / 2
        ):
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

    def without_texts(self) -> WithoutTexts:
        tables = self._tables("topics", "shares", "chance")
        tables |= {name: table[:0] for name, table in self._tables("placement").items()}
        given = zip(self.top_words(), self.given_names(), strict=True)
        names = [TopicName(words=words, name=name) for words, name in given if name]
        return WithoutTexts(tables, entries=names)

    def ask(self, text: str) -> Answer:
        inferred, names = self.model.infer([text]), self.names()
        if inferred.is_outlier[0]:
            return Answer([(NO_TOPIC, 1.0)], "It is far in meaning from every topic's texts.")
        if not (shares := inferred.shares[0]).any():
            return Answer([], "None of its words belongs to a topic.")
        return Answer([(names[n], float(shares[n])) for n in np.argsort(-shares, kind="stable")])

    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied:
        reading = read_documents(Inputs(files), self.settings, notices, is_applied=True)
        inferred = self.model.infer(reading.collection.texts)
        shares = self._row_shares(reading.collection, inferred.shares, inferred.lengths)
        if unknown := int(np.isnan(shares[:, 0]).sum()):
            notices.warnings.append(f"{counted(unknown, 'text')} with no known word got no shares.")
        if outliers := int((~shares.any(axis=1)).sum()):
            notices.notes.append(f"{counted(outliers, 'text')} got “{NO_TOPIC}”, as none fits.")
        table = reading.tables[0] if len(reading.tables) == 1 else None
        return self._with_shares(reading.collection, table, shares)

    def _row_shares(
        self, collection: Collection, shares: np.ndarray, lengths: np.ndarray
    ) -> np.ndarray:
        """Give each of the user's rows the mean of its passages' shares by length. An outlier's
        are zero, and those of a row of which nothing was read are NaN."""
        totals = np.add.reduceat(shares * lengths[:, None], collection.starts).astype(float)
        with np.errstate(invalid="ignore"):
            of_documents = totals / totals.sum(axis=1, keepdims=True)
        if self.is_by_meaning:
            was_read = np.add.reduceat(lengths, collection.starts) > 0
            of_documents[was_read & ~totals.any(axis=1)] = 0
        return np.asarray(of_documents[collection.detail_ids.map(collection.numbers).to_numpy()])

    def _with_shares(
        self, collection: Collection, table: Table | None, shares: np.ndarray
    ) -> Applied:
        """Add the largest topic and every share to the user's table, or to a row for each file."""
        titles, is_known = self.names(), ~np.isnan(shares[:, 0])
        largest = np.array([*titles, NO_TOPIC], object)[largest_topics(np.nan_to_num(shares))]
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
            shares = self._row_shares(self.collection, *self.passage_shares())
            self._with_shares(self.collection, self.source_table(), shares).write(to)
        elif file_format is None:
            write_table(self._topics_and_outliers().round(_DECIMALS), to)
        else:
            raise unknown_choice("--format", "format", file_format, ["shares"])

    def _topics_and_outliers(self) -> pd.DataFrame:
        if not len(self.outliers()):
            return self.topics()
        rest = pd.DataFrame([{"name": NO_TOPIC, "share": self.outlier_share(), "words": ""}])
        return pd.concat([self.topics(), rest], ignore_index=True).astype({"topic": "Int64"})

    def report(self) -> list[Section]:
        rows = [
            (name, self.collection.source_of(row), share, self.collection.texts[row][:300])
            for topic, name in enumerate(self.names())
            for row, share in self.typical(topic, 2)
        ]
        typical = pd.DataFrame(rows, columns=["topic", "source", "share", "text"])
        return [
            Section("Topics", f"By {self.key}.", self._topics_and_outliers()),
            Section("Typical passages", "Those that each topic accounts for best.", typical),
        ]

    def points(self) -> Points:
        shares, names = self.passage_shares()[0], np.array([*self.names(), NO_TOPIC])
        topics = {"Topic": names[largest_topics(shares)]}
        rows = np.union1d(np.flatnonzero(shares.any(axis=1)), self.outliers())
        basis = (
            "their meaning and their neighbours'"
            if self.is_by_meaning
            else "their shares of the topics"
        )
        return Points.of("passage", self._passage_table(), topics, (basis,), rows)

    def point_vectors(self, points: np.ndarray, basis: str, context: Context) -> np.ndarray:
        if (placement := self._placement) is not None:
            return np.asarray(placement.drop(columns="typicality").to_numpy()[points])
        # The roots of shares have length one, and their distances are Hellinger's.
        return np.sqrt(self.passage_shares()[0][points])

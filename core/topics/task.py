from pathlib import Path

import numpy as np
import pandas as pd

from core.analysis.maps import MOST_POINTS
from core.catalogue import ModelSpec, Options
from core.collection.documents import collection_of
from core.collection.kept import only_table, sources_to_keep
from core.errors import counted, unknown_choice
from core.files.applied import Applied
from core.files.write import write_table
from core.model import Context
from core.remarks import Remarks
from core.task import Answer, Evaluation, Inputs, Points, Section, Task, Trained
from core.topics import results
from core.topics.catalogue import COHERENCE, QUALITY, TopicSettings
from core.topics.coherence import coherence, diversity, spread, top_terms, topic_sizes
from core.topics.data import TopicData, read_data, read_documents
from core.topics.models import TopicModel

_WORDS_LISTED = 20
_TRIAL_SECONDS = 4
_LEAST_SPREAD = 0.3
_LEAST_LEAD = 1.15  # Times the coherence of shuffled words.


class TopicTask(Task[TopicSettings, TopicData]):
    def read(self, inputs: Inputs) -> TopicData:
        return read_data(inputs, self.settings)

    def keep(self, data: TopicData) -> dict[str, pd.DataFrame]:
        return data.collection.tables() | sources_to_keep(data.tables)

    def seconds(self, spec: ModelSpec, data: TopicData, options: Options) -> float:
        return spec.seconds(data.size, options) + _TRIAL_SECONDS

    def evaluate(self, model: TopicModel, data: TopicData) -> Evaluation:
        counts, top = data.term_counts, top_terms(model.weights)
        shares, words = model.shares(counts), counts.sum(axis=1)
        listed = top_terms(model.weights, _WORDS_LISTED)
        topics = pd.DataFrame(
            {
                "topic": np.arange(len(top)) + 1,
                "share": words @ shares / (words @ shares).sum(),
                "coherence": coherence(top, counts),
                "words": [", ".join(model.lexicon.spellings[n] for n in own) for own in listed],
            }
        )
        coherent = float(topics["coherence"].mean())
        # A topic may take much of every passage, and yet be the largest in few.
        even = min(spread(topic_sizes(shares)), spread(shares.sum(axis=0)))
        metrics = {
            COHERENCE.key: coherent,
            "diversity": diversity(top),
            "spread": even,
            QUALITY.key: min(coherent, coherent * even),  # Under zero, a poor spread is no gain.
        }
        of_passages = pd.DataFrame(shares).add_prefix("topic ").assign(words=words)
        tables = {"topics": topics, "shares": of_passages, "chance": data.chance}
        return Evaluation(metrics, tables=tables)

    def findings(self, data: TopicData, context: Context) -> dict[str, pd.DataFrame]:
        return {"trials": data.trials}

    def unfit(self, trained: Trained) -> str | None:
        opening = f"The topics of {trained.spec.key} are not fit to use"
        sizes = topic_sizes(results.passage_shares(trained)[0])
        if spread(sizes) < _LEAST_SPREAD and sizes.max() > sizes.sum() / 2:
            return (
                f"{opening}: one of them has {sizes.max():,} of the {sizes.sum():,} passages. "
                "Try lda or plsa, more topics, or stop_words for what all the texts share."
            )
        chance = trained.table("chance").iloc[0] if trained.has_table("chance") else None
        is_chance = chance is not None and chance["real"] < _LEAST_LEAD * chance["shuffled"]
        if is_chance or trained.metrics[COHERENCE.key] <= 0:
            return (
                f"{opening}: their words go together no more than in shuffled text. "
                "Give more or longer texts, or ask for fewer topics."
            )
        return None

    def ask(self, trained: Trained, text: str) -> Answer:
        model: TopicModel = trained.model
        shares, names = model.shares(model.count([text]))[0], results.names(trained)
        if not shares.any():
            return Answer([], "None of its words belongs to a topic.")
        return Answer([(names[n], float(shares[n])) for n in np.argsort(-shares, kind="stable")])

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> Applied:
        reading = read_documents(Inputs(files), self.settings, remarks, is_applied=True)
        collection = reading.collection
        counts = trained.model.count(collection.texts)
        shares = results.row_shares(collection, trained.model.shares(counts), counts.sum(axis=1))
        if unknown := int(np.isnan(shares[:, 0]).sum()):
            remarks.warnings.append(f"{counted(unknown, 'text')} with no known word got no shares.")
        table = reading.tables[0] if len(reading.tables) == 1 else None
        return results.with_shares(trained, collection, table, shares)

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        if file_format == "shares":
            collection = collection_of(trained)
            shares = results.row_shares(collection, *results.passage_shares(trained))
            results.with_shares(trained, collection, only_table(trained), shares).write(to)
        elif file_format is None:
            write_table(results.topic_table(trained).round(4), to)
        else:
            raise unknown_choice("--format", "format", file_format, ["shares"])

    def report(self, trained: Trained) -> list[Section]:
        collection = collection_of(trained)
        rows = [
            (name, collection.source_of(row), share, collection.texts[row][:300])
            for topic, name in enumerate(results.names(trained))
            for row, share in results.typical(trained, topic, 2)
        ]
        typical = pd.DataFrame(rows, columns=["topic", "source", "share", "text"])
        return [
            Section("Topics", f"By {trained.spec.key}.", results.topic_table(trained)),
            Section("Typical passages", "Those that each topic accounts for best.", typical),
        ]

    def points(self, trained: Trained) -> Points:
        """The roots of shares have length one, and their distances are Hellinger's."""
        (shares, _), collection = results.passage_shares(trained), collection_of(trained)
        rows = np.flatnonzero(shares.any(axis=1))
        rows = rows[:: -(-len(rows) // MOST_POINTS)]
        labels = [" ".join(collection.texts[row][:90].split()) for row in rows]
        names = results.names(trained)
        return Points(
            labels, [names[n] for n in shares[rows].argmax(axis=1)], np.sqrt(shares[rows])
        )

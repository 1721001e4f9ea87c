from pathlib import Path

import numpy as np
import pandas as pd

from core.analysis.maps import MOST_POINTS
from core.catalogue import ModelSpec, Options
from core.collection.documents import collection_of
from core.errors import counted, unknown_choice
from core.files.table import column_names
from core.files.write import write_table
from core.model import Context
from core.remarks import Remarks
from core.task import Answer, Evaluation, Inputs, Points, Section, Task, Trained
from core.topics import results
from core.topics.catalogue import COHERENCE, TopicSettings
from core.topics.coherence import coherence, diversity, top_terms
from core.topics.data import TopicData, read_data, read_documents
from core.topics.models import TopicModel

_WORDS_LISTED = 20
_TRIAL_SECONDS = 4


class TopicTask(Task[TopicSettings, TopicData]):
    def read(self, inputs: Inputs) -> TopicData:
        return read_data(inputs, self.settings)

    def keep(self, data: TopicData) -> dict[str, pd.DataFrame]:
        return data.collection.tables()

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
        metrics = {COHERENCE.key: float(topics["coherence"].mean()), "diversity": diversity(top)}
        of_passages = pd.DataFrame(shares).add_prefix("topic ").assign(words=words)
        return Evaluation(metrics, tables={"topics": topics, "shares": of_passages})

    def findings(self, data: TopicData, context: Context) -> dict[str, pd.DataFrame]:
        return {"trials": data.trials}

    def verdict(self, trained: Trained) -> list[str]:
        if trained.metrics[COHERENCE.key] > 0:
            return []
        return ["The topics' words go together no more than by chance. Give more or longer texts."]

    def ask(self, trained: Trained, text: str) -> Answer:
        model: TopicModel = trained.model
        shares, names = model.shares(model.count([text]))[0], results.names(trained)
        if not shares.any():
            return Answer([], "None of its words belongs to a topic.")
        return Answer([(names[n], float(shares[n])) for n in np.argsort(-shares, kind="stable")])

    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> pd.DataFrame:
        # New files need not have the first ones' ids or titles.
        guessed = dict.fromkeys(["id_column", "title_column", "snippet_column"]) | {
            "id_column": "none"
        }
        tables = column_names(files, self.settings)
        if all(len(names) == 1 for names in tables):
            guessed["text_column"] = None
        settings = self.settings.model_copy(update=guessed)
        collection, _ = read_documents(Inputs(files), settings, remarks)
        counts = trained.model.count(collection.texts)
        shares = results.row_shares(collection, trained.model.shares(counts), counts.sum(axis=1))
        if unknown := int(np.isnan(shares[:, 0]).sum()):
            remarks.warnings.append(f"{counted(unknown, 'text')} with no known word got no shares.")
        return results.with_shares(collection, shares, results.names(trained))

    def export(self, trained: Trained, to: Path, file_format: str | None) -> None:
        if file_format == "shares":
            collection = collection_of(trained)
            shares = results.row_shares(collection, *results.passage_shares(trained))
            write_table(results.with_shares(collection, shares, results.names(trained)), to)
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

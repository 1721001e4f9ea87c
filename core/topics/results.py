"""A finished model's topics: their names and words, and their shares of documents and groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.collection.documents import Collection, collection_of
from core.errors import InputError
from core.files.write import with_columns
from core.task import Trained
from core.topics.coherence import TOP_WORDS
from core.topics.groups import MOST_GROUPS, groups_of

_SAME_TOPIC = 0.7  # The share of its top words that a topic must keep, to keep its name.


def top_words(trained: Trained) -> list[list[str]]:
    return [words.split(", ")[:TOP_WORDS] for words in trained.table("topics")["words"]]


def given_names(trained: Trained) -> list[str]:
    """Empty where the user gave none. A name follows its words into other models and runs."""
    topics = list(map(set, top_words(trained)))
    names = [""] * len(topics)
    for entry in trained.journal.entries():
        if entry.get("kind") == "topic" and isinstance(words := entry.get("words"), list):
            shared = [len(topic.intersection(map(str, words))) for topic in topics]
            if max(shared) >= _SAME_TOPIC * len(words):
                names[shared.index(max(shared))] = str(entry.get("name", ""))
    return names


def names(trained: Trained) -> list[str]:
    """No two are alike."""
    given, words = given_names(trained), top_words(trained)
    return [
        name if name and given.count(name) == 1 else f"{n}: {name or ', '.join(own[:3])}"
        for n, (name, own) in enumerate(zip(given, words, strict=True), 1)
    ]


def rename(trained: Trained, topic: int, name: str) -> None:
    entry = {"kind": "topic", "words": top_words(trained)[topic], "name": " ".join(name.split())}
    trained.journal.append([entry])


def topic_table(trained: Trained) -> pd.DataFrame:
    table = trained.table("topics")
    table.insert(1, "name", names(trained))
    return table


def passage_shares(trained: Trained) -> tuple[np.ndarray, np.ndarray]:
    """(passages, topics), and the number of known words in each passage."""
    table = trained.table("shares")
    return table.drop(columns="words").to_numpy(), table["words"].to_numpy()


def row_shares(collection: Collection, shares: np.ndarray, words: np.ndarray) -> np.ndarray:
    """For each of the user's rows, its document's: the passages' by length, or else NaN."""
    totals = np.add.reduceat(shares * words[:, None], collection.starts).astype(float)
    with np.errstate(invalid="ignore"):
        of_documents = totals / totals.sum(axis=1, keepdims=True)
    return np.asarray(of_documents[collection.detail_ids.map(collection.numbers).to_numpy()])


def with_shares(collection: Collection, shares: np.ndarray, titles: Sequence[str]) -> pd.DataFrame:
    is_known = ~np.isnan(shares[:, 0])
    largest = np.where(is_known, np.array(titles, object)[np.nan_to_num(shares).argmax(axis=1)], "")
    columns = {f"topic_{n}": own for n, own in enumerate(shares.T.round(6), 1)}
    return with_columns(collection.details, {"topic": largest} | columns)


def typical(trained: Trained, topic: int, count: int) -> list[tuple[int, float]]:
    """Passages of different documents, with their shares. A few words prove little, so a short
    passage is marked down."""
    (shares, words), documents = passage_shares(trained), collection_of(trained).document_of
    order = np.argsort(
        -shares[:, topic] * words / (words + np.median(words) / 4 + 1), kind="stable"
    )
    _, firsts = np.unique(documents[order], return_index=True)
    rows = order[np.sort(firsts)[:count]]
    return [(int(row), float(shares[row, topic])) for row in rows if shares[row, topic] > 0]


def group_columns(trained: Trained) -> list[str]:
    """Those that are not running text, the ones with few values first."""
    details = collection_of(trained).details
    values = {c: details[c].nunique() for c in details if details[c].str.len().mean() < 80}
    columns = [str(column) for column, count in values.items() if count > 1]
    return sorted(columns, key=lambda column: values[column] > MOST_GROUPS)


def shares_by(trained: Trained, column: str) -> pd.DataFrame:
    """A row for each group: its number of documents, and their mean shares."""
    collection = collection_of(trained)
    if column not in collection.details:
        raise InputError(column, "the documents have no such column", "Choose another.")
    shares = pd.DataFrame(row_shares(collection, *passage_shares(trained)), columns=names(trained))
    groups = shares.dropna().groupby(groups_of(collection.details[column]), observed=True)
    table = groups.mean()
    table.insert(0, "documents", groups.size(), allow_duplicates=True)
    return table.set_axis(table.index.astype(str)).rename_axis(column)

"""A finished model's topics: their names and words, and their shares of documents and groups."""

import re

import numpy as np
import pandas as pd

from core.collection.documents import Collection, collection_of
from core.errors import InputError
from core.files.applied import Applied
from core.files.table import Table
from core.files.write import with_columns
from core.task import Trained
from core.topics.coherence import TOP_WORDS
from core.topics.groups import MOST_GROUPS, groups_of

# The shares of a name's words that a topic needs among its top words, and among all that it lists.
_AMONG_TOP, _AMONG_LISTED = 0.5, 0.7
_DECIMALS = 4


def top_words(trained: Trained) -> list[list[str]]:
    return [words.split(", ")[:TOP_WORDS] for words in trained.table("topics")["words"]]


def _placed_names(trained: Trained) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """Give each topic's name, and the names that fit no topic with their words. A topic takes the
    name whose words fit it best, so naming one model's topics renames none that another has."""
    listed = [words.split(", ") for words in trained.table("topics")["words"]]
    latest: dict[frozenset[str], tuple[str, list[str]]] = {}
    for entry in trained.journal.entries():
        if entry.get("kind") == "topic" and isinstance(entry.get("words"), list):
            words = list(map(str, entry["words"]))
            latest.pop(frozenset(words), None)
            latest[frozenset(words)] = str(entry.get("name", "")), words
    placed, closest = [""] * len(listed), [(0, 0)] * len(listed)
    for named, (name, _) in latest.items():
        fits = [
            (len(named.intersection(words[:TOP_WORDS])), len(named.intersection(words)))
            for words in listed
        ]
        top, anywhere = fit = max(fits)
        is_same = top >= _AMONG_TOP * len(named) and anywhere >= _AMONG_LISTED * len(named)
        if is_same and fit >= closest[topic := fits.index(fit)]:
            placed[topic], closest[topic] = name, fit
    return placed, [(name, words) for name, words in latest.values() if name and name not in placed]


def given_names(trained: Trained) -> list[str]:
    """Empty where the user gave none. A name follows its words into other models and runs."""
    return _placed_names(trained)[0]


def unused_names(trained: Trained) -> list[str]:
    """List the names that none of this model's topics bears, each with its first words."""
    return [
        f"{name} ({', '.join(words[:3])})"
        for name, words in dict(_placed_names(trained)[1]).items()
    ]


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
    table = trained.table("topics").astype({"share": float})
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


def with_shares(
    trained: Trained, collection: Collection, table: Table | None, shares: np.ndarray
) -> Applied:
    """Add the largest topic and each topic's share to the user's table, or to a row for each file.
    A share's column bears its topic's name, or else its number."""
    titles, is_known = names(trained), ~np.isnan(shares[:, 0])
    largest = np.where(is_known, np.array(titles, object)[np.nan_to_num(shares).argmax(axis=1)], "")
    columns: dict[str, np.ndarray] = {"topic": largest}
    for n, (given, title) in enumerate(zip(given_names(trained), titles, strict=True), 1):
        is_ours = re.fullmatch(r"topic(_\d+)?", title)
        column = f"{n}: {title}" if is_ours else title if given else f"topic_{n}"
        columns[column] = shares[:, n - 1].round(_DECIMALS)
    if table is None:
        return Applied(with_columns(collection.details, columns))
    return Applied.of(table, columns)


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

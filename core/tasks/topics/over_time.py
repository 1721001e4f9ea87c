"""The topics' shares of the text in each period, from the (passages, topics) shares."""

import numpy as np
import pandas as pd

from core.corpus import charts, rates
from core.corpus.groups import Groups, dated_columns
from core.corpus.reader import Reader
from core.corpus.wording import RATE_METHOD
from core.errors import InputError
from core.files.sections import Section

_DRAWN_TOPICS = 4


def over_time(reader: Reader, names: list[str], shares: np.ndarray) -> Section:
    """Return the share of each period's words that is about each topic, or each one named."""
    corpus, question = reader.corpus, reader.question
    if not question.by and not dated_columns(corpus):
        remedy = "Give a table with a column of dates or years, or put years in files' names."
        raise InputError("These documents", "they have no dates", remedy)
    periods = reader.sequence
    words = np.array([text.count(" ") + bool(text) for text in corpus.passages])
    topics = Groups("topic", pd.Series(pd.Categorical(names, names)))
    numbered = {str(n): name for n, name in enumerate(names, 1)}
    chosen = [numbered.get(name) or topics.named([name])[0] for name in question.first]
    parts = {
        name: rates.shares(shares[:, n] * words, words, corpus.document_of, periods)
        for n, name in enumerate(names)
        if name in chosen or not chosen
    }
    table = pd.concat(parts, names=["topic"]).reset_index(level=0).reset_index(drop=True)
    drawn = chosen or _most_changed(table)
    points = table[table["topic"].isin(drawn)].rename(columns={"topic": "line", "share": "value"})
    points[["value", "low", "high"]] *= 100
    chart = charts.lines(periods, points, "Share of the text, %")
    text = "The bands are 95% intervals. They allow for the documents that a period happens "
    text += "to have, and not for other topics that another model might find."
    text += " The topics that changed most are drawn." * (len(drawn) < len(parts))
    title = f"Topics by {periods.step or periods.column}"
    return Section(title, text, table.drop(columns="part"), chart, RATE_METHOD)


def _most_changed(table: pd.DataFrame) -> list[str]:
    """Name the few topics whose intervals lie furthest apart in any two periods."""
    topics = table.groupby("topic", sort=False)
    return list((topics["low"].max() - topics["high"].min()).nlargest(_DRAWN_TOPICS).index)

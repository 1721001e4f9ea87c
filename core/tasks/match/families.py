"""Shop exports that give one product several rows: one for each variant or further picture."""

import pandas as pd

from core.files.header import name_words
from core.files.table import Table

_FAMILY_NAMES = "handle urlhandle handleid parent parentsku parentid itemgroupid".split()
_PICTURE_WORDS = frozenset("image images img picture pictures photo photos media bild".split())


def family_column(table: Table) -> str | None:
    """The column whose value all the rows of one product share."""
    names = {"".join(name_words(column)): column for column in reversed(table.columns)}
    return next((names[name] for name in _FAMILY_NAMES if name in names), None)


def picture_rows(table: Table) -> pd.Series:
    """Whether each row adds only a picture to what its product's first row says."""
    frame, family = table.frame, family_column(table)
    pictures = [column for column in table.columns if _PICTURE_WORDS & set(name_words(column))]
    if not pictures or len(pictures) == len(table.columns):
        return pd.Series(False, frame.index)
    firsts = pd.DataFrame("", frame.index, frame.columns)
    if family:
        is_later = frame[family].duplicated() & (frame[family] != "")
        firsts = (
            frame.groupby(frame[family].to_numpy()).transform("first").where(is_later, "", axis=0)
        )
    is_news = (frame != "") & (frame != firsts)
    return is_news[pictures].any(axis=1) & ~is_news.drop(columns=pictures).any(axis=1)

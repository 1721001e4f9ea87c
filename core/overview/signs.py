"""The signs that a table is labelled, is a catalogue, or pairs texts with their translations."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from core.data.columns import ColumnRole
from core.errors import InputError, Notices
from core.files.table import Table
from core.overview.columns import Column
from core.overview.description import Description
from core.overview.sampling import some_rows
from core.overview.texts import describe_texts, words_of
from core.tasks.match.reading.columns import guess_roles
from core.tasks.translate.options import TranslationSettings
from core.tasks.translate.pairs import SOURCE, read_pairs, text_columns

_LABEL = ColumnRole(
    """label labels class category target sentiment intent topic team tag type emotion genre
    department rating stars priority"""
)
_NO_LABEL = ColumnRole("split fold set partition currency unit")
_MOST_CLASSES, _MANY_CLASSES, _FEWEST_ROWS = 500, 30, 30
_NAME = ColumnRole("title name productname product item bezeichnung titel nom nombre")
_PRODUCT = ColumnRole(words="product productname item offer sku")
_OPINION = ColumnRole(words="review comment feedback message tweet ticket complaint")
_SENTENCE_SHARE, _LONGEST_TITLE, _SHARED_WORDS = 0.2, 40, 0.1


def label_columns(part: Description) -> list[Column]:
    """List the columns that could be learned from the text, the likeliest first."""

    def could_be_learned(column: Column) -> bool:
        # A column that is not named as a label must make a stronger case.
        most, each = (_MOST_CLASSES, 5) if _LABEL.fits(column.name) else (_MANY_CLASSES, 10)
        return (
            column.kind == "category"
            and not _NO_LABEL.fits(column.name)
            and 2 <= column.distinct <= min(most, column.filled / each)
            and column.filled >= max(_FEWEST_ROWS, part.rows / 10)
            and column.spread[0][1] <= 0.98 * column.filled
        )

    found = {column.name: column for column in part.columns if could_be_learned(column)}
    return [found[name] for name in dict.fromkeys([*_LABEL.named(list(found)), *found])]


def title_column(table: Table, part: Description, *, is_alone: bool) -> str | None:
    """Return the column that names a catalogue's records, or None if it is no catalogue.

    Any two lists of names may be matched, but a lone table must show that it lists products."""
    try:
        roles = guess_roles(table, {}, Notices())
    except InputError:
        return None
    title = part.column(roles["title"])
    wordy = [column.name for column in part.columns if column.kind == "text"]
    if title is None or title.kind != "text" or _OPINION.named(wordy):
        return None
    has_products = bool({"price", "brand", "code", "barcode"} & set(roles))
    has_products |= bool(_PRODUCT.named(table.columns))
    if not has_products and (is_alone or not _NAME.fits(title.name)):
        return None
    cells = table.frame[title.name]
    titles = describe_texts(title.name, cells[cells != ""].head(1000))
    are_names = titles.function_share < _SENTENCE_SHARE and titles.median_words <= _LONGEST_TITLE
    return title.name if are_names else None


def share_words(first: Sequence[str], second: Sequence[str]) -> bool:
    """Return whether two lists of names could have anything in common."""
    ours, theirs = (
        {word for n in some_rows(len(names)) for word in words_of(names[n])}
        for names in (first, second)
    )
    return len(ours & theirs) >= _SHARED_WORDS * min(len(ours), len(theirs))


def side_columns(table: Table, part: Description) -> list[str]:
    """List the columns that could be a side of a translation, which a label cannot."""
    kinds = ("text", "date", "id") if SOURCE.named(table.columns) else ("text",)
    possible = text_columns(table)
    return [c.name for c in part.columns if c.kind in kinds and c.name in possible]


def translated_sides(paths: Sequence[Path], settings: TranslationSettings) -> list[str] | None:
    """Name the source and the target, if they are named as such or their lengths go together."""
    try:
        pairs = read_pairs(paths, settings, Notices())
    except InputError:
        return None
    source, target = (pairs.frame[side].str.len().to_numpy(float) for side in ("source", "target"))
    if not 1 / 4 < source.mean() / target.mean() < 4:
        return None
    if pairs.are_columns and SOURCE.fits(pairs.sides[0]):
        return pairs.sides
    varies = source.std() > 0 and target.std() > 0
    go_together = varies and np.corrcoef(np.log(source), np.log(target))[0, 1] >= 0.6
    return pairs.sides if go_together else None

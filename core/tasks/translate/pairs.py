"""Reading aligned files, or two columns of a table, as pairs of texts."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from core.data.columns import ColumnRole, guess_columns, guess_text_column
from core.errors import InputError, Notices, counted, some_of
from core.files.header import name_words
from core.files.source import Source, open_sources
from core.files.table import Table, parse_table, stack
from core.tasks.translate.options import TranslationSettings

SIDES = ["source", "target"]
SOURCE = ColumnRole("source src input from original raw messy dirty before old")
_TARGET = ColumnRole("target tgt trg output to translation clean cleaned normalized after new")
_EITHER_SIDE = ColumnRole(f"{SOURCE.names} {_TARGET.names}")
_SIDE_ROLES = {  # Between the two, a name's start also counts, as in "source_text".
    side: ColumnRole(names, words=names, words_in=lambda name: re.split(r"[\W_]", name.lower())[:1])
    for side, names in zip(SIDES, (SOURCE.names, _TARGET.names), strict=True)
}
_ID = ColumnRole(  # "id" also stands for Indonesian.
    "id sku key index no number row",
    test=lambda cells: bool(cells.head(1000).str.contains(" ").mean() < 0.5),
)


class Pairs(NamedTuple):
    frame: pd.DataFrame  # The columns source, target and location.
    sides: list[str]  # The names of the two files or columns, before any reversal.
    are_columns: bool


def read_pairs(
    paths: Sequence[Path], settings: TranslationSettings, notices: Notices, like: Sequence[str] = ()
) -> Pairs:
    """Read pairs. `like` names the training data's sides, whose order is followed if possible."""
    sources = list(open_sources(paths))
    are_columns = len(sources) != 2 or all(_is_two_sided(source, settings) for source in sources)
    if not are_columns:
        pairs, sides = _aligned(sources, settings, notices)
        if like and _distinct_words(sides) == _distinct_words(like)[::-1] != [set(), set()]:
            pairs, sides = _swapped(pairs), sides[::-1]
    else:
        table = stack([_read_two_sided(source, settings) for source in sources])
        notices.notes += table.notes
        pairs, sides = _of_table(table, settings, like)
    first, second = sides[:: -1 if settings.reverse else 1]
    notices.notes.append(f"Translating from “{first}” to “{second}”.")
    pairs = _complete(_swapped(pairs) if settings.reverse else pairs, sides[0], notices)
    return Pairs(pairs, sides, are_columns)


def _distinct_words(names: Sequence[str]) -> list[set[str]]:
    """Return the words that only one name has, such as de and en in train.de and train.en."""
    first, second = (set(name_words(name)) for name in names)
    return [first - second, second - first]


def _swapped(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(source=pairs["target"], target=pairs["source"])


def lines_of(source: Source, settings: TranslationSettings, notices: Notices) -> list[str]:
    """Return the file's lines, with the blank ones, which keep two files aligned."""
    return source.text(settings.encoding, notices.notes).removesuffix("\n").split("\n")


def _has_tabs(text: str) -> bool:
    lines = [line for line in text[:100_000].split("\n") if line.strip()]
    return sum("\t" in line.strip() for line in lines) > len(lines) / 2


def _is_two_sided(source: Source, settings: TranslationSettings) -> bool:
    return is_table(source, settings) and len(text_columns(parse_table(source, settings))) > 1


def is_table(source: Source, settings: TranslationSettings) -> bool:
    return source.is_table or _has_tabs(source.text(settings.encoding, []))


def _read_side(source: Source, settings: TranslationSettings, notices: Notices) -> pd.Series:
    """Read one side's texts, indexed by their ids if the file has a column of them."""
    if not is_table(source, settings):
        return pd.Series(lines_of(source, settings, notices), dtype="str")
    table = parse_table(source, settings)
    notices.notes += table.notes
    column = guess_text_column(table, None, text_columns(table))
    keys = [name for name in table.columns if name != column and table.frame[name].is_unique]
    texts = table.frame[column]
    if keys:
        return texts.set_axis(pd.Index(table.frame[keys[0]], name="id"))
    if texts.str.contains("\n").any():  # Then a gap in the lines' numbers need be no blank row.
        return texts
    return texts.reindex(range(texts.index[0], texts.index[-1] + 1), fill_value="")


def _aligned(
    sources: list[Source], settings: TranslationSettings, notices: Notices
) -> tuple[pd.DataFrame, list[str]]:
    names = [source.name for source in sources]
    first, second = (_read_side(source, settings, notices) for source in sources)
    if first.index.name and second.index.name and first.index.isin(second.index).any():
        pairs = pd.DataFrame({"source": first, "target": second}).fillna("")
        return pairs.assign(location="id " + pairs.index).reset_index(drop=True), names
    sides = [first.tolist(), second.tolist()]
    filled = [max(n for n, line in enumerate(["x", *side]) if line.strip()) for side in sides]
    if max(filled) > min(map(len, sides)):  # Blank lines at the end misalign nothing.
        cause = f"it has {counted(filled[0], 'line')}, but {names[1]} has {filled[1]:,}"
        raise InputError(names[0], cause, "Give files whose lines match one for one.")
    source, target = (side[: max(filled)] for side in sides)
    locations = [f"line {n}" for n in range(1, len(source) + 1)]
    return pd.DataFrame({"source": source, "target": target, "location": locations}), names


def _read_two_sided(source: Source, settings: TranslationSettings) -> Table:
    table = read_columns(source, settings)
    if len(text_columns(table)) < 2 and not (settings.source_column and settings.target_column):
        remedy = "Give its translations too, as a second file or a second column."
        raise InputError(source.name, "it has only one column of text", remedy)
    return table


def read_columns(source: Source, settings: TranslationSettings) -> Table:
    table = parse_table(source, settings)
    is_named = _EITHER_SIDE.named(table.columns)
    # Two short texts can pass for names, but names seldom have long numbers or many words.
    texts = r"\d\d|(\S+ ){3}" if source.is_table else r"\d\d|(\S+ ){2}"
    is_pair = all(re.search(texts, name) for name in text_columns(table)[:2])
    if table.has_header and is_pair and not is_named and settings.header_row is None:
        return parse_table(source, settings.model_copy(update={"header_row": 0}))
    return table


def text_columns(table: Table) -> list[str]:
    """List the columns that hold neither ids nor the same value on every row."""
    frame, ids = table.frame.head(1000), _ID.find(table)
    first = frame[table.columns[0]]
    if not table.has_header and first.str.isdecimal().all() and first.is_unique:
        ids += table.columns[:1] * bool(first.astype(float).diff().median() == 1)
    if len(table.columns) == 2 and not ids:
        return table.columns
    return [
        name
        for name in table.columns
        if name not in ids
        and (_EITHER_SIDE.fits(name) or not frame[name].str.fullmatch(r"\d*").all())
        and frame[name].nunique() >= min(len(frame), 2)
    ]


def _of_table(
    table: Table, settings: TranslationSettings, like: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    if settings.source_column is None and like and all(map(table.find, like)):
        source, target = map(table.column, like)
    else:
        source, target = _sides(table, settings)
    pairs = pd.DataFrame({"source": table.frame[source], "target": table.frame[target]})
    locations = [f"row {number}" for number in pairs.index]
    return pairs.assign(location=locations).reset_index(drop=True), [source, target]


def _sides(table: Table, settings: TranslationSettings) -> tuple[str, str]:
    names, texts = (settings.source_column, settings.target_column), text_columns(table)
    chosen = {side: table.column(name) for side, name in zip(SIDES, names, strict=True) if name}
    found = guess_columns(table, _SIDE_ROLES, chosen, texts)
    free = (name for name in texts if name not in found.values())
    source, target = (found.get(side) or next(free, "") for side in SIDES)
    if not source or not target or source == target:
        remedy = "Choose two columns, with source_column and target_column."
        raise InputError(table.name, "it is not clear which columns are the two sides", remedy)
    return source, target


def _complete(pairs: pd.DataFrame, name: str, notices: Notices) -> pd.DataFrame:
    for side in SIDES:
        pairs[side] = [" ".join(text.split()) for text in pairs[side]]
    filled = (pairs[SIDES] != "").sum(axis=1)
    if len(halves := pairs["location"][filled == 1]):
        left_out = f"left out {counted(len(halves), 'pair')} with a blank side"
        notices.warnings.append(f"{name}: {left_out}: {some_of(halves)}.")
    if not (filled == 2).any():
        raise InputError(name, "no pair has text on both sides", "Check the files or the columns.")
    return pairs[filled == 2].reset_index(drop=True)

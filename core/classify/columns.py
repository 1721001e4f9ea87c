"""From users' files to a column of texts and a column of labels."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from core.catalogue import FileSettings
from core.classify.brackets import Parsed, parse_tree
from core.classify.labels import folded
from core.classify.settings import ClassifySettings
from core.errors import InputError, some_of
from core.files.source import check_row_count, open_sources
from core.files.table import Table, read_tables

_LABEL_NAMES = "label labels class category target sentiment intent topic team tag type".split()


def read_texts(paths: Sequence[Path], settings: FileSettings) -> Table:
    """A table, or files with a bracketed tree on each line."""
    lines: list[str] = []
    for source in open_sources(paths):
        if b"(" not in source.data[:8]:
            return read_tables(paths, settings)
        lines += filter(None, map(str.strip, source.text(settings.encoding, []).split("\n")))
    if not lines or not parse_tree(lines[0]):
        return read_tables(paths, settings)
    name, labels = paths[0].name, []
    check_row_count(name, len(lines))
    for line in lines:
        if (tree := parse_tree(line)) is None:
            cause = f"the tree that starts “{line[:40]}” has brackets that do not pair up"
            raise InputError(name, cause, "Put one whole tree on each line.")
        labels.append(tree.root_label)
    frame = pd.DataFrame({"text": lines, "label": labels}, range(1, len(lines) + 1), dtype="str")
    return Table(name, frame, (f"{name}: each line is a tree, labelled at its root.",))


def texts_of(table: Table, text_column: str, extra_columns: Sequence[str]) -> list[str]:
    """The columns are joined in the order in which they were chosen, the extra ones first."""
    extras = [c for c in dict.fromkeys(map(table.column, extra_columns)) if c != text_column]
    if extras:
        rows = zip(*(table.frame[c].tolist() for c in [*extras, text_column]), strict=True)
        return ["\n".join(filter(None, cells)) for cells in rows]
    texts: list[str] = table.frame[text_column].tolist()
    if not all(text.startswith("(") for text in texts if text):
        return texts
    return [Parsed.of(tree) if (tree := parse_tree(text)) else text for text in texts]


def choose_columns(table: Table, settings: ClassifySettings) -> tuple[str, str]:
    if len(table.columns) < 2:
        cause = "it has only one column"
        raise InputError(table.name, cause, "Give a column of texts and a column of labels.")
    label = table.column(settings.label_column) if settings.label_column else None
    chosen = [*settings.extra_columns, settings.date_column, settings.group_column]
    taken = [table.column(name) for name in chosen if name]
    free = [column for column in table.columns if column not in (label, *taken)]
    text = table.text_column(settings.text_column, free or None)
    label = label or _guess_label(table, [column for column in free if column != text])
    if label in (text, *map(table.column, settings.extra_columns)):
        raise InputError(table.name, f"“{label}” is both text and label", "Choose two columns.")
    return text, label


def _guess_label(table: Table, candidates: list[str]) -> str:
    """A column named like a label, or else the only one whose values look like classes."""

    def looks_like_classes(column: str) -> bool:
        filled = table.frame[column][table.frame[column] != ""]
        values = pd.Series(filled.unique(), dtype="str").map(folded).astype("str")
        is_date = values.str.match(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}").any()
        is_filled = len(filled) >= len(table.frame) / 10
        return is_filled and not is_date and 2 <= values.nunique() <= max(len(filled) / 2, 2)

    plausible = list(filter(looks_like_classes, candidates))
    named = table.named_like(_LABEL_NAMES[:2], candidates)
    named += table.named_like(_LABEL_NAMES, plausible)
    if named or len(plausible) == 1 or len(candidates) == 1:
        return (named or plausible or candidates)[0]
    if plausible:
        cause = f"any of {some_of(plausible)} could be the label"
    else:
        cause = "no column has repeating values, as labels would"
    raise InputError(table.name, cause, "Choose the label column (label_column=NAME).")


def text_column_of_new(table: Table, trained_on: str) -> str:
    if column := table.find(trained_on):
        return column
    column = table.text_column(None)
    if not table.frame[column].str.contains(r"[^\d\s.,:/-]").any():
        cause = f"it has no column “{trained_on}”, nor any other with text"
        raise InputError(table.name, cause, "Check that it is the right file.")
    return column

"""Files with a labelled text on each line: bracketed trees, or fastText's `__label__x text`."""

import re

import pandas as pd

from core.errors import InputError
from core.files.source import Source, check_row_count
from core.files.table import Table
from core.tasks.classify.reading.brackets import parse_tree

_PREFIX = "__label__"
# fastText's own example scripts put a comma after the label.
_LABEL = re.compile(rf"(?<!\S){_PREFIX}([^\s,;]+)(?:[,;]| ,)?(?:\s+|$)")
_BYTES_SAMPLED, _LINES_SAMPLED = 1 << 16, 50


def table_of_lines(source: Source, encoding: str | None) -> Table | None:
    """Return the file as the columns `text` and `label`, or None if it is of neither kind."""
    start = source.head(_BYTES_SAMPLED)
    if source.is_structured or not (b"(" in start[:8] or _PREFIX.encode() in start):
        return None
    notes: list[str] = []
    numbered = enumerate(map(str.strip, source.text(encoding, notes).split("\n")), 1)
    lines = {number: line for number, line in numbered if line}
    first = list(lines.values())[:_LINES_SAMPLED]
    if parse_tree(first[0]):
        split, form = _tree_and_label, "a tree, labelled at its root"
    elif _is_fasttext(first, may_have_header=source.is_table):
        split, form = _text_and_labels, f"a text, labelled by its {_PREFIX} words"
    else:
        return None
    check_row_count(source.name, len(lines))
    rows = [split(line, source.name) for line in lines.values()]
    frame = pd.DataFrame(rows, list(lines), ["text", "label"], "str")
    return Table(source.name, frame, (*notes, f"{source.name}: each line is {form}."))


def _tree_and_label(line: str, file_name: str) -> tuple[str, str]:
    if (tree := parse_tree(line)) is None:
        cause = f"the tree that starts “{line[:40]}” has brackets that do not pair up"
        raise InputError(file_name, cause, "Put one whole tree on each line.")
    return line, tree.root_label


def _is_fasttext(lines: list[str], *, may_have_header: bool) -> bool:
    """Recognise fastText's lines, but not a table with such labels in one of its columns."""
    labelled = [bool(_LABEL.search(_unquoted(line))) for line in lines]
    has_header = not labelled[0] and re.search("[\t,;]" if may_have_header else "\t", lines[0])
    opens_with_label = _LABEL.match(_unquoted(lines[0]))
    return bool(opens_with_label) or (not has_header and sum(labelled) > len(lines) / 2)


def _text_and_labels(line: str, file_name: str) -> tuple[str, str]:
    """Split a line. As in fastText, it may have several labels, anywhere in it."""
    line = _unquoted(line)
    return _LABEL.sub("", line).strip(), "; ".join(dict.fromkeys(_LABEL.findall(line)))


def _unquoted(line: str) -> str:
    """Remove the quotes that a CSV of one column puts round a line with a comma or a quote."""
    is_quoted = line.startswith(f'"{_PREFIX}') and line.endswith('"')
    return line[1:-1].replace('""', '"') if is_quoted else line

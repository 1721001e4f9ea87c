"""CoNLL and CoNLL-U: a token on each line, and a blank line after each sentence."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Self

import pandas as pd

from core.errors import InputError, counted
from core.files.source import check_row_count
from core.files.table import Table
from core.tasks.tag.spans import fits_bio

SUFFIXES = frozenset({".conll", ".conllu", ".conllx", ".iob", ".iob2", ".bio", ".pos"})
TITLE_LINES = 6
CONLLU_FIELDS = "id form lemma upos xpos feats head deprel deps misc".split()
_METADATA = re.compile(r"#\s?(newdoc\b|newpar\b|[\w.-]+\s=\s)[^\t]*")
_NON_WORD_ID = re.compile(r"\d+[-.]\d+")  # In CoNLL-U, a multiword token or an empty node.
_QUOTED = re.compile(r'".+"')
_ROWS_IN_A_SENTENCE = 10


@dataclass(frozen=True)
class Conll:
    table: Table  # Indexed by line number.
    starts_sentence: list[bool]  # For each row.
    lines: list[str]
    separator: str
    title: list[int]  # The numbers of the lines above the tokens that are no part of them.

    @property
    def has_conllu_fields(self) -> bool:
        return self.table.columns[:2] == CONLLU_FIELDS[:2]

    @property
    def is_conllu(self) -> bool:
        """A CoNLL-U file has that format's ten fields and no further column."""
        return self.table.columns == CONLLU_FIELDS

    @classmethod
    def parse(cls, name: str, text: str) -> Self:
        lines = text.removesuffix("\n").split("\n")
        check_row_count(name, len(lines) // _ROWS_IN_A_SENTENCE)
        rows = {n: cells_of(line) for n, line in enumerate(lines, 1) if not _is_no_token(line)}
        if not rows:
            raise InputError(name, "it holds no tokens", "Check that it is the right file.")
        tabbed = [n for n in rows if "\t" in lines[n - 1].strip()]
        is_tabbed = 2 * len(tabbed) >= len(rows)
        width = Counter(map(len, rows.values())).most_common(1)[0][0]
        title = _title(rows, width, set(tabbed if is_tabbed else rows))
        rows = {number: cells for number, cells in rows.items() if number not in title}
        for number, cells in list(rows.items()):
            line = lines[number - 1].strip()
            if line.startswith("# ") and "\t" not in line and (len(cells) != width or is_tabbed):
                del rows[number]  # A comment, where "#" and "#tag" are tokens.
            elif width == 1 and "\t" not in line:
                rows[number] = [line]
            elif len(cells) != width or not (cells[0] and cells[-1]):
                found = counted(sum(map(bool, cells)), "column")
                cause = f"line {number} has {found}, but most lines have {width}"
                raise InputError(name, cause, "Mend that line, or make it blank to end a sentence.")

        if all(_QUOTED.fullmatch(cell) for cells in rows.values() for cell in cells):  # As R does.
            rows = {n: [cell[1:-1].replace('""', '"') for cell in row] for n, row in rows.items()}
        names = [f"column {n + 1}" for n in range(width)]
        skipped = set()
        if width >= len(CONLLU_FIELDS) and all(_is_id(cells[0]) for cells in rows.values()):
            names[: len(CONLLU_FIELDS)] = CONLLU_FIELDS
            skipped = {n for n, cells in rows.items() if _NON_WORD_ID.fullmatch(cells[0])}
        starts, is_start = [], True
        for number in range(1, len(lines) + 1):
            if number in rows and number not in skipped:
                starts.append(is_start)
            is_start = number not in rows or (is_start and number in skipped)
        kept = {number: cells for number, cells in rows.items() if number not in skipped}
        frame = pd.DataFrame(kept.values(), list(kept), names, dtype="str")
        notes = (f"{name}: skipped {counted(len(title), 'line')} above the tokens.",) * bool(title)
        table = Table(name, frame, notes, has_header=False)
        return cls(table, starts, lines, "\t" if width == 1 or is_tabbed else " ", title)

    def with_last_column(self, tags: list[str]) -> str:
        """Return the file's text as it was, with one more column."""
        added, lines = dict(zip(self.table.frame.index, tags, strict=True)), []
        for number, line in enumerate(self.lines, 1):
            if self.has_conllu_fields and _NON_WORD_ID.match(line):
                added[number] = "_"
            elif line.startswith("-DOCSTART-"):
                added[number] = "O"
            lines.append(
                f"{line.rstrip()}{self.separator}{added[number]}" if number in added else line
            )
        return "".join(f"{line}\n" for line in lines)


def _title(rows: dict[int, list[str]], width: int, separated_alike: set[int]) -> list[int]:
    """Find the opening lines that are unlike the rest in shape or in their last cell."""
    below = [cells[-1] for cells in islice(rows.values(), TITLE_LINES, None)]
    tags = set(below)
    are_tags = width > 1 and len(tags) < len(below) / 4
    is_bio = are_tags and all(map(fits_bio, tags))

    def is_title(number: int) -> bool:
        cells, stands_apart = rows[number], number + 1 not in rows
        if cells[0] == "#" and len(cells) > 1:
            return number not in separated_alike or len(cells) != width  # Or it is a token.
        if are_tags and (cells[-1] in tags or (is_bio and fits_bio(cells[-1]))):
            return False
        if len(cells) != width or number not in separated_alike:
            # One word straight above the tokens may be a token that has lost its tag.
            return stands_apart or " " in " ".join(cells)
        return is_bio or (are_tags and stands_apart)

    top = list(islice(rows, min(TITLE_LINES, len(rows) // 2)))
    title = list(takewhile(is_title, top))
    return [] if all(rows[number][0] == "#" for number in title) else title


def cells_of(line: str) -> list[str]:
    """Split a line at its tabs, or else at its spaces. A no-break space never ends a cell."""
    line = line.rstrip(" \t").lstrip(" ")
    return [cell.strip(" ") for cell in re.split(r"\t+" if "\t" in line else " +", line)]


def _is_no_token(line: str) -> bool:
    return not line.strip() or line.startswith("-DOCSTART-") or bool(_METADATA.fullmatch(line))


def _is_id(cell: str) -> bool:
    return cell.isdecimal() or bool(_NON_WORD_ID.fullmatch(cell))

"""CoNLL and CoNLL-U: a token on each line, and a blank line after each sentence."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

import pandas as pd

from core.errors import InputError, counted
from core.files.source import check_row_count
from core.files.table import Table

SUFFIXES = frozenset({".conll", ".conllu", ".conllx", ".iob", ".iob2", ".bio", ".pos"})
_UNIVERSAL = "id form lemma upos xpos feats head deprel deps misc".split()
_METADATA = re.compile(r"#\s?(newdoc\b|newpar\b|[\w.-]+ = )[^\t]*")
_NO_TOKEN = re.compile(r"\d+[-.]\d+")  # In CoNLL-U, a contraction or a word that is left unsaid.
_QUOTED = re.compile(r'".+"')
_ROWS_IN_A_SENTENCE = 10


@dataclass(frozen=True)
class Conll:
    table: Table  # Indexed by line number.
    opens: list[bool]  # For each row, whether it starts a sentence.
    lines: list[str]
    separator: str

    @property
    def is_universal(self) -> bool:
        return self.table.columns[:2] == _UNIVERSAL[:2]

    @classmethod
    def parse(cls, name: str, text: str) -> Self:
        lines = text.removesuffix("\n").split("\n")
        check_row_count(name, len(lines) // _ROWS_IN_A_SENTENCE)
        rows = {n: cells_of(line) for n, line in enumerate(lines, 1) if not _is_no_token(line)}
        if not rows:
            raise InputError(name, "it holds no tokens", "Check that it is the right file.")
        tabbed = [n for n in rows if "\t" in lines[n - 1].strip()]
        separator = "\t" if 2 * len(tabbed) >= len(rows) else " "
        width = Counter(map(len, rows.values())).most_common(1)[0][0]
        for number, cells in list(rows.items()):
            line = lines[number - 1].strip()
            if line.startswith("# ") and "\t" not in line and (len(cells) != width or tabbed):
                del rows[number]  # A comment, where "#" and "#tag" are tokens.
            elif width == 1 and "\t" not in line:
                rows[number] = [line]
            elif len(cells) != width or not (cells[0] and cells[-1]):
                found = counted(sum(map(bool, cells)), "column")
                cause = f"line {number} has {found}, but most lines have {width}"
                raise InputError(name, cause, "Mend that line, or make it blank to end a sentence.")

        if all(_QUOTED.fullmatch(cell) for cells in rows.values() for cell in cells):  # As R does.
            rows = {n: [cell[1:-1].replace('""', '"') for cell in own] for n, own in rows.items()}
        names = [f"column {place + 1}" for place in range(width)]
        if width >= len(_UNIVERSAL) and all(_is_id(cells[0]) for cells in rows.values()):
            names[: len(_UNIVERSAL)] = _UNIVERSAL
            skipped = {n for n, cells in rows.items() if _NO_TOKEN.fullmatch(cells[0])}
        else:
            skipped = set()
        opens, is_open = [], True
        for number in range(1, len(lines) + 1):
            if number in rows and number not in skipped:
                opens.append(is_open)
            is_open = number not in rows or (is_open and number in skipped)
        kept = {number: cells for number, cells in rows.items() if number not in skipped}
        frame = pd.DataFrame(kept.values(), list(kept), names, dtype="str")
        return cls(
            Table(name, frame, has_header=False), opens, lines, "\t" if width == 1 else separator
        )

    def with_last_column(self, tags: list[str]) -> str:
        """The file as it was, with one more column."""
        added, lines = dict(zip(self.table.frame.index, tags, strict=True)), []
        for number, line in enumerate(self.lines, 1):
            if self.is_universal and _NO_TOKEN.match(line):
                added[number] = "_"
            elif line.startswith("-DOCSTART-"):
                added[number] = "O"
            lines.append(
                f"{line.rstrip()}{self.separator}{added[number]}" if number in added else line
            )
        return "".join(f"{line}\n" for line in lines)


def cells_of(line: str) -> list[str]:
    """Between tabs a token may hold spaces, and a no-break space never parts two cells."""
    line = line.rstrip(" \t").lstrip(" ")
    return [cell.strip(" ") for cell in re.split(r"\t+" if "\t" in line else " +", line)]


def _is_no_token(line: str) -> bool:
    return not line.strip() or line.startswith("-DOCSTART-") or bool(_METADATA.fullmatch(line))


def _is_id(cell: str) -> bool:
    return cell.isdecimal() or bool(_NO_TOKEN.fullmatch(cell))

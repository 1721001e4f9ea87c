"""Files of analogies, four words a line, or of rated pairs, two words and a number."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from core.data.columns import ColumnRole, first_word
from core.errors import InputError
from core.files.layout import without_totals, without_units
from core.files.source import Source, check_row_count, open_sources
from core.files.table import parse_table
from core.options import FileSettings

_NUMBER = re.compile(r"-?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?")
_ANY_WORD = re.compile(r"word(\d|[ _-]\w)?", re.IGNORECASE)
_WORDS = [
    ColumnRole("a w1 word1 wordone worda", is_exact=True),
    ColumnRole("b w2 word2 wordtwo wordb", is_exact=True),
    ColumnRole("c w3 word3 wordthree wordc", is_exact=True),
    ColumnRole("d w4 word4 wordfour wordd answer expected target", is_exact=True),
]
_RATING = ColumnRole(
    "score rating similarity sim mean human average simlex simlex999", is_exact=True
)
_SECTION = ColumnRole("section category relation subject type", is_exact=True)
_REMEDY = "Put four words on each line for analogies, or two words and a rating for similarity."


@dataclass(frozen=True)
class Questions:
    analogies: dict[str, list[list[str]]] = field(default_factory=dict)  # By section.
    pairs: list[tuple[str, str, float]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list, compare=False)


@dataclass(frozen=True)
class _Header:
    width: int
    question: list[int]  # The columns of its words, and then those that may hold a rating.
    section: int | None

    @classmethod
    def of(cls, cells: list[str]) -> Self | None:
        openings = ["".join(first_word(cell)) for cell in cells]  # As in "Human (mean)".
        plainly_words = [n for n, cell in enumerate(cells) if _ANY_WORD.fullmatch(cell)]
        candidates = [role.places(cells) for role in _WORDS]
        words = [columns[0] for columns in candidates if columns]
        named = set(plainly_words).union(*candidates)
        if len(named) > len(words):  # The names do not tell the order, as in "a, a*, b, b*".
            words = sorted(named)
        if len(words) == 4:
            return cls(len(cells), words, next(iter(_SECTION.places(cells)), None))
        ratings = _RATING.places(cells)[:1] or _RATING.places(openings)
        if len(words) < 2 or not (ratings or len(plainly_words) > 1):
            return None
        rest = list(range(max(words[:2]) + 1, len(cells)))
        return cls(len(cells), words[:2] + (ratings or rest), None)

    def read(self, cells: list[str]) -> tuple[list[str], str]:
        """Return a row's question and its section."""
        has_index = len(cells) == self.width + 1 and cells[0].isdigit() and bool(cells[-1])
        cells = cells[has_index:] + [""] * self.width  # R gives its index no name.
        section = "" if self.section is None else cells[self.section]
        return [cells[n] for n in self.question if cells[n]], section


def read_questions(paths: Sequence[Path]) -> Questions:
    questions = Questions()
    for source in open_sources(paths):
        if not source.is_structured:
            check_row_count(source.name, max(map(source.data.count, b"\r\n")))
        add_questions(source, questions)
    return questions


def add_questions(source: Source, questions: Questions) -> None:
    section, has_any, header, has_more_numbers = source.name, False, None, False
    rows = list(_rows(source))
    for place, (line, row) in enumerate(rows):
        if not has_any and (named := _Header.of(row)):
            header = named
            continue
        cells, row_section = _without_number(list(filter(None, row))), ""
        is_column = header and header.section is not None and len(cells) > 4
        if cells[0].startswith(":") and not is_column:
            section = " ".join(cells).strip(": ")
            continue
        if header:
            cells, row_section = header.read(row)
        ratings = list(filter(_NUMBER.fullmatch, cells[2:]))
        words = ["_".join(cell.lower().replace("’", "'").split()) for cell in cells]
        if ratings and not (len(cells) == 4 and _NUMBER.fullmatch(cells[1])):
            questions.pairs.append((words[0], words[1], float(ratings[0].replace(",", "."))))
            has_more_numbers |= len(ratings) > 1
        elif len(cells) == 4:
            questions.analogies.setdefault(row_section.strip(": ") or section, []).append(words)
        elif has_any or header:
            # Only what is no question can be units or a total, since "sum" is also a word.
            notes = questions.notes
            if has_any and len(without_totals(source.name, rows, notes)) <= place:
                break
            if has_any or (line, row) in without_units(source.name, rows[place:], notes):
                raise InputError(source.name, f"line {line} is not a question", _REMEDY)
            continue
        else:
            questions.notes.append(f"{source.name}: took line {line} for a title or a header.")
            continue
        has_any = True
    if not has_any:
        raise InputError(source.name, "it holds no questions", _REMEDY)
    if has_more_numbers:
        advice = "To choose another, name the columns word1, word2 and score."
        questions.notes.append(f"{source.name}: took each pair's first number. {advice}")


def _rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    rows: Iterable[tuple[int, list[str]]]
    if source.is_structured:
        table = parse_table(source, FileSettings(header_row=0))
        if table.has_header and _Header.of(table.columns):
            yield 0, table.columns
        rows = zip(table.frame.index, table.frame.to_numpy().tolist(), strict=True)
    else:
        rows = enumerate(map(_split, source.text(None, []).split("\n")), 1)
    for number, row in rows:
        cells = [cell.strip(' "') for cell in row]
        if any(cells) and not cells[0].startswith(("#", "```")):
            yield number, cells


def _split(line: str) -> list[str]:
    ways = {sep: next(csv.reader([line], delimiter=sep, skipinitialspace=True)) for sep in "\t;,"}

    def fit(separator: str) -> tuple[int, ...]:
        # A quotation mark that is left over shows that the split went through a cell.
        is_whole = len(ways[separator]) > 2 and '"' not in "".join(ways[separator])
        unspaced = len(re.findall(rf"{separator}\S", line))  # Within a cell, a space follows.
        return is_whole, is_whole and separator == "\t", unspaced, len(ways[separator])

    cells = ways[max(ways, key=fit)]
    is_spaced = len(cells) < 2 or (len(cells) == 2 and re.search(r"\s-?\d+,\d+\s*$", line))
    return line.split() if is_spaced else cells


def _without_number(cells: list[str]) -> list[str]:
    is_numbered = (
        cells[0].isdigit() and len(cells) > 3 and not any(map(_NUMBER.fullmatch, cells[1:3]))
    )
    return cells[1:] if is_numbered else cells

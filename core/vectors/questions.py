"""Files of analogies, four words a line, or of rated pairs, two words and a number."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from core.catalogue import FileSettings
from core.errors import InputError
from core.files.header import name_words
from core.files.source import Source, open_sources
from core.files.table import TABLE_SUFFIXES, parse_table

_NUMBER = re.compile(r"-?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?")
_WORD_NAMES = [
    "a w1 word1 wordone worda".split(),
    "b w2 word2 wordtwo wordb".split(),
    "c w3 word3 wordthree wordc".split(),
    "d w4 word4 wordfour wordd answer expected target".split(),
]
_RATING_NAMES = "score rating similarity sim mean human average simlex simlex999".split()
_SECTION_NAMES = "section category relation subject type".split()
_REMEDY = "Put four words on each line for analogies, or two words and a rating for similarity."


@dataclass(frozen=True)
class Questions:
    analogies: dict[str, list[list[str]]] = field(default_factory=dict)  # By section.
    pairs: list[tuple[str, str, float]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list, compare=False)


@dataclass(frozen=True)
class _Header:
    width: int
    question: list[int]  # The columns of its words, and then that of a rating.
    section: int | None

    @classmethod
    def of(cls, cells: list[str]) -> Self | None:
        spellings = [{"".join(own), *own[:1]} for own in map(name_words, cells)]

        def column(names: list[str]) -> int | None:
            found = (n for name in names for n, own in enumerate(spellings) if name in own)
            return next(found, None)

        words = [n for n in map(column, _WORD_NAMES) if n is not None]
        if len(words) == 4:
            return cls(len(cells), words, column(_SECTION_NAMES))
        if len(words) == 2 and (rating := column(_RATING_NAMES)) is not None:
            return cls(len(cells), [*words, rating], None)
        return None

    def read(self, cells: list[str]) -> tuple[list[str], str]:
        """A row's question, and its section."""
        has_index = len(cells) == self.width + 1 and bool(cells[-1])  # R gives it no name.
        cells = cells[has_index:] + [""] * self.width
        section = "" if self.section is None else cells[self.section]
        return [cells[n] for n in self.question if cells[n]], section


def read_questions(paths: Sequence[Path]) -> Questions:
    questions = Questions()
    for source in open_sources(paths):
        add_questions(source, questions)
    return questions


def add_questions(source: Source, questions: Questions) -> None:
    section, has_any, header = source.name, False, None
    for line, row in _rows(source):
        if not has_any and (named := _Header.of(row)):
            header = named
            continue
        cells, own_section = _without_number(list(filter(None, row))), ""
        if cells[0].startswith(":") and not (header and header.section is not None):
            section = " ".join(cells).strip(": ")
            continue
        if header:
            cells, own_section = header.read(row)
        rating = next((cell for cell in cells[2:] if _NUMBER.fullmatch(cell)), None)
        words = ["_".join(cell.lower().replace("’", "'").split()) for cell in cells]
        if rating and not (len(cells) == 4 and _NUMBER.fullmatch(cells[1])):
            questions.pairs.append((words[0], words[1], float(rating.replace(",", "."))))
        elif len(cells) == 4 and (has_any or not _looks_like_names(cells)):
            questions.analogies.setdefault(own_section.strip(": ") or section, []).append(words)
        elif has_any or header:
            raise InputError(source.name, f"line {line} is not a question", _REMEDY)
        else:
            questions.notes.append(f"{source.name}: took line {line} for a title or a header.")
            continue
        has_any = True
    if not has_any:
        raise InputError(source.name, "it holds no questions", _REMEDY)


def _rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    if source.suffix in TABLE_SUFFIXES - {".csv", ".tsv", ".tab"}:
        table = parse_table(source, FileSettings(header_row=0))
        rows = [(0, table.columns)] * table.has_header
        rows += zip(table.frame.index, table.frame.to_numpy().tolist(), strict=True)
    else:
        rows = list(enumerate(map(_split, source.text(None, []).split("\n")), 1))
    for number, row in rows:
        cells = [cell.strip(' "') for cell in row]
        if any(cells) and not cells[0].startswith(("#", "```")):
            yield number, cells


def _split(line: str) -> list[str]:
    ways = [next(csv.reader([line], delimiter=own, skipinitialspace=True)) for own in "\t;,"]
    return cells if len(cells := max(ways, key=len)) > 1 else line.split()


def _looks_like_names(cells: list[str]) -> bool:
    """Of columns that `_Header` does not know, such as "word1, word2, pos, gold"."""
    return sum(bool(re.match(r"word(\b|[\d_])", cell.lower())) for cell in cells) > 1


def _without_number(cells: list[str]) -> list[str]:
    is_numbered = (
        cells[0].isdigit() and len(cells) > 3 and not any(map(_NUMBER.fullmatch, cells[1:3]))
    )
    return cells[1:] if is_numbered else cells

"""Files of analogies, four words a line, or of rated pairs, two words and a number."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.catalogue import FileSettings
from core.errors import InputError
from core.files.header import name_words
from core.files.source import Source, open_sources
from core.files.table import TABLE_SUFFIXES, parse_table

_NUMBER = re.compile(r"-?\d*[.,]?\d+([eE][-+]?\d+)?")
_COLUMN_NAMES = {"word", "a", "b", "c", "d", "answer", "expected", "target"}
_RATING_NAMES = ("score", "rating", "similarity", "sim", "mean", "human", "average", "simlex")
_REMEDY = "Put four words on each line for analogies, or two words and a rating for similarity."


@dataclass(frozen=True)
class Questions:
    analogies: dict[str, list[list[str]]] = field(default_factory=dict)  # By section.
    pairs: list[tuple[str, str, float]] = field(default_factory=list)


def read_questions(paths: Sequence[Path]) -> Questions:
    questions = Questions()
    for source in open_sources(paths):
        section, found, header = source.name, 0, list[str]()
        for line, given in _rows(source):
            if not found and sum(_name(cell) == "word" for cell in given) == 2:
                header = list(map(_name, given))
                continue
            cells = _needed(given, header)
            rating = next((cell for cell in cells[2:] if _NUMBER.fullmatch(cell)), None)
            words = ["_".join(cell.lower().replace("’", "'").split()) for cell in cells]
            if cells[0].startswith(":"):
                section = " ".join(cells).strip(": ")
            elif rating and not (len(cells) == 4 and _NUMBER.fullmatch(cells[1])):
                questions.pairs.append((words[0], words[1], float(rating.replace(",", "."))))
                found += 1
            elif len(cells) == 4 and not set(map(_name, cells)) <= _COLUMN_NAMES:
                questions.analogies.setdefault(section, []).append(words)
                found += 1
            elif found or header:  # Until then, it is a title or a header.
                raise InputError(source.name, f"line {line} is not a question", _REMEDY)
        if not found:
            raise InputError(source.name, "it holds no questions", _REMEDY)
    return questions


def _rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    if source.suffix in TABLE_SUFFIXES - {".csv", ".tsv", ".tab"}:
        frame = parse_table(source, FileSettings(header_row=0)).frame
        rows = list(zip(frame.index, frame.to_numpy().tolist(), strict=True))
    else:
        lines = enumerate(source.text(None, []).split("\n"), 1)
        rows = [(n, line.split(next(filter(line.count, "\t;,"), None))) for n, line in lines]
    for number, row in rows:
        cells = list(filter(None, (cell.strip(' "') for cell in row)))
        if cells and not cells[0].startswith(("#", "```")):
            yield number, cells


def _needed(cells: list[str], header: list[str]) -> list[str]:
    """The two words and the rating that a header names; or else all but a row's number."""
    rating = next((name for name in _RATING_NAMES if name in header), None)
    if rating and 0 <= len(cells) - len(header) <= 1 and any(map(_NUMBER.fullmatch, cells)):
        named = list(zip(header, cells[-len(header) :], strict=True))  # An index has no name.
        return [cell for name, cell in named if name == "word"] + [dict(named)[rating]]
    is_numbered = (
        cells[0].isdigit() and len(cells) > 3 and not any(map(_NUMBER.fullmatch, cells[1:3]))
    )
    return cells[1:] if is_numbered else cells


def _name(cell: str) -> str:
    return re.sub(r"\d", "", "".join(name_words(cell)[:1]))

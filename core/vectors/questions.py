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

_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_COLUMN_NAMES = {"word", "a", "b", "c", "d", "answer", "expected", "target"}
_REMEDY = "Put four words on each line for analogies, or two words and a rating for similarity."


@dataclass(frozen=True)
class Questions:
    analogies: dict[str, list[list[str]]] = field(default_factory=dict)  # By section.
    pairs: list[tuple[str, str, float]] = field(default_factory=list)


def read_questions(paths: Sequence[Path]) -> Questions:
    questions = Questions()
    for source in open_sources(paths):
        section, found = source.name, 0
        for line, cells in _rows(source):
            rating = next((cell for cell in cells[2:] if _NUMBER.fullmatch(cell)), None)
            words = ["_".join(cell.lower().split()) for cell in cells]
            if cells[0].startswith(":"):
                section = " ".join(cells).strip(": ")
            elif rating and not (len(cells) == 4 and _NUMBER.fullmatch(cells[1])):
                questions.pairs.append((words[0], words[1], float(rating.replace(",", "."))))
                found += 1
            elif len(cells) == 4 and not all(map(_is_column_name, cells)):
                questions.analogies.setdefault(section, []).append(words)
                found += 1
            elif found:  # Until then, it is a title or a header.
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
        if cells and not cells[0].startswith("#"):
            yield number, cells


def _is_column_name(cell: str) -> bool:
    return re.sub(r"\d", "", "".join(name_words(cell)[:1])) in _COLUMN_NAMES

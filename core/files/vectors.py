"""Word-vector files: word2vec text and binary, GloVe text and fastText's .vec."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core.errors import InputError, Notices, counted, some_of, unknown_choice
from core.files.atomic import replacing
from core.files.kinds import MISTAKEN_FOR_VECTORS, holds_vectors, trailing_numbers
from core.files.source import Source
from core.model import WordVectors

FORMATS = {
    "word2vec": ".txt",
    "word2vec-binary": ".bin",
    "glove": ".txt",
    "fasttext": ".vec",
    "projector": ".tsv",
    "projector-words": ".tsv",
}

_HEADER = re.compile(rb"\s*(\d+)[ \t]+(\d+)[ \t]*\r?\n")
_REMEDY = "Give vectors in word2vec, GloVe or fastText .vec format."

Entry = tuple[str, np.ndarray]


def is_vector_file(source: Source) -> bool:
    return source.kind == "vectors" or holds_vectors(source.suffix, source.data)  # Even as .csv.


def parse_vectors(source: Source, notices: Notices, encoding: str | None = None) -> WordVectors:
    for signature, what in MISTAKEN_FOR_VECTORS.items():
        if re.match(signature, source.data):
            raise InputError(source.name, f"it is {what}", _REMEDY)
    header, damage = _HEADER.match(source.data), list[str]()
    if header and _is_binary(source.data[header.end() :][:20_000], int(header[2])):
        promised, entries = int(header[1]), list(_binary_entries(source.data, header, damage))
    else:
        promised, entries = _text_entries(source.text(encoding, notices.notes), damage)

    vectors: dict[str, np.ndarray] = {}
    for word, vector in entries:
        if word in vectors:
            damage.append(f"“{word}” is listed again")
        elif not np.isfinite(vector).all():
            damage.append(f"“{word}” has a value that is not a number")
        else:
            vectors[word] = vector
    if not vectors:
        raise InputError(source.name, "it holds no word vectors", _REMEDY)
    if damage:
        left_out = counted(len(damage), "damaged vector")
        notices.warnings.append(f"{source.name}: left out {left_out}: {some_of(damage)}.")
    if promised > len(vectors) + len(damage):
        notices.warnings.append(
            f"{source.name} is cut short: it promises {promised:,} words and has {len(vectors):,}."
        )
    return WordVectors(list(vectors), np.stack(list(vectors.values())))


def _is_binary(body: bytes, dimensions: int) -> bool:
    lines = body.decode(errors="replace").split("\n")[:3]
    return not any(trailing_numbers(line) >= min(dimensions, 8) for line in lines)


def _binary_entries(data: bytes, header: re.Match[bytes], damage: list[str]) -> Iterator[Entry]:
    dimensions, position = int(header[2]), header.end()
    while dimensions and 0 <= (space := data.find(b" ", position)) < len(data) - 4 * dimensions:
        spelling = data[position:space].lstrip(b"\n")
        try:
            yield spelling.decode(), np.frombuffer(data, "<f4", dimensions, space + 1)
        except UnicodeDecodeError:
            damage.append(f"“{spelling.decode(errors='replace')[:40]}” is cut inside a character")
        position = space + 1 + 4 * dimensions


def _text_entries(text: str, damage: list[str]) -> tuple[int, list[Entry]]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and (header := re.fullmatch(r"\s*(\d+)\s+(\d+)\s*", lines[0][1])):
        promised, dimensions, lines = int(header[1]), int(header[2]), lines[1:]
    else:
        widths = Counter(trailing_numbers(line) for _, line in lines[:100])
        promised, dimensions = 0, max(widths, key=widths.__getitem__, default=0)
    entries = []
    for number, line in lines if dimensions else ():
        word, *values = line.rsplit(None, dimensions)  # From the right: a word may hold spaces.
        try:
            entries.append((word.strip(), np.array(values, np.float32).reshape(dimensions)))
        except ValueError:
            damage.append(f"line {number} does not end in {dimensions} numbers")
    return promised, entries


def write_vectors(vectors: WordVectors, to: Path, file_format: str | None = None) -> None:
    if file_format is None:
        file_format = next((f for f in FORMATS if FORMATS[f] == to.suffix.lower()), None)
        if file_format is None:
            remedy = "End the name in .txt, .bin or .vec, or give --format."
            raise InputError(to.name, "its extension is not that of a vector file", remedy)
    if file_format not in FORMATS:
        raise unknown_choice(to.name, "format", file_format, FORMATS)

    matrix = vectors.matrix.astype("<f4")
    with replacing(to) as draft, draft.open("wb") as file:
        if file_format == "projector":  # TensorBoard takes the numbers and the words in two files.
            np.savetxt(file, matrix, fmt="%.7g", delimiter="\t")
        elif file_format == "projector-words":
            file.write("".join(f"{word}\n" for word in vectors.words).encode())
        else:
            file.write(b"" if file_format == "glove" else b"%d %d\n" % matrix.shape)
            numbers, is_binary = b" ".join([b"%.7g"] * matrix.shape[1]), "binary" in file_format
            for word, vector in zip(vectors.words, matrix, strict=True):
                values = vector.tobytes() if is_binary else numbers % tuple(vector.tolist())
                # Other programs end a word at its first space.
                file.write(b"%s %s\n" % (word.replace(" ", "_").encode(), values))

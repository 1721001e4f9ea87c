"""Word-vector files: word2vec text and binary, GloVe text and fastText's .vec."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from core.errors import InputError, Notices, counted, some_of, unknown_choice
from core.files.atomic import replacing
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
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|nan|-?inf")
_IMPOSTORS = {
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code if it were opened",
    rb"PK\x03\x04": "a ZIP or a PyTorch checkpoint",
    rb"(?i)\s*<(!doctype|html|\?xml|head)": "a web page, probably from a failed download",
    rb"\xba\x16\x4f\x2f": "a whole fastText model",
    rb"version https://git-lfs": "a Git LFS pointer, not the file that it points to",
}
_REMEDY = "Give vectors in word2vec, GloVe or fastText .vec format."

Entries = list[tuple[str, np.ndarray]]


def is_vector_file(source: Source) -> bool:
    if source.suffix in {".bin", ".vec", ".kv", ".model", ".pkl"}:
        return True
    head = source.data[:100_000].decode(errors="ignore").replace("\0", "")
    lines = [line for line in head.splitlines()[:8] if line.strip()]
    has_header = bool(lines) and re.fullmatch(r"\W*\d+\s+\d+\s*", lines[0]) is not None
    body = lines[has_header:][:5]
    widths = [_trailing_numbers(line) for line in body]
    if not widths or min(widths) < 2 or source.suffix == ".tsv":
        return False
    return has_header or (max(widths) - min(widths) <= 1 and all("." in line for line in body))


def parse_vectors(source: Source, notices: Notices, encoding: str | None = None) -> WordVectors:
    for signature, what in _IMPOSTORS.items():
        if re.match(signature, source.data):
            raise InputError(source.name, f"it is {what}", _REMEDY)
    header = _HEADER.match(source.data)
    if header and _is_binary(source.data[header.end() :][:20_000], int(header[2])):
        promised, entries, damage = _binary_entries(source.data, header)
    else:
        promised, entries, damage = _text_entries(source.text(encoding, notices.notes))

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


def _trailing_numbers(line: str) -> int:
    fields = line.split()[:0:-1]  # The first is the word, even if it looks like a number.
    return next((n for n, field in enumerate(fields) if not _FLOAT.fullmatch(field)), len(fields))


def _is_binary(body: bytes, dimensions: int) -> bool:
    lines = body.decode(errors="replace").split("\n")[:3]
    return not any(_trailing_numbers(line) >= min(dimensions, 8) for line in lines)


def _binary_entries(data: bytes, header: re.Match[bytes]) -> tuple[int, Entries, list[str]]:
    dimensions, position = int(header[2]), header.end()
    entries: Entries = []
    damage: list[str] = []
    while dimensions and 0 <= (space := data.find(b" ", position)) < len(data) - 4 * dimensions:
        spelling = data[position:space].lstrip(b"\n")
        try:
            entries.append((spelling.decode(), np.frombuffer(data, "<f4", dimensions, space + 1)))
        except UnicodeDecodeError:
            damage.append(f"“{spelling.decode(errors='replace')[:40]}” is cut inside a character")
        position = space + 1 + 4 * dimensions
    return int(header[1]), entries, damage


def _text_entries(text: str) -> tuple[int, Entries, list[str]]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and (header := re.fullmatch(r"\s*(\d+)\s+(\d+)\s*", lines[0][1])):
        promised, dimensions, lines = int(header[1]), int(header[2]), lines[1:]
    else:
        widths = Counter(_trailing_numbers(line) for _, line in lines[:100])
        promised, dimensions = 0, max(widths, key=widths.__getitem__, default=0)
    entries: Entries = []
    damage: list[str] = []
    for number, line in lines if dimensions else ():
        word, *values = line.rsplit(None, dimensions)  # From the right: a word may hold spaces.
        try:
            entries.append((word.strip(), np.array(values, np.float32).reshape(dimensions)))
        except ValueError:
            damage.append(f"line {number} does not end in {dimensions} numbers")
    return promised, entries, damage


def write_vectors(vectors: WordVectors, to: Path, file_format: str | None = None) -> None:
    if file_format is None:
        file_format = next((f for f in FORMATS if FORMATS[f] == to.suffix.lower()), None)
        if file_format is None:
            remedy = "End the name in .txt, .bin or .vec, or give --format."
            raise InputError(to.name, "its extension is not that of a vector file", remedy)
    if file_format not in FORMATS:
        raise unknown_choice(to.name, "format", file_format, FORMATS)

    matrix = vectors.matrix.astype("<f4")
    if file_format.startswith(
        "projector"
    ):  # TensorBoard's: bare numbers, and words with no header.
        with replacing(to) as draft:
            if file_format == "projector":
                np.savetxt(draft, matrix, fmt="%.7g", delimiter="\t")
            else:
                draft.write_bytes("".join(f"{word}\n" for word in vectors.words).encode())
        return
    numbers = " ".join(["%.7g"] * matrix.shape[1])
    with replacing(to) as draft, draft.open("wb") as file:
        if file_format != "glove":
            file.write(b"%d %d\n" % matrix.shape)
        for word, vector in zip(vectors.words, matrix, strict=True):
            if file_format == "word2vec-binary":
                values = vector.tobytes()
            else:
                values = (numbers % tuple(vector.tolist())).encode()
            # Other programs end a word at its first space.
            file.write(b"%s %s\n" % (word.replace(" ", "_").encode(), values))

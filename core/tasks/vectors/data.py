"""Reading a corpus onto the disk, a part at a time; or a file of vectors in its place."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from core.data.corpus import corpus_parts, is_plain_text
from core.errors import InputError, Notices, some_of
from core.files.source import Source, open_sources
from core.files.vectors import is_vector_file, parse_vectors
from core.model import WordVectors
from core.tasks.contract import Data, Inputs
from core.tasks.spec import TEST, Need
from core.tasks.vectors.options import VectorSettings
from core.tasks.vectors.questions import Questions, read_questions
from core.text.phrases import with_phrases
from core.text.stream import Numbering, TokenStream
from core.text.token_file import TokenFile
from core.text.tokenizer import Tokenizer

_FEW_WORDS = 30_000
_TEXTS = pa.schema([(name, pa.large_string()) for name in ("file", "input", "group", "text")])


@dataclass(frozen=True, kw_only=True)
class VectorData(Data):
    name: str
    source: TokenFile | WordVectors  # A corpus, or vectors to import.
    texts: IO[bytes] | pd.DataFrame  # A corpus's are in a Parquet file.
    questions: Questions  # From the user's test file.


def tokenizer_of(settings: VectorSettings) -> Tokenizer:
    return Tokenizer(settings.tokenizer, settings.lowercase, punctuation=False)


def tokenize_again(texts: Sequence[str], tokenizer: Tokenizer, phrases: bool) -> TokenStream:
    """Tokenize a stored corpus as it was in training."""
    numbering = Numbering(tokenizer)
    tokens = TokenFile(numbering.id_blocks(texts), numbering.index)
    tokens = with_phrases(tokens) if phrases else tokens
    return TokenStream(tokens.spellings, tokens.read(0, len(tokens)))


def read_data(inputs: Inputs, settings: VectorSettings) -> VectorData:
    notices, questions = Notices(), read_questions(inputs[TEST])
    notices.notes += questions.notes
    sources = list(islice(open_sources(inputs.files, [], in_pieces=is_plain_text), 2))
    if len(sources) == 1 and is_vector_file(sources[0]):
        return _imported(sources[0], settings, notices, questions)
    del sources  # They may be large, and the corpus is read anew.
    numbering, texts = Numbering(tokenizer_of(settings)), tempfile.TemporaryFile()  # noqa: SIM115
    sizes: list[tuple[str, int]] = []
    samples: list[tuple[str, str]] = []
    columns: set[str] = set()

    def blocks(writer: pq.ParquetWriter) -> Iterator[np.ndarray]:
        for part in corpus_parts(inputs.files, settings, notices, settings.group_column):
            file, given, blank = ([name] * len(part.texts) for name in (part.file, part.input, ""))
            table = pa.table([file, given, part.groups or blank, part.texts], _TEXTS.names)
            writer.write_table(table.cast(_TEXTS))
            columns.update(filter(None, [part.column]))
            sizes.append((part.file, len(part.texts)))
            samples.extend((part.file, t[:300]) for t in part.texts[:: 1 + len(part.texts) // 50])
            yield from numbering.id_blocks(part.texts)

    with pq.ParquetWriter(texts, _TEXTS, compression="zstd") as writer:
        tokens = TokenFile(blocks(writer), numbering.index)
    files = list(dict.fromkeys(file for file, _ in sizes))
    name = some_of(files, shown=2)
    if 2 * tokens.word_count == len(tokens):
        cause = "no text has two words, so no word has a context"
        raise InputError(name, cause, "Give running text, or set layout=wrapped.")
    if tokens.word_count < _FEW_WORDS:
        notices.warnings.append(
            f"With only {tokens.word_count:,} words, most neighbours will be noise. "
            "They become sensible at about the length of a novel."
        )
    counts = {"files": len(files), "texts": sum(n for _, n in sizes), "words": tokens.word_count}
    counts["distinct words"] = len(tokens.counts)
    if settings.phrases:
        tokens, before = with_phrases(tokens), len(tokens.spellings)
        counts["phrases"] = len(tokens.spellings) - before
    preview = pd.DataFrame(samples[:: max(len(samples) // 50, 1)], columns=["file", "text"])
    return VectorData(
        size=tokens.word_count,
        met_needs=frozenset({Need.TEXT}),
        counts=counts,
        notices=notices,
        previews={"Texts": preview},
        guesses={
            "lowercase": settings.lowercase and settings.tokenizer != "spaces",
            "text_column": columns.pop() if len(columns) == 1 else settings.text_column,
        },
        questions=questions,
        name=name,
        texts=texts,
        source=tokens,
    )


def _imported(
    source: Source, settings: VectorSettings, notices: Notices, questions: Questions
) -> VectorData:
    vectors = parse_vectors(source, notices, settings.encoding)
    words, dimensions = vectors.matrix.shape
    preview = pd.DataFrame(vectors.matrix[:50, :6]).add_prefix("dimension ")
    preview.insert(0, "word", vectors.words[:50])
    return VectorData(
        size=words,
        met_needs=frozenset({Need.VECTOR_FILE}),
        counts={"words": words, "dimensions": dimensions},
        notices=notices,
        previews={"Vectors": preview},
        questions=questions,
        name=source.name,
        texts=pd.DataFrame(columns=_TEXTS.names, dtype="str"),
        source=vectors,
    )

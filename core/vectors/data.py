"""Reading a corpus, or a file of vectors in its place."""

from dataclasses import dataclass
from itertools import islice

import pandas as pd

from core.catalogue import Need
from core.errors import InputError
from core.files.corpus import Corpus, read_corpus
from core.files.source import Source, open_sources
from core.files.vectors import is_vector_file, parse_vectors
from core.model import WordVectors
from core.remarks import Remarks
from core.task import Data, Inputs
from core.text.stream import TokenStream, tokenize_all
from core.text.tokenizer import Tokenizer
from core.vectors.catalogue import VectorSettings

_FEW_WORDS = 30_000


@dataclass(frozen=True, kw_only=True)
class CorpusData(Data):
    corpus: Corpus
    tokenizer: Tokenizer
    stream: TokenStream


@dataclass(frozen=True, kw_only=True)
class ImportedData(Data):
    vectors: WordVectors


def tokenizer_of(settings: VectorSettings) -> Tokenizer:
    return Tokenizer(settings.tokenizer, settings.lowercase, punctuation=False)


def read_data(inputs: Inputs, settings: VectorSettings) -> CorpusData | ImportedData:
    remarks = Remarks()
    if vector_file := _lone_vector_file(inputs):
        return _imported(vector_file, settings, remarks)
    corpus = read_corpus(inputs.files, settings, remarks)
    tokenizer = tokenizer_of(settings)
    stream = tokenize_all(corpus.texts, tokenizer)
    if stream.word_count == len(stream) - stream.word_count:
        cause = "no text has two words, so no word has a context"
        raise InputError(corpus.name, cause, "Give running text, or set layout=wrapped.")
    if stream.word_count < _FEW_WORDS:
        remarks.warnings.append(
            f"With only {stream.word_count:,} words, most neighbours will be noise. "
            "They become sensible at about the length of a novel."
        )
    return CorpusData(
        size=stream.word_count,
        offers=frozenset({Need.TEXT}),
        counts={
            "files": len(corpus.files),
            "texts": len(corpus.texts),
            "words": stream.word_count,
            "distinct words": len(stream.spellings) - 1,
        },
        remarks=remarks,
        previews={"Texts": corpus.preview()},
        corpus=corpus,
        tokenizer=tokenizer,
        stream=stream,
    )


def _lone_vector_file(inputs: Inputs) -> Source | None:
    sources = list(islice(open_sources(inputs.files, skipped=[]), 2))
    return sources[0] if len(sources) == 1 and is_vector_file(sources[0]) else None


def _imported(source: Source, settings: VectorSettings, remarks: Remarks) -> ImportedData:
    vectors = parse_vectors(source, remarks, settings.encoding)
    words, dimensions = vectors.matrix.shape
    preview = pd.DataFrame(vectors.matrix[:50, :6]).add_prefix("dimension ")
    preview.insert(0, "word", vectors.words[:50])
    return ImportedData(
        size=words,
        offers=frozenset({Need.VECTOR_FILE}),
        counts={"words": words, "dimensions": dimensions},
        remarks=remarks,
        previews={"Vectors": preview},
        vectors=vectors,
    )

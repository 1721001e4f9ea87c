"""Reading a corpus, or a file of vectors in its place."""

from dataclasses import dataclass
from itertools import chain

import pandas as pd

from core.catalogue import Need
from core.errors import InputError
from core.files.corpus import Corpus, parse_corpus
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
    sources = open_sources(inputs.files)
    first = next(sources)
    if is_vector_file(first):
        if (second := next(sources, None)) is None:
            return _imported(first, settings, remarks)
        if not first.bundled or is_vector_file(second):
            raise InputError(first.name, "it holds word vectors", "Give it on its own.")
        sources = chain([second], sources)
    corpus = parse_corpus(chain([first], sources), settings, remarks, keep_blank=False)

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

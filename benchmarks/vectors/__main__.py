"""Run the word-vector benchmarks that the command line names."""

from benchmarks.measure import run_parts
from benchmarks.vectors import glove, methods, word2vec

PARTS = {
    "word2vec": word2vec.main,
    "engines": word2vec.engines,
    "methods": methods.every_method,
    "glove": glove.main,
    "scale": methods.ten_times_the_corpus,
}

run_parts(PARTS)

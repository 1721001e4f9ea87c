import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors

from core.errors import InputError, Notices
from core.files.source import Source
from core.files.vectors import FORMATS, is_vector_file, parse_vectors, write_vectors
from core.model import WordVectors

VECTORS = WordVectors(
    ["the", "café", "2", "標準"], np.random.default_rng(0).normal(size=(4, 9)).astype(np.float32)
)


def parse(name, data):
    notices = Notices()
    assert is_vector_file(Source(name, data))
    return parse_vectors(Source(name, data), notices), notices


@pytest.mark.parametrize("file_format", [name for name in FORMATS if "projector" not in name])
def test_what_we_write_both_we_and_gensim_read(tmp_path, file_format):
    write_vectors(VECTORS, path := tmp_path / f"v{FORMATS[file_format]}", file_format)
    ours, _ = parse(path.name, path.read_bytes())
    theirs = KeyedVectors.load_word2vec_format(
        path, binary=path.suffix == ".bin", no_header=file_format == "glove"
    )
    assert ours.words == theirs.index_to_key == VECTORS.words
    np.testing.assert_allclose(ours.matrix, VECTORS.matrix, rtol=1e-6)
    np.testing.assert_allclose(theirs.vectors, VECTORS.matrix, rtol=1e-6)


def test_glove_tokens_may_contain_spaces():
    vectors, _ = parse("glove.txt", b"the 0.1 0.2 0.3\n. . . 0.4 0.5 0.6\nat home 0.7 0.8 0.9\n")
    assert vectors.words == ["the", ". . .", "at home"]


def test_a_word_cut_inside_a_character_is_listed_and_the_rest_load(tmp_path):
    write_vectors(VECTORS, path := tmp_path / "v.bin")
    vectors, notices = parse("v.bin", path.read_bytes().replace("café".encode(), b"caf\xc3"))
    assert vectors.words == ["the", "2", "標準"]
    assert "cut inside a character" in notices.warnings[0]


def test_a_file_that_is_cut_short_says_so(tmp_path):
    write_vectors(VECTORS, path := tmp_path / "v.bin")
    assert "promises 4 words and has 3" in parse("v.bin", path.read_bytes()[:-9])[1].warnings[0]


@pytest.mark.parametrize(
    ("data", "what"), [(pickle.dumps({"a": 1}), "pickle"), (b"<!DOCTYPE html><html>", "web page")]
)
def test_an_impostor_is_refused_as_what_it_is(data, what):
    with pytest.raises(InputError, match=f"v.bin: it is .*{what}"):
        parse("v.bin", data)


def test_prose_is_not_taken_for_vectors():
    assert not is_vector_file(
        Source("notes.txt", b"In 1914 1918 it rained.\nPrices rose 2.5 3.5\n")
    )

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import expit

from core.errors import InputError
from core.model import Context
from core.tasks.vectors.corpus import TEXT_END, EncodedCorpus
from core.tasks.vectors.engines.batched import BatchedEngine
from core.tasks.vectors.engines.hogwild import KernelEngine
from core.tasks.vectors.engines.windows import (
    Windows,
    WindowSampler,
    keep_probabilities,
    noise_table,
)
from core.tasks.vectors.options import Word2VecOptions
from core.tasks.vectors.query import Term
from core.text.stream import tokenize_all
from core.text.token_file import TokenFile
from core.text.tokenizer import Tokenizer
from tests import fixtures


def textbook(inputs, outputs, windows, rate, averaged):
    """word2vec's updates one at a time, with no tricks."""
    words, reach, noise = windows
    for centre, word in enumerate(words):
        span = range(max(centre - reach[centre], 0), min(centre + reach[centre] + 1, len(words)))
        near = [
            words[n]
            for n in span
            if n != centre and TEXT_END not in words[min(n, centre) : max(n, centre) + 1]
        ]
        for group in ([near] if near else []) if averaged else [[one] for one in near]:
            h, change = inputs[group].mean(axis=0), 0
            for target in [word, *(n for n in noise[centre] if n != word)]:
                g = rate * ((target == word) - expit(h @ outputs[target]))
                change += g * outputs[target]
                outputs[target] += g * h
            np.add.at(inputs, group, change)


@pytest.mark.parametrize("averaged", [False, True], ids=["skipgram", "cbow"])
@pytest.mark.parametrize(("dimensions", "negatives"), [(100, 5), (7, 2), (32, 9)])
@pytest.mark.parametrize("engine", ["kernel", "torch"])
def test_an_engine_makes_the_textbook_updates(engine, averaged, dimensions, negatives):
    rng = np.random.default_rng(0)
    start = rng.normal(0, 2 / np.sqrt(dimensions), (40, dimensions)).astype(np.float32)
    words = np.array([3, 1, 4, 1, 5, TEXT_END, 9, TEXT_END, 2, 6, 5, 3], np.int32)
    noise = np.array([rng.choice(40, negatives, replace=False) for _ in words], np.int32)
    noise[0, 0] = words[0]  # A real word is never its own noise.
    windows = Windows(words, rng.integers(1, 4, len(words), np.int32), noise)
    if engine == "kernel":
        ours = KernelEngine(start, None, averaged=averaged)
    else:
        ours = BatchedEngine(start, 3, Context(), averaged=averaged)

    inputs, outputs = start.astype(float), np.zeros(start.shape)
    for _ in range(40):
        ours.update(windows, 0.002)
        textbook(inputs, outputs, windows, 0.002, averaged)
    moved, expected = ours.vectors() - start, inputs - start
    assert np.linalg.norm(moved - expected) < 0.04 * np.linalg.norm(expected)


@pytest.mark.slow
@pytest.mark.parametrize("width", [8, 16])
def test_the_kernel_is_right_in_the_lanes_of_every_processor(width, tmp_path):
    program = f"""
import pytest
from core.tasks.vectors.engines import simd
simd.WIDTH, simd._FLOATS = {width}, simd.ir.VectorType(simd.ir.FloatType(), {width})
raise SystemExit(pytest.main([{__file__!r}, "-k", "textbook and kernel"]))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


@pytest.mark.parametrize("averaged", [False, True], ids=["skipgram", "cbow"])
def test_a_thread_adds_its_share_of_the_change_in_the_commonest_words(averaged):
    rng = np.random.default_rng(0)
    start = rng.normal(0, 0.3, (300, 20)).astype(np.float32)  # Three of them count as common.
    words, noise = rng.integers(0, 9, 50, np.int32), rng.integers(0, 300, (50, 5), np.int32)
    windows, moves = Windows(words, np.full(50, 2, np.int32), noise), []
    for threads in (1, 4):
        engine = KernelEngine(start, None, threads, averaged=averaged)
        engine.update(windows, 0.1)
        moves.append(engine.vectors() - start)
    assert np.abs(moves[0][:9]).max(axis=1).min() > 0.01
    np.testing.assert_allclose(moves[1][:3], moves[0][:3] / 4, atol=1e-6)
    np.testing.assert_allclose(moves[1][3:], moves[0][3:], atol=1e-6)


@pytest.mark.parametrize(("window", "rate"), [(5, 0.05), (15, 0.05), (50, 0.05), (20, 0.2)])
def test_wide_windows_over_few_words_do_not_diverge(window, rate):
    rng = np.random.default_rng(0)
    baskets = rng.integers(0, 4, (300, 1)) * 8 + rng.zipf(1.5, (300, 60)) % 8
    words = np.pad(baskets, [(0, 0), (0, 1)], constant_values=TEXT_END).ravel().astype(np.int32)
    engine = KernelEngine(rng.normal(0, 0.01, (32, 50)).astype(np.float32), None, averaged=False)
    for _ in range(5):
        reach = rng.integers(1, window + 1, len(words), np.int32)
        noise = rng.choice(baskets.ravel(), (len(words), 5)).astype(np.int32)
        engine.update(Windows(words, reach, noise), rate)
    assert 0.1 < np.abs(engine.vectors()).max() < 10


def test_noise_follows_the_three_quarter_power():
    assert np.bincount(noise_table(np.array([81, 16, 1]), 3600)).tolist() == [2700, 800, 100]


def test_subsampling_follows_the_original_formula():
    assert keep_probabilities(np.array([900, 99, 1]), 0.009)[[0, 2]] == pytest.approx([0.11, 1])


def test_every_word_of_one_long_line_is_trained_on():
    stream = tokenize_all([" ".join(f"w{n}" for n in range(30_000))], Tokenizer())
    options = Word2VecOptions(epochs=1, sample=0, min_count=1)
    corpus = EncodedCorpus(TokenFile([stream.ids], stream.spellings), options)
    sampler = WindowSampler(corpus, options, seed=0)
    seen = np.concatenate([sampler[step].words for step in range(len(sampler))])
    assert sorted(seen) == [TEXT_END, *range(30_000)]
    assert set(sampler[0].reach) == {1, 2, 3, 4, 5}


@pytest.fixture
def data(tmp_path):
    return fixtures.read("vectors", fixtures.corpus_file(tmp_path))


@pytest.mark.parametrize("key", ["skipgram", "cbow"])
def test_the_torch_path_learns_topics(data, key):
    model = fixtures.fit("vectors", key, data, engine="torch", sample=0, epochs=8)
    assert {w for w, _ in model.neighbours([Term(1, "saw")], 5)} <= set(fixtures.TOPICS["tools"])


def test_threads_say_that_they_do_not_repeat(data):
    one, two = Context(threads=1), Context(threads=2)
    for context in (one, two):
        fixtures.fit("vectors", "skipgram", data, context, epochs=1)
    assert not one.notes
    assert "does not repeat" in two.notes[0]


def test_the_loss_is_a_mean_that_keeps_moving(data):
    steps = []
    fixtures.fit("vectors", "skipgram", data, Context(report=steps.append), epochs=400, sample=0)
    losses = [step.loss for step in steps]
    assert losses[-1] < losses[0] < 6 * np.log(2)
    assert len(set(losses[-20:])) == 20


def test_too_high_a_minimum_count_is_refused_with_one_that_works(tmp_path):
    texts = [text for text, _ in fixtures.topic_rows(10)]
    data = fixtures.read("vectors", fixtures.write_lines(tmp_path / "ten.txt", texts))
    with pytest.raises(InputError, match=r"ten\.txt: min_count=50 leaves 0 words") as refusal:
        fixtures.fit("vectors", "skipgram", data, min_count=50)
    suggested = int(refusal.value.remedy.split("=")[1].split(",")[0])
    assert len(fixtures.fit("vectors", "skipgram", data, min_count=suggested).vocabulary) >= 10

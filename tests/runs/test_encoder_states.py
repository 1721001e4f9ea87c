"""Encoders in 8 bits, and the cache of their states."""

import os
import subprocess
import sys

import numpy as np
import pytest

import core
from core.maths.neighbours import unit
from core.model import Context
from core.pretrained import quantised, state_cache
from core.pretrained.encoders import Encoder
from core.runs.jobs import STATE_CACHE, Job
from core.runs.workspace import Workspace
from tests import fixtures

TEXTS = [
    "The parcel came two days late.",
    "My order has not arrived yet, and the tracking page shows nothing.",
    "Please send me last month's invoice.",
    "Wie setze ich mein Passwort zurück?",
    "",
]


@pytest.fixture
def rows_read(monkeypatch):
    mean_states, seen = quantised.mean_states, []

    def recorded(name, rows, *rest):
        seen.extend(rows)
        return mean_states(name, rows, *rest)

    monkeypatch.setattr(quantised, "mean_states", recorded)
    return seen


@pytest.mark.download
@pytest.mark.parametrize("key", ["english", "small", "multilingual"])
def test_8_bits_place_texts_as_32_do(key):
    exact, rough = (Encoder(key, bits).mean_states(TEXTS, [2, 6], 64) for bits in (32, 8))
    assert not np.array_equal(exact, rough)
    exact, rough = (unit(states - states.mean(axis=0)) for states in (exact, rough))
    assert (exact * rough).sum(axis=1).min() > 0.97


@pytest.mark.download
def test_a_texts_vector_depends_on_neither_its_neighbours_nor_the_threads():
    encoder = Encoder("small", bits=8)
    alone = [encoder.sentence_vectors([text], Context(threads=1))[0] for text in TEXTS]
    np.testing.assert_array_equal(encoder.sentence_vectors(TEXTS, Context(threads=3)), alone)


def test_a_model_that_stored_no_bits_learnt_in_32():
    assert Encoder.restore("small", {}) == Encoder("small", 32)
    assert Encoder.restore("small", Encoder("small", 8).strings).bits == 8
    assert Encoder("large").fastest_in(Context()).bits == 32


@pytest.mark.download
def test_a_run_with_an_encoder_needs_no_torch_and_reports_to_nobody(tmp_path):
    run = core.train(
        "classify", fixtures.labelled_file(tmp_path), out=tmp_path / "run", models="encoder"
    )
    program = (
        "import core, sys; core.open_run(sys.argv[1]).ask('pear'); print('torch' in sys.modules)"
    )
    # onnxruntime leaves a device's identifier in the cache folder when it reports.
    (home := tmp_path / "user").mkdir()
    settings = {"HOME": home, "XDG_CACHE_HOME": home, "WORDBENCH_CACHE": core.config.config().cache}
    environment = {n: v for n, v in os.environ.items() if not n.startswith("ORT_")} | settings
    printed = subprocess.check_output([sys.executable, "-c", program, run.folder], env=environment)
    assert (printed.strip(), list(home.iterdir())) == (b"False", [])


@pytest.mark.download
def test_another_task_reads_no_text_again_and_gets_the_same_vectors(tmp_path, rows_read):
    file, options = fixtures.labelled_file(tmp_path), {"encoder": "multilingual"}
    core.train("classify", file, out=tmp_path / "first", models="encoder", options=options)
    assert rows_read
    rows_read.clear()
    cached = core.train("search", file, out=tmp_path / "second", models="encoder", options=options)
    assert not rows_read

    (Workspace.local().folder / STATE_CACHE).write_bytes(b"This is no database. " * 100)
    anew = core.train("search", file, out=tmp_path / "third", models="encoder", options=options)
    assert rows_read
    assert anew.ask("ripe fruit") == cached.ask("ripe fruit")
    assert (Workspace.local().folder / STATE_CACHE).read_bytes().startswith(b"SQLite")


def test_a_state_cannot_be_read_without_its_text(tmp_path):
    file, state = tmp_path / "states", np.arange(384, dtype=np.float32)
    state_cache.write(file, {b"a secret": state})
    np.testing.assert_array_equal(state_cache.read(file, [b"a secret"])[b"a secret"], state)
    assert state_cache.read(file, [b"a guess"]) == {}
    assert not any(part in file.read_bytes() for part in (b"secret", state[1:9].tobytes()))


def test_the_cache_keeps_the_newest_within_a_twentieth_of_a_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBENCH_MAX_WORKSPACE_MB", "40")
    file, contents = tmp_path / "states", [str(n).encode() for n in range(4_000)]
    for start in range(0, len(contents), 50):
        state_cache.write(file, dict.fromkeys(contents[start : start + 50], np.ones(384, "f4")))
    kept = list(state_cache.read(file, contents))
    assert kept == contents[-len(kept) :]
    assert 1.5e6 < file.stat().st_size < 2.2e6


def test_each_visitor_has_a_cache_which_goes_with_a_deleted_run():
    one, other = map(Workspace.private, "ab")
    files = [Job(own.folder / "runs" / "first").state_cache for own in (one, other)]
    assert [file.parent for file in files] == [one.folder, other.folder]
    (one.folder / "runs" / "first").mkdir(parents=True)
    files[0].touch()
    one.discard("first")
    assert not files[0].exists()


@pytest.mark.parametrize("name", ["elsewhere/run", "home/run"])
def test_a_run_outside_any_workspace_has_the_local_cache(name, tmp_path):
    assert Job(tmp_path / name).state_cache.parent == Workspace.local().folder

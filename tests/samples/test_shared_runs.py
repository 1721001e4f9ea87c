"""A sample is trained once, and each visitor's answers go to a copy of their own."""

import threading
from dataclasses import replace

import pytest

from core.errors import InputError
from core.runs import storage
from core.runs.manifest import editing
from core.runs.workspace import Workspace
from core.samples import runs as shared
from core.samples.catalogue import SAMPLES, Sample
from core.tasks.contract import Inputs
from tests import fixtures
from tests.runs.waiting import until


@pytest.fixture
def trainer(monkeypatch, tmp_path):
    # Its texts are long, so that no encoder is trained by default.
    texts = (" ".join([text] * 20) for text, _ in fixtures.topic_rows())
    inputs = Inputs((fixtures.write_lines(tmp_path / "long.txt", texts),))
    small = Sample("topics", "Small", "", lambda: inputs, {"topics": 3}, True, 2, ())
    monkeypatch.setattr(shared, "SAMPLES", {"small": small})
    return shared.SampleTrainer()


def ready(trainer, key="small"):
    until(lambda: not trainer.ask_for(key).is_on_its_way)
    assert trainer.state(key).is_ready, trainer.state(key).failure
    return trainer.state(key).run


def test_twenty_visitors_share_one_run_and_keep_their_own_answers(trainer):
    visitors = [Workspace.private(str(number)) for number in range(20)]

    def visit(workspace):
        workspace.link_run(ready(trainer), "sample-small")
        workspace.run("sample-small").results().rename(0, workspace.folder.name)

    threads = [threading.Thread(target=visit, args=[workspace]) for workspace in visitors]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    original, copies = ready(trainer), [workspace.run("sample-small") for workspace in visitors]
    assert {copy.manifest.created for copy in copies} == {original.manifest.created}
    assert all(copy.results().model is original.results().model for copy in copies)
    assert [c.results().given_names()[0] for c in copies] == [w.folder.name for w in visitors]
    assert original.results().given_names() == [""] * 3
    assert shared.original_of(copies[0]).folder == original.folder

    visitors[0].discard("sample-small")
    assert copies[1].results().ask("owl").rows == ready(trainer).results().ask("owl").rows


def test_a_copy_outlives_the_cache_and_counts_once_on_the_disk(trainer, tmp_path):
    (big := ready(trainer).folder / "big").write_bytes(bytes(4_000_000))
    with editing(big.parent) as manifest:
        manifest.files["big"] = 4_000_000
    for name in "ab":
        Workspace.private(name).link_run(ready(trainer), "sample-small")
    assert storage.megabytes_in(tmp_path / "home") < 4

    ready(trainer).delete()
    copy = Workspace.private("a").run("sample-small")
    assert ready(trainer).manifest.created != copy.manifest.created
    assert shared.original_of(copy) is copy
    assert len(copy.results().topics()) == 3


def test_a_later_server_reads_a_finished_run_and_trains_an_interrupted_one_again(trainer):
    first = ready(trainer)
    assert ready(shared.SampleTrainer()).manifest.created == first.manifest.created
    with editing(first.folder) as manifest:
        manifest.status = "running"
    assert ready(shared.SampleTrainer()).manifest.created > first.manifest.created


def test_a_download_that_hangs_or_fails_holds_up_no_other_sample(trainer):
    has_timed_out, is_connected, small = (
        threading.Event(),
        threading.Event(),
        shared.SAMPLES["small"],
    )

    def fetch():
        has_timed_out.wait()
        if not is_connected.is_set():
            raise InputError("The file", "it could not be downloaded", "Check the connection.")
        return small.fetch()

    shared.SAMPLES["far"] = replace(small, fetch=fetch, is_offline=False, turn=1)
    trainer.prepare()
    until(lambda: trainer.state("small").is_ready)
    assert trainer.state("far").is_on_its_way
    has_timed_out.set()
    assert "could not be downloaded" in until(lambda: trainer.ask_for("far").failure)
    is_connected.set()
    trainer.retry("far")
    assert ready(trainer, "far")


@pytest.mark.parametrize("key", [key for key, sample in SAMPLES.items() if sample.is_offline])
def test_a_small_host_asks_for_no_option_of_a_model_that_it_leaves_out(monkeypatch, key):
    monkeypatch.setenv("WORDBENCH_HOSTED", "true")
    monkeypatch.setenv("WORDBENCH_MEMORY_MB", "1000")
    (request := shared.request_for(key)).check()
    assert request.models == (SAMPLES[key].without_torch or SAMPLES[key].models)


def test_a_small_host_prepares_only_what_needs_no_torch(monkeypatch):
    monkeypatch.setenv("WORDBENCH_HOSTED", "true")
    wanted = {}
    for memory in ("1000", "2700"):
        monkeypatch.setenv("WORDBENCH_MEMORY_MB", memory)
        trainer, keys = shared.SampleTrainer(), wanted.setdefault(memory, [])
        monkeypatch.setattr(trainer, "_want", lambda key, is_awaited, keys=keys: keys.append(key))
        trainer.prepare()
    assert wanted["2700"][:4] == ["tickets", "minilm", "news", "shop"]
    assert {key for key, sample in SAMPLES.items() if sample.is_offline} < set(wanted["2700"])
    assert set(wanted["2700"]) - set(wanted["1000"]) == {"news", "titles", "dates"}

import functools
import hashlib
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import core
from core.errors import InputError
from core.files.download import download
from core.runs.request import Request
from core.samples import catalogue
from core.samples.catalogue import SAMPLES
from core.samples.wikipedia import prose_of


@pytest.mark.parametrize("key", [key for key, sample in SAMPLES.items() if sample.is_offline])
def test_an_offline_sample_reads_without_a_warning(key):
    sample = SAMPLES[key]
    request = Request(task=sample.task, inputs=sample.fetch(), values=sample.values)
    data = request.open_task().read(request.inputs)
    assert request.plan(data)
    assert not data.notices.warnings


def test_wiki_markup_becomes_prose():
    tail = " and so on" * 8
    markup = "{{a|{{b}}}}'''Art''' is [[human|people's]] [[work]]<ref>x</ref>[[File:a|[[b]]]]"
    assert prose_of(f"== Title ==\n{markup}{tail}") == f"Art is people's work{tail}"


def test_a_download_is_checked_and_then_cached(tmp_path):
    (tmp_path / "data.txt").write_bytes(b"words")
    checksum = f"sha256:{hashlib.sha256(b'words').hexdigest()}"
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/data.txt"
        with pytest.raises(InputError, match="does not match its checksum"):
            download(url, "sha256:" + "0" * 64, "set/data.txt")
        download(url, checksum, "set/data.txt")
        server.shutdown()
    assert download(url, checksum, "set/data.txt").read_bytes() == b"words"
    with pytest.raises(InputError, match=r"could not be downloaded .*refused"):
        download(url, checksum, "other.txt")


@pytest.mark.data
@pytest.mark.parametrize(
    "key", ["shakespeare", "ptb", "sms-spam", "abt-buy", "amazon-google", "web-treebank"]
)
def test_a_public_sample_has_the_checksums_of_real_files_that_read(key, public_data, monkeypatch):
    copies = {
        f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}": path
        for folder in ("lm", "classification", "matching", "tagging")
        for path in (public_data / folder).glob("*/*")
    }
    monkeypatch.setattr(catalogue, "download", lambda url, checksum, name: copies[checksum])
    request = Request(
        task=SAMPLES[key].task, inputs=SAMPLES[key].fetch(), values=SAMPLES[key].values
    )
    assert request.open_task().read(request.inputs).size > 5000


@pytest.mark.download
def test_ready_made_vectors_solve_analogies(tmp_path):
    run = core.train("vectors", SAMPLES["minilm"].fetch().files, out=tmp_path / "run")
    assert run.ask("king - man + woman")[0][0] == "queen"
    assert run.manifest["metrics"]["imported"]["analogy"] > 0.7

"""Downloaded models: where they are kept, which revision, and why a download failed."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import core
from core.pretrained import hub
from core.pretrained.encoders import Encoder
from tests import fixtures

pytestmark = pytest.mark.worker

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


@pytest.mark.download
def test_a_model_lies_in_the_cache_and_its_revision_in_the_manifest(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "shared"))
    options = {"encoder": "small"}
    file = fixtures.labelled_file(tmp_path)
    run = core.train("search", file, out=tmp_path / "run", models="encoder", options=options)
    assert list((tmp_path / "cache").rglob(f"{REVISION}/model.safetensors"))
    assert not list((tmp_path / "shared").rglob("*.safetensors"))
    assert run.manifest["pretrained"] == {SMALL: REVISION}


def fetch_in_a_new_process(tmp_path, **variables):
    """The hub's client reads its variables once, as it is imported."""
    script = (
        f"from core.pretrained import hub; print(hub.load_tokenizer({SMALL!r}).encode('a').ids)"
    )
    variables = os.environ | {"HF_HUB_CACHE": str(tmp_path / "shared")} | variables
    done = subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True)
    return (done.stdout + done.stderr).decode().splitlines()[-1]


def test_a_copy_in_the_shared_cache_is_taken_without_a_network(tmp_path):
    from tokenizers import Tokenizer, models

    folder = tmp_path / "shared" / f"models--{SMALL.replace('/', '--')}" / "snapshots" / REVISION
    folder.mkdir(parents=True)
    Tokenizer(models.WordLevel({"a": 7}, "a")).save(str(folder / "tokenizer.json"))
    assert fetch_in_a_new_process(tmp_path, HF_HUB_OFFLINE="1") == "[7]"
    assert list((tmp_path / "cache").rglob("tokenizer.json"))


def test_a_failed_download_shows_its_cause(tmp_path):
    asked = []

    class Forbidding(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(403)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Forbidding) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirror = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        assert "the server answered 403" in fetch_in_a_new_process(tmp_path, **mirror)
        assert any(REVISION in path for path in asked)
        assert "offline mode" in fetch_in_a_new_process(tmp_path, HF_HUB_OFFLINE="1", **mirror)
        (file := tmp_path / "file").touch()
        said = fetch_in_a_new_process(tmp_path, WORDBENCH_CACHE=str(file), **mirror)
        assert "the cache cannot be written" in said
        server.shutdown()


@pytest.mark.download
def test_no_kernels_are_taken_from_the_hub():
    assert not hub.load_model(SMALL).use_kernels


@pytest.mark.download
def test_an_encoder_reads_as_far_as_its_own_settings_say():
    def vector(words, last):
        return Encoder("small").sentence_vectors(["apple " * (words - 1) + last])

    # Two of its 256 pieces mark the start and the end.
    assert (vector(254, "dog") != vector(254, "car")).any()
    assert (vector(255, "dog") == vector(255, "car")).all()
    lengths = {key: Encoder(key).max_length for key in ("multilingual", "large", "english")}
    assert lengths == {"multilingual": 128, "large": 384, "english": 512}

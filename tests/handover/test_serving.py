"""`wordbench serve`, as another program would use it."""

import http.client
import json
import subprocess
import sys

import psutil
import pytest

from core.cli.serving import MOST_BYTES, MOST_ROWS
from tests.ports import free_port, wait_until_listening


@pytest.fixture(scope="module")
def server(runs):
    port, folder = free_port(), runs["classify"].folder
    command = [
        sys.executable,
        "-m",
        "core",
        "serve",
        folder,
        "--model",
        "nbsvm",
        "--port",
        str(port),
    ]
    process = psutil.Popen(command, stderr=subprocess.DEVNULL)
    try:
        assert wait_until_listening(port, process)
        yield process, port, command
    finally:
        process.kill()
        process.wait()


def call(server, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server[1], timeout=60)
    data = body if isinstance(body, bytes | None) else json.dumps(body)
    connection.request("GET" if body is None else "POST", path, data, headers)
    with connection.getresponse() as response:
        is_json = response.headers["content-type"] == "application/json"
        return response.status, json.load(response) if is_json else None


def test_it_listens_only_on_this_machine_and_under_its_names(server):
    listening = [c.laddr.ip for c in server[0].net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening == ["127.0.0.1"]
    assert call(server, "/")[1]["model"] == "nbsvm"
    assert call(server, "/", Host="rebound.test")[0] == 400


def test_it_answers_as_python_does(server, runs):
    _, answer = call(server, "/ask", {"text": "apple pear"})
    expected = runs["classify"].ask("apple pear", model="nbsvm")
    assert answer["rows"] == [pytest.approx(list(row), abs=1e-9) for row in expected]
    _, labelled = call(server, "/apply", {"texts": ["saw drill", None, "heron"]})
    assert [row["predicted"] for row in labelled["rows"]] == ["tools", "", "birds"]
    assert labelled["rows"][1]["confidence"] is None
    _, labelled = call(server, "/apply", {"rows": [{"id": 2**60, "text": "plum"}]})
    assert labelled["rows"][0].items() >= {"id": 2**60, "predicted": "fruit"}.items()


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/ask", b"{", 400, "Invalid JSON"),
        ("/ask", {"text": 3}, 400, "text: "),
        ("/apply", {"text": "one"}, 400, '{"texts"'),
        ("/apply", {}, 422, "either texts or rows"),
        ("/apply", {"texts": ["a"] * (MOST_ROWS + 1)}, 422, "in parts"),
    ],
)
def test_a_bad_request_gets_its_cause(server, path, body, status, cause):
    found, answer = call(server, path, body)
    assert found == status
    assert cause in answer["error"]


def test_too_large_a_body_and_a_taken_port_are_refused(server):
    assert call(server, "/ask", b"", **{"Content-Length": str(MOST_BYTES + 1)})[0] == 413
    second = subprocess.run(server[2], capture_output=True, text=True, timeout=60)
    assert (second.returncode, "Choose another --port" in second.stderr) == (2, True)

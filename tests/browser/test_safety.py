"""What a server lets in, and what a hasty or forgetful browser can do to a workspace."""

import http.client
import shutil
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from core.runs.workspace import Workspace
from tests import fixtures
from tests.browser.driver import serving
from tests.runs.waiting import until

pytestmark = pytest.mark.browser

APP = [sys.executable, "-m", "streamlit", "run", Path(__file__).parents[2] / "app.py"]


def secrets(folder, text):
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit/secrets.toml").write_text(text)


def handshake(url, host):
    """The status with which the server answers a browser that knows it by that name."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    headers = {
        "Host": host,
        "Origin": f"http://{host}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    connection.request("GET", "/_stcore/stream", headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def click_twice(user, name, between):
    """At one spot, whatever lies there by the second click."""
    button = user.button(name)
    button.hover()
    user.page.mouse.down()
    user.page.mouse.up()
    between()
    user.page.mouse.down(click_count=2)
    user.page.mouse.up(click_count=2)
    user.page.wait_for_timeout(1500)
    user.settle()


def test_the_local_server_answers_only_to_its_own_names(user):
    assert handshake(user.url, "localhost:8501") == 101
    assert handshake(user.url, "rebound.invalid:8501") == 403


def test_so_does_one_that_streamlit_starts(visit, tmp_path):
    secrets(tmp_path, 'WORDBENCH_HOSTED = "false"')
    with serving(APP, tmp_path) as url:
        stranger = visit(url.replace("127.0.0.1", "other.localhost"))  # Chromium's own loopback.
        stranger.open("vectors")
        expect(stranger.page.get_by_role("radio", name="Folder")).to_have_count(0, timeout=5000)
        stranger.see("does not answer to that name")
        assert handshake(url, "rebound.invalid") == 403
        user = visit(url)
        user.open("vectors")
        expect(user.page.get_by_role("radio", name="Folder")).to_be_visible()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("WORDBENCH_REQUIRE_SIGN_IN = true", "requires a sign-in"),
        ("WORDBENCH_REQUIRE_SIGN_IN = True", "not valid TOML"),
    ],
)
def test_a_server_whose_secrets_ask_for_a_sign_in_is_never_open(text, said, visit, tmp_path):
    secrets(tmp_path, text)
    with serving(APP, tmp_path) as url:
        user = visit(url)
        user.open("classify")
        expect(user.page.locator("input[type=file]")).to_have_count(0, timeout=5000)
        user.see(said)


def test_the_server_itself_limits_one_upload_and_many(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBENCH_MAX_INPUT_MB", "1")
    monkeypatch.setenv("WORDBENCH_MAX_RUN_MB", "1")
    with serving(APP, tmp_path) as url:
        user = visit(url)

        def upload():
            user.page.get_by_role("link", name="Topics").click()
            user.settle()
            with user.page.expect_response(lambda response: "upload_file" in response.url) as sent:
                user.upload(fixtures.labelled_file(tmp_path))
            assert sent.value.status == 204
            return sent.value.request

        def status(name, size):
            file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"a" * size}
            headers = {"X-Xsrftoken": request.headers["x-xsrftoken"]}
            address = request.url + name
            return user.page.request.put(address, headers=headers, multipart={"f": file}).status

        user.open()
        request = upload()
        assert status("large", 1_500_000) == 413
        assert [status(name, 300_000) for name in "abcd"] == [204, 204, 204, 413]
        user.page.get_by_role("link", name="Home").click()
        user.settle()
        upload()
        assert status("e", 300_000) == 204


def test_a_key_reopens_a_workspace_that_the_browser_has_forgotten(visit, runs, tmp_path):
    with serving(APP, tmp_path) as url:
        user = visit(url)
        user.open("runs")
        expect(user.button("Workspace key")).to_be_visible(timeout=20_000)
        user.click("Workspace key")
        key = user.download("Save the key").read_text()
        shutil.copytree(runs["topics"].folder, Workspace.private(key).folder / "runs/one")

        user.page.evaluate("localStorage.clear()")
        user.open("runs")
        user.see("No runs yet")
        user.click("Workspace key")
        user.type("The key of a workspace to open", key[1:])
        user.click("Open that workspace")
        user.see("No workspace here has that key")
        user.type("The key of a workspace to open", f" {key} ")
        user.click("Open that workspace")
        expect(user.button("Open")).to_be_visible()
        user.open("runs")
        expect(user.button("Open")).to_be_visible()


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_double_click_deletes_one_run(is_damaged, user, runs):
    workspace = Workspace.local()
    for number in range(3):
        folder = shutil.copytree(runs["topics"].folder, workspace.folder / f"runs/{number}")
        if is_damaged:
            (folder / "manifest.json").write_text("damaged")

    def until_the_list_has_moved_up():
        until(lambda: len(workspace.run_ids()) == 2)
        user.settle()

    user.open("runs")
    user.page.get_by_role("button", name="Delete").first.click()
    click_twice(user, "Delete it for good", until_the_list_has_moved_up)
    assert workspace.run_ids() == ["1", "0"]


def test_a_double_click_trains_one_run_on_a_slow_line(user, tmp_path):
    sockets, held, is_holding = [], [], threading.Event()

    def relay(browser):
        sockets.append(browser)
        server = browser.connect_to_server()
        server.on_message(lambda sent: (held.append if is_holding.is_set() else browser.send)(sent))

    def has_started():
        user.page.wait_for_timeout(50)  # Lets the messages through.
        return Workspace.local().run_ids()

    user.page.route_web_socket("**/stream", relay)
    user.open("topics?run=new")
    user.upload(fixtures.labelled_file(tmp_path))
    expect(user.button("Train")).to_be_visible()
    user.settle()
    is_holding.set()
    click_twice(user, "Train", lambda: until(has_started))
    user.page.wait_for_timeout(3000)
    is_holding.clear()
    for message in held:
        sockets[-1].send(message)
    expect(user.button("New run")).to_be_visible()
    user.settle()
    assert len(Workspace.local().run_ids()) == 1

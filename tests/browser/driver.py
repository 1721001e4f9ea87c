"""Starting a server, and using it as a person would."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.ports import free_port, wait_until_listening


@contextmanager
def serving(command, folder, cwd=None, port=None):
    port = port or free_port()
    environment = os.environ | {
        "WORDBENCH_HOME": str(folder / "home"),
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_ADDRESS": "127.0.0.1",
        "STREAMLIT_SERVER_HEADLESS": "true",
        "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
    }
    environment.pop("WORDBENCH_HOSTED", None)  # Each way of starting has its own default.
    log = folder / "server.log"
    with log.open("w") as file:
        server = subprocess.Popen(
            command, cwd=cwd or folder, env=environment, stdout=file, stderr=file
        )
    try:
        assert wait_until_listening(port, server), log.read_text()
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()
    assert "Traceback" not in log.read_text(), log.read_text()


class Visitor:
    def __init__(self, browser, url):
        self.url, self.foreign_requests = url, []
        self.page = browser.new_context(viewport={"width": 1280, "height": 1400}).new_page()
        self.page.set_default_timeout(180_000)
        self.page.on("request", self._note_request)

    def _note_request(self, request):
        if request.url.startswith("http") and not request.url.startswith(self.url):
            self.foreign_requests.append(request.url)

    def settle(self):
        self.page.wait_for_timeout(500)  # For the rerun that an action starts.
        self.page.wait_for_selector("[data-test-script-state=notRunning] h1")
        expect(self.page.get_by_test_id("stException")).to_have_count(0, timeout=1000)

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        self.settle()

    def see(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def button(self, name):
        after_any_icon = re.compile(rf"(^| ){re.escape(name)}$")
        return self.page.get_by_role("button", name=after_any_icon).locator("visible=true").last

    def click(self, name):
        self.button(name).click()
        self.settle()

    def choose(self, name, role="tab"):
        self.page.get_by_role(role, name=name).click()
        self.settle()

    def pick(self, label, option):
        menu = self.page.get_by_role("combobox", name=label, exact=True)
        menu.scroll_into_view_if_needed()
        self.page.wait_for_timeout(200)  # A scroll that arrives after the click shuts the menu.
        menu.click()
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def figure(self, meaning):
        """A headline figure, with the words that go with it."""
        return self.page.locator(".wb-figures > div", has_text=meaning)

    def wait_for_map(self):
        self.page.wait_for_selector(".js-plotly-plot[data-listening]")
        self.settle()

    def lasso(self, left=0.01, top=0.01, right=0.99, bottom=0.99):
        plot, mouse = self.page.locator(".nsewdrag"), self.page.mouse
        plot.scroll_into_view_if_needed()
        box = plot.bounding_box()
        for n, (x, y) in enumerate([(left, top), (right, top), (right, bottom), (left, bottom)]):
            mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=5)
            if n == 0:
                mouse.down()
        mouse.up()
        self.settle()

    def train_on_sample(self, task, sample):
        """Trains a run of one's own, where opening the sample would read the shared one."""
        self.open(f"{task}?run=new&sample={sample}")
        self.click("Train")

    def unfold(self, title):
        self.page.get_by_text(title).click()
        self.settle()

    def type(self, label, text):
        field = self.page.get_by_label(label, exact=True).locator("visible=true")
        field.fill(text)
        field.press("Tab")
        self.settle()

    def upload(self, path, number=0):
        # Boxes load one by one, so for a moment a later one may be the first on the page.
        expect(self.page.get_by_test_id("stFileUploader").first).to_be_attached()
        expect(self.page.get_by_test_id("stSkeleton")).to_have_count(0)
        self.settle()
        self.page.locator("input[type=file]").nth(number).set_input_files(path)
        self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self.button(name).click()
        saved = Path(started.value.path())
        return saved.rename(saved.with_name(started.value.suggested_filename))

    def train_with_a_reload(self):
        self.click("Train")
        expect(self.button("Cancel")).to_be_visible()
        self.page.reload()
        expect(self.button("Cancel")).to_be_visible()
        self.see("Share of training")  # The live curve.
        self.finish()

    def finish(self):
        self.see("Take away")
        expect(self.button("Cancel")).to_have_count(0)
        self.settle()

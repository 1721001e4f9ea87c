"""Makes the README's screenshots and animation, by driving a real server in Chromium.

Run it from the clone's root: `python -m docs.make_screenshots`. The first time, it waits some
minutes for the samples to be trained.
"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.demo.watching import chromium, newcomer
from benchmarks.server import ROOT, served

_FOLDER = ROOT / "docs" / "screenshots"
_ANSWERS = (".wb-arrows", ".wb-judged", ".wb-verdict", ".st-key-answer-lm .wb-text")
_MAP = ".js-plotly-plot[data-listening]"
_ANIMATION_WIDTH = 960
# By its name: each picture's address, what it waits for, and how far the page is scrolled.
_STILLS = {
    "classify": ("classify?run=sample-tickets", ".wb-text .strong", 0),
    "match": ("match?run=sample-shop", ".wb-pair", 0),
    "map": ("vectors?run=sample-minilm&view=Map", _MAP, 260),
    "corpus": ("corpus?run=sample-ticket-words", ".textpoint", 400),
    "tag": ("tag?run=sample-titles", ".wb-text small", 0),
    "search": ("search?run=sample-help-centre", ".wb-hit mark", 0),
    "translate": ("translate?run=sample-dates&text=March 3rd, 1987", ".wb-grid", 200),
}


class Film:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.frames: list[Image.Image] = []
        self.milliseconds: list[int] = []

    def shoot(self, seconds: float) -> None:
        frame = Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")
        frame.thumbnail((_ANIMATION_WIDTH, _ANIMATION_WIDTH), Image.Resampling.LANCZOS)
        self.frames.append(frame.quantize(dither=Image.Dither.NONE))
        self.milliseconds.append(round(1000 * seconds))

    def type(self, label: str, *stages: str) -> None:
        for stage in stages:
            self.page.get_by_label(label, exact=True).fill(stage)
            _settle(self.page)
            self.shoot(1.8 if stage == stages[-1] else 0.7)

    def save(self, path: Path) -> None:
        first, *rest = self.frames
        first.save(path, save_all=True, append_images=rest, duration=self.milliseconds, loop=0)


def _settle(page: Page, awaited: str = "h1", scrolled: int | None = None) -> None:
    page.locator(awaited).first.wait_for()
    page.wait_for_timeout(700)
    page.wait_for_selector("[data-test-script-state=notRunning]")
    if scrolled is not None:
        page.get_by_test_id("stMain").evaluate(f"(main) => main.scrollTo(0, {scrolled})")
    page.wait_for_timeout(700)


def _film(page: Page, url: str) -> None:
    film = Film(page)
    page.goto(url)
    for answer in _ANSWERS:
        _settle(page, answer)
    film.shoot(1.8)
    _settle(page, scrolled=235)
    film.type("Words to add and subtract", "tokyo - japan", "tokyo - japan + france")
    film.type("A sentence to classify", "The kettle", "The kettle leaks and I want it replaced")
    film.type("Another", "KETTLE ALDERMOOR KT100S 1 LTR STEEL")

    page.goto(f"{url}/classify?run=sample-tickets&view=Map")
    _settle(page, _MAP, 260)
    film.shoot(2)
    box = page.locator(".nsewdrag").bounding_box()
    assert box is not None
    for n, (x, y) in enumerate([(0.5, 0.1), (0.9, 0.15), (0.95, 0.55), (0.55, 0.6), (0.48, 0.15)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if n:
            film.shoot(0.2)
        else:
            page.mouse.down()
    page.mouse.up()
    _settle(page)
    film.shoot(2.5)
    film.save(_FOLDER / "demo.gif")


def main() -> None:
    command = [sys.executable, "-m", "core", "--no-browser"]
    with (
        tempfile.TemporaryDirectory() as home,
        served(command, Path(home), prepare_samples=True) as server,
        chromium() as browser,
    ):
        page = newcomer(browser)
        page.set_viewport_size({"width": 1280, "height": 860})
        _film(page, server.url)
        for name, (address, awaited, scrolled) in _STILLS.items():
            page.emulate_media(color_scheme="dark" if name == "map" else "light")
            page.goto(f"{server.url}/{address}")
            _settle(page, awaited, scrolled)
            page.screenshot(path=_FOLDER / f"{name}.png")
        page.goto(server.url)
        page.locator("input[type=file]").set_input_files(ROOT / "core/samples/data/tickets.csv")
        _settle(page, "button:has-text('Train')", 235)
        page.screenshot(path=_FOLDER / "overview.png")


if __name__ == "__main__":
    main()

"""Home on a hosted server: from an empty cache, once it is warm, and with twenty visitors."""

import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.demo.watching import chromium, newcomer, peak_of
from benchmarks.measure import print_header, print_row
from benchmarks.server import HOSTED, Server, served
from core.config import config
from core.pretrained import hub
from core.samples.catalogue import SAMPLES

# By its page: what shows that a card has answered, a box of it, and two things to type there.
_ANSWERS = {
    "classify": (".wb-judged", "A sentence to classify", "I forgot my password {}", "Refund {}"),
    "vectors": (".wb-arrows", "Words to add and subtract", "paris - france + {}", "cat + {}"),
    "lm": (".wb-text", "The start of a line", "Police in {} say", "A fire near {}"),
    "match": (".wb-verdict", "Another", "Kettle KT170B from {}", "Toaster TS40 {}"),
}
_PLACES = ("italy", "spain", "japan")
_VISITORS = 20
# Resolves with the seconds from the last key to the change of the answer.
_UNTIL_CHANGED = """([card, answer]) => { window.changed = new Promise((resolve) => {
    const shown = () => document.querySelector(`${card} ${answer}`)?.textContent, before = shown();
    let typedAt = 0;
    document.addEventListener("input", () => { typedAt = performance.now(); }, { once: true });
    const look = () => shown() && shown() !== before
        ? resolve((performance.now() - typedAt) / 1000) : requestAnimationFrame(look);
    look();
}); }"""


def main(memory: int, scratch: Path) -> None:
    for file in ("vocab.txt", "tokenizer.json", "config.json", "model.safetensors"):
        hub.fetch(hub.MINILM, file)
    shutil.copytree(config().cache / "models", scratch / "cache/models", copy_function=os.link)
    (bare := scratch / "bare.py").write_text("import streamlit as st\nst.title('Bare')\n")
    settings = {"memory_mb": memory, "cache": scratch / "cache", "prepare_samples": True}
    tasks = [task for task in _ANSWERS if task != "lm" or memory > 2000]
    print_header(f"In {memory:,} MB", "Seconds")
    with chromium() as browser:
        started = time.perf_counter()
        with served([sys.executable, "-m", "streamlit", "run", str(bare)], scratch) as peer:
            _heading(newcomer(browser), peer.url)
            print_row("A bare page, from the server's start", time.perf_counter() - started)
            started = time.perf_counter()
            with served(HOSTED, scratch / "home", **settings) as server, peak_of(server) as peak:
                _from_cold(newcomer(browser), server, tasks, started)
                _until_idle(server)
                print_row("All the samples and their maps", time.perf_counter() - started)
                _when_warm(browser, server, peer, tasks)
                _samples(browser, server, scratch / "cache")
                print_row("Peak MB, of all its processes", round(peak.megabytes))
                _crowd(browser, server, scratch)
                print_row("Peak MB, after the crowd", round(peak.megabytes))


def _heading(page: Page, url: str) -> None:
    page.goto(url, wait_until="commit")
    page.locator("h1").wait_for()


def _answered(page: Page, task: str) -> None:
    page.locator(f".st-key-answer-{task} {_ANSWERS[task][0]}").wait_for()


def _from_cold(page: Page, server: Server, tasks: list[str], started: float) -> None:
    page.goto(server.url, wait_until="commit")
    for task in tasks:
        _answered(page, task)
        print_row(f"Empty cache: the answer of `{task}`", time.perf_counter() - started)
    page.context.close()


def _until_idle(server: Server) -> None:
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 3:
        if len(server.family()) > 1 or server.process.cpu_percent(0.3) > 20:
            quiet_since = time.monotonic()
            time.sleep(0.3)


def _when_warm(browser: Browser, server: Server, peer: Server, tasks: list[str]) -> None:
    waits: dict[str, list[float]] = {"A bare page": [], "All of Home's answers": []}
    for _ in range(5):
        for url, seconds in zip((peer.url, server.url), waits.values(), strict=True):
            page, started = newcomer(browser), time.perf_counter()
            _heading(page, url)
            for task in tasks if url == server.url else ():
                _answered(page, task)
            seconds.append(time.perf_counter() - started)
            page.context.close()
    for name, seconds in waits.items():
        print_row(f"Warm: {name}", f"{median(seconds):.2f}")

    _heading(page := newcomer(browser), server.url)
    page.wait_for_timeout(3000)
    for task in tasks:
        answer, label, *forms = _ANSWERS[task]
        seconds = []
        for typed in (form.format(place) for place in _PLACES for form in forms):
            page.evaluate(_UNTIL_CHANGED, [f".st-key-answer-{task}", answer])
            page.get_by_label(label, exact=True).fill(typed)
            seconds.append(page.evaluate("window.changed"))
            page.wait_for_timeout(500)
        print_row(f"Warm: a changed input of `{task}`", f"{median(seconds):.2f}")
    page.context.close()


def _samples(browser: Browser, server: Server, cache: Path) -> None:
    """Time each trained sample from its address, in a browser that has seen only Home."""
    trained = {folder.name.rpartition("-")[0] for folder in cache.glob("runs/*/")}
    left_out = (key for key, sample in SAMPLES.items() if sample.turn and key not in trained)
    print_row("Not trained ahead", ", ".join(left_out))
    for key in (key for key in SAMPLES if key in trained):
        _heading(page := newcomer(browser), server.url)
        page.wait_for_timeout(1500)
        started = time.perf_counter()
        page.goto(f"{server.url}/{SAMPLES[key].task}?run=sample-{key}", wait_until="commit")
        page.locator("h2", has_text="Take away").wait_for()
        print_row(f"Warm: opening `{key}`", f"{time.perf_counter() - started:.2f}")
        page.context.close()


def _crowd(browser: Browser, server: Server, scratch: Path) -> None:
    """Open two samples in twenty browsers at once. Ten name a topic, and ten decide a pair."""
    jobs = set(scratch.glob("**/jobs/*/"))
    pages = [newcomer(browser) for _ in range(_VISITORS)]
    namers, deciders = pages[::2], pages[1::2]
    for page in pages:
        path = "topics?run=sample-news-topics" if page in namers else "match?run=sample-shop"
        page.goto(f"{server.url}/{path}", wait_until="commit")
    for number, page in enumerate(namers):
        page.get_by_label("Name of topic 1", exact=True).fill(f"Visitor {number} only")
        page.keyboard.press("Enter")
    for page in deciders:
        page.get_by_role("button", name="Different").click()
    time.sleep(5)
    seen = []
    for number, page in enumerate(namers):
        page.reload()
        seen.append(page.get_by_label("Name of topic 1", exact=True).input_value())
        assert seen[-1] == f"Visitor {number} only", seen
    for page in deciders:
        page.goto(f"{server.url}/match?run=sample-shop&view=Review")
        seen.append(page.get_by_text("saved").first.inner_text())
        assert " 1 decision saved" in seen[-1], seen
    print_row("Visitors who saw their own edit and no other's", len(seen))
    print_row("Jobs that they started", len(set(scratch.glob("**/jobs/*/")) - jobs))

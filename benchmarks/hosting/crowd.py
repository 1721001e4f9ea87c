"""Twenty browsers on one hosted server, each among its own runs, while two jobs run or wait."""

import asyncio
import random
import re
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from playwright.async_api import Browser, Locator, Page, async_playwright

from benchmarks.measure import print_header, print_row
from benchmarks.server import HOSTED, served
from core.runs.manifest import read_manifest
from core.runs.request import Request
from core.runs.run import Run
from core.runs.start import train_now
from core.runs.workspace import Workspace
from core.samples.catalogue import SAMPLES
from core.tasks import TASKS

_VISITORS, _TRAINING, _CLICKS_EACH = 20, 2, 15
_THINKING_SECONDS = (4, 12)
_EXPLORED = ("tickets", "shop", "ticket-topics", "wikipedia")
# The seconds from the next click until the page has had the server's whole answer; or null if no
# answer came in half a minute.
_ANSWERED = """() => { window.answered = new Promise(resolve => {
    document.addEventListener("pointerdown", click => {
        const app = document.querySelector("[data-test-script-state]");
        new MutationObserver(() => {
            if (app.dataset.testScriptState === "notRunning")
                resolve((performance.now() - click.timeStamp) / 1000);
        }).observe(app, {attributeFilter: ["data-test-script-state"]});
        setTimeout(() => resolve(null), 30000);
    }, {once: true, capture: true});
}) }"""


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: int = 0
    leaks: int = 0


def main(scratch: Path) -> None:
    for key in _EXPLORED:
        sample = SAMPLES[key]
        request = Request(task=sample.task, inputs=sample.fetch(), values=sample.values)
        train_now(request, scratch / key, lambda progress: None)
    for number in range(_VISITORS):
        folder = scratch / "visitors" / Workspace.private(_token(number)).folder.name / "runs"
        run = Run(shutil.copytree(scratch / _EXPLORED[number % len(_EXPLORED)], folder / "0"))
        run.rename(f"Visitor {number} only")
    with served(HOSTED, scratch, memory_mb=2700) as server:
        tally = asyncio.run(_crowd(server.url))
        jobs = [read_manifest(run).status for run in scratch.glob("visitors/*/runs/??*")]
    print_header(
        "Clicks", "Median, s", "95th percentile", "Slowest", "Errors", "Leaks", "Jobs after"
    )
    times = (f"{own:.2f}" for own in np.quantile(tally.seconds, [0.5, 0.95, 1]))
    print_row(len(tally.seconds), *times, tally.errors, tally.leaks, ", ".join(sorted(jobs)))


def _token(number: int) -> str:
    return f"{number:050}"


async def _crowd(url: str) -> Tally:
    tally = Tally()
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = [await _arrived(browser, url, number) for number in range(_VISITORS)]
        for page in pages[:_TRAINING]:
            await _start_a_long_job(page, url)
        visits = (_explore(page, n, tally) for n, page in enumerate(pages) if n >= _TRAINING)
        await asyncio.gather(*visits)
        for number, page in enumerate(pages):
            await _look(page, number, tally)
    return tally


async def _arrived(browser: Browser, url: str, number: int) -> Page:
    page = await (await browser.new_context()).new_page()
    page.set_default_timeout(120_000)
    await page.add_init_script(f"localStorage.setItem('wordbench-token', '{_token(number)}')")
    await page.goto(f"{url}/{SAMPLES[_EXPLORED[number % len(_EXPLORED)]].task}")
    await page.get_by_role("heading", name="Take away").wait_for()
    return page


async def _start_a_long_job(page: Page, url: str) -> None:
    await page.goto(f"{url}/lm?run=new&sample=news")
    await page.get_by_text("Models and options").click()
    await page.get_by_text("Options of char-lstm").click()
    minutes = page.get_by_label("Minutes", exact=True).locator("visible=true")
    await minutes.fill("10")
    await minutes.press("Tab")
    await page.get_by_text(re.compile("about 1. minutes")).wait_for()
    await page.get_by_role("button", name=re.compile("(^| )Train$")).click()
    await page.get_by_role("button", name="Cancel").wait_for()


async def _explore(page: Page, number: int, tally: Tally) -> None:
    """Among the views of its run, and now and then to the list of runs and back."""
    rng, task = random.Random(number), TASKS[SAMPLES[_EXPLORED[number % len(_EXPLORED)]].task]
    for _ in range(_CLICKS_EACH):
        await asyncio.sleep(rng.uniform(*_THINKING_SECONDS))
        target: Locator
        if "/runs" in page.url or rng.random() < 0.15:
            target = page.get_by_role("link", name=task.title if "/runs" in page.url else "Runs")
        else:
            views = page.get_by_role("tablist").first.get_by_role("tab", selected=False)
            target = views.nth(rng.randrange(await views.count()))
        await page.evaluate(_ANSWERED)
        await target.click()
        if (seconds := await page.evaluate("window.answered")) is None:
            print(f"No answer at {page.url}", file=sys.stderr)
        tally.seconds.append(seconds or 30)
        await _look(page, number, tally)


async def _look(page: Page, number: int, tally: Tally) -> None:
    errors = page.locator("[data-testid=stException], [data-testid=stAlertContentError]")
    tally.errors += await errors.count()
    tally.leaks += len(set(re.findall(r"Visitor (\d+) only", await page.content())) - {str(number)})

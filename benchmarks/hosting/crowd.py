"""Twenty browsers on one hosted server, each among its own runs, while two jobs run or wait."""

import asyncio
import random
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from playwright.async_api import Browser, Locator, Page, async_playwright

from benchmarks.hosting.line import Line, Wait
from benchmarks.measure import print_header, print_row
from benchmarks.server import HOSTED, served
from core.runs.manifest import read_manifest
from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.start import train_now
from core.runs.workspace import Workspace
from core.samples.catalogue import SAMPLES

_VISITORS, _TRAINING, _CLICKS_EACH = 20, 2, 15
_THINKING_SECONDS = (4, 12)
_EXPLORED = ("tickets", "shop", "ticket-topics", "wikipedia")
_ERRORS = "[data-testid=stException], [data-testid=stAlertContentError]"


@dataclass
class Tally:
    waits: list[Wait] = field(default_factory=list)
    errors: int = 0
    leaks: int = 0


def main(scratch: Path) -> None:
    for key in _EXPLORED:
        sample = SAMPLES[key]
        request = Request(task=sample.task, inputs=sample.fetch(), values=sample.values)
        train_now(request, scratch / key, lambda progress: None)
    for number in range(_VISITORS):
        folder = scratch / "visitors" / Workspace.private(_token(number)).folder.name / "runs"
        run = StoredRun(shutil.copytree(scratch / _EXPLORED[number % len(_EXPLORED)], folder / "0"))
        run.rename(f"Visitor {number} only")
    with served(HOSTED, scratch, memory_mb=2700) as server:
        tally = asyncio.run(_crowd(server.url))
        jobs = [read_manifest(run).status for run in scratch.glob("visitors/*/runs/??*")]
    print_header("Clicks", "Errors", "Leaks", "Jobs after")
    print_row(len(tally.waits), tally.errors, tally.leaks, ", ".join(sorted(jobs)))
    print_header("Seconds", "Median", "95th percentile", "Slowest")
    for name, waits in zip(Wait._fields, np.transpose(tally.waits), strict=True):
        print_row(name, *(f"{own:.2f}" for own in np.quantile(waits, [0.5, 0.95, 1])))


def _token(number: int) -> str:
    return f"{number:050}"


async def _crowd(url: str) -> Tally:
    tally = Tally()
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        lines = [await _arrived(browser, url, number) for number in range(_VISITORS)]
        for line in lines[:_TRAINING]:
            await _start_a_long_job(line.page, url)
        visits = (_explore(line, n, tally) for n, line in enumerate(lines) if n >= _TRAINING)
        await asyncio.gather(*visits)
        for number, line in enumerate(lines):
            assert number in line.visitors_named
            tally.leaks += len(line.visitors_named - {number})
            tally.errors += await line.page.locator(_ERRORS).count()
    return tally


async def _arrived(browser: Browser, url: str, number: int) -> Line:
    page = await (await browser.new_context()).new_page()
    page.set_default_timeout(120_000)
    line = Line(page, int(url.rpartition(":")[2]))
    await page.add_init_script(f"localStorage.setItem('wordbench-token', '{_token(number)}')")
    await page.goto(f"{await line.open()}/{SAMPLES[_EXPLORED[number % len(_EXPLORED)]].task}")
    await page.get_by_role("heading", name="Take away").wait_for()
    return line


async def _start_a_long_job(page: Page, url: str) -> None:
    await page.goto(f"{url}/lm?run=new&sample=news")
    await page.get_by_text("Models and options").click()
    await page.get_by_text("Options of Character-aware LSTM").click()
    minutes = page.get_by_label("Minutes", exact=True).locator("visible=true")
    await minutes.fill("10")
    await minutes.press("Tab")
    await page.get_by_text(re.compile("About 1. minutes")).wait_for()
    await page.get_by_role("button", name=re.compile("(^| )Train$")).click()
    await page.get_by_role("button", name="Cancel").wait_for()


async def _explore(line: Line, number: int, tally: Tally) -> None:
    """Among the views of its run, and now and then to the list of runs and back.
    Finding things by their role would cost the browsers more than drawing them does."""
    rng, task = random.Random(number), SAMPLES[_EXPLORED[number % len(_EXPLORED)]].task
    page = line.page
    for _ in range(_CLICKS_EACH):
        await asyncio.sleep(rng.uniform(*_THINKING_SECONDS))
        target: Locator
        if "/runs" in page.url or rng.random() < 0.15:
            target = page.locator(f"a[href$='/{task if '/runs' in page.url else 'runs'}']:visible")
        else:
            views = page.locator("[role=tablist]").first.locator("[role=tab][aria-selected=false]")
            target = views.nth(rng.randrange(await views.count()))
        tally.waits.append(await line.click(target))
        tally.errors += await page.locator(_ERRORS).count()

"""Each sample, trained from its page on a new hosted server whose whole process tree is capped.

`WORDBENCH_SAMPLES` may name some of them. Training that passes a minute is stopped there, and its
models are scored and shown.
"""

import os
import re
import shutil
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import print_header, print_row
from benchmarks.server import HOSTED, Server, served
from core.runs.jobs import Job
from core.runs.manifest import read_manifest
from core.samples.catalogue import SAMPLES

_LONGEST_SECONDS = 60


def main(cap: int, scratch: Path) -> None:
    print_header("Sample", f"In {cap:,} MB", "Models", "Peak MB", "Seconds")
    keys = os.environ.get("WORDBENCH_SAMPLES", "").split() or list(SAMPLES)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(180_000)
        for key in keys:
            with served(HOSTED, scratch / key, memory_mb=cap) as server:
                page.goto(f"{server.url}/{SAMPLES[key].task}?run=new&sample={key}")
                print_row(f"`{key}`", *_trained(page, server, cap, scratch / key))


def _trained(page: Page, server: Server, cap: int, home: Path) -> tuple[object, ...]:
    train, refusal = (
        page.get_by_role("button", name=re.compile("(^| )Train$")),
        page.get_by_test_id("stAlertContentError"),
    )
    train.or_(refusal).wait_for()
    page.wait_for_selector("[data-test-script-state=notRunning]")
    if refusal.count():
        return (refusal.inner_text(),)
    page.wait_for_timeout(1_000)  # A click on a form that is still being drawn is lost.
    started, peak = time.perf_counter(), server.megabytes()
    train.click()
    page.wait_for_url(lambda url: "run=new" not in url)
    folder = max(home.glob("visitors/*/runs/*"), key=lambda run: run.name)
    cancel = page.get_by_role("button", name=re.compile("(^| )Cancel$"))
    settled = page.locator("[data-test-script-state=notRunning]")
    while read_manifest(folder).is_active or cancel.count() or not settled.count():
        if (peak := max(peak, server.megabytes())) > cap:
            server.kill()
            server.process.wait()
            return "does not fit", "", round(peak), time.perf_counter() - started
        if time.perf_counter() - started > _LONGEST_SECONDS:
            Job(folder).stop()
        page.wait_for_timeout(300)
    manifest = read_manifest(folder)
    outcome = manifest.error or manifest.status
    return outcome, len(manifest.models), round(peak), time.perf_counter() - started

"""`python -m benchmarks.labelling_page [small] [large]`

Labelling in Chromium: from a key to the next text, and from an answer to the model's having learnt.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd
from playwright.sync_api import Page

from benchmarks.demo.watching import chromium, newcomer, peak_of
from benchmarks.measure import DATA, print_header, print_row, run_parts, train
from benchmarks.server import served

_STEADY_ANSWERS, _SECONDS_BETWEEN, _AWAITED_ANSWERS = 60, 0.4, 8

# Presses a key, and returns the seconds until a frame with another text has been painted.
_TURN = """async () => {
    const card = document.querySelector(".wb-card");
    const [before, started] = [card.dataset.key, performance.now()];
    const hasGuess = !document.querySelector("button[value=accept]").disabled;
    const press = { key: hasGuess ? "Enter" : "0", bubbles: true };
    document.body.dispatchEvent(new KeyboardEvent("keydown", press));
    do await new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
    while ([before, ""].includes(card.dataset.key));
    return [(performance.now() - started) / 1000, hasGuess];
}"""


def main(count: int, scratch: Path) -> None:
    """Label CLINC150's queries, of which all but the out-of-scope ones' class is named."""
    files = sorted((DATA / "classification/clinc150").glob("*.csv"))
    rows = pd.concat(map(pd.read_csv, files)).drop_duplicates("text").sample(count, random_state=0)
    rows[["text"]].to_csv(file := scratch / "queries.csv", index=False)
    classes = json.dumps(sorted(set(rows["label"]) - {"oos"}))
    training, _ = train(scratch / "local/runs/queries", "classify", file, classes=classes)

    command = [sys.executable, "-m", "core", "--no-browser"]
    with chromium() as browser, served(command, scratch) as server, peak_of(server) as peak:
        page, started = newcomer(browser), time.perf_counter()
        page.goto(f"{server.url}/classify?run=queries")
        page.locator(".wb-card .wb-text").wait_for()
        opening = time.perf_counter() - started
        turns = [_turn(page) for _ in range(_STEADY_ANSWERS)]
        learning = _waits_for_the_model(page, given=len(turns))

    print_header("Texts", "Seconds to train", "Seconds to the first text", "Peak MB")
    print_row(f"{count:,}", training.seconds, opening, round(peak.megabytes))
    print_header("Seconds", "Median", "Longest")
    for title, waits in (("Key to next text", turns), ("Answer to model has learnt", learning)):
        print_row(title, f"{median(waits):.2f}", f"{max(waits):.2f}")


def _turn(page: Page) -> float:
    page.wait_for_timeout(1000 * _SECONDS_BETWEEN)
    return float(page.evaluate(_TURN)[0])


def _waits_for_the_model(page: Page, given: int) -> list[float]:
    """Time single answers. A random text's answer is not learnt from, so it is not counted."""
    waits: list[float] = []
    _until_learnt(page, given)
    while len(waits) < _AWAITED_ANSWERS:
        started, given = time.perf_counter(), given + 1
        _, is_learnt_from = page.evaluate(_TURN)
        _until_learnt(page, given)
        waits += [time.perf_counter() - started] * is_learnt_from
    return waits


def _until_learnt(page: Page, given: int) -> None:
    page.get_by_text(f"up to date with your {given} labels").wait_for()


if __name__ == "__main__":
    run_parts({"small": partial(main, 600), "large": partial(main, 20_000)})

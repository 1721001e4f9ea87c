"""Killing a worker, or the process that serves it, at random moments while decisions are saved.

That process uses a workspace as the pages do, without drawing them. After each kill, every saved
decision must be there, and every listed model must answer as in a run that was never interrupted.
"""

import itertools
import os
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

import core
from benchmarks.measure import print_header, print_row
from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.samples.catalogue import SAMPLES
from core.tasks.classify.review.corrections import Correction, correct

_KILLS = 100
_MODELS = ("majority", "naive-bayes", "svm", "kim-cnn", "blend")
_VALUES = {"threads": 1, "epochs": 2, "dimensions": 32, "filters": 16}
_QUESTION = "I was charged twice for my parcel"


def main(scratch: Path) -> None:
    started, files = time.perf_counter(), SAMPLES["tickets"].fetch().files
    whole = core.train("classify", files, out=scratch / "whole", models=_MODELS, options=_VALUES)
    longest, rng, tally = time.perf_counter() - started, random.Random(0), Counter[str]()
    workspace = Workspace(scratch / "workspace")
    for _ in range(_KILLS):
        with tempfile.TemporaryFile("w+") as saved:
            server = psutil.Popen([sys.executable, "-m", __name__, workspace.folder], stdout=saved)
            time.sleep(rng.uniform(0.1, 1.2) * longest)
            tally[_kill(server, rng)] += 1
            saved.seek(0)
            _check(workspace, whole, saved.read().split("\n")[:-1], tally)
    faults = ["Lost decisions", "Wrong answers", "Runs that did not open"]
    names = ["Servers killed", "Workers killed", "Decisions", "Answers", "Runs finished", *faults]
    print_header(*names)
    print_row(*(tally[name] for name in names))


def _kill(server: psutil.Popen, rng: random.Random) -> str:
    workers, victim = server.children(), "Servers killed"
    if workers and rng.random() < 0.5:
        with suppress(psutil.NoSuchProcess):
            workers[0].kill()
            victim = "Workers killed"
            time.sleep(0.3)  # For the server to notice.
    server.kill()
    server.wait()
    psutil.wait_procs(workers, timeout=2)
    return victim


def _check(workspace: Workspace, whole: core.Run, saved: list[str], tally: Counter[str]) -> None:
    runs, broken = workspace.runs()
    tally["Runs that did not open"] += len(broken)
    kept = {
        e.label
        for run in runs
        if run.manifest.models
        for e in run.results().journal.read(Correction)
    }
    tally["Decisions"] += len(saved)
    tally["Lost decisions"] += len(set(saved) - kept)
    for run in runs:
        for key in run.manifest.models:
            if key == whole.manifest["refitted"] and not run.manifest.refitted:
                continue  # It has yet to learn from the held-out rows, as the whole run's has.
            tally["Answers"] += 1
            rows = run.results(key).ask(_QUESTION).rows
            tally["Wrong answers"] += rows != whole.ask(_QUESTION, model=key)
        if run.manifest.status == "done":
            tally["Runs finished"] += 1
            tally["Wrong answers"] += run.manifest.metrics != whole.manifest["metrics"]
            run.delete()
    for run_id in broken:
        workspace.discard(run_id)


def _serve(workspace: Workspace) -> None:
    """Resumes its run or starts one, and prints each decision once it has been saved."""
    if run_ids := workspace.run_ids():
        workspace.resume(run_ids[0])
    else:
        inputs = SAMPLES["tickets"].fetch()
        workspace.start(
            Request(task="classify", inputs=inputs, models=_MODELS, values=_VALUES), "run"
        )
    folder = workspace.run(workspace.run_ids()[0]).folder
    for number in itertools.count():
        if (run := StoredRun(folder)).manifest.models:
            label = f"{os.getpid()}-{number}"
            correct(run.results().journal, {label: label}, {})
            print(label, flush=True)
        time.sleep(0.05)


if __name__ == "__main__":
    _serve(Workspace(Path(sys.argv[1])))

"""Each sample's run, which a server trains once into its cache, and which all visitors read."""

import hashlib
import json
import logging
import shutil
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cachetools import TTLCache
from filelock import FileLock

from core.config import VERSION, config
from core.errors import InputError
from core.runs.analyses import AnalysisJob, map_analysis
from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.start import enqueue
from core.runs.workspace import SAMPLE_PREFIX
from core.samples.catalogue import SAMPLES
from core.tasks.results import Mappable

_ROOM_FOR_TORCH_MB = 2_000  # With less, the server and a job cannot both hold PyTorch.
_SECONDS_BEFORE_A_RETRY = 600
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SampleState:
    run: StoredRun | None  # None until its training has been queued.
    is_on_its_way: bool
    failure: str | None  # Why it is not on its way.

    @property
    def is_ready(self) -> bool:
        return bool(self.run and self.run.manifest.status == "done")


def is_small_host() -> bool:
    return config().hosted and config().memory_mb < _ROOM_FOR_TORCH_MB


def sample_of(run_id: str) -> str | None:
    """Name the sample of which a run in a workspace is the copy, if it is one."""
    key = run_id.removeprefix(SAMPLE_PREFIX)
    return key if key != run_id and key in SAMPLES else None


def original_of(run: StoredRun) -> StoredRun:
    """Return the shared run of which this is a copy, while that exists, and else the run itself."""
    shared = _stored(key) if (key := sample_of(run.id)) else None
    return shared if shared and shared.manifest.created == run.manifest.created else run


class SampleTrainer:
    """A trainer works through the samples that are wanted, one at a time, in the background.

    Its jobs take turns in the training queue like any visitor's. Each download has a thread of its
    own, so that a slow network holds up no sample that needs none.
    """

    def __init__(self) -> None:
        self._line: deque[Path] = deque()  # The folders of the samples whose files are at hand.
        self._wanted: dict[Path, str] = {}
        self._failures: TTLCache[Path, str] = TTLCache(len(SAMPLES), _SECONDS_BEFORE_A_RETRY)
        self._lock = threading.Lock()
        self._is_working = False

    def prepare(self) -> None:
        """Start on the samples that are meant to be ready before anyone asks for them."""
        ahead = [key for key, sample in SAMPLES.items() if sample.turn is not None]
        for key in sorted(ahead, key=lambda key: SAMPLES[key].turn or 0):
            if SAMPLES[key].without_torch is not None or not is_small_host():
                self._want(key, is_awaited=False)

    def state(self, key: str) -> SampleState:
        folder = _folder(key)
        with self._lock:
            is_wanted, failure = folder in self._wanted, self._failures.get(folder)
        run = _stored(key)
        is_usable = run and (run.manifest.is_active or run.manifest.status == "done")
        return SampleState(run if is_usable else None, is_wanted, failure)

    def ask_for(self, key: str, *, is_awaited: bool = False) -> SampleState:
        """Start a sample unless it is ready or has failed. One that `is_awaited` goes next."""
        if not _is_done(key):
            self._want(key, is_awaited=is_awaited)
        return self.state(key)

    def retry(self, key: str) -> None:
        with self._lock:
            self._failures.pop(_folder(key), None)
        self.ask_for(key, is_awaited=True)

    def _want(self, key: str, *, is_awaited: bool) -> None:
        with self._lock:
            if (folder := _folder(key)) in self._line and is_awaited:
                self._line.remove(folder)
                self._line.appendleft(folder)
            if folder in self._wanted or folder in self._failures:
                return
            self._wanted[folder] = key
        if SAMPLES[key].is_offline or _is_done(key):
            self._join_line(folder, goes_next=is_awaited)
        else:
            threading.Thread(target=self._download, args=[key, folder], daemon=True).start()

    def _download(self, key: str, folder: Path) -> None:
        try:
            SAMPLES[key].fetch()
        except Exception as error:
            self._give_up(folder, error)
        else:
            self._join_line(folder, goes_next=True)

    def _join_line(self, folder: Path, *, goes_next: bool) -> None:
        with self._lock:
            (self._line.appendleft if goes_next else self._line.append)(folder)
            was_working, self._is_working = self._is_working, True
        if not was_working:
            threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        unmapped: deque[str] = deque()
        while True:
            with self._lock:
                folder = self._line.popleft() if self._line else None
                if not (folder or unmapped):
                    self._is_working = False
                    return
            if folder is None:
                _lay_out_map(unmapped.popleft())
                continue
            try:
                _train(key := self._wanted[folder], folder)
            except Exception as error:
                self._give_up(folder, error)
            else:
                del self._wanted[folder]
                if config().prepare_samples and not is_small_host():
                    threading.Thread(target=_load_model, args=[key], daemon=True).start()
                    unmapped.append(key)

    def _give_up(self, folder: Path, error: Exception) -> None:
        if not isinstance(error, InputError):
            _log.error("The sample %s could not be prepared", folder.name, exc_info=error)
        with self._lock:
            self._failures[folder] = str(error)
            del self._wanted[folder]


def _models(key: str) -> tuple[str, ...]:
    return (is_small_host() and SAMPLES[key].without_torch) or SAMPLES[key].models


def request_for(key: str) -> Request:
    """Ask for the sample's models that this host can hold, without the others' options."""
    sample, models = SAMPLES[key], _models(key)
    request = Request(task=sample.task, inputs=sample.fetch(), models=models, values=sample.values)
    if not models:
        return request
    takers = [request.spec.settings, *(request.spec.model(model).options for model in models)]
    values = {n: v for n, v in sample.values.items() if any(n in t.model_fields for t in takers)}
    return request.model_copy(update={"values": values})


def _folder(key: str) -> Path:
    """Name the run's folder after all that shapes it, so that a changed sample is trained anew."""
    recipe = json.dumps([VERSION, SAMPLES[key].values, _models(key), is_small_host()])
    return config().cache / "runs" / f"{key}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"


def _stored(key: str) -> StoredRun | None:
    with suppress(InputError):
        return StoredRun(_folder(key))
    return None


def _is_done(key: str) -> bool:
    return (run := _stored(key)) is not None and run.manifest.status == "done"


def _train(key: str, folder: Path) -> None:
    sample = SAMPLES[key]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):  # Another server may share the cache.
        if _is_done(key):
            return
        shutil.rmtree(folder, ignore_errors=True)
        enqueue(request_for(key), folder, sample.title)
        StoredRun(folder).job.wait()
    if (manifest := StoredRun(folder).manifest).status != "done":
        cause = "its training was cancelled" if manifest.error is None else "it was not trained"
        raise InputError(sample.title, cause, manifest.error or "Try it again.")


def _load_model(key: str) -> None:
    """Load a sample's best model and its libraries, so that the first visitor need not wait."""
    with suppress(InputError):
        StoredRun(_folder(key)).results().ask("the first question")


def _lay_out_map(key: str) -> None:
    with suppress(InputError):
        results = (run := StoredRun(_folder(key))).results()
        if isinstance(results, Mappable):
            layout = AnalysisJob(run, map_analysis(run, results.key, results.points().bases[0]))
            if layout.stored() is None:
                layout.start()
                layout.job.wait()


sample_trainer = SampleTrainer()

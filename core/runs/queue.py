"""The lines that jobs wait in. One runs at a time, since each uses every core."""

import threading
from bisect import insort
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from core.config import config
from core.errors import InputError
from core.runs.jobs import Job
from core.runs.storage import check_room

_POLL_SECONDS = 0.2


class _Place(NamedTuple):
    turn: int
    job: Job


class JobQueue:
    """Workspaces take turns: one's second job waits behind another's first."""

    def __init__(self) -> None:
        self._places: list[_Place] = []  # The first is running.
        self._last_turns: dict[Path | None, int] = {}  # Of the workspaces seen in this round.
        self._changed = threading.Condition()

    def submit(self, job: Job, prepare: Callable[[], None]) -> None:
        """Queue a job. `prepare` runs only if there is room, so a refusal leaves nothing behind."""
        with self._changed:
            limits = config()
            theirs = [place for place in self._places if place.job.workspace == job.workspace]
            remedy = "Try again when one has finished."
            if len(self._places) >= limits.max_jobs:
                raise InputError("The job queue", f"it is full, at {limits.max_jobs} jobs", remedy)
            if job.workspace and len(theirs) >= limits.max_jobs_each:  # Samples are nobody's.
                cause = f"you have {len(theirs)} jobs in it, which is the most for one person"
                raise InputError("The job queue", cause, remedy)
            prepare()
            place = _Place(self._next_turn(job.workspace), job)
            insort(self._places, place, key=lambda place: place.turn)
        threading.Thread(target=self._take_turn, args=[place], daemon=True).start()

    def ensure(self, job: Job, request: BaseModel) -> None:
        """Start it, unless another tab just has."""
        with self._changed:
            if not job.is_alive():
                if job.workspace:
                    check_room(job.workspace)
                self.submit(job, lambda: job.prepare(request))

    def jobs_ahead(self, job: Job) -> int:
        folders = [place.job.folder for place in self._places]
        return folders.index(job.folder) if job.folder in folders else 0

    def workspaces(self) -> set[Path | None]:
        return {place.job.workspace for place in self._places}

    def _next_turn(self, workspace: Path | None) -> int:
        # A round has only so many places, so newcomers cannot hold the next one back for ever.
        present = self._places[0].turn if self._places else 0
        turns = {
            w: turn for w, turn in self._last_turns.items() if self._places and turn >= present
        }
        is_round_full = len(turns) >= config().max_jobs
        turns[workspace] = turns[workspace] + 1 if workspace in turns else present + is_round_full
        self._last_turns = turns
        return turns[workspace]

    def _take_turn(self, place: _Place) -> None:
        with self._changed:
            while self._places[0] is not place and not place.job.is_cancelled():
                self._changed.wait(_POLL_SECONDS)
        try:
            place.job.run()
        finally:
            with self._changed:
                self._places.remove(place)
                self._changed.notify_all()


training_queue = JobQueue()
view_queue = JobQueue()  # Its own line, so that a map never waits for an hour of training.

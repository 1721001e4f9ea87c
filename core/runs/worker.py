"""The process that does a job: `python -m core.runs.worker RUN JOB`."""

import os
import sys
import threading
import traceback
from pathlib import Path

from core.errors import InputError
from core.runs.jobs import TRAINING, Job, Outcome


def work(job: Job) -> Outcome:
    from core.runs import lessons, maps, studies, training

    try:
        if job.name == TRAINING:
            training.carry_out(job)
        elif job.name == lessons.LESSON:
            lessons.carry_out(job)
        elif job.name.startswith(studies.STUDY):
            studies.carry_out(job)
        else:
            maps.carry_out(job)
    except InputError as refusal:
        parts = (refusal.subject, refusal.cause, refusal.remedy)
        return Outcome(status="refused", message=str(refusal), refusal=parts)
    except MemoryError:
        return Outcome(status="failed", message="Memory ran out. Try less data or a smaller model.")
    except Exception as error:
        traceback.print_exc()  # Into the job's log.
        stage = job.progress().stage
        return Outcome(status="failed", message=f"{stage} failed: {type(error).__name__}: {error}")
    return Outcome(status="done")


def _exit_when_orphaned() -> None:
    """Our standard input ends when the process that started us dies."""
    # It is moved aside first: on Windows, loading a library waits for any read pending on it.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    _exit_when_orphaned()
    this_job = Job(Path(sys.argv[1]), sys.argv[2])
    this_job.record(work(this_job))
    sys.stderr.flush()
    os._exit(0)  # Everything is saved, and unloading the libraries would take another second.

"""The process that does a job: `python -m core.runs.worker RUN JOB`."""

import os
import sys
import traceback
from pathlib import Path

from core.compute.memory import collect_garbage_seldom
from core.config import config
from core.errors import InputError, is_disk_full
from core.runs.guard import exit_when_orphaned, give_way_to_the_server
from core.runs.jobs import TRAINING, Job, JobExit


def work(job: Job) -> JobExit:
    from core.runs import analyses, lessons, training

    try:
        if job.name == TRAINING:
            training.run(job)
        elif job.name == lessons.LESSON:
            lessons.run(job)
        else:
            analyses.run(job)
    except Exception as error:
        return _ended_by(error, job)
    return JobExit(status="done")


def _ended_by(error: Exception, job: Job) -> JobExit:
    if is_disk_full(error):
        return JobExit(status="failed", message="The disk is full. Make room, and then resume.")
    if isinstance(error, InputError):
        if error.__cause__:
            traceback.print_exc()
        parts = (error.subject, error.cause, error.remedy)
        return JobExit(status="refused", message=str(error), refusal=parts)
    if isinstance(error, MemoryError):
        return JobExit(status="failed", message="Memory ran out. Try less data or a smaller model.")
    traceback.print_exc()  # Into the job's log.
    stage = job.progress().stage
    return JobExit(status="failed", message=f"{stage} failed: {type(error).__name__}: {error}")


if __name__ == "__main__":
    exit_when_orphaned()
    collect_garbage_seldom()
    if config().hosted:
        give_way_to_the_server()
    this_job = Job(Path(sys.argv[1]), sys.argv[2])
    this_job.record(work(this_job))
    sys.stderr.flush()
    os._exit(0)  # Everything is saved, and unloading the libraries would take another second.

"""Asking each proposed task whether it can read the files, and how long it would train."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from core.errors import InputError
from core.overview.proposals import Excerpt, Proposal
from core.runs.request import Request
from core.tasks.contract import Data, Inputs


@dataclass(frozen=True)
class Offer:
    request: Request
    reason: str
    seconds: float | None  # None if the defaults will not do here, and must be changed first.
    obstacle: str = ""


@dataclass(frozen=True)
class Offers:
    offers: list[Offer]
    refusals: list[InputError]  # From the tasks that made sense, but cannot read the files.


def offers_for(proposals: Sequence[Proposal]) -> Offers:
    offers, refusals = [], []
    for proposal in proposals:
        try:
            offers.append(_offer(proposal))
        except InputError as problem:
            refusals.append(problem)
    return Offers(offers, refusals)


def _offer(proposal: Proposal) -> Offer:
    request, data = proposal.request, None
    if proposal.first_step:
        return Offer(request, proposal.reason, None, proposal.first_step)
    if proposal.excerpt:
        with suppress(InputError):  # Only the files themselves can be refused.
            data = _read_excerpt(request, proposal.excerpt)
    data = data or request.open_task().read(request.inputs)
    try:
        return Offer(request, proposal.reason, request.whole_seconds(data))
    except InputError as problem:
        return Offer(request, proposal.reason, None, f"With the usual settings, {problem.cause}.")


def _read_excerpt(request: Request, excerpt: Excerpt) -> Data:
    """Read the excerpt, and give it the size of the whole, from which the time is estimated."""
    values = {name: value for name, value in request.values.items() if value in excerpt.rows}
    with tempfile.TemporaryDirectory() as folder:
        excerpt.rows.to_parquet(path := Path(folder) / "excerpt.parquet")
        trial = Request(task=request.task, inputs=Inputs([path]), values=values)
        data = trial.open_task().read(trial.inputs)
    return replace(data, size=round(data.size * excerpt.scale))

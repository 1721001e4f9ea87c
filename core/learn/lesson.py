"""What a lesson's job leaves behind, and which lessons need one."""

from dataclasses import dataclass, field

import pandas as pd

from core.model import State

# Each is a function from a list of strings and a context to a Taught.
TRAINED_LESSONS = {
    "readers": "core.learn.readers:teach",
    "entailment": "core.learn.entailment:teach",
    "depth": "core.learn.depth:teach",
    "gan": "core.learn.gan:teach",
}


@dataclass(frozen=True)
class Taught:
    tables: dict[str, pd.DataFrame]
    state: State = field(default_factory=State)

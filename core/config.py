"""How this installation is set up: who it serves, where it keeps things, and its limits.

Each field is read from the environment variable WORDBENCH_<FIELD>.
"""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
import psutil
from pydantic import (
    BaseModel,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
)

from core.errors import InputError

VERSION = "0.1.0"
MEGABYTE = 1_000_000
PREFIX = "WORDBENCH_"

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_JOBS_SHARE = 0.7  # Of the memory. The rest is for the pages and their live predictions.


@cache
def machine_megabytes() -> int:
    """Return the container's memory, or else the computer's."""
    limits = [Path(name).read_text().strip() for name in _CONTAINER_LIMITS if os.path.exists(name)]
    total: int = psutil.virtual_memory().total
    return min([total, *(int(limit) for limit in limits if limit.isdecimal())]) // MEGABYTE


class Config(BaseModel, frozen=True, allow_inf_nan=False):
    hosted: bool = False  # The app turns this on unless told otherwise; see pages.widgets.server.
    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("wordbench"))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("wordbench"))
    wordnet: Path | None = None
    scheduler: str | None = None
    require_sign_in: bool = False
    temporary: bool = False
    prepare_samples: bool = True
    memory_mb: PositiveInt = Field(default_factory=machine_megabytes)
    max_input_mb: PositiveInt = 2_000
    max_rows: PositiveInt = 1_000_000
    max_run_mb: PositiveInt = 8_000
    max_jobs: PositiveInt = 32
    max_jobs_each: PositiveInt = 32
    # From here on, 0 sets no limit.
    max_vocabulary: NonNegativeInt = 0
    max_job_minutes: NonNegativeFloat = 0
    max_job_mb: NonNegativeInt = 0
    max_workspace_mb: NonNegativeInt = 0
    max_disk_mb: NonNegativeInt = 0
    keep_days: NonNegativeFloat = 0
    keep_signed_in_days: NonNegativeFloat = 0

    @field_validator("home", "cache", "wordnet")
    @classmethod
    def _with_home_spelt_out(cls, path: Path) -> Path:
        """Expand ~, which no shell does for a value in a host's secrets."""
        return Path(os.path.expanduser(path))


VARIABLES = {f"{PREFIX}{name.upper()}": name for name in Config.model_fields}


def config() -> Config:
    """Read the host's settings. One that cannot be read is refused, and never left out."""
    for variable in os.environ:
        if variable.startswith(PREFIX) and variable not in VARIABLES:
            _refuse_if_misspelt(variable)
    values = {name: os.environ.get(variable, "").strip() for variable, name in VARIABLES.items()}
    given = {name: value for name, value in values.items() if value}
    try:
        local = Config.model_validate(given)
    except ValidationError as error:
        raise _unreadable(str(error.errors()[0]["loc"][0]), error.errors()[0]) from None
    return Config.model_validate(_hosted_defaults(local) | given) if local.hosted else local


def _refuse_if_misspelt(variable: str) -> None:
    """Names unlike ours pass, since Kubernetes sets some such as WORDBENCH_PORT."""
    name = variable.removeprefix(PREFIX).lower()
    for meant in get_close_matches(name, Config.model_fields, n=1, cutoff=0.85):
        remedy = f"Did you mean {PREFIX}{meant.upper()}?"
        raise InputError(variable, "there is no such setting", remedy)


def _unreadable(name: str, problem: Mapping[str, Any]) -> InputError:
    remedies: dict[object, str] = {
        bool: "Write true or false.",
        int: "Write it in digits alone, such as 20000.",
        float: "Write it in digits, such as 30 or 0.5.",
    }
    cause = problem["msg"].replace("Input", "it", 1).partition(", unable")[0]
    subject = f"{PREFIX}{name.upper()}={' '.join(str(problem['input']).split())}"
    return InputError(subject, cause, remedies[Config.model_fields[name].annotation])


def _hosted_defaults(local: Config) -> dict[str, float]:
    def for_each_gigabyte(amount: int, most: int) -> int:
        return min(max(amount * round(local.memory_mb / 100) // 10, 1), most)

    return {
        "temporary": True,
        "max_input_mb": for_each_gigabyte(20, local.max_input_mb),
        "max_rows": for_each_gigabyte(40_000, local.max_rows),
        "max_run_mb": for_each_gigabyte(80, local.max_run_mb),
        "max_vocabulary": for_each_gigabyte(40_000, 2_000_000),
        "max_job_mb": round(_JOBS_SHARE * local.memory_mb),
        "max_workspace_mb": for_each_gigabyte(400, 20_000),
        "max_disk_mb": for_each_gigabyte(4_000, 1_000_000),
        "max_job_minutes": 30,
        "max_jobs": 16,
        "max_jobs_each": 3,
        "keep_days": 30,
    }

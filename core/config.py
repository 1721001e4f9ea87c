"""How this installation is set up: who it serves, where it keeps things, and its limits.

Each field is read from the environment variable WORDBENCH_<FIELD>.
"""

import os
from pathlib import Path

import platformdirs
from pydantic import BaseModel, Field, PositiveInt

VERSION = "0.1.0"
MEGABYTE = 1_000_000

HOSTED_LIMITS = {"max_input_mb": 50, "max_rows": 100_000, "max_run_mb": 200, "max_jobs": 8}


class Config(BaseModel, frozen=True):
    hosted: bool = False  # The app turns this on unless told otherwise; see pages.widgets.shell.
    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("wordbench"))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("wordbench"))
    wordnet: Path | None = None
    max_input_mb: PositiveInt = 2_000
    max_rows: PositiveInt = 1_000_000
    max_run_mb: PositiveInt = 8_000
    max_jobs: PositiveInt = 32


def config() -> Config:
    variables = {name: os.environ.get(f"WORDBENCH_{name.upper()}") for name in Config.model_fields}
    given = {name: value for name, value in variables.items() if value}
    local = Config.model_validate(given)
    return Config.model_validate(HOSTED_LIMITS | given) if local.hosted else local

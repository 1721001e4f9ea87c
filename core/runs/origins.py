"""What a run is made from: its files, and what it takes from other runs."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from core.catalogue import Ability, ModelSpec
from core.errors import InputError, some_of
from core.files.source import files_at
from core.model import State, WordVectors
from core.runs.manifest import InputFile, Manifest
from core.runs.run import Run
from core.task import Inputs


def lineage(earlier_run: Path | None) -> list[str]:
    if earlier_run is None or not earlier_run.exists():
        return []
    earlier = Run(earlier_run).manifest
    files = some_of(f"{file.name} (SHA-256 {file.sha256})" for file in earlier.inputs)
    return [f"It carries on from the run “{earlier.name}”, of {files}.", *earlier.origins]


def earlier_state(spec: ModelSpec, this_run: Path, earlier_run: Path | None) -> State | None:
    """The same model's, in the earlier run. For one that fine-tunes, the best so far."""
    fine_tunes = Ability.FINE_TUNES in spec.abilities
    folders = [this_run if fine_tunes else None, earlier_run]
    for run in (Run(folder) for folder in folders if folder and folder.exists()):
        keys = run.trained().leaderboard()["model"].tolist() if run.manifest.models else []
        for own in map(run.trained, keys):
            if Ability.LEARNS in own.spec.abilities if fine_tunes else own.spec == spec:
                state: State = own.model.state()
                return state
    return None


def vectors_of(folder: Path, *, prefers_spelling: bool) -> tuple[WordVectors, str]:
    """Those of the run's best model that has any, and a sentence that says whose they are."""
    if not folder.exists():
        cause = "it is not there, or has been deleted"
        raise InputError(f"The run of word vectors, {folder.name}", cause, "Train with another.")
    run, found = Run(folder), {}
    for key in run.trained().leaderboard()["model"]:
        if hasattr(run.spec.model(key).load(), "word_vectors"):
            found[key] = run.trained(key).model.word_vectors()
            if found[key].spell or not prefers_spelling:
                break
    if not found:
        remedy = "Give a word-vector or language-model run."
        raise InputError(folder.name, "the run has no word vectors", remedy)
    key = max(found, key=lambda key: prefers_spelling and found[key].spell is not None)
    return found[key], f"Its word vectors came from {key} in the run “{run.manifest.name}”."


def check_unchanged(manifest: Manifest, now: list[InputFile]) -> None:
    if manifest.planned and (before := manifest.inputs) != now:
        names = {file.name for file in before + now if file not in before or file not in now}
        cause = "it has changed since the run began"
        raise InputError(some_of(sorted(names)), cause, "Put it back as it was, or train again.")


def fingerprints(inputs: Inputs) -> Iterator[InputFile]:
    for role, paths in inputs.by_role().items():
        for name, file in (entry for path in paths for entry in files_at(path)):
            with file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            yield InputFile(role=role, name=name, bytes=file.stat().st_size, sha256=digest)

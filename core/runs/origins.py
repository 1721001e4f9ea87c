"""What a run is made from: its files, and what it takes from other runs."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from core.errors import InputError, some_of
from core.files.source import files_at
from core.model import HasWordVectors, State, WordVectors
from core.runs.manifest import InputFile, Manifest
from core.runs.run import StoredRun
from core.tasks.contract import Inputs
from core.tasks.spec import Ability, ModelSpec


def lineage(earlier_run: Path | None) -> list[str]:
    if earlier_run is None or not earlier_run.exists():
        return []
    earlier = StoredRun(earlier_run).manifest
    files = some_of(f"{file.name} (SHA-256 {file.sha256})" for file in earlier.inputs)
    return [f"It carries on from the run “{earlier.name}”, of {files}.", *earlier.origins]


def earlier_state(spec: ModelSpec, this_run: Path, earlier_run: Path | None) -> State | None:
    """Return the same model's state in the earlier run or, for fine-tuning, that of the best so
    far that was trained from scratch."""
    fine_tunes = Ability.FINE_TUNES in spec.abilities
    folders = [this_run if fine_tunes else None, earlier_run]
    for run in (StoredRun(folder) for folder in folders if folder and folder.exists()):
        for results in run.results().of_every_model() if run.manifest.models else []:
            if results.spec.learns_from_scratch if fine_tunes else results.spec == spec:
                return results.model.state()
    return None


def vectors_of(folder: Path, *, prefers_spelling: bool) -> tuple[WordVectors, str]:
    """Return the word vectors of the run's best model that has any, and a sentence naming it."""
    if not folder.exists():
        cause = "it is not there, or has been deleted"
        raise InputError(f"The run of word vectors, {folder.name}", cause, "Train with another.")
    run, found = StoredRun(folder), {}
    for results in run.results().of_every_model():
        if Ability.EMBEDS in results.spec.abilities and isinstance(results.model, HasWordVectors):
            found[results.key] = results.model.word_vectors()
            if found[results.key].spell or not prefers_spelling:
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

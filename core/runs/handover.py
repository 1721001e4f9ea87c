"""One model of a run, as a run of its own that has none of the texts that it learnt from."""

import tempfile
from pathlib import Path

from core.data.journal import JOURNAL, Journal
from core.runs import archive, store
from core.runs.manifest import Manifest
from core.tasks.results import Results

_MAY_QUOTE = "classes"  # This setting describes classes, perhaps by their texts.


def pack_without_texts(manifest: Manifest, results: Results, to: Path) -> None:
    """Write only what the task lists as needed. Notes and files' names may quote, so they go."""
    key, kept, unfit = results.key, results.without_texts(), results.unfit()
    changed: dict[str, object] = {
        "models": [key],
        "planned": [key],
        "chosen": [key],
        "best": key,
        "shown": None,
        "status": "done",
        "error": None,
        "refitted": None,  # The state is the one that answers, whichever that was.
        "has_texts": False,
        "given": {},
        "settings": {n: value for n, value in manifest.settings.items() if n != _MAY_QUOTE},
        "inputs": [file.model_copy(update={"name": file.role}) for file in manifest.inputs],
        "notes": [],
        "unfit": unfit,
        "warnings": [unfit] if unfit else [],
    }
    if kept.metrics is not None:
        changed |= {"metrics": {key: kept.metrics}, "test_metrics": {}}
    with tempfile.TemporaryDirectory() as scratch:
        folder, tables = Path(scratch), {"curve": results.curve, **kept.tables}
        changed["files"] = store.save(folder / key, tables, kept.state or results.model.state())
        Journal(folder / JOURNAL).append(kept.entries)
        archive.pack(folder, manifest.model_copy(update=changed), to)

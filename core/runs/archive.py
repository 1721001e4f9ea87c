"""A run as one ZIP file, to keep or to hand on."""

import io
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath

from core.config import MEGABYTE, config
from core.data.journal import JOURNAL
from core.errors import InputError, full_disk, is_disk_full
from core.files.atomic import replacing, retry_if_locked
from core.files.source import UNPACKING_ERRORS, damaged
from core.runs.manifest import (
    MANIFEST,
    Manifest,
    cut_short,
    leaves_folder,
    parse_manifest,
    write_manifest,
)
from core.runs.store import DIAGNOSTICS, SHARED_TABLES
from core.tasks.results import SOURCES

_MOST_MANIFEST_BYTES = 20 * MEGABYTE
_ENCRYPTED = 0x1


def pack(folder: Path, manifest: Manifest, to: Path) -> None:
    """Write the ZIP without the user's own files, whose other sheets may be private."""
    files = {n: size for n, size in manifest.files.items() if PurePosixPath(n).stem != SOURCES}
    manifest = manifest.model_copy(update={"files": files})
    with replacing(to) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(MANIFEST, _at_rest(manifest).model_dump_json(indent=2))
        for name in manifest.files:
            archive.write(folder / name, name)
        if (folder / JOURNAL).is_file() and not (folder / JOURNAL).is_symlink():
            archive.write(folder / JOURNAL, JOURNAL, zipfile.ZIP_DEFLATED)


def unpack(name: str, data: bytes, folder: Path, make_room: Callable[[int], None]) -> None:
    """Unpack only the journal and what the manifest lists. A refusal leaves nothing behind."""
    draft = folder.with_name(f".draft-{folder.name}")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            manifest, members = _inspect(name, archive)
            make_room(sum(member.file_size for member in members.values()))
            draft.mkdir(parents=True)
            for file, member in members.items():
                (draft / file).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, (draft / file).open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        write_manifest(draft, _at_rest(manifest))
        retry_if_locked(lambda: draft.rename(folder))
    except UNPACKING_ERRORS as error:
        if is_disk_full(error):
            raise full_disk(name) from None
        if isinstance(error, PermissionError):
            cause = f"it cannot be unpacked into the workspace ({error.strerror})"
            raise InputError(name, cause, "Check the permissions of WORDBENCH_HOME.") from error
        raise damaged(name, "ZIP file") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _inspect(name: str, archive: zipfile.ZipFile) -> tuple[Manifest, dict[str, zipfile.ZipInfo]]:
    items = {item.filename: item for item in archive.infolist()}
    for path in filter(_escapes, items):
        raise leaves_folder(name, path)
    if any(item.flag_bits & _ENCRYPTED for item in items.values()):
        raise InputError(name, "it has a password", "Unzip it, and zip it again without one.")
    if sum(item.file_size for item in items.values()) > (limit := config().max_run_mb) * MEGABYTE:
        cause = f"the run passes the limit of {limit:,} MB once unpacked"
        raise InputError(name, cause, "Open it on your own machine, or raise WORDBENCH_MAX_RUN_MB.")

    # A run that was unzipped and zipped again lies one folder down.
    found = min((p for p in items if PurePosixPath(p).name == MANIFEST), key=len, default=None)
    if found is None or items[found].file_size > _MOST_MANIFEST_BYTES:
        remedy = "Give a ZIP that was downloaded from the Runs page."
        raise InputError(name, f"it is not a run: it has no {MANIFEST}", remedy)
    manifest = parse_manifest(name, archive.read(found))

    # Never a job's request, which names the files that resuming would read.
    members, folders = {}, {SHARED_TABLES, DIAGNOSTICS, *manifest.models}
    for file, size in manifest.files.items():
        if _escapes(file) or file.partition("/")[0] not in folders:
            raise leaves_folder(name, file)
        member = items.get(found.removesuffix(MANIFEST) + file)
        if member is None or member.file_size != size:
            raise cut_short(name, file)
        members[file] = member
    if journal := items.get(found.removesuffix(MANIFEST) + JOURNAL):
        members[JOURNAL] = journal
    return manifest, members


def _escapes(path: str) -> bool:
    on_windows = PureWindowsPath(path)  # The stricter reading: it knows drives and both slashes.
    return bool(on_windows.anchor) or ".." in on_windows.parts


def _at_rest(manifest: Manifest) -> Manifest:
    """Mark a run that is copied in mid-training as cancelled, since no job will finish the copy."""
    return manifest.model_copy(update={"status": "cancelled"}) if manifest.is_active else manifest

"""The names of tags that are stored as numbers, as in Hugging Face's data sets."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.parquet as pq

from core.errors import InputError, Notices, some_of
from core.files.source import Source
from core.tasks.tag.catalogue import TagSettings

_NUMBER = re.compile(r"-?\d+")
_DESCRIPTIONS = ("dataset_info.json", "dataset_infos.json")


def is_description(source: Source) -> bool:
    """Whether a file tells of a data set, and holds none of its sentences."""
    path = PurePosixPath(source.name.lower())
    is_prose = source.bundled and path.stem in ("readme", "license", "licence")
    return is_prose or path.name in _DESCRIPTIONS


class TagNames:
    """Takes names from the setting, from the file itself, or from another file of the run."""

    def __init__(self, sources: Sequence[Source], settings: TagSettings) -> None:
        self._sources = sources
        self._chosen = _split(settings.tag_names) if settings.tag_names else None

    def spelt_out(
        self, tags: list[list[str]], source: Source, column: str, notices: Notices
    ) -> list[list[str]]:
        """Each sentence's tags, with names in place of numbers if all of them are numbers."""
        numbers = {tag for sentence in tags for tag in sentence}
        if not all(map(_NUMBER.fullmatch, numbers)):
            return tags
        stored = (
            names for file in (source, *self._sources) for names in _names(_about(file), column)
        )
        if not (names := self._chosen or next(stored, None)):
            if numbers == {"0"}:  # The outside tag is often typed as a zero.
                return tags
            remedy = (
                "Give its dataset_info.json with it, or set tag_names to the names from 0 up, "
                "such as O,B-PER,I-PER."
            )
            raise InputError(source.name, f"the tags in “{column}” are numbers", remedy)
        if nameless := sorted(n for n in map(int, numbers) if not 0 <= n < len(names)):
            cause = f"it has the tag {some_of(nameless)}, but names for 0 to {len(names) - 1} only"
            raise InputError(source.name, cause, "Set tag_names to a name for each, from 0 up.")
        read = some_of(f"{number} as {name}" for number, name in enumerate(names))
        notices.notes.append(f"{source.name}: read {read}.")
        return [[names[int(tag)] for tag in sentence] for sentence in tags]


def _split(names: str) -> list[str]:
    """Typed with commas or spaces, or pasted as a list."""
    return re.findall(r"""[^\s,;"'\[\]]+""", names)


def _about(source: Source) -> object:
    """The data set's description that a file holds, if it holds one."""
    with suppress(ValueError, RecursionError, OSError, pa.ArrowException):
        if source.suffix == ".parquet":
            metadata = pq.read_schema(io.BytesIO(source.data)).metadata or {}
            return json.loads(metadata.get(b"huggingface", b"{}"))
        if source.name.lower().endswith(_DESCRIPTIONS):
            return json.loads(source.data)
    return None


def _names(about: object, column: str, is_within: bool = False) -> Iterator[list[str]]:
    """Each list of names below the column's key. Versions of the format nest it differently."""
    if isinstance(about, list):
        about = dict(enumerate(about))
    if not isinstance(about, dict):
        return
    if is_within and isinstance(about.get("names"), list):
        yield list(map(str, about["names"]))
    for key, value in about.items():
        yield from _names(value, column, is_within or key == column)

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

_NUMBER = re.compile(r"-?\d+")
_TYPED_NAME = re.compile(r"""[^\s,;"'\[\]]+""")  # Among commas or spaces, or in a pasted list.
_DESCRIPTIONS = ("dataset_info.json", "dataset_infos.json")


def is_description(source: Source) -> bool:
    """Return whether a file describes a data set, and holds none of its sentences."""
    path = PurePosixPath(source.name.lower())
    is_prose = source.is_in_folder and path.stem in ("readme", "license", "licence")
    return is_prose or path.name in _DESCRIPTIONS


def with_tag_names(
    tags: list[list[str]],
    column: str,
    sources: Sequence[Source],
    setting: str | None,
    notices: Notices,
) -> list[list[str]]:
    """Put names in place of tags that are all numbers. The names come from the setting, or else
    from the first of the sources that has any. The first source is the tags' own file."""
    file, numbers = sources[0].name, {tag for sentence in tags for tag in sentence}
    if not all(map(_NUMBER.fullmatch, numbers)):
        return tags
    stored = (names for source in sources for names in _names(_description(source), column))
    if not (names := _TYPED_NAME.findall(setting or "") or next(stored, [])):
        if numbers == {"0"}:  # The outside tag is often typed as a zero.
            return tags
        remedy = (
            "Give its dataset_info.json with it, or set tag_names to the names from 0 up, "
            "such as O,B-PER,I-PER."
        )
        raise InputError(file, f"the tags in “{column}” are numbers", remedy)
    if nameless := sorted(n for n in map(int, numbers) if not 0 <= n < len(names)):
        cause = f"it has the tag {some_of(nameless)}, but names for 0 to {len(names) - 1} only"
        raise InputError(file, cause, "Set tag_names to a name for each, from 0 up.")
    read = some_of(f"{number} as {name}" for number, name in enumerate(names))
    notices.notes.append(f"{file}: read {read}.")
    return [[names[int(tag)] for tag in sentence] for sentence in tags]


def _description(source: Source) -> object:
    """Return the data set's description that a file holds, if it holds one."""
    with suppress(ValueError, RecursionError, OSError, pa.ArrowException):
        if source.suffix == ".parquet":
            metadata = pq.read_schema(io.BytesIO(source.data)).metadata or {}
            return json.loads(metadata.get(b"huggingface", b"{}"))
        if source.name.lower().endswith(_DESCRIPTIONS):
            return json.loads(source.data)
    return None


def _names(node: object, column: str, is_within: bool = False) -> Iterator[list[str]]:
    """Yield each list of names below the column's key, however deeply the format nests it."""
    if isinstance(node, list):
        node = dict(enumerate(node))
    if not isinstance(node, dict):
        return
    if is_within and isinstance(node.get("names"), list):
        yield list(map(str, node["names"]))
    for key, value in node.items():
        yield from _names(value, column, is_within or key == column)

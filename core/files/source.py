"""Paths into named bytes: files, folders, ZIPs and compressed files, within the size limit."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import IO, TypeVar

import chardet

from core.config import MEGABYTE, Config, config
from core.errors import InputError, counted
from core.files import kinds

_PAST_A_LIMIT = "Use a part of it, or run Wordbench with a higher {}."
_Opener = Callable[[IO[bytes]], io.BufferedIOBase]
_DECOMPRESSORS: dict[str, _Opener] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SYSTEM_FILES = re.compile(
    r"""(^|/)(
        $ | \.[^./] | ~\$ | ~\w+\.tmp$ | Icon\r$ | desktop\.ini$ | (eh)?thumbs(_vista)?\.db$
        | (__MACOSX | \$RECYCLE\.BIN | System[ ]Volume[ ]Information | @eaDir)/
    ) | Zone\.Identifier$ | \.\w+~$""",
    flags=re.IGNORECASE | re.VERBOSE,
)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # Flags of a file in a ZIP.
_File = TypeVar("_File")
PIECE_BYTES = 8 * MEGABYTE
_BEST_CUTS = (b"\n\r\n", b"\n\n", b"\n", b" ")  # After a paragraph, else a line, else a word.
_BAD_PACKING = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)
UNPACKING_ERRORS = (OSError, EOFError, NotImplementedError, *_BAD_PACKING)


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    is_in_folder: bool = False  # Found in a folder or a ZIP, rather than named by the user.
    given: str = ""  # The name of that folder or ZIP, or of the file itself.

    @property
    def suffix(self) -> str:
        return kinds.suffix_of(self.name, self.data)

    @cached_property
    def kind(self) -> kinds.Kind:
        return kinds.kind_of(self.suffix, self.data)

    @property
    def is_table(self) -> bool:
        return self.kind in kinds.TABLES

    @property
    def is_structured(self) -> bool:
        """Return whether it is named as JSON, Parquet or a workbook, whose rows are not lines."""
        return self.is_table and self.suffix not in kinds.SUFFIXES["delimited"]

    def head(self, size: int) -> bytes:
        """Return the first bytes, without the zeros that UTF-16 puts between ASCII letters."""
        return self.data[:size].replace(b"\0", b"")

    def text(self, encoding: str | None, notes: list[str]) -> str:
        """Return the text in Unicode's form NFC, and note a guessed encoding or lost characters."""
        if not self.data.strip():
            raise InputError(self.name, "the file is empty", "Save or export it again.")
        text, encoding = self.decode(encoding), encoding or self._detected_encoding
        # UTF-16 without a byte-order mark, named with -le or -be, is as much a guess as cp1252.
        is_sure = re.fullmatch(r"ascii|utf.?(8|8.sig|16|32)", encoding, flags=re.IGNORECASE)
        if (lost := text.count("\ufffd")) or not is_sure:
            damage = f", with {counted(lost, 'unreadable character')}" if lost else ""
            advice = "If letters look wrong, choose another encoding."
            notes.append(f"{self.name}: read as {encoding}{damage}. {advice}")
        return unicodedata.normalize("NFC", text)

    def decode(self, encoding: str | None, newline: str | None = None) -> str:
        """Return the file's characters. `newline` means what it does to `open`."""
        encoding = encoding or self._detected_encoding
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), encoding, "replace", newline).read()
        except (LookupError, UnicodeError):
            remedy = "Choose another encoding, or save the file as UTF-8."
            raise InputError(self.name, f"it cannot be read as {encoding}", remedy) from None
        # A codec that the user names may keep the mark: test_a_chosen_encoding_drops_the_mark.
        return text.removeprefix("\ufeff").replace("\0", "")

    @cached_property
    def _detected_encoding(self) -> str:
        era = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(self.data, encoding_era=era, max_bytes=len(self.data))
        if found["encoding"] is None:
            cause = f"it is not text (it looks like {found['mime_type']})"
            raise InputError(self.name, cause, "Check that it is the right file and extension.")
        return found["encoding"]


class TooLarge(InputError):
    """This ends the reading of all files, whereas another fault may cost only one."""


class SizeBudget:
    """Counts bytes as they are unpacked, so that a small archive cannot fill the memory."""

    def __init__(self, paths: Sequence[Path] = ()) -> None:
        # The samples, which lie in the cache, are known to fit a small host.
        cached = {config().cache / name for name in ("downloads", "samples", "vectors")}
        are_samples = paths and all(cached.intersection(path.parents) for path in paths)
        self._megabytes = (Config() if are_samples else config()).max_input_mb
        self._left = self._megabytes * MEGABYTE

    def spend(self, name: str, size: int) -> None:
        self._left -= size
        if self._left < 0:
            cause = f"the input passes the limit of {self._megabytes:,} MB once unpacked"
            raise TooLarge(name, cause, _PAST_A_LIMIT.format("WORDBENCH_MAX_INPUT_MB"))

    def decompress(self, source: Source) -> Source:
        if source.suffix not in _DECOMPRESSORS:
            return source
        self._left += len(source.data)
        unpacked = io.BytesIO()
        try:
            with _DECOMPRESSORS[source.suffix](io.BytesIO(source.data)) as stream:
                while block := stream.read(16 * MEGABYTE):
                    self.spend(source.name, unpacked.write(block))
        except UNPACKING_ERRORS:
            raise damaged(source.name, "compressed file") from None
        return Source(source.name[: -len(source.suffix)], unpacked.getvalue(), source.is_in_folder)


def check_row_count(name: str, rows: int) -> None:
    if rows > (limit := config().max_rows):
        remedy = _PAST_A_LIMIT.format("WORDBENCH_MAX_ROWS")
        raise InputError(name, f"it has more than the limit of {limit:,} rows", remedy)


def damaged(name: str, kind: str) -> InputError:
    cause = f"it is damaged, cut short, or not really a {kind}"
    return InputError(name, cause, "Save or download it again.")


def open_sources(
    paths: Sequence[Path],
    skipped: list[InputError] | None = None,
    in_pieces: Callable[[Source], bool] | None = None,
) -> Iterator[Source]:
    """Yield each file at the paths, unpacked. Unreadable ones in a folder or ZIP go to `skipped`.
    A large file whose start `in_pieces` accepts comes as several sources, cut between lines."""
    budget = SizeBudget(paths)

    @contextmanager
    def skipping_if_unreadable(is_bundled: bool) -> Iterator[None]:
        try:
            yield
        except InputError as problem:
            if skipped is None or not is_bundled or isinstance(problem, TooLarge):
                raise
            skipped.append(problem)

    for path, given in zip(paths, _distinct_names(paths), strict=True):
        for name, file in files_at(path):
            is_in_folder, size = file != path, file.stat().st_size
            budget.spend(name, size)
            with skipping_if_unreadable(is_in_folder):
                if in_pieces and any(map(in_pieces, _start_if_large(name, file))):
                    budget.spend(name, -size)
                    for piece in _pieces(name, file):
                        budget.spend(name, len(piece.data))
                        yield replace(piece, is_in_folder=is_in_folder, given=given)
                    continue
                source = Source(name, _read_bytes(name, file), is_in_folder)
                for member in _unzip(source, budget) if source.suffix == ".zip" else [source]:
                    with skipping_if_unreadable(member.is_in_folder):
                        yield replace(budget.decompress(member), given=given)


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """Name each path with as many of its folders as it takes to tell them apart."""
    whole = [path.absolute() for path in paths]
    depth = next(n for n in count(1) if len({p.parts[-n:] for p in whole}) == len(set(whole)))
    return ["/".join(path.parts[-depth:]) for path in whole]


def _start_if_large(name: str, file: Path) -> Iterator[Source]:
    packing = 4 if file.suffix.lower() in _DECOMPRESSORS else 1
    if file.stat().st_size * packing > 2 * PIECE_BYTES:
        yield from islice(_pieces(name, file), 1)


def _pieces(name: str, file: Path) -> Iterator[Source]:
    unpack, rest = _DECOMPRESSORS.get(file.suffix.lower()), b""
    try:
        with file.open("rb") as packed, unpack(packed) if unpack else packed as stream:
            while data := rest + stream.read(PIECE_BYTES):
                is_last = len(data) < len(rest) + PIECE_BYTES
                ends = (data.rfind(end, len(data) // 2) for end in _BEST_CUTS)
                cut = len(data) if is_last else next((n + 1 for n in ends if n > 0), len(data))
                if data[:cut].strip():
                    yield Source(name[: -len(file.suffix)] if unpack else name, data[:cut])
                rest = data[cut:]
    except UNPACKING_ERRORS:
        raise damaged(name, "compressed file" if unpack else "text file") from None


def _read_bytes(name: str, file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        cause = f"it cannot be opened ({error.strerror})"
        raise InputError(name, cause, "Close it elsewhere, or copy it.") from None


def open_source(path: Path) -> Source:
    sources = list(open_sources([path]))
    if len(sources) > 1:
        raise InputError(path.name, f"it holds {len(sources)} files", "Give just one of them.")
    return sources[0]


def files_at(path: Path) -> list[tuple[str, Path]]:
    """Return the file at a path or those below it, each with the name that the user knows."""
    if not path.exists():
        raise InputError(str(path), "there is no such file or folder", "Check the path.")
    if not path.is_dir():
        return [(path.name, path)]
    below = filter(Path.is_file, path.rglob("*"))
    return _visible(path.name, [(file.relative_to(path).as_posix(), file) for file in below])


def check_packed_size(source: Source) -> None:
    """Refuse an Office file that unpacks past the limit: it is a ZIP, and its reader has none."""
    # If the ZIP is damaged, the format's own reader says so.
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        markup = (item for item in archive.infolist() if item.filename.endswith(".xml"))
        SizeBudget().spend(source.name, sum(item.file_size for item in markup))


def _unzip(source: Source, budget: SizeBudget) -> Iterator[Source]:
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            members = _visible(source.name, [(_name_of(item), item) for item in archive.infolist()])
            if any(item.flag_bits & _ENCRYPTED for _, item in members):
                raise InputError(source.name, "it needs a password", "Zip it again without one.")
            budget.spend(source.name, sum(item.file_size for _, item in members) - len(source.data))
            for name, item in members:
                yield Source(name, archive.read(item), is_in_folder=True)
    except NotImplementedError:
        cause = "it is packed by a method that cannot be read here, such as Deflate64"
        raise InputError(source.name, cause, "Unpack it, and give its files.") from None
    except UNPACKING_ERRORS:
        raise damaged(source.name, "ZIP file") from None


def _name_of(item: zipfile.ZipInfo) -> str:
    """Mend a name: macOS and Linux write UTF-8 without its flag, and Windows backslashes."""
    name = item.filename
    if not item.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return re.sub(r"^(\.?/)+", "", name.replace("\\", "/"))


def _visible(container: str, files: list[tuple[str, _File]]) -> list[tuple[str, _File]]:
    """Sort files by their names in NFC, leaving out folders, hidden files and system files."""
    named = [(unicodedata.normalize("NFC", name), file) for name, file in files]
    visible = [(name, file) for name, file in named if not _SYSTEM_FILES.search(name)]
    if not visible:
        raise InputError(container, "it holds no files", "Put your files in it.")
    return sorted(visible, key=lambda pair: pair[0])

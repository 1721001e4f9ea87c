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
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

import chardet

from core.config import MEGABYTE, Config, config
from core.errors import InputError, counted

_PAST_A_LIMIT = "Use a part of it, or run Wordbench with a higher {}."
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_LITTER = re.compile(
    r"""(^|/)(
        $ | \.[^./] | ~\$ | ~\w+\.tmp$ | Icon\r$ | desktop\.ini$ | (eh)?thumbs(_vista)?\.db$
        | (__MACOSX | \$RECYCLE\.BIN | System[ ]Volume[ ]Information | @eaDir)/
    ) | Zone\.Identifier$ | \.\w+~$""",
    flags=re.IGNORECASE | re.VERBOSE,
)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # Flags of a file in a ZIP.
_File = TypeVar("_File")
PIECE_BYTES = 8 * MEGABYTE
UNPACKING_ERRORS = (
    OSError,
    EOFError,
    NotImplementedError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    bundled: bool = False  # Found in a folder or a ZIP, rather than named by the user.
    given: str = ""  # The name of that folder or ZIP, or of the file itself.

    @property
    def suffix(self) -> str:
        """The ending that tells the format. A run's kept table is Parquet under the user's name."""
        if self.data.startswith(b"PAR1") and self.data.endswith(b"PAR1"):
            return ".parquet"
        return PurePosixPath(self.name).suffix.lower()

    def text(self, encoding: str | None, notes: list[str]) -> str:
        """Composed, and with plain newlines."""
        if not self.data.strip():
            raise InputError(self.name, "the file is empty", "Save or export it again.")
        encoding = self.encoding(encoding)
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), encoding, errors="replace").read()
        except (LookupError, UnicodeError):
            remedy = "Choose another encoding, or save the file as UTF-8."
            raise InputError(self.name, f"it cannot be read as {encoding}", remedy) from None
        # UTF-16 without a byte-order mark, named with -le or -be, is as much a guess as cp1252.
        is_sure = re.fullmatch(r"ascii|utf.?(8|8.sig|16|32)", encoding, flags=re.IGNORECASE)
        if (lost := text.count("\ufffd")) or not is_sure:
            damage = f", with {counted(lost, 'unreadable character')}" if lost else ""
            advice = "If letters look wrong, choose another encoding."
            notes.append(f"{self.name}: read as {encoding}{damage}. {advice}")
        return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\0", ""))

    def encoding(self, chosen: str | None) -> str:
        """The encoding that `text` reads the file in: the chosen one, or else the detected one."""
        return chosen or self._detected_encoding

    @cached_property
    def _detected_encoding(self) -> str:
        # chardet would take an opening word such as "BMW" for the signature of an image.
        data = re.sub(rb"\A[A-Za-z]{2,}", b"", self.data, count=1) or self.data
        era = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(data, encoding_era=era, max_bytes=len(data))
        if found["encoding"] is None:
            cause = f"it is not text (it looks like {found['mime_type']})"
            raise InputError(self.name, cause, "Check that it is the right file and extension.")
        return found["encoding"]


class TooLarge(InputError):
    """Ends the reading of all files, where another fault may cost only one."""


class SizeBudget:
    """Counts bytes as they are unpacked, so that a small archive cannot fill the memory."""

    def __init__(self, paths: Sequence[Path] = ()) -> None:
        """The samples, which lie in the cache, are known to fit a small host."""
        ours = {config().cache / name for name in ("downloads", "samples", "vectors")}
        are_samples = paths and all(ours.intersection(path.parents) for path in paths)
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
        return Source(source.name[: -len(source.suffix)], unpacked.getvalue(), source.bundled)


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
    """Given `skipped`, a file in a folder or ZIP that cannot be opened goes there instead.
    A large file whose start `in_pieces` accepts comes as several sources, cut between lines."""
    budget = SizeBudget(paths)

    @contextmanager
    def forgiving(is_bundled: bool) -> Iterator[None]:
        try:
            yield
        except InputError as problem:
            if skipped is None or not is_bundled or isinstance(problem, TooLarge):
                raise
            skipped.append(problem)

    for path, given in zip(paths, _distinct_names(paths), strict=True):
        for name, file in files_at(path):
            budget.spend(name, file.stat().st_size)
            with forgiving(is_bundled=file != path):
                if (
                    in_pieces
                    and _is_large(file)
                    and any(map(in_pieces, islice(_pieces(name, file, file != path), 1)))
                ):
                    budget.spend(name, -file.stat().st_size)
                    for piece in _pieces(name, file, file != path):
                        budget.spend(name, len(piece.data))
                        yield replace(piece, given=given)
                    continue
                source = Source(name, _read_bytes(name, file), bundled=file != path)
                for member in _unzip(source, budget) if source.suffix == ".zip" else [source]:
                    with forgiving(member.bundled):
                        yield replace(budget.decompress(member), given=given)


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """Each with as many of its folders as it takes to tell them apart."""
    whole = [path.absolute() for path in paths]
    depths = (n for n in count(1) if len({path.parts[-n:] for path in whole}) == len(set(whole)))
    depth = next(depths)
    return ["/".join(path.parts[-depth:]) for path in whole]


def _is_large(file: Path) -> bool:
    packing = 4 if file.suffix.lower() in _DECOMPRESSORS else 1
    return file.stat().st_size * packing > 2 * PIECE_BYTES


def _pieces(name: str, file: Path, bundled: bool) -> Iterator[Source]:
    unpack, rest = _DECOMPRESSORS.get(file.suffix.lower()), b""
    own = name[: -len(file.suffix)] if unpack else name
    try:
        with file.open("rb") as packed, unpack(packed) if unpack else packed as stream:
            while data := rest + stream.read(PIECE_BYTES):
                is_last = len(data) < len(rest) + PIECE_BYTES
                # Best at a paragraph's end; and text with no lines at all, between words.
                ends = (
                    data.rfind(end, len(data) // 2) for end in (b"\n\r\n", b"\n\n", b"\n", b" ")
                )
                cut = len(data) if is_last else next((n + 1 for n in ends if n > 0), len(data))
                if data[:cut].strip():
                    yield Source(own, data[:cut], bundled)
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
    """The one file at a path, which may be packed."""
    sources = list(open_sources([path]))
    if len(sources) > 1:
        raise InputError(path.name, f"it holds {len(sources)} files", "Give just one of them.")
    return sources[0]


def files_at(path: Path) -> list[tuple[str, Path]]:
    """The file at a path or those below it, each with the name that the user knows it by."""
    if not path.exists():
        raise InputError(str(path), "there is no such file or folder", "Check the path.")
    if not path.is_dir():
        return [(path.name, path)]
    below = filter(Path.is_file, path.rglob("*"))
    return _visible(path.name, [(file.relative_to(path).as_posix(), file) for file in below])


def check_packed_size(source: Source) -> None:
    """Office files are ZIPs, which their libraries unpack with no limit."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            markup = (item for item in archive.infolist() if item.filename.endswith(".xml"))
            SizeBudget().spend(source.name, sum(item.file_size for item in markup))
    except zipfile.BadZipFile:
        pass  # The format's own reader says what is wrong.


def _unzip(source: Source, budget: SizeBudget) -> Iterator[Source]:
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            members = _visible(source.name, [(_name_of(item), item) for item in archive.infolist()])
            if any(item.flag_bits & _ENCRYPTED for _, item in members):
                raise InputError(source.name, "it needs a password", "Zip it again without one.")
            budget.spend(source.name, sum(item.file_size for _, item in members) - len(source.data))
            for name, item in members:
                yield Source(name, archive.read(item), bundled=True)
    except NotImplementedError:
        cause = "it is packed by a method that cannot be read here, such as Deflate64"
        raise InputError(source.name, cause, "Unpack it, and give its files.") from None
    except UNPACKING_ERRORS:
        raise damaged(source.name, "ZIP file") from None


def _name_of(item: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 without its flag, and some Windows programs write backslashes."""
    name = item.filename
    if not item.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return re.sub(r"^(\.?/)+", "", name.replace("\\", "/"))


def _visible(container: str, files: list[tuple[str, _File]]) -> list[tuple[str, _File]]:
    """By their composed names, sorted, and without folders and what programs leave behind."""
    named = [(unicodedata.normalize("NFC", name), file) for name, file in files]
    visible = [(name, file) for name, file in named if not _LITTER.search(name)]
    if not visible:
        raise InputError(container, "it holds no files", "Put your files in it.")
    return sorted(visible, key=itemgetter(0))

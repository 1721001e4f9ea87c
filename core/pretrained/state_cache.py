"""Encoders' mean states on the disk, by their texts' contents, for later runs of any task.

A state tells much about its text, and may outlive the runs that have the text. So each is
encrypted with a key that is derived from the text: only someone who has that can read it.
"""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from core.config import MEGABYTE, config

_MOST_MB = 400
_SHARE_OF_A_WORKSPACE = 0.05
_BYTES_FOR_A_STATE = 2_100  # With the index, and the unused end of its page.
_DIGEST_BYTES = 16


def read(file: Path, contents: Sequence[bytes]) -> dict[bytes, np.ndarray]:
    """Return the states that the file has. One that cannot be opened has none."""
    found = {}
    with suppress(sqlite3.Error, OSError), _opened(file) as database:
        for content in contents:
            query = "SELECT state FROM states WHERE digest = ?"
            for (sealed,) in database.execute(query, [_digest(content)]):
                found[content] = np.frombuffer(_crypted(sealed, content), np.float32)
    return found


def write(file: Path, states: Mapping[bytes, np.ndarray]) -> None:
    """Add states, and drop the oldest beyond the limit. On a full disk, nothing is added."""
    megabytes = min(_SHARE_OF_A_WORKSPACE * config().max_workspace_mb or _MOST_MB, _MOST_MB)
    rows = [(_digest(content), _crypted(s.tobytes(), content)) for content, s in states.items()]
    with suppress(sqlite3.Error, OSError), _opened(file) as database:
        database.executemany("INSERT OR REPLACE INTO states VALUES (?, ?)", rows)
        database.execute(
            "DELETE FROM states WHERE rowid <= (SELECT max(rowid) FROM states) - ?",
            [int(megabytes * MEGABYTE / _BYTES_FOR_A_STATE)],
        )


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS states (digest BLOB UNIQUE, state BLOB)")
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            file.unlink()
        raise


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=_DIGEST_BYTES).digest()


def _crypted(data: bytes, content: bytes) -> bytes:
    """Encrypt or decrypt, by an exclusive or with a key stream."""
    stream = hashlib.shake_128(content).digest(len(data))
    return (np.frombuffer(data, np.uint8) ^ np.frombuffer(stream, np.uint8)).tobytes()

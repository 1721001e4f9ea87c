"""Public files, fetched once into the cache and checked against their checksum."""

from pathlib import Path

from core.config import config
from core.errors import InputError, full_disk, is_disk_full


def download(url: str, checksum: str, name: str) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    path = config().cache / "downloads" / name
    try:
        return Path(pooch.retrieve(url, checksum, path.name, path.parent))
    except OSError as error:  # requests' errors are among these.
        if is_disk_full(error):
            raise full_disk(name) from None
        raise unreachable(name) from None
    except ValueError:
        cause = "what was downloaded does not match its checksum"
        raise InputError(name, cause, "Try again later.") from None


def unreachable(name: str) -> InputError:
    remedy = "Check the connection and try again. Everything else works offline."
    return InputError(name, "it could not be downloaded", remedy)

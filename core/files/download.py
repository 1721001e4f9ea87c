"""Public files, fetched once into the cache and checked against their checksum."""

from pathlib import Path

from core.config import config
from core.errors import DownloadError, InputError, full_disk, is_disk_full


def download(url: str, checksum: str, name: str) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    path = config().cache / "downloads" / name
    try:
        return Path(pooch.retrieve(url, checksum, path.name, path.parent))
    except OSError as error:  # requests' errors are among these.
        raise failed_download(name, error) from error
    except ValueError:
        cause = "what was downloaded does not match its checksum"
        raise DownloadError(name, cause, "Try again later.") from None


def failed_download(name: str, error: BaseException) -> InputError:
    """Return an error that names the root cause, which HTTP clients wrap in general advice."""
    if is_disk_full(error):
        return full_disk(name)
    chain = [error]
    while (earlier := chain[-1].__cause__ or chain[-1].__context__) and earlier not in chain:
        chain.append(earlier)
    first = chain[-1]
    detail = str(first).strip().partition("\n")[0].rstrip(".") or type(first).__name__
    responses = (getattr(link, "response", None) for link in chain)
    status = next((found.status_code for found in responses if found is not None), None)
    if status:
        detail = f"the server answered {status}"
        is_passing = status == 429 or status >= 500
        remedy = "Try again later." if is_passing else "Check any proxy, mirror or access token."
    elif on_disk := next((e for e in chain if isinstance(e, OSError) and e.filename), None):
        detail = f"the cache cannot be written: {on_disk.strerror}"
        remedy = "Set WORDBENCH_CACHE to a folder that can."
    else:
        remedy = "Put that right, or check the connection, and try again."
    return DownloadError(name, f"it could not be downloaded ({detail})", remedy)

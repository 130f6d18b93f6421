"""Downloads that continue where they broke off, and appear only once they are whole."""

import hashlib
import shutil
from http import HTTPStatus
from pathlib import Path

from tqdm import tqdm

from toyshift.errors import UserError

PATIENCE = 3  # attempts in a row that get no further


def download(url: str, path: Path, checksum: str | None = None) -> Path:
    """Fetch `url` to `path`, unless that exists. `checksum` is "<algorithm>:<hex digest>"."""
    import requests
    from filelock import FileLock

    if path.exists():
        return path
    partial = path.with_name(f".{path.name}.partial")
    try:
        with FileLock(path.with_name(f".{path.name}.lock")):
            furthest = failures = 0
            while not path.exists():
                try:
                    _fetch_rest(url, partial, path.name)
                except requests.RequestException:
                    size = partial.stat().st_size
                    failures, furthest = (0, size) if size > furthest else (failures + 1, furthest)
                    if failures == PATIENCE:
                        raise
                    continue
                if checksum and not matches(partial, checksum):
                    partial.unlink()
                    raise UserError(f"The download of {url} does not have the expected checksum, and was discarded.")
                partial.replace(path)
    except OSError as error:
        raise UserError(
            f"Could not download {url} ({error.strerror or type(error).__name__}). "
            f"Run this again to continue, or get the file another way and save it as {path}."
        ) from error
    return path


def matches(path: Path, checksum: str) -> bool:
    algorithm, expected = checksum.split(":")
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == expected


def _fetch_rest(url: str, partial: Path, name: str) -> None:
    import requests

    with partial.open("ab") as file:
        have = file.tell()
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
        with requests.get(url, headers=headers, stream=True, timeout=30) as response:
            if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                if response.headers.get("Content-Range") == f"bytes */{have}":
                    return
                file.truncate(0)
            if not response.ok:
                raise requests.HTTPError(response.status_code, f"HTTP {response.status_code} {response.reason}")
            if response.status_code != HTTPStatus.PARTIAL_CONTENT:  # the server starts from the beginning
                have = file.truncate(0)
            rest = int(response.headers.get("Content-Length", 0))
            if rest > shutil.disk_usage(partial).free:
                raise OSError(0, f"it needs another {rest / 1e9:.1f} GB of disk")
            total = have + rest if rest else None
            with tqdm(desc=name, total=total, initial=have, unit="B", unit_scale=True, delay=2, mininterval=1) as bar:
                for block in response.iter_content(1 << 16):
                    bar.update(file.write(block))

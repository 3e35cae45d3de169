"""Fetching a free corpus. A file takes its real name only once it is known to be whole.

Until then it grows as `.<name>.part`. `.<name>.json` holds its size on the server and the server's tag for
that version, which lets a later run resume it or, once it is whole, leave the network alone.
"""

import gzip
import json
import logging
import os
import re
import shutil
import tarfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from types import TracebackType
from urllib.parse import quote

import httpx2
from filelock import FileLock

from sail.errors import OutputError, SailError
from sail.io.atomic import set_aside, write_text
from sail.io.audio import AudioFile, decoded_seconds

from .inventory import Missing, listing

log = logging.getLogger(__name__)

RETRY_PAUSES = (1.0, 4.0, 15.0)  # seconds before each further try; a try that gains bytes starts them anew
TIMEOUT = 60.0
_CHUNK = 1 << 18


class Broken(SailError):
    """One file arrived, but is not what it should be."""


@dataclass(frozen=True)
class Receipt:
    size: int | None = None  # bytes, if the server said
    version: str | None = None  # its ETag or date
    whole: bool = False


class Mirror:
    """Copies files from below `base_url` into `folder`. Broken ones are reported when the block ends."""

    def __init__(self, base_url: object, folder: Path) -> None:
        if not isinstance(base_url, str) or not re.fullmatch(r"https?://[!-.0-~][!-~]*", base_url):
            raise SailError(f"corpus.base_url must be an http:// or https:// address; got {base_url!r}")
        self._base_url, self._folder = base_url.rstrip("/"), folder
        self._broken: list[str] = []

    def __enter__(self) -> "Mirror":
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = FileLock(self._folder / ".download.lock")
            self._lock.acquire()  # a second run waits, then finds the files whole
        except OSError as error:
            raise OutputError(f"cannot download into {self._folder}: {error.strerror}") from error
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._lock.release()
        if isinstance(error, OSError):  # the network's errors have become SailErrors by now
            raise OutputError(f"cannot write {error.filename or self._folder}: {error.strerror}") from error
        if error is None and self._broken:
            raise SailError(f"the server sent broken files, which were not kept: {listing(self._broken, 3)}")

    def fetch(self, remote: str, local: str, existing: Path | None = None) -> None:
        """Get a recording, which the user may have as `existing`. One that the server lacks is left out."""
        try:
            _fetch(self._url(remote), existing or self._folder / local)
        except Missing as cause:
            log.warning("%s", cause)
        except Broken as cause:
            log.warning("%s", cause)
            self._broken.append(str(cause))

    def unpack(self, remote: str) -> None:
        """Get a .zip or .tar.gz archive and unpack it into a folder of its name, unless that is there."""
        archive = self._folder / PurePosixPath(remote).name
        target = archive.with_name(archive.stem.removesuffix(".tar"))
        partial = _beside(archive, "unpacking")
        if target.is_dir() and any(target.iterdir()):
            return
        _fetch(self._url(remote), archive)
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        if fault := _fault(archive, archive.suffix, sized=True) or _extract(archive, partial):
            shutil.rmtree(partial)
            raise SailError(f"{archive}: {fault}; delete it, and it is downloaded again")
        partial.rename(target)

    def _url(self, remote: str) -> str:
        return f"{self._base_url}/{quote(remote)}"


def _extract(archive: Path, folder: Path) -> str | None:
    """Returns what is wrong with a tar archive. It is too large to be checked in a pass of its own."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder)
        return None
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as packed:
            packed.extractall(folder, filter="data")
            while stream.read(_CHUNK):  # gzip's checksum is at the very end
                pass
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        return f"the archive is damaged ({error})"
    return None


def _fetch(url: str, path: Path) -> None:
    receipt = _read_receipt(path)
    if path.exists() and receipt.whole and receipt.size == path.stat().st_size:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _beside(path, "part")
    failures, most = 0, _size(partial)
    while True:
        try:
            if path.exists() and _is_whole_copy(url, path):
                break
            sized = _transfer(url, path, partial)
        except _Interrupted as cause:
            failures, most = (0 if _size(partial) > most else failures), max(most, _size(partial))
            if failures == len(RETRY_PAUSES):
                raise SailError(f"cannot download {url}: {cause}. The same command resumes it") from cause
            log.info("%s: %s; trying again", path.name, cause)
            time.sleep(RETRY_PAUSES[failures])
            failures += 1
            continue
        if fault := _fault(partial, path.suffix, sized):
            partial.unlink()
            raise Broken(f"{url}: {fault}")
        if os.path.lexists(path):
            log.warning("%s was not the whole file; it is kept as %s", path, set_aside(path).name)
        partial.rename(path)
        break
    _write_receipt(path, Receipt(path.stat().st_size, whole=True))


class _Interrupted(Exception):
    """A fault of the network or the server that may pass."""


def _is_whole_copy(url: str, path: Path) -> bool:
    """For a file that is there without a receipt, such as one that wget left half done."""
    with _request(url, {}) as response:
        size = _length(response)
    return size in (None, path.stat().st_size) and not _fault(path, path.suffix, size is not None)


def _transfer(url: str, path: Path, partial: Path) -> bool:
    """Complete `partial`, and say whether the server vouched for its length."""
    receipt, held = _read_receipt(path), _size(partial)
    headers = {}
    if held and receipt.size and not receipt.whole:
        held = min(held, receipt.size - 1)  # an empty range is an error, so ask for the last byte again
        headers = {"Range": f"bytes={held}-"} | ({"If-Range": receipt.version} if receipt.version else {})
    with _request(url, headers) as response:
        tag = response.headers.get("ETag", "W/")  # If-Range takes no weak tag
        version = response.headers.get("Last-Modified") if tag.startswith("W/") else tag
        if response.status_code in (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
            asked = f"bytes {held}-{(receipt.size or 0) - 1}/{receipt.size}"
            if response.headers.get("Content-Range") != asked or version not in (None, receipt.version):
                partial.unlink(missing_ok=True)
                raise _Interrupted("the file has changed on the server")
        else:
            partial.unlink(missing_ok=True)  # first, so that old bytes never lie beside a new receipt
            held, receipt = 0, Receipt(_length(response), version)
            _write_receipt(path, receipt)
        _copy(response, partial, held, receipt.size, path.name)
    if receipt.size not in (None, _size(partial)):
        raise _Interrupted(f"the connection closed after {_size(partial):,} of {receipt.size:,} bytes")
    return receipt.size is not None


@contextmanager
def _request(url: str, headers: dict[str, str]) -> Iterator[httpx2.Response]:
    """Also explains the errors of reading the response. The caller deals with a range that is refused."""
    plain = {"Accept-Encoding": "identity"}  # so that lengths and ranges count the file's own bytes
    try:
        with httpx2.stream(
            "GET", url, headers=plain | headers, timeout=TIMEOUT, follow_redirects=True
        ) as response:
            code = response.status_code
            answer = f"the server answered {code} {response.reason_phrase}"
            if response.is_server_error or code in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS):
                raise _Interrupted(answer)
            if not (response.is_success or (headers and code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)):
                kind = Missing if code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE) else SailError
                raise kind(f"cannot download {url}: {answer}")
            yield response
    except httpx2.TransportError as error:
        raise _Interrupted(error) from error
    except (httpx2.TooManyRedirects, httpx2.InvalidURL, UnicodeError) as error:
        raise SailError(f"cannot download {url}: {error}") from error


def _length(response: httpx2.Response) -> int | None:
    return int(response.headers["Content-Length"]) if "Content-Length" in response.headers else None


def _copy(response: httpx2.Response, partial: Path, held: int, size: int | None, name: str) -> None:
    from tqdm import tqdm

    log.info(
        "%s %s%s", "resuming" if held else "downloading", name, f" ({size / 1e6:.1f} MB)" if size else ""
    )
    bar = tqdm(desc=name, total=size, initial=held, unit="B", unit_scale=True, leave=False, disable=None)
    with bar, partial.open("ab") as file:
        file.truncate(held)
        for chunk in response.iter_raw():
            file.write(chunk)
            bar.update(len(chunk))
        file.flush()
        os.fsync(file.fileno())


def _fault(path: Path, suffix: str, sized: bool) -> str | None:
    """What is wrong with a file by its own format. The corpora publish no checksums to go by."""
    with path.open("rb") as file:
        head = file.read(1024)
    if suffix.casefold() == ".zip":
        try:
            with zipfile.ZipFile(path) as archive:
                damaged = archive.testzip()
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError):
            return "not a whole ZIP archive"
        return damaged and f"{damaged} in the archive is damaged"
    if suffix.casefold() == ".gz":
        return None if head.startswith(b"\x1f\x8b") else "not a gzip archive"
    if suffix.casefold() == ".wav":
        if head[:4] != b"RIFF" or head[8:12] != b"WAVE":
            return "not a WAV file"
        # Some of AMI's headers are said to be wrong, so a file of the server's own length gets some slack.
        claimed = (int.from_bytes(head[4:8], "little") + 8) * (0.99 if sized else 1)
        return "shorter than its WAV header says" if path.stat().st_size < claimed else None
    fields = dict(re.findall(rb"(sample_count|sample_rate) -i ([1-9]\d*)", head))
    if not head.startswith(b"NIST_1A") or len(fields) < 2:
        return "not a SPHERE file"
    seconds = int(fields[b"sample_count"]) / int(fields[b"sample_rate"])
    try:
        lacking = seconds - decoded_seconds(AudioFile(path))
    except SailError:
        return "its audio cannot be decoded"
    return "shorter than its SPHERE header says" if lacking > 1e-3 else None


def _read_receipt(path: Path) -> Receipt:
    try:
        return Receipt(**json.loads(_beside(path, "json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return Receipt()


def _write_receipt(path: Path, receipt: Receipt) -> None:
    write_text(_beside(path, "json"), json.dumps(asdict(receipt)))


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0

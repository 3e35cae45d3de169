"""One pinned file on Hugging Face: its copy in the hub's cache, and its download."""

import logging
import os
import re
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Thread

from sail.errors import SailError
from sail.networks import cache

log = logging.getLogger(__name__)


class DownloadError(SailError):
    """Its message is the cause alone."""


@dataclass(frozen=True)
class Patience:
    """Seconds to wait for the hub's first answer, and then for the whole file (None: with no limit)."""

    answer: float
    transfer: float | None


@dataclass(frozen=True)
class Download:
    repository: str
    revision: str
    file: str
    size: int
    sha256: str

    def __str__(self) -> str:
        return f"{self.file} of the Hugging Face repository {self.repository}"

    def cached(self) -> Path | None:
        """The copy in the hub's cache, if it is whole. The hub's own library takes long to import."""
        path = self._place()
        return path if os.access(path, os.R_OK) and cache.sha256(path) == self.sha256 else None

    def fetch(self, patience: Patience) -> Path:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        # Asked first, since the download itself tries again for minutes when there is no network.
        url = hf_hub_url(self.repository, self.file, revision=self.revision)
        _within(patience.answer, partial(get_hf_file_metadata, url, token=False, timeout=2 * patience.answer))
        log.info(f"downloading {self} ({self.size / 1e6:.0f} MB)")
        download = partial(hf_hub_download, self.repository, self.file, revision=self.revision, token=False)
        damaged = os.path.exists(self._place())  # noqa: PTH110
        _within(patience.transfer, partial(download, cache_dir=_hub_cache(), force_download=damaged))
        if not (path := self.cached()):
            raise DownloadError(f"{self._place()} has the wrong SHA-256")
        return path

    def _place(self) -> Path:
        """By the documented layout of the hub's cache."""
        repository = f"models--{self.repository.replace('/', '--')}"
        return _hub_cache() / repository / "snapshots" / self.revision / self.file


def _hub_cache() -> Path:
    home = os.environ.get("HF_HOME") or cache.user_cache() / "huggingface"
    folder = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
    return Path(os.path.expandvars(os.path.expanduser(folder)))


def _within(seconds: float | None, request: Callable[[], object]) -> None:
    """Run a request on a thread that is left behind if it hangs. No timeout of the hub covers DNS."""
    outcome: Future[object] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(request())
        except Exception as error:  # its classes vary by release; a signal never raises in this thread
            outcome.set_exception(error)

    Thread(target=attempt, daemon=True).start()
    if not wait([outcome], seconds).done:
        raise DownloadError(f"the hub took over {seconds:g} s")
    if error := outcome.exception():
        cause = error.__cause__ or error
        said = str(cause).strip().partition("\n")[0].partition(" for url")[0]
        raise DownloadError(re.sub(r"https?://\S*\w", "the hub", said) or type(cause).__name__) from error

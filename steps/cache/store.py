"""Stored results. Each is named by a hash of all that it depends on, so one that is there is up to date."""

import json
import logging
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, cast

from sail import threads
from sail.errors import OutputError, SailError
from sail.io.atomic import write_text
from sail.io.audio import Audio, KeptAudio

from .fingerprints import digest, source_digest
from .memory import Memory

log = logging.getLogger(__name__)

Value = TypeVar("Value")
Part = TypeVar("Part")

# What reading a file of ours can raise once something else has cut or changed it.
DAMAGE = (SailError, OSError, ValueError, TypeError, LookupError, AttributeError)

_SHARED_BYTES = 8 * 2**20  # counted for an object whose size cannot be read, such as a system


class Stored(ABC, Generic[Value]):
    """How to make one result. It is cheap to build, and is sent to whichever process does the work."""

    kind: str  # its folder in the store, and its name in the log
    suffix = ".json"
    is_stored = True  # false for what is quicker to compute again than to read

    def __init__(self, group: str | None, *inputs: Any) -> None:
        """Results of one `group`, usually a recording, are made by one job, which shares what they read."""
        self.key = digest(self.kind, source_digest(type(self).__module__), inputs)
        self.group = group or self.key

    @abstractmethod
    def compute(self, cache: "Cache") -> Value: ...

    def files(self, path: Path) -> list[Path]:
        return [path]

    def save(self, path: Path, value: Value) -> None:
        write_text(path, json.dumps(value))

    def load(self, path: Path) -> Value:
        return cast(Value, read_json(path))


@dataclass(frozen=True)
class Store:
    folder: Path

    def path(self, result: Stored[Any]) -> Path:
        return self.folder.joinpath(result.kind, result.key[:2], result.key + result.suffix)

    def has(self, result: Stored[Any]) -> bool:
        return all(file.exists() and file.stat().st_size for file in result.files(self.path(result)))

    def load(self, result: Stored[Value]) -> Value:
        return self.read(result, result.load)

    def read(self, result: Stored[Any], reader: Callable[[Path], Part]) -> Part:
        """A result, or some of it. One that is damaged, as by a copy that was cut off, is made again."""
        path = self.path(result)
        try:
            return reader(path)
        except DAMAGE:
            log.warning(f"{path} is damaged, and is made again")
        with threads.using(threads.available()):
            result.save(path, result.compute(Cache(self)))
        return reader(path)


class Cache:
    """One job's way to results: from memory, else from the store, else computed and stored."""

    def __init__(self, store: Store) -> None:
        self.store, self._memory = store, Memory()
        self._audio: dict[Audio, Audio] = {}

    def get(self, result: Stored[Value]) -> Value:
        return self._memory.get(result.key, lambda: self._load_or_compute(result))

    def audio(self, source: Audio) -> Audio:
        """The latest recording is decoded once for all that read it, if it is short enough to keep."""
        if source not in self._audio:
            self._audio = {source: KeptAudio(source)}
        return self._audio[source]

    def shared(self, name: Hashable, make: Callable[[], Value]) -> Value:
        """Something that several of the job's results need, and that cannot be stored."""
        return self._memory.get(name, make, _SHARED_BYTES)

    def _load_or_compute(self, result: Stored[Value]) -> Value:
        if not result.is_stored:
            return result.compute(self)
        if self.store.has(result):
            return self.store.load(result)
        value = result.compute(self)
        result.save(self.store.path(result), value)
        return value


class Failure(NamedTuple):
    key: str
    message: str
    details: str | None  # the traceback of an error that is ours, not the input's


def make(store: Store, results: Sequence[Stored[Any]], thread_count: int) -> list[Failure]:
    """One job. A result that fails does not stop the others, unless nothing more can be written."""
    cache, failures = Cache(store), []
    with threads.using(thread_count):
        for result in results:
            try:
                cache.get(result)
            except OutputError:
                raise
            except SailError as error:
                failures.append(Failure(result.key, str(error), None))
            except Exception as error:
                message = f"computing {result.kind} failed with {type(error).__name__}: {error}"
                failures.append(Failure(result.key, message, traceback.format_exc()))
    return failures


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())

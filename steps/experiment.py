"""One recipe in one work folder: where its files go, and how its stored results get made."""

import logging
import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, fields
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from filelock import FileLock, Timeout

from sail.errors import OutputError, SailError
from sail.io.atomic import PARTIAL_SUFFIX
from sail.io.folders import OUTPUT_MARKER
from sail.io.ids import safe_id
from sail.settings import instantiate

from . import console
from .cache.fingerprints import FileDigests
from .cache.store import Cache, Store, Stored, make
from .corpus.entries import Corpus, Entry
from .launchers.local import Launcher
from .outputs import Outputs
from .recipe import Recipe

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """What the command line says, beside overrides."""

    corpus: str
    corpus_dirs: Sequence[Path] = ()
    work_dir: Path = Path()
    tag: str | None = None
    systems: Sequence[str] = ()
    compare: Sequence[tuple[str, Path]] = ()  # other tools' output, each with the name of its row
    nj: int | None = None
    download: bool = False
    md_eval: Path | None = None
    models: Mapping[str, Path | None] = field(default_factory=dict)

    @classmethod
    def of(cls, options: Namespace) -> "Request":
        models = {"segmentation": options.segmentation_model, "embedding": options.embedding_model}
        given = {each.name: getattr(options, each.name) for each in fields(cls) if each.name in options}
        return cls(**given, models=models)

    def __post_init__(self) -> None:
        if self.tag is not None and safe_id(self.tag) != self.tag:
            raise SailError(f"--tag {self.tag!r} is part of a folder's name: use letters, digits and -_.+")
        for folder, own in product(self.corpus_dirs, (self.data_folder, self.exp_folder)):
            if Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(own)):
                raise SailError(f"{folder}: the run would write into this corpus; use --tag or --work-dir")

    @property
    def name(self) -> str:
        return f"{self.corpus}_{self.tag}" if self.tag else self.corpus

    @property
    def data_folder(self) -> Path:
        return self.work_dir.absolute() / "data" / self.name

    @property
    def exp_folder(self) -> Path:
        return self.work_dir.absolute() / "exp" / self.name


class Workspace:
    """The folders of a request. Only one run at a time has them: see `opened`."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.data, self.exp = Outputs(request.data_folder), Outputs(request.exp_folder)
        self.store = Store(request.exp_folder / "store")
        self.cache = Cache(self.store)  # this process's own; each job has another
        self.files = FileDigests(request.exp_folder / "log" / "file_digests.json")
        self.failures: dict[str, str] = {}  # by the key of a stored result, so that none is tried twice
        self.computed = 0


@contextmanager
def opened(request: Request) -> Iterator[Workspace]:
    folder = request.exp_folder
    lock = FileLock(folder / "log" / "run.lock")
    with ExitStack() as held:
        try:
            for root in (request.data_folder, folder):
                root.mkdir(parents=True, exist_ok=True)
                (root / OUTPUT_MARKER).open("a").close()
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                log.info(f"waiting for another run in {folder} to end")
                held.enter_context(lock.acquire())
        except OSError as error:
            raise OutputError(f"cannot write {error.filename}: {error.strerror}") from error
        for root in (request.data_folder, folder):
            for left_by_a_crash in root.rglob(f".{'[0-9a-f]' * 32}{PARTIAL_SUFFIX}"):
                left_by_a_crash.unlink(missing_ok=True)
        with console.logging_to(folder):
            yield Workspace(request)


class Experiment:
    def __init__(self, workspace: Workspace, recipe: Recipe) -> None:
        self.workspace, self.recipe = workspace, recipe
        self.request, self.store, self.cache = workspace.request, workspace.store, workspace.cache
        self.data, self.exp = workspace.data, workspace.exp
        self.corpus = Corpus({})  # from stage 0 on
        self.errors: list[str] = []  # what the run went on without; any makes its exit status 1
        self.summary = ""  # what the run prints at its end
        place = {"nj": self.request.nj, "logs": self.exp.folder / "log"}
        self._launcher: Launcher = instantiate({**recipe["launcher"], **place})

    def obtain(self, results: Iterable[Stored[Any]]) -> None:
        """Make those that the store lacks, a job for each group. `failure` tells which could not be made."""
        failures = self.workspace.failures
        wanted = {result.key: result for result in results if result.key not in failures}
        jobs, counts = defaultdict(list), defaultdict[str, list[int]](lambda: [0, 0])
        for result in wanted.values():
            is_stored = self.store.has(result)
            counts[result.kind][is_stored] += 1
            if not is_stored:
                jobs[result.group].append(result)
        if jobs:
            ordered = sorted(jobs.values(), key=lambda job: -self.corpus.sizes.get(job[0].group, 0))
            finished = self._launcher.map(partial(make, self.store), ordered)
            for failed in console.progress(finished, len(jobs), ", ".join(counts)):
                for key, message, details in failed:
                    failures[key] = message
                    counts[wanted[key].kind][0] -= 1
                    if details:
                        log.debug(details)
        for kind, (computed, reused) in counts.items():
            self.workspace.computed += computed
            log.info(f"  {kind}: {computed} computed, {reused} reused")

    def obtain_or_drop(self, results: Mapping[Entry, Sequence[Stored[Any]]]) -> None:
        """For results that can only fail through their recording's audio."""
        self.obtain(result for needed in results.values() for result in needed)
        causes = {(entry.set, entry.id): self.failure(needed) for entry, needed in results.items()}
        self.drop({recording: cause for recording, cause in causes.items() if cause})

    def failure(self, results: Iterable[Stored[Any]]) -> str | None:
        """Why the first of these that failed did."""
        failures = self.workspace.failures
        return next((failures[result.key] for result in results if result.key in failures), None)

    def report_error(self, message: str, system: str | None = None) -> None:
        log.error(message, extra={"system": system})
        self.errors.append(message)

    def exit_status(self) -> int:
        if self.errors:
            log.error(f"the run went on past {len(self.errors)} error(s), the first being: {self.errors[0]}")
        return int(bool(self.errors))

    def drop(self, causes: Mapping[tuple[str, str], str]) -> None:
        """Go on without some recordings, given by set and id. The results will say that they are missing."""
        for (set_name, recording), cause in causes.items():
            self.report_error(f"{set_name} {recording} is left out: {cause}")
        self.corpus = self.corpus.without(causes)
        if not self.corpus.sets:
            raise SailError("no recording of the corpus could be read")


class Stage(NamedTuple):
    name: str
    run: Callable[[], None]


class Task(Protocol):
    """What a recipe's `task` names. Building one checks the overrides of `system` and `features`."""

    def __init__(self, experiment: Experiment, overrides: Mapping[str, Any]) -> None: ...

    def stages(self) -> list[Stage]: ...

"""Where jobs run. A job is a function of its arguments alone, so its result is the same anywhere."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from sail import threads
from sail.errors import SailError

Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Job, int], Result]  # of a job, and of the number of threads that it may use


class Launcher(Protocol):
    def map(self, work: Work[Job, Result], jobs: Sequence[Job]) -> Iterator[Result]:
        """Each job's result, as they finish."""
        ...


@dataclass(frozen=True)
class Local:
    nj: int | None = None
    logs: Path | None = None

    def map(self, work: Work[Job, Result], jobs: Sequence[Job]) -> Iterator[Result]:
        cores = min(self.nj or threads.cores(), threads.cores())
        if cores == 1 or len(jobs) < 2:
            yield from (work(job, cores) for job in jobs)
            return
        from joblib import Parallel, delayed
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        # Always as many processes, so that they serve one stage after another.
        pool = Parallel(
            cores,
            return_as="generator_unordered",
            max_nbytes=None,
            initializer=_follow,
            initargs=[os.getpid(), Path.cwd()],
        )
        try:
            yield from pool(delayed(work)(job, max(1, cores // len(jobs))) for job in jobs)
        except TerminatedWorkerError as error:
            raise SailError(
                "a worker was killed, most likely for lack of memory; try a lower --nj"
            ) from error


def _follow(parent: int, folder: Path) -> None:
    """In a worker: leave Ctrl-C to the parent, and end when it ends, even by SIGKILL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    os.chdir(folder)
    signal.signal(signal.SIGINT, lambda *_: None)  # unlike SIG_IGN, a wav.scp pipe does not inherit it
    threading.Thread(target=watch, daemon=True).start()

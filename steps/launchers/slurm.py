"""The launcher that sends jobs to Slurm, as one array, through submitit."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, FailedSubmissionError, UncompletedJobError

from sail.errors import OutputError, SailError

from .local import Job, Result, Work

_QUEUE_SECONDS = 20  # between looks at the queue; also the time that a result has to cross the file system
# What says which cluster to use, and how the user submits to it. Other variables describe a running job.
_USERS_VARIABLES = ("SLURM_CONF", "SLURM_CONF_SERVER", "SBATCH_ACCOUNT", "SBATCH_PARTITION", "SBATCH_QOS")


class OutOfTime(BaseException):
    """Slurm is about to end the task. It is no Exception, so that nothing takes it for a fault of its own."""


@dataclass(frozen=True)
class Slurm:
    nj: int | None
    logs: Path
    tasks: int
    partition: str | None
    account: str | None
    qos: str | None
    minutes: int
    mem: str | None
    cpus: int
    sbatch: dict[str, Any]

    def __post_init__(self) -> None:
        for name in ("tasks", "minutes", "cpus"):
            if type(value := getattr(self, name)) is not int or value < 1:
                raise SailError(f"launcher.{name} must be a whole number of at least 1, not {value!r}")
        if not all(map(shutil.which, ("sbatch", "srun", "squeue"))):
            raise SailError("launcher=slurm needs Slurm's sbatch, srun and squeue on the PATH")

    def map(self, work: Work[Job, Result], jobs: Sequence[Job]) -> Iterator[Result]:
        count, waiting = min(self.nj or self.tasks, len(jobs)), []
        shares = [jobs[first::count] for first in range(count)]
        try:
            with _clean_environment():
                waiting = self._executor(count).map_array(
                    run_task, [work] * count, shares, [self.cpus] * count
                )
            for task in _as_finished(waiting):
                outcome = task.result()
                if isinstance(outcome, OutputError):
                    raise outcome
                if isinstance(outcome, OutOfTime):
                    raise SailError(
                        f"Slurm: task {task.job_id} ran out of time; raise launcher.minutes, now "
                        f"{self.minutes}. What it finished is kept"
                    )
                yield from outcome
        except (FailedJobError, FailedSubmissionError, UncompletedJobError) as error:
            cause = " ".join(str(error).split())[:300]
            raise SailError(f"Slurm: {cause} (logs are in {self.logs / 'slurm'})") from error
        finally:
            for task in waiting:
                task.cancel(check=False)

    def _executor(self, count: int) -> submitit.SlurmExecutor:
        executor = submitit.SlurmExecutor(self.logs / "slurm")
        wanted = {name: getattr(self, name) for name in ("partition", "account", "qos", "mem")}
        executor.update_parameters(
            job_name="sail",
            array_parallelism=count,  # submitit's default holds an array to 256 tasks at a time
            time=self.minutes,
            signal_delay_s=10,  # with submitit's 90, a task of one minute would end at once
            cpus_per_task=self.cpus,
            additional_parameters=self.sbatch,
            **{name: str(value) for name, value in wanted.items() if value is not None},
        )
        return executor


@contextmanager
def _clean_environment() -> Iterator[None]:
    """A run that is itself a Slurm job must not pass on that job's CPUs and memory to its tasks."""
    kept = {name: os.environ[name] for name in _USERS_VARIABLES if name in os.environ}
    with submitit.helpers.clean_env():
        os.environ.update(kept)
        yield


def _as_finished(waiting: list[submitit.Job[Any]]) -> Iterator[submitit.Job[Any]]:
    """Take each task off the list once its result is there.

    submitit asks Slurm's accounting, and on a cluster without it would wait for a killed task for ever.
    """
    looked, had_left = time.monotonic(), False
    while waiting:
        time.sleep(0.5)
        for task in [task for task in waiting if task.paths.result_pickle.exists()]:
            waiting.remove(task)
            yield task
        if waiting and time.monotonic() - looked > _QUEUE_SECONDS:
            if had_left:
                cause = "was it cancelled, or over launcher.minutes or launcher.mem?"
                raise UncompletedJobError(f"task {waiting[0].job_id} ended with no result; {cause}")
            command = ["squeue", "--noheader", "--jobs", waiting[0].job_id.partition("_")[0]]
            queue = subprocess.run(command, capture_output=True, text=True)
            looked = time.monotonic()
            had_left = "Invalid job id" in queue.stderr or not (queue.returncode or queue.stdout)


def run_task(
    work: Work[Job, Result], jobs: Sequence[Job], thread_count: int
) -> list[Result] | OutputError | OutOfTime:
    """On a node. These two errors are returned, since submitit would pass on only their tracebacks."""
    submitits_handler = signal.getsignal(signal.SIGUSR2)

    def on_warning(number: int, frame: Any) -> None:
        try:
            if callable(submitits_handler):
                submitits_handler(number, frame)  # it queues a preempted task again
        except UncompletedJobError:
            raise OutOfTime from None

    signal.signal(signal.SIGUSR2, on_warning)
    try:
        return [work(job, thread_count) for job in jobs]
    except (OutputError, OutOfTime) as error:
        return error
    finally:
        signal.signal(signal.SIGUSR2, submitits_handler)

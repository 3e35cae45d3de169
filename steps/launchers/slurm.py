"""The launcher that sends jobs to Slurm, as one array, through submitit."""

import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, FailedSubmissionError, UncompletedJobError

from sail.errors import OutputError, SailError

from .local import Job, Result, Work

_QUEUE_SECONDS = 20  # between looks at the queue; also the time that a result has to cross the file system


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
            waiting = self._executor(count).map_array(_in_turn, [work] * count, shares, [self.cpus] * count)
            for task in _as_finished(waiting):
                outcome = task.result()
                if isinstance(outcome, OutputError):
                    raise outcome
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
            cpus_per_task=self.cpus,
            additional_parameters=self.sbatch,
            **{name: str(value) for name, value in wanted.items() if value is not None},
        )
        return executor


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
                cause = "was it cancelled, or out of time or memory?"
                raise UncompletedJobError(f"task {waiting[0].job_id} ended with no result; {cause}")
            command = ["squeue", "--noheader", "--jobs", waiting[0].job_id.partition("_")[0]]
            queue = subprocess.run(command, capture_output=True, text=True)
            looked = time.monotonic()
            had_left = "Invalid job id" in queue.stderr or not (queue.returncode or queue.stdout)


def _in_turn(work: Work[Job, Result], jobs: Sequence[Job], thread_count: int) -> list[Result] | OutputError:
    try:
        return [work(job, thread_count) for job in jobs]
    except OutputError as error:  # submitit would pass on only its traceback
        return error

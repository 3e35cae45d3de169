"""The Slurm launcher, with scripts in place of Slurm's commands. tests/slurm.sh uses the real ones."""

import os
import signal
import sys
from contextlib import suppress

import pytest

from sail.errors import SailError
from sail.steps.launchers.slurm import Slurm

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Slurm runs on Unix")

COMMANDS = {
    "sbatch": 'SLURM_JOB_ID=7 SLURM_JOB_NODELIST=node bash - <"$1" >/dev/null 2>&1 & sleep 0.2; echo job 7',
    "srun": 'while [[ $1 != *python* ]]; do shift; done; exec "$@"',
    "squeue": "true",
    "sacct": "exit 1",
    "scancel": "true",
}


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    for name, script in COMMANDS.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    return Slurm(None, tmp_path, 1, None, None, None, minutes=5, mem=None, cpus=1, sbatch={})


def test_a_timeout_ends_the_task_and_names_the_setting(slurm, tmp_path):
    def work(job, threads):
        with suppress(Exception):  # as a library may
            os.kill(os.getpid(), signal.SIGUSR2)
        job.touch()

    with pytest.raises(SailError, match=r"ran out of time; raise launcher\.minutes, now 5"):
        list(slurm.map(work, [tmp_path / "went on"]))
    assert not (tmp_path / "went on").exists()


def test_a_task_does_not_inherit_the_job_that_submits_it(slurm, monkeypatch):
    monkeypatch.setenv("SLURM_CPU_BIND", "quiet,mask_cpu:0x1")
    monkeypatch.setenv("SLURM_CONF", "/my/slurm.conf")
    seen = slurm.map(lambda name, threads: os.environ.get(name), ["SLURM_CPU_BIND", "SLURM_CONF"])
    assert list(seen) == [None, "/my/slurm.conf"]
    assert "SLURM_CPU_BIND" in os.environ

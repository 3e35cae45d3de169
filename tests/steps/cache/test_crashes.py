"""Runs that are killed, interrupted, short of disk or doubled end with the bytes of an undisturbed one."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from meetings import write_corpus

from sail import threads
from sail.steps.cli import main

RUN = ["run", "--corpus", "custom", "--corpus-dir", "corpus", "--systems", "bic", "tune.points=4"]
ALONE = [*RUN, "--nj", "1"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and forks a loaded process")


def snapshot():
    files = (path for folder in ("data", "exp") for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "log" not in path.parts}


@pytest.fixture
def undisturbed(cli, tmp_path):
    write_corpus(tmp_path / "corpus", train=1, test=1)
    assert cli(*ALONE).status == 0
    files = snapshot()
    shutil.rmtree("data")
    shutil.rmtree("exp")
    return files


def before_write(number, action, patch=setattr):
    """Do something when the run's `number`th file is written but has not yet taken its name."""
    calls, fsync = itertools.count(1), os.fsync
    patch(os, "fsync", lambda file: action() if next(calls) == number else fsync(file))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_killed_again_and_again(undisturbed):
    kills = 0
    while True:
        if (child := os.fork()) == 0:
            try:
                before_write(4 + kills % 3, lambda: os.kill(os.getpid(), signal.SIGKILL))
                os._exit(main(ALONE))
            finally:
                os._exit(70)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            break
        kills += 1
        assert kills < 100
    assert (status, kills > 15) == (0, True)
    assert snapshot() == undisturbed


def test_the_disk_fills_again_and_again(undisturbed, cli, monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    for failures in range(100):
        with monkeypatch.context() as patcher:
            before_write(8, full, patcher.setattr)
            ended = cli(*ALONE)
        if ended.status == 0:
            break
        assert ended.err.endswith("No space left on device\n")
        assert failures < 99
    assert failures > 8
    assert snapshot() == undisturbed


def start(*arguments):
    command = [sys.executable, "-m", "sail", *arguments]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True
    )


def test_two_runs_in_one_folder(undisturbed, cli):
    with start(*ALONE) as other:
        assert b"stage 0" in other.stderr.readline()
        ended = cli(*ALONE)
        other.communicate()
    assert (ended.status, other.returncode, "waiting for another run" in ended.err) == (0, 0, True)
    assert snapshot() == undisturbed


def living(session):
    states = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        states += [fields[0]] * (int(fields[3]) == session and fields[0] != "Z")
    return states


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def ctrl_c_is_heard():
    """A shell's background job ignores SIGINT, and the programs that it starts would too."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.skipif(threads.cores() < 2, reason="one core has no workers")
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_worker_is_left_behind(tmp_path, monkeypatch, ctrl_c_is_heard, how):
    monkeypatch.chdir(tmp_path)
    Path("corpus/test").mkdir(parents=True)
    pause = 600 if how == "ctrl-c" else 2  # as in any shell, SIGKILL does not reach the user's own command
    pipes = "".join(f"{key} touch {key}.began; sleep {pause} |\n" for key in "ab")
    Path("corpus/test/wav.scp").write_text(pipes)
    Path("corpus/test/rttm").write_text("".join(f"SPEAKER {key} 1 0 1 <NA> <NA> x <NA>\n" for key in "ab"))
    with start(*RUN, "--nj", "2") as run:
        try:
            wait_until(lambda: len(list(Path().glob("*.began"))) == 2)
            os.killpg(run.pid, signal.SIGINT) if how == "ctrl-c" else run.kill()
            wait_until(lambda: not living(run.pid))
        finally:
            if living(run.pid):
                os.killpg(run.pid, signal.SIGKILL)
        said = run.stderr.read().decode()
    assert run.returncode == (130 if how == "ctrl-c" else -signal.SIGKILL)
    assert "Traceback" not in said

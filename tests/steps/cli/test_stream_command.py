"""`sail stream` on files and pipes, and a streaming system in a recipe."""

import json
import signal
import subprocess
import sys

import pytest
from meetings import make_meeting, write_corpus
from recipe_runs import EXP, RUN, computed, rows

pytestmark = pytest.mark.usefixtures("segmentation_model")
HYBRID = ("--system", "hybrid")


def pcm(seconds):
    return (make_meeting(2, 24, seed=3).samples[: seconds * 16000] * 32767).astype("<i2").tobytes()


@pytest.fixture
def live():
    """The command on a pipe, once it has answered the first four seconds."""
    command = [sys.executable, "-P", "-m", "sail", "stream", "-", "--rate", "16000", *HYBRID]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as child:
        child.stdin.write(pcm(4)[:64000])
        child.stdin.write(pcm(4)[64000:])
        assert child.stdout.readline().startswith(b"SPEAKER stdin 1 ")
        yield child
        child.kill()


def test_a_file_and_its_raw_samples_give_the_same_turns(cli, tmp_path):
    import wave

    (tmp_path / "my talk.pcm").write_bytes(pcm(5))
    with wave.open("my talk.wav", "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(pcm(5))
    fields = [line.split() for line in cli("stream", "my talk.wav", *HYBRID).out.splitlines()]
    lines = cli("stream", "my talk.pcm", "--rate", 16000, "--format", "json", *HYBRID).out.splitlines()
    expected = [
        {
            "id": row[1],
            "start": float(row[3]),
            "end": round(float(row[3]) + float(row[4]), 3),
            "speaker": row[7],
        }
        for row in fields
    ]
    assert list(map(json.loads, lines)) == expected != []


def test_ctrl_c_gives_the_last_turns(live):
    last = None
    while last is None or float(last[3]) + float(last[4]) < 3:  # the step at 4 s has ended
        last = live.stdout.readline().split()
    live.send_signal(signal.SIGINT)
    last = live.stdout.read().splitlines()[-1].split()
    assert float(last[3]) + float(last[4]) > 3.5
    assert (live.wait(), live.stderr.read()) == (130, b"")


def test_a_closed_pipe_ends_it_quietly(live):
    live.stdout.close()
    live.stdin.close()
    assert live.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gone.wav", "gone.wav"),
        ("gone.pcm --rate 16000", "gone.pcm"),
        ("text.wav", "text.wav"),
        ("text.wav gone.wav", "one file"),
        ("text.wav --rate 16", "--rate"),
        ("text.wav --rate 16000 --latency 11", "from 0.5 to 10"),
        ("text.wav --latency soon", "soon"),
    ],
)
def test_mistakes_get_one_line(cli, tmp_path, arguments, message):
    (tmp_path / "text.wav").write_text("This is no audio.\n" * 20)
    ended = cli("stream", *arguments.split(), *HYBRID)
    assert ended.status and not ended.out and message in ended.err and ended.err.count("\n") == 1


def test_a_sweep_over_the_latency(cli, tmp_path):
    write_corpus(tmp_path / "corpus", train=1, test=1, seconds=10)
    ended = cli("sweep", *RUN[1:], "system=hybrid_stream", "system.latency=4,5")
    assert computed(ended)["turns"] == 4
    assert len(found := rows(EXP / "sweep.csv", set="test", status="ok")) == 2
    assert all(float(row["der"]) < 50 for row in found) and (EXP / "sweep.png").is_file()


def test_a_row_is_computed_again_when_the_streamed_cascade_changes(cli, tmp_path):
    write_corpus(tmp_path / "corpus", train=1, test=1, seconds=10)
    (tmp_path / "live.yaml").write_text("base: hybrid_stream\ncascade: mine.yaml\nlatency: 10\n")
    counts = []
    for bridge in (0.4, 0.4, 0.0):
        (tmp_path / "mine.yaml").write_text(f"base: hybrid\nbridge_seconds: {bridge}\n")
        counts.append(computed(cli(*RUN, "--systems", "live.yaml", "--stop-stage", 4)).get("turns", 0))
    assert counts[0] == counts[2] > counts[1] == 0

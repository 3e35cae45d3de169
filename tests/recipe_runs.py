"""Reading what a recipe did, and tiny corpora for systems that do not listen."""

import csv
import re
from pathlib import Path

import numpy as np

from sail.io.audio import SAMPLE_RATE, AudioArray, write_audio
from sail.io.rttm import format_rttm
from sail.turns import Turn

EXP, DATA = Path("exp/custom"), Path("data/custom")
RUN = ("run", "--corpus", "custom", "--corpus-dir", "corpus", "--nj", "1")


def computed(ended):
    """How many results of each kind a command computed."""
    assert ended.status == 0, ended.err
    counts = {}
    for kind, number in re.findall(r"  ([\w-]+): ([1-9]\d*) computed", ended.err):
        counts[kind] = counts.get(kind, 0) + int(number)
    return counts


def rows(path=EXP / "results.csv", **wanted):
    with path.open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def write_dialogues(**changes):
    """Recordings of 10 s, named as train0, in which B takes over from A at the given second."""
    for name, seconds in changes.items():
        for number, change in enumerate(seconds):
            path = Path(f"corpus/{name}/{name}{number}.wav")
            noise = np.random.default_rng([len(name), number]).normal(0, 0.1, 10 * SAMPLE_RATE)
            write_audio(path, AudioArray(noise.astype(np.float32)))
            turns = [Turn(0, change, "A"), Turn(change, 10, "B")]
            path.with_suffix(".rttm").write_text(format_rttm({path.stem: turns}))


def write_guesses(path, **changes):
    """Another tool's output for some of those recordings."""
    turns = {name: [Turn(0, change, "x"), Turn(change, 10, "y")] for name, change in changes.items()}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(format_rttm(turns))


class Split:
    """A system that puts the change of speaker at a fixed second, and leaves out the end."""

    def __init__(self, second, trim=0.0):
        self.second, self.trim = second, trim

    def __call__(self, recording):
        return [Turn(0, self.second, "one"), Turn(self.second, recording.duration - self.trim, "two")]

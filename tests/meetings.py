"""Seeded synthetic meetings from the demo's voice bank, for tests that must run with no outside data.

meeting = make_meeting(speakers=3, seconds=60, seed=1)
turns = system(SystemInput("meeting", meeting.audio))
assert meeting.score(turns).der < 20
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sail.io.audio import SAMPLE_RATE, AudioArray, read_samples, write_audio
from sail.io.rttm import format_rttm
from sail.local.demo import voice_bank
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.scorer import score_recording
from sail.simulation import Conditions, Meeting
from sail.turns import Annotation, Turn

# In this order, so that a small meeting has both high and low voices. Each has over two minutes of audio.
NAMES = ("ljspeech", "john", "cori", "norman", "kristin", "bryce")


@dataclass(frozen=True, eq=False)
class MadeMeeting:
    samples: np.ndarray  # 16 kHz float32, read-only since tests share it
    turns: tuple[Turn, ...]

    @property
    def audio(self):
        return AudioArray(self.samples)

    @property
    def seconds(self):
        return len(self.samples) / SAMPLE_RATE

    def score(self, hypothesis, protocol="forgiving"):
        whole = np.array([[0, self.seconds]])
        return score_recording(Annotation(self.turns), hypothesis, whole, PROTOCOLS[protocol])

    def write(self, path):
        """Write the audio (.wav or .flac) with its .rttm beside it, as the custom recipe reads them."""
        write_audio(path, self.audio)
        path.with_suffix(".rttm").write_text(format_rttm({"_".join(path.stem.split()): self.turns}), "utf-8")
        return path


@cache
def voices():
    """Each `Voice` by name. Its `sources` are seven clips of about 20 s, each an `Audio`."""
    return {voice.name: voice for voice in voice_bank()}


@cache
def make_meeting(speakers=3, seconds=60, seed=0, **conditions):
    """`speakers` is a count, or a tuple of names. `conditions` are those of `sail.simulation.Conditions`."""
    names = [NAMES[number] for number in range(speakers)] if isinstance(speakers, int) else speakers
    meeting = Meeting([voices()[name] for name in names], seconds, seed, Conditions(**conditions))
    samples = read_samples(meeting)
    samples.flags.writeable = False
    return MadeMeeting(samples, tuple(meeting.turns))


def write_corpus(folder, train=2, test=2, speakers=2, seconds=30):
    """A folder for the custom recipe, with recordings such as train/train0.wav."""
    for name, count, cast in (("train", train, NAMES[:speakers]), ("test", test, NAMES[-speakers:])):
        for number in range(count):
            make_meeting(cast, seconds, number).write(folder / name / f"{name}{number}.wav")
    return folder

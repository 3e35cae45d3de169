"""The single-speaker speech behind the tuning set, split into voices to fit on and to check on."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage, signal

from sail import intervals
from sail.arrays import Floats
from sail.features.frames import HOP
from sail.io.audio import SAMPLE_RATE, AudioArray, AudioFile, read_samples
from sail.io.rttm import read_rttm
from sail.simulation.voices import Voice, phrases
from sail.turns import Turn, by_speaker, speech

SPECTRUM_HZ = np.fft.rfftfreq(512, 1 / SAMPLE_RATE)

_HELD_OUT = {"ls367", "ls2609"}  # the check cases are made of these two readers
_WOMEN = {"ls226", "ls669", "ls1737", "ls1970", "ls1998", "ls3331", "ls3947"}  # of the LibriSpeech readers
_LEAST_SECONDS = 10
_CHECK_EVERY = {"speakers": 3, "accents": 3, "readers": 2}


@dataclass(frozen=True)
class SourceVoice:
    name: str
    source: str  # speakers, accents or readers (LibriSpeech, from voices and standin/train)
    sex: str  # f or m
    samples: Floats  # with its pauses
    seconds: float  # of speech
    spectrum_db: Floats  # long-term, at SPECTRUM_HZ, smoothed so that it holds no harmonics

    def from_anywhere(self, rng: np.random.Generator) -> Voice:
        """The voice, starting in a random pause. The accent speakers all read one paragraph."""
        frames = self.samples[: len(self.samples) // HOP * HOP].reshape(-1, HOP)
        frames = np.roll(frames, -rng.integers(len(frames)), axis=0)
        pause = int(ndimage.uniform_filter1d(frames[:400].var(axis=1), 15).argmin())
        return Voice(self.name, (AudioArray(np.roll(frames, -pause, axis=0).ravel(), SAMPLE_RATE),))


def read_halves(data: Path) -> dict[str, list[SourceVoice]]:
    """The `fit` and `check` voices. Both get each source and sex, with much speech and with little."""
    tested = {turn.speaker for path in (data / "standin/test").glob("*.rttm") for turn in _turns(path)}
    groups = defaultdict(list)
    for name, source, sex, samples in _recordings(data):
        spoken = phrases(samples)
        seconds = sum(phrase.size for phrase in spoken) / SAMPLE_RATE
        if name not in tested | _HELD_OUT and seconds >= _LEAST_SECONDS:
            groups[source, sex].append(SourceVoice(name, source, sex, samples, seconds, _spectrum_db(spoken)))
    halves: dict[str, list[SourceVoice]] = {"fit": [], "check": []}
    for (source, _), voices in sorted(groups.items()):
        for rank, voice in enumerate(sorted(voices, key=lambda voice: -voice.seconds)):
            halves["check" if rank % _CHECK_EVERY[source] == 1 else "fit"].append(voice)
    return halves


def _recordings(data: Path) -> Iterator[tuple[str, str, str, Floats]]:
    """Each voice's name, source, sex and samples."""
    for folder in sorted((data / "speakers").glob("*/")):
        yield folder.name, "speakers", folder.name[0], _joined(folder)
    with (data / "accents/speakers_all.csv").open(encoding="utf-8") as file:
        sexes = {row["filename"]: row["sex"][0] for row in csv.DictReader(file)}
    for path in sorted((data / "accents/recordings").glob("*.mp3")):
        yield path.stem, "accents", sexes[path.stem], read_samples(AudioFile(path))
    readers = {f"ls{folder.name}": _joined(folder) for folder in sorted((data / "voices").glob("*/"))}
    # Two meetings may hold the same sentences, so a reader comes from only one.
    for path in sorted((data / "standin/train").glob("*_near.opus")):
        for name, samples in _single_speaker_speech(path):
            readers[name] = max(readers.get(name, samples), samples, key=len)
    for name, samples in readers.items():
        yield name, "readers", "f" if name in _WOMEN else "m", samples


def _joined(folder: Path) -> Floats:
    return np.concatenate([read_samples(AudioFile(path)) for path in sorted(folder.iterdir())])


def _turns(path: Path) -> tuple[Turn, ...]:
    return read_rttm(path.with_suffix(".rttm"))[path.stem].turns


def _single_speaker_speech(path: Path) -> Iterator[tuple[str, Floats]]:
    """Each person's speech in a meeting, away from the others' and its reverberation, with pauses between."""
    samples, turns = read_samples(AudioFile(path)), _turns(path)
    gaps = intervals.complement(speech(turns))[1:-1]
    quiet_end = round((gaps[np.diff(gaps).argmax(), 1] - 0.05) * SAMPLE_RATE)
    pause = samples[quiet_end - round(0.3 * SAMPLE_RATE) : quiet_end]
    for name, own in by_speaker(turns).items():
        others = intervals.union([(turn.start, turn.end + 0.2) for turn in turns if turn.speaker != name])
        spans = (intervals.subtract(own, others) * SAMPLE_RATE).astype(int)
        parts = [part for a, b in spans if b - a >= SAMPLE_RATE for part in (samples[a:b], pause)]
        yield name, np.concatenate([pause, *parts])


def _spectrum_db(spoken: list[Floats]) -> Floats:
    _, power = signal.welch(np.concatenate(spoken).ravel(), nperseg=512, noverlap=0)
    return np.asarray(ndimage.gaussian_filter1d(10 * np.log10(power + 1e-12), 4))

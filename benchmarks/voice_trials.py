"""The speech on which naming is fitted and checked: people to enrol, and pieces of 2.5 to 6 s to name."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import acoustics
import numpy as np
from acoustics import Room, SimulatedRoom, amplitude
from source_voices import SPECTRUM_HZ, SourceVoice

from sail import intervals
from sail.arrays import Floats
from sail.io.audio import SAMPLE_RATE, AudioArray, AudioFile, KeptAudio, read_samples
from sail.io.rttm import read_rttm
from sail.simulation.voices import phrases
from sail.turns import by_speaker
from sail.voices.voice import Voice, VoiceExtractor

PIECE_SECONDS = (2.5, 6)
ENROLLED_SECONDS = (8, 30)
_OCTAVES = np.log2(np.maximum(SPECTRUM_HZ, 200) / 1000)
_PAUSE = np.zeros(SAMPLE_RATE // 4, np.float32)


@dataclass(frozen=True)
class Person:
    enrolled: Voice | None  # None with too little speech
    heard: list[Voice]


Group = dict[str, Person]  # people who were recorded alike, by name


@dataclass(frozen=True)
class Place:
    """A room in which everybody has a seat, and moves a little."""

    room: Room
    snr_db: float
    spectrum_db: Floats | None  # to which every voice is equalised, so that it loses its own microphone
    seed: int

    def __call__(self, spoken: list[Floats], voice: SourceVoice, seat: int) -> Floats:
        rng = np.random.default_rng([self.seed, seat, len(spoken[0])])
        equaliser = 0 if self.spectrum_db is None else np.clip(self.spectrum_db - voice.spectrum_db, -15, 12)
        heard = []
        for phrase in spoken:
            speed, tilt, distance = rng.standard_normal(3)
            dry = acoustics.altered(phrase, 1 + 0.01 * speed, SPECTRUM_HZ, equaliser + 0.4 * tilt * _OCTAVES)
            response = self.room.response(seat, self.seed, 1.5 * distance, rng)
            heard.append(acoustics.in_room(acoustics.unit(dry), response)[: len(dry) + len(_PAUSE)])
        samples = np.concatenate(heard)
        noise = acoustics.noise(len(samples), np.random.default_rng(self.seed))
        return 0.03 * (samples + amplitude(-self.snr_db) * np.roll(noise, rng.integers(len(noise))))


def simulated(
    voices: list[SourceVoice], office: Room | None, extract: VoiceExtractor, seed: int
) -> dict[str, Group]:
    """The same people on their own devices, and all in one near and one far room (`office`, if given).

    To save time, the near room gets no embeddings: for them it lies between the other two.
    """
    rng = np.random.default_rng(seed)
    common = np.mean([voice.spectrum_db for voice in voices], axis=0)
    near = SimulatedRoom(rng.uniform(0.2, 0.4), rng.uniform(8, 16))
    far = office or SimulatedRoom(rng.uniform(0.4, 0.7), rng.uniform(-1, 4))
    places = {
        "near": Place(near, rng.uniform(25, 35), common, seed),
        "far": Place(far, rng.uniform(15, 22), common, seed + 1),
    }
    groups: dict[str, Group] = {"own": {}, "near": {}, "far": {}}
    for seat, voice in enumerate(voices):
        spoken = [phrase.ravel() for phrase in phrases(voice.samples)]
        first = int(rng.integers(len(spoken)))
        enrolment = min(rng.uniform(*ENROLLED_SECONDS), 0.6 * voice.seconds)
        lengths = [enrolment, *rng.uniform(*PIECE_SECONDS, 3)]
        pieces = list(_cut(spoken[first:] + spoken[:first], lengths))
        for where, group in groups.items():
            rendered = [places[where](p, voice, seat) if where in places else _as_recorded(p) for p in pieces]
            enrolled, *heard = map(
                VoiceExtractor() if where == "near" else extract, map(AudioArray, rendered)
            )
            group[voice.name] = Person(enrolled, heard)
    return groups


def meeting(path: Path, extract: VoiceExtractor, most_pieces: int) -> Group:
    """The people of a labelled recording, each enrolled from their first single-speaker speech."""
    samples, turns = read_samples(AudioFile(path)), read_rttm(path.with_suffix(".rttm"))[path.stem].turns
    rng, group = np.random.default_rng(len(turns)), {}
    for name, own in by_speaker(turns).items():
        others = intervals.union([(turn.start, turn.end) for turn in turns if turn.speaker != name])
        spans = (intervals.subtract(own, others) * SAMPLE_RATE).astype(int)
        spoken = [samples[first:last] for first, last in spans if last - first >= SAMPLE_RATE // 2]
        enrolment = min(rng.uniform(15, 30), 0.5 * sum(map(len, spoken)) / SAMPLE_RATE)
        lengths = [enrolment] * (enrolment >= ENROLLED_SECONDS[0]) + [
            *rng.uniform(*PIECE_SECONDS, most_pieces)
        ]
        found = [extract(AudioArray(np.concatenate(piece))) for piece in _cut(spoken, lengths)]
        group[name] = Person(found.pop(0) if enrolment >= ENROLLED_SECONDS[0] else None, found)
    return group


def meeting_halves(path: Path) -> Group:
    """Much speech on both sides, without a model: enrolled from one half of a meeting, heard in the other."""
    turns = read_rttm(path.with_suffix(".rttm"))[path.stem].turns
    middle = np.median([turn.start for turn in turns])
    halved = [turn._replace(speaker=f"{turn.speaker} {int(turn.start > middle)}") for turn in turns]
    found = VoiceExtractor().speakers(KeptAudio(AudioFile(path)), halved)
    long = {label: voice for label, voice in found.items() if voice.seconds >= ENROLLED_SECONDS[0]}
    return {
        name: Person(long.get(f"{name} 0"), [long[f"{name} 1"]] if f"{name} 1" in long else [])
        for name in by_speaker(turns)
    }


def readers(folder: Path, extract: VoiceExtractor) -> Iterator[tuple[str, Group]]:
    """Each reader is enrolled from their first three or five files, and every other file is heard whole."""
    spoken = {
        reader.name: [extract(AudioFile(path)) for path in sorted(reader.iterdir())]
        for reader in sorted(folder.glob("*/"))
    }
    for count in (3, 5):
        group = {
            name: Person(reduce(Voice.__add__, own[:count]), own[count:]) for name, own in spoken.items()
        }
        yield f"{count} files", group


def _as_recorded(spoken: list[Floats]) -> Floats:
    return 0.03 * np.concatenate(spoken)


def _cut(spoken: list[Floats], lengths: list[float]) -> Iterator[list[Floats]]:
    """Successive pieces of so many seconds, as far as the speech lasts."""
    waiting = spoken[::-1]
    for seconds in lengths:
        piece, missing = [], round(seconds * SAMPLE_RATE)
        while waiting and missing > 0:
            phrase = waiting.pop()
            piece.append(phrase[: max(missing, len(_PAUSE))])
            if len(phrase) - missing > 2 * len(_PAUSE):
                waiting.append(phrase[len(piece[-1]) :])
            missing -= len(phrase)
        if sum(map(len, piece)) >= PIECE_SECONDS[0] * SAMPLE_RATE:
            yield piece

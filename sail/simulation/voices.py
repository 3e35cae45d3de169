"""Source speech: one speaker's recordings, cut into phrases that hold no silence.

All times are whole frames of 10 ms, so an RTTM holds them exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from sail import intervals
from sail.arrays import Floats
from sail.errors import SailError
from sail.features.frames import FRAME_RATE, HOP
from sail.io.audio import SAMPLE_RATE, Audio, windows
from sail.settings import Within, configured, shipped

_WINDOW = 60 * SAMPLE_RATE  # a long source is read this much at a time
_KEPT_SAMPLES = 180 * SAMPLE_RATE  # less speech than this is decoded once, however often it repeats
_DIGITAL_SILENCE_DB = -110
_CLICK_FRAMES = 2
_PAUSE_POWER = 0.003  # of speech with a mean power of 1


@dataclass(frozen=True)
class Voice:
    name: str  # the speaker's label in the reference
    sources: tuple[Audio, ...]  # opened only when their turn comes


@configured
class Phrasing:
    """How a source is cut into phrases.

    Its `floor` and `loud` levels are the 5th and 95th percentiles, in dB. A frame is speech above

        clip(floor + above_floor_db, loud - surely_silence_db, loud - surely_speech_db).
    """

    shortest_seconds: Annotated[float, Within(0.05, 0.5)]
    longest_pause_seconds: Annotated[float, Within(0, 1)]  # a longer pause ends a phrase, and is not speech
    least_range_db: float  # with less between floor and loud, the source is steady noise or hum
    above_floor_db: float
    surely_speech_db: float
    surely_silence_db: float
    weakest_peak_db: float  # a stretch that stays further under loud is a breath or a click

    @property
    def shortest(self) -> int:
        return to_frames(self.shortest_seconds)

    @property
    def longest_pause(self) -> int:
        return to_frames(self.longest_pause_seconds)

    def spans(self, level: Floats) -> list[tuple[int, int]]:
        """The [first, past-the-last) frames of each phrase, from the frames' levels."""
        sounding = level[level > _DIGITAL_SILENCE_DB]  # digital silence says nothing about the noise floor
        if len(sounding) < self.shortest:
            return []
        floor, loud = np.percentile(sounding, [5, 95])
        if loud - floor < self.least_range_db:
            return []
        limits = loud - self.surely_silence_db, loud - self.surely_speech_db
        runs = intervals.runs(level > np.clip(floor + self.above_floor_db, *limits))
        joined = intervals.union(runs[runs[:, 1] - runs[:, 0] > _CLICK_FRAMES], self.longest_pause)
        return [
            (first, last)
            for first, last in joined.astype(int)
            if last - first >= self.shortest and level[first:last].max() > loud - self.weakest_peak_db
        ]


def phrases(samples: Floats, phrasing: Phrasing | None = None) -> list[Floats]:
    """The stretches of speech as (frames, HOP) arrays, scaled together to a mean power of 1."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    if not len(frames):
        return []
    frames = frames - frames.mean()
    power = frames.var(axis=1)
    if not (spans := (phrasing or shipped(Phrasing)).spans(10 * np.log10(power + 1e-12))):
        return []
    scale = float(power[intervals.indices(np.array(spans))].mean()) ** -0.5
    return [frames[first:last] * scale for first, last in spans]


def to_frames(seconds: float) -> int:
    return round(seconds * FRAME_RATE)


class Talker:
    """Hands out a voice's speech in order of reading, and none of it twice until all has been used."""

    def __init__(
        self, voice: Voice, rng: np.random.Generator, repeat: bool, phrasing: Phrasing | None = None
    ) -> None:
        self._phrasing = phrasing or shipped(Phrasing)
        self.repeating = False  # whether the speech last handed out had been heard before
        self._phrases = self._read(voice, rng, repeat)
        self._next = next(self._phrases, None)

    @property
    def has_speech(self) -> bool:
        return self._next is not None

    def say(self, most_frames: int) -> Floats:
        """The next phrase or, if that is too long, its beginning up to a quiet point."""
        assert self._next is not None and most_frames >= self._phrasing.shortest
        phrase, self.repeating = self._next
        self._next = None
        if len(phrase) > most_frames:
            earliest = max(self._phrasing.shortest, most_frames // 2)
            power = phrase.var(axis=1)
            cut = earliest + int(power[earliest : most_frames + 1].argmin())
            # The cut falls in a short pause if there is one, and neither side may keep that silence.
            heard = np.flatnonzero(power >= min(_PAUSE_POWER, power[:cut].max()))
            before, after = heard[heard < cut], heard[heard >= cut]
            if len(after) and len(phrase) - after[0] >= self._phrasing.shortest:
                self._next = phrase[after[0] :], self.repeating
            phrase = phrase[: before[-1] + 1]
        self._next = self._next or next(self._phrases, None)
        return phrase

    def _read(self, voice: Voice, rng: np.random.Generator, repeat: bool) -> Iterator[tuple[Floats, bool]]:
        def decoded() -> Iterator[Floats]:
            for index in rng.permutation(len(voice.sources)):
                for window in windows(voice.sources[index], _WINDOW, _WINDOW):
                    yield from phrases(window, self._phrasing)

        kept, samples = [], 0
        for phrase in decoded():
            samples += phrase.size
            if samples <= _KEPT_SAMPLES:
                kept.append(phrase)
            else:
                kept.clear()
            yield phrase, False
        if not samples:
            where = f" ({voice.sources[0]})" if voice.sources else ""
            raise SailError(f"no speech in the recordings of speaker {voice.name}{where}")
        while repeat:
            for phrase in [kept[index] for index in rng.permutation(len(kept))] or decoded():
                yield phrase, True

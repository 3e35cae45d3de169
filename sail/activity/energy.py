"""Speech detection that takes its levels from the recording: sound over the noise floor, near a voice."""

from dataclasses import dataclass

import numpy as np

from sail import intervals
from sail.arrays import Bools, Floats, Ints
from sail.errors import SailError
from sail.features.frames import FRAME_RATE, Features
from sail.features.smoothing import lower_envelope, moving_average, moving_count
from sail.parts import Evidence

_DECIBELS = 10 / np.log(10)  # in one unit of log energy
_FLOOR_STEP = 15  # frames that the floor is averaged over: longer than the closure of a stop
_FLOOR_STEPS = 100  # 15 s, in which even hurried speech falls close to the floor
_LEAST_RISE_DB = 4.0  # steady noise stays under this
_LEAST_VOICED_RISE_DB = 2.5  # enough where voicing is there to confirm it
_VOICE_RISE = 0.2  # of the way from the floor to loud speech: clean recordings have audible breaths
_EDGE_RISE = 0.12  # the same for sound next to a voice
_VOICED = 0.085
_VOICED_SHARE = 0.3  # of the recording's clear vowels, if that is more
_PITCH_STEP = 0.07  # in ln Hz, from one frame to the next
_VOICED_FRAMES = 6
_VOICE_BRIDGE = 200  # frames; speech lies between voiced stretches that are this close,
_VOICE_REACH = 35  # or this close to one
_DENSITY = 0.1  # and at least this much of the sound
_DENSITY_REACH = 150  # within this many frames of it is voiced
_SHORTEST = 10  # frames
_MARGIN = 5  # frames: words begin and end under the threshold


@dataclass(frozen=True)
class SpeechDetector:
    """Works on any front end. It is better with the `level` and `voicing` tracks, if that gives them."""

    longest_pause: float = 0.6  # seconds; a longer one is not speech

    def __post_init__(self) -> None:
        if not 0 <= self.longest_pause <= 10:
            raise SailError(f"system.longest_pause is {self.longest_pause}; it must be from 0 to 10 seconds")

    def __call__(self, evidence: Evidence) -> Ints:
        """The [first, past-the-last) frames of each stretch of speech: the user's, if they gave any."""
        features = evidence.features
        if evidence.speech is not None:
            return intervals.runs(features.within(evidence.speech))
        spans = intervals.union(intervals.runs(sounding(features)), self.longest_pause * FRAME_RATE)
        spans = spans[spans[:, 1] - spans[:, 0] >= _SHORTEST]
        # A frame is longer than its hop, so its middle comes about a hop after the time that it stands for.
        padded = np.clip(spans + np.array([1 - _MARGIN, 1 + _MARGIN]), 0, len(features))
        return intervals.union(padded).astype(np.int64)


def sounding(features: Features) -> Bools:
    """The frames in which a voice is heard, without the pauses between words."""
    rise = rise_db(features)
    has_voicing = "voicing" in features.tracks
    loud = rise > (_LEAST_VOICED_RISE_DB if has_voicing else _LEAST_RISE_DB)
    if not loud.any():
        return loud
    top = np.percentile(rise[loud], 95)
    clear = loud & (rise > _VOICE_RISE * top)
    if not has_voicing:
        return clear
    loud &= rise > _EDGE_RISE * top
    voicing, pitch = features.tracks["voicing"], features.tracks["pitch"]
    clear &= voicing > max(_VOICED, _VOICED_SHARE * np.percentile(voicing[loud], 90))
    clear[1:] &= np.abs(np.diff(pitch)) < _PITCH_STEP
    stretches = intervals.runs(clear)
    stretches = stretches[stretches[:, 1] - stretches[:, 0] >= _VOICED_FRAMES]
    near = intervals.union(intervals.union(stretches, _VOICE_BRIDGE) + np.array([-1, 1]) * _VOICE_REACH)
    voiced = _mask(stretches, len(loud))
    dense = moving_count(voiced, _DENSITY_REACH) > _DENSITY * moving_count(loud, _DENSITY_REACH)
    return loud & dense & _mask(np.clip(near, 0, len(loud)).astype(np.int64), len(loud))


def _mask(spans: Ints, length: int) -> Bools:
    mask = np.zeros(length, bool)
    mask[intervals.indices(spans)] = True
    return mask


def rise_db(features: Features) -> Floats:
    """How far each frame is above the noise floor of its time; 0 in digital silence, which sets no floor."""
    audible = features.audible
    level = features.tracks.get("level", features.log_energy)[audible]
    rise = np.zeros(len(features), np.float32)
    if len(level):
        steps = moving_average(level, _FLOOR_STEP)[_FLOOR_STEP // 2 :: _FLOOR_STEP]
        floor = lower_envelope(steps, _FLOOR_STEPS) if len(steps) else level
        above = level - floor[np.minimum(np.arange(len(level)) // _FLOOR_STEP, len(floor) - 1)]
        rise[audible] = _DECIBELS * moving_average(above, 5)
    return rise

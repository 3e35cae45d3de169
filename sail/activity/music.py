"""Telling music from speech. A voice glides in pitch and changes with each syllable, but notes are held.

The log odds of music are intercept + Σ weight · cue. Each cue is made of means over the loud frames within
`window_frames`. With Δ(x, n) for the mean change of x over n frames (squared distance for cepstra, absolute
difference for the level), and lag = `lag_frames`, the cues are:

    coarse_persistence  ln(Δ(c, lag) / Δ(c, 2)), for the first `coarse_ceps` cepstra c
    fine_persistence    the same for the other cepstra
    level_change        ln Δ(level, lag)
    voicing             ln of the mean voicing
    held_pitch          the share of frames, weighted by voicing², whose pitch is the same after the lag
    gliding_pitch       the share whose pitch has moved, but by less than `max_glide`
"""

import numpy as np

from sail.arrays import Bools, Floats
from sail.features.smoothing import best_path, moving_average
from sail.features.voice import VoiceFeatures
from sail.settings import Count, NonNegative, Positive, configured

_STEP = 2  # the cues are means over many frames, so every second frame is enough


@configured
class MusicDetector:
    """A logistic regression on the cues of each second, smoothed by Viterbi decoding."""

    window_frames: Count
    lag_frames: Count
    coarse_ceps: Count
    max_glide: Positive
    weights: dict[str, float]
    intercept: float
    max_log_odds: Positive
    change_penalty: NonNegative

    def __call__(self, features: VoiceFeatures, loud: Bools) -> Bools:
        """The frames of music alone. Speech over music is speech."""
        cues = self.cues(features, loud)
        log_odds = self.intercept + sum(weight * cues[name] for name, weight in self.weights.items())
        scores = np.zeros((len(loud[::_STEP]) + 1, 2), np.float32)
        scores[:-1, 1] = np.clip(log_odds, -self.max_log_odds, self.max_log_odds) * loud[::_STEP] * _STEP
        scores[-1, 1] = -self.change_penalty  # so that a short recording needs evidence too
        path = best_path(scores, np.full(len(scores), self.change_penalty))
        return np.repeat(path == 1, _STEP)[: len(loud)]

    def cues(self, features: VoiceFeatures, loud: Bools) -> dict[str, Floats]:
        """Each cue's value at every second frame."""
        weights = loud[::_STEP].astype(np.float32) + 1e-3
        width, lag = max(1, self.window_frames // _STEP), max(1, self.lag_frames // _STEP)
        totals = moving_average(weights, width)

        def mean(values: Floats) -> Floats:
            return np.asarray(moving_average(values * weights, width).clip(0) / totals + 1e-3)

        def change(values: Floats, steps: int) -> Floats:
            differences = values[::_STEP] - np.roll(values[::_STEP], steps, axis=0)
            return np.abs(differences) if values.ndim == 1 else np.vecdot(differences, differences)

        coarse, fine = np.split(features.frames, [self.coarse_ceps], axis=1)
        voicing, pitch_step = features.voicing[::_STEP].clip(0), change(features.pitch, lag)
        return {
            "coarse_persistence": np.log(mean(change(coarse, lag)) / mean(change(coarse, 1))),
            "fine_persistence": np.log(mean(change(fine, lag)) / mean(change(fine, 1))),
            "level_change": np.log(mean(change(features.level, lag))),
            "voicing": np.log(mean(voicing)),
            "held_pitch": mean(voicing**2 * (pitch_step == 0)) / mean(voicing**2),
            "gliding_pitch": mean(voicing**2 * (pitch_step > 0) * (pitch_step < self.max_glide))
            / mean(voicing**2),
        }

"""Speech detection without a network. Speech is sound that is above the noise floor and near a vowel.

All levels are taken from the recording itself, so its gain does not matter.
"""

from typing import Annotated

import numpy as np

from sail import intervals
from sail.activity.evidence import Activity
from sail.activity.music import MusicDetector
from sail.activity.posteriors import Posteriors
from sail.arrays import Bools, Floats
from sail.features.frames import FRAME_RATE, Features
from sail.features.smoothing import lower_envelope, moving_average, moving_count
from sail.features.voice import DECIBELS, VoiceFeatures, levels
from sail.intervals import Intervals
from sail.settings import Count, NonNegative, Share, Whole, Within, configured


@configured
class NoiseFloor:
    """Minimum statistics: the floor is the lowest short-time mean level within a long window."""

    step_frames: Count
    window_steps: Count
    smoothing_frames: Count

    def snr_db(self, features: Features) -> Floats:
        """How far each frame is above the noise floor around it. Digital silence is skipped, and gets 0."""
        audible, step = features.audible, self.step_frames
        level = levels(features)[audible]
        snr = np.zeros(len(features), np.float32)
        if len(level):
            steps = moving_average(level, step)[step // 2 :: step]
            floor = lower_envelope(steps, self.window_steps) if len(steps) else level
            above = level - floor[np.minimum(np.arange(len(level)) // step, len(floor) - 1)]
            snr[audible] = DECIBELS * moving_average(above, self.smoothing_frames)
        return snr


@configured
class VoiceDetector:
    """Finds the frames in which a voice is heard. It uses voicing and pitch, if the front end gives them."""

    floor: NoiseFloor
    music: MusicDetector
    min_snr_db: NonNegative
    min_voiced_snr_db: NonNegative
    peak_quantile: Share
    vowel_level: Share
    edge_level: Share
    min_voicing: Share
    voicing_quantile: Share
    voicing_share: Share
    max_pitch_step: NonNegative
    min_vowel_frames: Count
    vowel_gap_frames: Whole
    vowel_reach_frames: Whole
    min_vowel_density: Share
    density_reach_frames: Whole

    def __call__(self, features: Features) -> tuple[Bools, Bools]:
        """The frames that sound like a voice, and the frames of music alone, which may sound like one too."""
        snr = self.floor.snr_db(features)
        loud = snr > (self.min_voiced_snr_db if isinstance(features, VoiceFeatures) else self.min_snr_db)
        music = np.zeros_like(loud)
        if not loud.any():
            return loud, music
        peak = np.percentile(snr[loud], 100 * self.peak_quantile)
        clear = loud & (snr > self.vowel_level * peak)
        if not isinstance(features, VoiceFeatures):
            return clear, music
        music = self.music(features, loud)
        loud &= snr > self.edge_level * peak
        return loud & self._near_vowels(features, loud, clear), music

    def _near_vowels(self, features: VoiceFeatures, loud: Bools, clear: Bools) -> Bools:
        """The frames near vowels, where vowels are frequent. A vowel is clear, voiced and steady in pitch."""
        typical = np.percentile(features.voicing[loud], 100 * self.voicing_quantile)
        voiced = clear & (features.voicing > np.maximum(self.min_voicing, self.voicing_share * typical))
        voiced[1:] &= np.abs(np.diff(features.pitch)) < self.max_pitch_step
        vowels = intervals.runs(voiced)
        vowels = vowels[vowels[:, 1] - vowels[:, 0] >= self.min_vowel_frames]
        near = intervals.union(vowels, self.vowel_gap_frames) + np.array([-1, 1]) * self.vowel_reach_frames
        in_vowels, reach = intervals.mask(vowels, len(loud)), self.density_reach_frames
        dense = moving_count(in_vowels, reach) > self.min_vowel_density * moving_count(loud, reach)
        return dense & intervals.mask(near, len(loud))


@configured
class SpeechDetector:
    """Speech is the sound of a voice, with the short pauses in it. It marks no overlap."""

    longest_pause: Annotated[float, Within(0, 10)]
    min_frames: Whole
    margin_frames: Whole
    voice: VoiceDetector

    def __call__(self, features: Features, posteriors: Posteriors, speech: Intervals | None) -> Activity:
        sounding, music = self.voice(features)
        if speech is not None:
            return Activity(features.within(speech).astype(np.int8), sounding, np.zeros_like(music))
        sounding &= ~music
        spans = intervals.union(intervals.runs(sounding), self.longest_pause * FRAME_RATE)
        spans = spans[spans[:, 1] - spans[:, 0] >= self.min_frames]
        # A frame is longer than its hop, so its middle comes about a hop after the time that it stands for.
        padded = spans + 1 + np.array([-1, 1]) * self.margin_frames
        return Activity(intervals.mask(padded, len(features)).astype(np.int8), sounding, music)

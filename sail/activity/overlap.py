"""Speech and overlap detection from the segmentation network's posteriors."""

import numpy as np

from sail.activity.energy import VoiceDetector
from sail.activity.evidence import Activity
from sail.activity.posteriors import Posteriors
from sail.arrays import Floats, Ints
from sail.features.frames import FRAME_RATE, Features
from sail.features.smoothing import moving_average
from sail.intervals import Intervals
from sail.settings import Share, configured


@configured
class SpeakerCounter:
    speech_threshold: Share  # somebody talks where the probability of that is above this
    overlap_threshold: Share  # the same for two people

    def __call__(self, probabilities: Floats) -> Ints:
        """The number of active speakers in each frame, from the probabilities of 0, 1 and 2."""
        nobody, _, two = probabilities.T
        is_speech, is_overlap = nobody < 1 - self.speech_threshold, two > self.overlap_threshold
        return np.asarray(is_speech * (1 + is_overlap), np.int8)


@configured
class NetworkActivity:
    """The network's number of active speakers, but 0 in digital silence, music and outside given speech."""

    counter: SpeakerCounter
    voice: VoiceDetector
    sure_speech: Share

    needs = ("network",)

    def __call__(self, features: Features, posteriors: Posteriors, speech: Intervals | None) -> Activity:
        probabilities = posteriors.count_probabilities(len(features))
        sounding, music = self.voice(features)
        music &= (moving_average(1 - probabilities[:, 0], FRAME_RATE) < self.sure_speech) & (speech is None)
        allowed = Activity.wherever_audible(features, speech).sounding & ~music
        return Activity(self.counter(probabilities) * allowed, sounding, music)

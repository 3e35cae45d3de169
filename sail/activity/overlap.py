"""Speech and overlap detection from the segmentation network's posteriors."""

import numpy as np

from sail.activity.energy import VoiceDetector
from sail.activity.evidence import Activity
from sail.activity.posteriors import Posteriors
from sail.arrays import Ints
from sail.features.frames import Features
from sail.intervals import Intervals
from sail.settings import Share, configured


@configured
class SpeakerCounter:
    speech_threshold: Share  # somebody talks where the probability of that is above this
    overlap_threshold: Share  # the same for two people

    def __call__(self, features: Features, posteriors: Posteriors, speech: Intervals | None) -> Ints:
        """The number of active speakers in each frame: 0, 1 or 2."""
        nobody, _, two = posteriors.count_probabilities(len(features)).T
        allowed = Activity.wherever_audible(features, speech).counts
        counts = allowed * (nobody < 1 - self.speech_threshold) * (1 + (two > self.overlap_threshold))
        return np.asarray(counts, np.int8)


@configured
class NetworkActivity:
    counter: SpeakerCounter
    voice: VoiceDetector

    needs = ("network",)

    def __call__(self, features: Features, posteriors: Posteriors, speech: Intervals | None) -> Activity:
        return Activity(self.counter(features, posteriors, speech), self.voice(features))

"""What is known of a recording before it is segmented."""

from dataclasses import dataclass

import numpy as np

from sail.activity.posteriors import Posteriors
from sail.arrays import Bools, Ints
from sail.features.frames import Features
from sail.intervals import Intervals
from sail.io.audio import Audio


@dataclass(frozen=True)
class Activity:
    """Three values for each frame."""

    counts: Ints  # the number of active speakers; a short pause counts as speech
    sounding: Bools  # whether a voice is heard; false in the pauses between words
    music: Bools  # whether there is music alone

    @classmethod
    def wherever_audible(cls, features: Features, speech: Intervals | None) -> "Activity":
        """All frames that could be speech: not digital silence, and inside the given regions."""
        allowed = features.audible if speech is None else features.audible & features.within(speech)
        return cls(allowed.astype(np.int8), allowed, np.zeros_like(allowed))


@dataclass(frozen=True)
class Evidence:
    """What the segmenter and every later part may read."""

    audio: Audio  # decoded only if a part reads it
    features: Features
    posteriors: Posteriors  # empty in a cascade without a network
    activity: Activity
    speech: Intervals | None  # speech regions that the user gave

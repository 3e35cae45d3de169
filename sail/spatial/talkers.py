"""Telling the positions of people from those of fans, keyboards and music."""

import numpy as np

from sail.arrays import Bools, Floats
from sail.features.smoothing import moving_count
from sail.settings import NonNegative, Share, configured
from sail.spatial.onsets import STEP_RATE


@configured
class TalkerTest:
    min_speech_share: Share  # of a position's mass that falls in the speech that one channel shows
    min_centring: Share
    centre_reach_seconds: NonNegative
    min_alone_share: Share
    apart_similarity: Share  # the channels tell something if two people's positions are less alike than this

    def __call__(self, masses: Floats, speech: Bools, centring: Floats) -> Bools:
        """Which positions are people, from their (steps, positions) masses while they are heard.

        A person has most of their mass inside speech. `centring` is near 1 for a position whose sound is the
        same in all channels, as a voice is in a studio's mix. If such positions dominate, any other may be
        stereo music, so it must also be heard in speech while they are silent.
        """
        inside, outside = masses[speech].sum(axis=0), masses[~speech].sum(axis=0)
        people = inside > self.min_speech_share * (inside + outside)
        centred = centring > self.min_centring
        if inside[centred].sum() > inside[people & ~centred].max(initial=0):
            is_heard = np.asarray(masses[:, centred].any(axis=1))
            near = moving_count(is_heard, round(self.centre_reach_seconds * STEP_RATE))
            alone = masses[speech & (near == 0)].sum(axis=0) > self.min_alone_share * (inside + outside)
            guests = people & alone & ~centred
            people = guests | (centred & guests.any())
        return np.asarray(people)

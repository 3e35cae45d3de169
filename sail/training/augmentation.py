"""Random training windows, changed so that the network cannot learn the corpus's few voices by heart.

There is no change of level or of equalisation: the network normalises each frequency band, which undoes both.
"""

from typing import Annotated

import numpy as np

from sail import intervals
from sail.io.audio import SAMPLE_RATE
from sail.settings import Share, Within, configured
from sail.training.windows import SAMPLES, STEP_TIMES, Corpus, Decoded, Window

_FADE = SAMPLE_RATE // 100  # samples: a cut must not click


@configured
class Augmentation:
    """conf/adapt/segmentation.yaml explains the settings."""

    speed_share: Share
    speed_change: Annotated[float, Within(0, 0.5)]
    overlap_share: Share
    overlap_min_seconds: Annotated[float, Within(0.1, 10)]
    overlap_max_seconds: Annotated[float, Within(0.1, 10)]
    overlap_gain_db: Annotated[float, Within(0, 40)]
    noise_share: Share
    noise_min_snr_db: Annotated[float, Within(-20, 100)]
    noise_max_snr_db: Annotated[float, Within(-20, 100)]

    def draw(self, corpus: Corpus, rng: np.random.Generator) -> Window:
        speed = 1.0
        if rng.random() < self.speed_share:
            # In whole percent, which gives lengths whose Fourier transform is fast.
            speed = round(1 + self.speed_change * rng.uniform(-1, 1), 2)
        recording, start = corpus.place(rng.random(), speed)
        window = recording.window(start, speed)
        if rng.random() < self.overlap_share:
            window = self._with_overlap(window, recording, rng)
        if rng.random() < self.noise_share:
            window = self._with_noise(window, rng)
        return window

    def _with_overlap(self, window: Window, recording: Decoded, rng: np.random.Generator) -> Window:
        """Add a little speech of somebody else from the same recording, and so from the same room."""
        absent = [
            who
            for who in np.flatnonzero(~window.talking.any(axis=0)).tolist()
            if len(self._usable(recording, who))
        ]
        if not absent:
            return window
        who = rng.choice(absent)
        start, end = rng.choice(self._usable(recording, who))
        seconds = min(end - start, _between(self.overlap_min_seconds, self.overlap_max_seconds, rng))
        added = recording.samples(rng.uniform(start, max(start, end - seconds)), int(seconds * SAMPLE_RATE))
        ramp = np.arange(len(added), dtype=np.float32) / _FADE
        added *= np.minimum(1, np.minimum(ramp, ramp[::-1]))
        added *= 10 ** (self.overlap_gain_db * rng.uniform(-1, 1) / 20)
        first = rng.integers(SAMPLES - len(added) + 1)
        samples, talking = window.samples.copy(), window.talking.copy()
        samples[first : first + len(added)] += added
        talking[:, who] = intervals.contains(
            np.array([[first, first + len(added)]]) / SAMPLE_RATE, STEP_TIMES
        )
        return Window(samples, talking, window.scored)

    def _usable(self, recording: Decoded, who: int) -> intervals.Intervals:
        alone = recording.alone[who]
        return alone[alone[:, 1] - alone[:, 0] >= self.overlap_min_seconds]

    def _with_noise(self, window: Window, rng: np.random.Generator) -> Window:
        from sail.simulation.noise import colouring, plus_noise  # every recipe imports this module

        snr_db = _between(self.noise_min_snr_db, self.noise_max_snr_db, rng)
        power = float(window.samples.var()) / 10 ** (snr_db / 10)
        (noisy,) = plus_noise([window.samples], power, colouring(rng.uniform(0, 2)), rng)  # white to brown
        return window._replace(samples=noisy)


def _between(one: float, other: float, rng: np.random.Generator) -> float:
    return one + (other - one) * rng.random()

"""What a stream remembers: a bounded number of past windows, with the subsegments in them.

Laid end to end they are a short recording, which the cascade's embedder and clusterer can take as it is.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sail.activity.evidence import Evidence
from sail.activity.posteriors import WINDOW
from sail.arrays import Floats
from sail.segmentation.segments import Segments
from sail.settings import Count, NonNegative, Positive, configured
from sail.streaming.subsegments import Cut, Subsegment
from sail.streaming.windows import Window, end_to_end


class Excerpt(NamedTuple):
    window: Window
    subsegments: list[Subsegment]


@configured
class Forgetting:
    """Chooses the excerpt to forget.

    With S seconds kept of each speaker, the memory is worth Σ ln(1 + S / `prior_seconds`). The excerpt that
    adds least to that goes first. So those who talk most are forgotten most, and somebody who has long been
    silent is not forgotten at all.
    """

    windows: Count
    recent_windows: Count
    prior_seconds: Positive
    recency: NonNegative

    def __call__(self, seconds: Floats) -> int:
        """The excerpt to drop, from the (excerpts, speakers) seconds of speech, oldest first."""
        totals = self.prior_seconds + seconds.sum(axis=0)
        losses = -np.log1p(-seconds / totals).sum(axis=1)
        losses *= 1 + self.recency * np.linspace(0, 1, len(losses))
        return int(losses[: max(1, len(losses) - self.recent_windows)].argmin())


class Memory:
    def __init__(self, forgetting: Forgetting) -> None:
        self._forgetting = forgetting
        self._past: list[Excerpt] = []
        self._present: Excerpt | None = None  # the latest window, with the finished subsegments in it
        self.growing: list[Subsegment] = []
        self.last_frame = -1  # of the last finished subsegment

    @property
    def excerpts(self) -> list[Excerpt]:
        """Those with speech, in order of time."""
        if self._present and (latest := self._present.subsegments + self.growing):
            return [*self._past, Excerpt(self._present.window, latest)]
        return self._past

    @property
    def subsegments(self) -> list[Subsegment]:
        return [each for excerpt in self.excerpts for each in excerpt.subsegments]

    def add(self, window: Window, cut: Cut) -> None:
        """Subsegments stay with the latest window while it holds them, so that it says who is who in them."""
        held = []
        if present := self._present:
            held = [each for each in present.subsegments if each.frames[0] >= window.start]
            for each in present.subsegments[: len(present.subsegments) - len(held)]:
                if not self._past or each.frames[-1] >= self._past[-1].window.end:
                    self._past.append(Excerpt(present.window, []))
                self._past[-1].subsegments.append(each)
        self._present, self.growing = Excerpt(window, held + cut.finished), cut.growing
        if cut.finished:
            self.last_frame = int(cut.finished[-1].frames[-1])

    @property
    def is_overfull(self) -> bool:
        return len(self._past) > self._forgetting.windows

    def forget(self, seconds: Floats) -> None:
        """Drop one excerpt, given the seconds that each speaker has in each of `subsegments`."""
        edges = np.cumsum([0, *(len(excerpt.subsegments) for excerpt in self._past)])
        del self._past[self._forgetting(np.add.reduceat(seconds[: edges[-1]], edges[:-1]))]


def as_recording(excerpts: Sequence[Excerpt]) -> tuple[Evidence, Segments]:
    members = [
        each.frames - window.start + number * WINDOW
        for number, (window, subsegments) in enumerate(excerpts)
        for each in subsegments
    ]
    return end_to_end([excerpt.window for excerpt in excerpts]), Segments.of_frames(members)

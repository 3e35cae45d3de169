"""One Gaussian a cluster, scored for the BIC stop (SAIL, eq. 3 and 4)."""

import numpy as np

from sail import gaussian
from sail.activity.evidence import Evidence
from sail.arrays import Floats, Ints
from sail.clustering.bounded import BoundedAgglomeration
from sail.clustering.hierarchy import MergeTree
from sail.segmentation.segments import Segments
from sail.settings import configured


@configured
class BicClusterer:
    agglomeration: BoundedAgglomeration

    def __call__(self, evidence: Evidence, segments: Segments) -> MergeTree:
        def make(chosen: Ints) -> SingleGaussians:
            return SingleGaussians(*segments.frames_of(evidence.features, chosen))

        return self.agglomeration(make, len(segments), evidence.features.duration)


class SingleGaussians:
    """A merge's score is the λ at which its ΔBIC is 0, so ΔBIC > 0 exactly where the score is above λ."""

    def __init__(self, frames: Floats, spans: Ints) -> None:
        self._stats = gaussian.statistics(frames, spans)
        self._spreads = gaussian.spreads(self._stats)
        d = frames.shape[1]
        self._penalty = float((d + d * (d + 1) / 2) / 2 * np.log(len(frames)))  # eq. 4, without λ

    def __len__(self) -> int:
        return len(self._stats)

    def distances(self, cluster: int, others: Ints) -> Floats:
        return gaussian.log_glr(
            self._stats[cluster], self._spreads[cluster], self._stats, self._spreads, others
        )

    def merge(self, kept: int, absorbed: int, distance: float) -> float:
        self._stats[kept] += self._stats[absorbed]
        self._spreads[kept] = gaussian.spreads(self._stats[kept : kept + 1])[0]
        return distance / self._penalty

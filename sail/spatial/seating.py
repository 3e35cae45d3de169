"""The part that lets positions into a cascade's segments, hierarchy and turns."""

from dataclasses import dataclass

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Ints
from sail.clustering.held_out import HeldOutClusterer
from sail.clustering.hierarchy import Hierarchy, Partitions
from sail.clustering.stopping import StopAtFirstAbove
from sail.embedding.embeddings import Embeddings
from sail.parts import Clusterer
from sail.segmentation.segments import Segments
from sail.settings import configured
from sail.spatial.clustering import JointClusterer
from sail.spatial.positions import Positions
from sail.spatial.refining import PositionRefiner
from sail.spatial.segmenting import Located, PositionSegmenter
from sail.turns import Turn


@configured
class Seating:
    segmenter: PositionSegmenter
    clusterer: JointClusterer
    refiner: PositionRefiner

    needs = ("locator",)

    def __call__(self, positions: Positions) -> "Seats | None":
        """None if the subsegments are not from two positions, which leaves the recording to one channel."""
        located = self.segmenter(positions)
        return Seats(self, positions, located) if len(set(located.places.tolist())) > 1 else None


@dataclass(frozen=True)
class Seats:
    """One recording's positions, ready for the later steps."""

    seating: Seating
    positions: Positions
    located: Located

    def hierarchy(self, clusterer: Clusterer, evidence: Evidence, segments: Segments) -> Hierarchy:
        """Its scores are on the scale of the one-channel `clusterer`, for the same stopping rule."""
        if not (isinstance(clusterer, HeldOutClusterer) and isinstance(segments, Embeddings)):
            return clusterer(evidence, segments)  # a user's clusterer has no model of a pair to join
        model, joint, voices = clusterer.pairs, self.seating.clusterer, clusterer(evidence, segments)
        count = StopAtFirstAbove(float(model.score(joint.split_odds)))(voices.scores)
        distinct, in_distinct = segments.without_duplicates()
        scorer, firsts = clusterer.scorer(evidence, distinct), np.unique(in_distinct, return_index=True)[1]
        found = joint(
            self.positions,
            self.located.among(distinct).places,
            distinct,
            voices.labels(count)[firsts],
            lambda labels: model.log_odds(scorer(labels)),
        )
        return Partitions(found.levels[:, in_distinct], model.score(found.scores))

    def turns(self, evidence: Evidence, segments: Segments, labels: Ints, turns: list[Turn]) -> list[Turn]:
        """From the one-channel refiner's turns."""
        return self.seating.refiner(evidence, self.positions, self.located.among(segments), labels, turns)

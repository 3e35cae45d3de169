"""The part that lets positions into a cascade's segments, hierarchy and turns."""

from typing import NamedTuple

from sail.settings import configured
from sail.spatial.clustering import JointClusterer
from sail.spatial.positions import Positions
from sail.spatial.refining import PositionRefiner
from sail.spatial.segmenting import PositionSegmenter


@configured
class Seating:
    segmenter: PositionSegmenter
    clusterer: JointClusterer
    refiner: PositionRefiner

    needs = ("locator",)


class Seats(NamedTuple):
    """A recording whose channels tell where its speech comes from, and the parts that use that."""

    parts: Seating
    positions: Positions

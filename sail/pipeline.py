"""The one pipeline that every system runs. Recipes call its steps one by one, and store each result."""

import logging
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from sail import intervals
from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import Ladder, Partitions
from sail.errors import SailError
from sail.features.frames import FRAME_RATE
from sail.intervals import Intervals
from sail.io.audio import Audio, KeptAudio
from sail.parts import Clusterer, Evidence, FrontEnd, Network, Refiner, Segmenter, Segments, StoppingRule
from sail.turns import Turn, cropped, fitted_to_speech

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SpeakerBounds:
    minimum: int = 1
    maximum: int | None = None

    @classmethod
    def of(cls, exact: int | None, minimum: int | None, maximum: int | None) -> "SpeakerBounds":
        for count in (exact, minimum, maximum):
            if count is not None and (not isinstance(count, Integral) or count is True or count < 1):
                raise SailError(f"a number of speakers must be a whole number of at least 1, not {count!r}")
        if exact and (minimum or maximum):
            raise SailError("give either the number of speakers or bounds on it, not both")
        if minimum and maximum and minimum > maximum:
            raise SailError(f"the minimum number of speakers, {minimum}, is above the maximum, {maximum}")
        return cls(exact or minimum or 1, exact or maximum)

    def pick(self, stop: StoppingRule, scores: Floats) -> int:
        """The stopping rule's number of speakers, brought within the bounds as far as the ladder reaches."""
        return min(max(stop(scores), self.minimum), self.maximum or len(scores) + 1, len(scores) + 1)


@dataclass(frozen=True)
class KeepSegments:
    """The refiner that changes nothing: each segment becomes its cluster's turn."""

    def __call__(self, evidence: Evidence, segments: Segments, labels: Ints) -> list[Turn]:
        times, speakers = (segments.spans / FRAME_RATE).tolist(), labels[segments.owners].tolist()
        return [Turn(start, end, str(speaker)) for (start, end), speaker in zip(times, speakers, strict=True)]


@dataclass(frozen=True)
class System:
    features: FrontEnd
    segmenter: Segmenter
    clusterer: Clusterer
    stop: StoppingRule
    refiner: Refiner
    network: Network | None = None

    def __call__(self, audio: Audio, bounds: SpeakerBounds, speech: Intervals | None = None) -> list[Turn]:
        evidence = self.observe(audio, speech)
        if speech is not None and len(speech) and speech[-1, 0] > evidence.features.duration:
            log.warning(f"{audio}: speech is given at {speech[-1, 0]:g} s, past its end; are those seconds?")
        segments = self.segmenter(evidence)
        ladder = self.cluster(evidence, segments)
        turns = self.refine(evidence, segments, ladder, self.pick(ladder, bounds))
        warn_if_too_few(turns, bounds, str(audio))
        return turns

    def observe(self, audio: Audio, speech: Intervals | None = None) -> Evidence:
        if self.network is None:
            return Evidence(audio, self.features.extract(audio), None, speech)
        audio = KeptAudio(audio)
        return Evidence(audio, self.features.extract(audio), self.network(audio), speech)

    def cluster(self, evidence: Evidence, segments: Segments) -> Ladder:
        if len(segments) < 2:
            return Partitions(np.zeros((1, len(segments)), np.int64), np.empty(0))
        return self.clusterer(evidence, segments)

    def pick(self, ladder: Ladder, bounds: SpeakerBounds) -> int:
        return bounds.pick(self.stop, ladder.scores)

    def refine(self, evidence: Evidence, segments: Segments, ladder: Ladder, count: int) -> list[Turn]:
        """The finished turns of one partition: inside the audio, to the millisecond, and named in order."""
        turns = self.refiner(evidence, segments, ladder.labels(count)) if len(segments) else []
        whole = intervals.union([(0, np.floor(evidence.features.duration * 1000) / 1000)])
        if evidence.speech is not None:
            turns = fitted_to_speech(turns, intervals.intersect(evidence.speech, whole))
        turns = cropped((Turn(round(start, 3), round(end, 3), who) for start, end, who in turns), whole)
        order = {who: number for number, who in enumerate(dict.fromkeys(t.speaker for t in turns), 1)}
        return [Turn(start, end, f"speaker{order[who]}") for start, end, who in turns]


def warn_if_too_few(turns: list[Turn], bounds: SpeakerBounds, name: str) -> None:
    found = len({turn.speaker for turn in turns})
    if found < bounds.minimum > 1:
        log.warning(
            f"{name}: {bounds.minimum} speakers were asked for, but its speech only splits into {found}"
        )

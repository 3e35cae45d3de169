"""The cascade: the system that the files of conf/system/ build.

    audio -> features -> activity -> segments -> embeddings -> hierarchy -> cut -> turns

Where a recording's channels tell where its speech comes from, those positions take part in the segments, the
hierarchy and the turns. `STEPS` declares it once. `Analysis` evaluates that in memory, and recipes evaluate
it through their cache.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sail import intervals, parts
from sail.activity.evidence import Activity, Evidence
from sail.activity.posteriors import Posteriors
from sail.arrays import Floats, Ints
from sail.clustering.hierarchy import Hierarchy, Partitions
from sail.errors import SailError
from sail.features.frames import FRAME_RATE, Features
from sail.intervals import Intervals
from sail.io.audio import Audio, KeptAudio, channel_count
from sail.resegmentation.speakers import speaker_embeddings
from sail.segmentation.segments import Segments
from sail.settings import shipped
from sail.spatial.positions import Positions
from sail.spatial.screening import Channels, ChosenChannels
from sail.system import SpeakerBounds, SystemInput
from sail.turns import Turn, by_speaker, cropped, fitted_to_speech, numbered

if TYPE_CHECKING:  # it loads numba, which a finished recipe does without
    from sail.spatial.seating import Seating, Seats

log = logging.getLogger(__name__)

_BRIEF_SECONDS = 3  # of a speaker who gets a warning; about one subsegment


class Step(NamedTuple):
    name: str
    part: str | None  # the role of the part that does the work
    inputs: tuple[str, ...]  # earlier steps, or the given values `audio`, `speech` and `count`
    run: Callable[..., Any]  # of the part (None if the cascade lacks it), and of the inputs
    stored: bool = True  # whether the value is worth keeping on disk


def _features(front_end: parts.FrontEnd, audio: Audio) -> Features:
    return front_end.extract(audio)


def _channels(screen: parts.ChannelScreen | None, audio: Audio) -> Channels:
    return screen(audio) if screen else Channels.as_one()


def _working_audio(_: None, audio: Audio, channels: Channels) -> Audio:
    return ChosenChannels.without(audio, channels.broken) if len(channels.broken) else audio


def _working_features(
    front_end: parts.FrontEnd, audio: Audio, channels: Channels, features: Features
) -> Features:
    """`features` are those of all channels, which every system with this front end shares."""
    return front_end.extract(audio) if len(channels.broken) else features


def _posteriors(network: parts.Network | None, audio: Audio) -> Posteriors:
    return network(audio) if network else Posteriors.empty()


def _activity(
    detector: parts.ActivityDetector | None,
    features: Features,
    posteriors: Posteriors,
    speech: Intervals | None,
) -> Activity:
    return detector(features, posteriors, speech) if detector else Activity.wherever_audible(features, speech)


def _evidence(
    _: None,
    audio: Audio,
    features: Features,
    posteriors: Posteriors,
    activity: Activity,
    speech: Intervals | None,
) -> Evidence:
    return Evidence(audio, features, posteriors, activity, speech)


def _positions(
    locator: parts.Locator | None, audio: Audio, channels: Channels, evidence: Evidence
) -> Positions:
    if locator is None or len(channels.distinct) < 2:
        return Positions.empty()
    return locator(replace(evidence, audio=ChosenChannels(audio, tuple(channels.distinct.tolist()))))


def _seats(seating: "Seating | None", positions: Positions) -> "Seats | None":
    return seating(positions) if seating and len(positions) else None


def _segments(segmenter: parts.Segmenter, evidence: Evidence, seats: "Seats | None") -> Segments:
    return seats.located.segments(len(evidence.features)) if seats else segmenter(evidence)


def _embeddings(embedder: parts.Embedder | None, evidence: Evidence, segments: Segments) -> Segments:
    return embedder(evidence, segments) if embedder and len(segments) else segments


def _hierarchy(
    clusterer: parts.Clusterer, evidence: Evidence, segments: Segments, seats: "Seats | None"
) -> Hierarchy:
    if len(segments) < 2:
        return Partitions(np.zeros((1, len(segments)), np.int64), np.empty(0))
    return seats.hierarchy(clusterer, evidence, segments) if seats else clusterer(evidence, segments)


def _labels(cut: parts.Cut | None, segments: Segments, hierarchy: Hierarchy, count: int) -> Ints:
    if cut and len(segments) > 1:
        return cut(segments, hierarchy, count)
    return hierarchy.labels(min(count, len(hierarchy.scores) + 1))


def _turns(
    refiner: parts.Refiner, evidence: Evidence, segments: Segments, labels: Ints, seats: "Seats | None"
) -> list[Turn]:
    """The refiner's turns: inside the audio, to the millisecond, and named in order of appearance."""
    turns = refiner(evidence, segments, labels) if len(segments) else []
    if seats and len(segments):
        turns = seats.turns(evidence, segments, labels, turns)
    whole = intervals.union([(0, np.floor(evidence.features.duration * 1000) / 1000)])
    if evidence.speech is not None:
        turns = fitted_to_speech(turns, intervals.intersect(evidence.speech, whole))
    turns = cropped((Turn(round(start, 3), round(end, 3), who) for start, end, who in turns), whole)
    return numbered(turns)


STEPS = {
    step.name: step
    for step in (
        Step("features", "features", ("audio",), _features),
        Step("channels", "screen", ("audio",), _channels),
        Step("working_audio", None, ("audio", "channels"), _working_audio, False),
        Step(
            "working_features",
            "features",
            ("working_audio", "channels", "features"),
            _working_features,
            False,
        ),
        Step("posteriors", "network", ("working_audio",), _posteriors),
        Step("activity", "activity", ("working_features", "posteriors", "speech"), _activity),
        Step(
            "evidence",
            None,
            ("working_audio", "working_features", "posteriors", "activity", "speech"),
            _evidence,
            False,
        ),
        Step("positions", "locator", ("audio", "channels", "evidence"), _positions),
        Step("seats", "seating", ("positions",), _seats, False),
        Step("segments", "segmenter", ("evidence", "seats"), _segments),
        Step("embeddings", "embedder", ("evidence", "segments"), _embeddings),
        Step("hierarchy", "clusterer", ("evidence", "embeddings", "seats"), _hierarchy),
        Step("labels", "cut", ("embeddings", "hierarchy", "count"), _labels, False),
        Step("turns", "refiner", ("evidence", "embeddings", "labels", "seats"), _turns),
    )
}


@dataclass(frozen=True)
class Cascade:
    """A part for each role. The papers' systems lack the optional ones."""

    features: parts.FrontEnd
    segmenter: parts.Segmenter
    clusterer: parts.Clusterer
    stop: parts.StoppingRule
    refiner: parts.Refiner
    network: parts.Network | None = None
    activity: parts.ActivityDetector | None = None
    embedder: parts.Embedder | None = None
    cut: parts.Cut | None = None
    screen: parts.ChannelScreen | None = None
    locator: parts.Locator | None = None
    seating: "Seating | None" = None

    def __post_init__(self) -> None:
        for role, part in vars(self).items():
            for needed in getattr(part, "needs", ()):
                if getattr(self, needed) is None:
                    raise SailError(f"the {role} {type(part).__name__} needs a part `{needed}` before it")

    def __call__(self, recording: SystemInput) -> list[Turn]:
        return self.analyse(recording).cut(recording.bounds)

    def analyse(
        self,
        recording: SystemInput,
        on_step: Callable[[str], None] = lambda _: None,
        watch: Callable[[Audio], Audio] = lambda audio: audio,
    ) -> "Analysis":
        """`on_step` is told of each step that has a part, before it runs. Steps read `watch(audio)`."""
        is_read_again = self.network or (self.screen and channel_count(recording.audio) > 1)
        audio = watch(KeptAudio(recording.audio) if is_read_again else recording.audio)
        values: dict[str, Any] = {"audio": audio, "speech": recording.speech}
        for step in takewhile(lambda step: "count" not in step.inputs, STEPS.values()):
            if step.part and getattr(self, step.part):
                on_step(step.name)
            values[step.name] = self.compute(step.name, *(values[name] for name in step.inputs))
        analysis, speech = Analysis(self, str(audio), values), recording.speech
        if speech is not None and len(speech) and speech[-1, 0] > analysis.duration:
            log.warning(f"{audio}: speech is given at {speech[-1, 0]:g} s, past its end; are those seconds?")
        return analysis

    def compute(self, name: str, *inputs: Any) -> Any:
        """One step's value, from those of its inputs."""
        step = STEPS[name]
        return step.run(step.part and getattr(self, step.part), *inputs)


@dataclass(frozen=True)
class Analysis:
    """One recording up to its hierarchy, in memory. Any number of speakers can be cut from it."""

    cascade: Cascade
    name: str
    values: dict[str, Any]  # of each step that needs no `count`

    def without_audio(self) -> "Analysis":
        """A copy that can be kept for long. None of our own parts reads the audio after the hierarchy."""
        audio = _ReleasedAudio(self.name)
        evidence = replace(self.values["evidence"], audio=audio)
        released = {"audio": audio, "working_audio": audio, "evidence": evidence}
        return replace(self, values={**self.values, **released})

    @property
    def duration(self) -> float:
        return float(self.values["features"].duration)

    @property
    def log_odds(self) -> Floats:
        """For each merge, the log odds that it joins two people. Empty if the clusterer has no pair model."""
        pairs = getattr(self.cascade.clusterer, "pairs", None)
        return np.asarray(pairs.log_odds(self.values["hierarchy"].scores) if pairs else [], np.float64)

    def cut(self, bounds: SpeakerBounds) -> list[Turn]:
        stop, scores = self.cascade.stop, self.values["hierarchy"].scores
        turns: list[Turn] = self._value("turns", {**self.values, "count": bounds.pick(stop, scores)})
        warn_if_too_few(turns, bounds, self.name, stop(scores) if len(self.log_odds) else None)
        return turns

    def confidences(self, turns: Sequence[Turn]) -> list[float]:
        """For each turn, the probability that it has the right speaker."""
        from sail.resegmentation.confidence import TurnConfidence  # late: a finished recipe loads no numba

        return shipped(TurnConfidence)(self.values["working_features"], turns, self.log_odds)

    def speaker_embeddings(self, turns: Sequence[Turn]) -> dict[str, Floats]:
        return speaker_embeddings(self.values["working_features"], self.values["embeddings"], turns)

    def _value(self, name: str, known: dict[str, Any]) -> Any:
        if name not in known:
            known[name] = self.cascade.compute(
                name, *(self._value(each, known) for each in STEPS[name].inputs)
            )
        return known[name]


@dataclass(frozen=True)
class _ReleasedAudio:
    name: str

    def blocks(self) -> Iterator[Floats]:
        raise SailError(f"{self.name}: this system's refiner reads the audio, which a result does not keep")


@dataclass(frozen=True)
class KeepSegments:
    """The refiner that changes nothing: each segment becomes its cluster's turn."""

    def __call__(self, evidence: Evidence, segments: Segments, labels: Ints) -> list[Turn]:
        times, speakers = (segments.spans / FRAME_RATE).tolist(), labels[segments.owners].tolist()
        return [Turn(start, end, str(speaker)) for (start, end), speaker in zip(times, speakers, strict=True)]


def warn_if_too_few(turns: list[Turn], bounds: SpeakerBounds, name: str, found: int | None = None) -> None:
    """Say so if the speech does not hold the speakers that were asked for, or hardly does.

    `found` is the number that a calibrated system finds when it is not told.
    """
    talk = {who: intervals.total(times) for who, times in by_speaker(turns).items()}
    asked = f"{name}: {bounds.minimum} speakers were asked for"
    if len(talk) < bounds.minimum > 1:
        log.warning(f"{asked}, but its speech only splits into {len(talk)}")
    elif len(talk) == bounds.minimum > 1 and (brief := [who for who in talk if talk[who] < _BRIEF_SECONDS]):
        log.warning(
            f"{asked}; with under {_BRIEF_SECONDS} s of speech, these are a guess: {', '.join(brief)}"
        )
    elif found is not None and found < bounds.minimum:
        log.warning(f"{asked}, but only {found} can be told apart with confidence; the others are a guess")

"""The cascade, run in steps on audio that is still arriving. Each step

1. analyses the last ten seconds (`windows`),
2. cuts the new speech into subsegments (`subsegments`) and adds them to a bounded memory (`memory`),
3. if enough is new, clusters the memory again (`reclustering`) and matches clusters to speakers (`votes`),
4. decides who talks in the frames that are nearly `latency` old (`tracking`), and labels them (`labels`).

Steps fall on fixed samples, so the result does not depend on the chunks in which the audio comes.
"""

import math
from typing import TYPE_CHECKING, Annotated, NamedTuple, cast

import numpy as np

from sail import intervals, threads
from sail.activity.network import SegmentationNetwork
from sail.activity.posteriors import BLOCK, WINDOW
from sail.arrays import Bools, Floats, Ints
from sail.clustering.held_out import HeldOutClusterer
from sail.clustering.hierarchy import MOST_SPEAKERS
from sail.features.frames import FRAME_RATE, HOP
from sail.pipeline import Cascade
from sail.resegmentation.tracking import TrackSpeakers
from sail.settings import Within, configured
from sail.streaming.labels import Labels, Naming
from sail.streaming.memory import Forgetting, Memory
from sail.streaming.reclustering import Reclusterer
from sail.streaming.subsegments import Cutter
from sail.streaming.tracking import who_talks
from sail.streaming.votes import Votes, Voting
from sail.streaming.windows import Window, WindowAnalyser
from sail.system import SpeakerBounds
from sail.turns import Turn

if TYPE_CHECKING:
    from sail.voices.naming import KnownSpeakers

LATENCIES = Within(0.5, 10)  # seconds; a window must hold all undecided frames
_RESAMPLER_FRAMES = 2  # a resampler reads 16 samples ahead, which is 16 ms at the lowest rate


@configured
class Online:
    step_share: Annotated[float, Within(0, 0.8)]
    min_step_seconds: Annotated[float, Within(0.1, 0.4)]
    max_step_seconds: Annotated[float, Within(0.4, 5)]
    cutter: Cutter
    forgetting: Forgetting
    reclusterer: Reclusterer
    voting: Voting
    naming: Naming

    def schedule(self, latency: float) -> "Schedule":
        LATENCIES.check("latency", latency)
        seconds = min(max(self.step_share * latency, self.min_step_seconds), self.max_step_seconds)
        step = round(seconds * FRAME_RATE / BLOCK) * BLOCK
        return Schedule(step, math.floor(round(latency * FRAME_RATE, 6)) - step - _RESAMPLER_FRAMES)


class Schedule(NamedTuple):
    """In frames. A step decides `step` frames, and hears `lookahead` more."""

    step: int
    lookahead: int


class OnlineDiarizer:
    """One stream of 16 kHz samples."""

    def __init__(
        self,
        settings: Online,
        latency: float,
        cascade: Cascade,
        bounds: SpeakerBounds,
        known: "KnownSpeakers | None" = None,
    ) -> None:
        self._settings, self._cascade, self._bounds = settings, cascade, bounds
        self.schedule = settings.schedule(latency)
        self._analyse = WindowAnalyser(cascade, cast(SegmentationNetwork, cascade.network))
        self._refiner = cast(TrackSpeakers, cascade.refiner)
        self._memory = Memory(settings.forgetting)
        self._votes = Votes(settings.voting, min(bounds.maximum or MOST_SPEAKERS, MOST_SPEAKERS))
        self._labels = Labels(settings.naming, known)
        self._heard = np.empty(0, np.float32)  # the latest window's samples
        self._waiting: list[Floats] = []  # those after it
        self._samples = self._stepped = 0  # received, and received up to the latest step
        self._windows: list[Window] = []  # that hold undecided frames
        self._decided = self._clustered = 0  # frames
        self._last_ends: dict[int, int] = {}  # of each speaker's output

    @staticmethod
    def can_run(cascade: Cascade) -> bool:
        return (
            isinstance(cascade.network, SegmentationNetwork)
            and isinstance(cast(object, cascade.clusterer), HeldOutClusterer)
            and isinstance(cascade.refiner, TrackSpeakers)
        )

    def push(self, samples: Floats) -> list[Turn]:
        """The turns that have become final."""
        turns, step = [], self.schedule.step * HOP
        while len(samples):
            taken, samples = np.split(samples, [self._stepped + step - self._samples])
            self._waiting.append(taken.copy())  # the caller may use its array again
            self._samples += len(taken)
            if self._samples == self._stepped + step:
                with threads.using(1):
                    self._listen()
                    turns += self._decide(self._stepped // HOP - self.schedule.lookahead)
        return turns

    def close(self) -> list[Turn]:
        """The rest of the turns."""
        with threads.using(1):
            if self._waiting:
                self._listen()
            return self._decide(self._windows[-1].end) if self._windows else []

    def _listen(self) -> None:
        start = max(0, -((WINDOW * HOP - self._samples) // (BLOCK * HOP))) * BLOCK
        self._heard = np.concatenate([self._heard, *self._waiting])[start * HOP - self._samples :]
        self._waiting, self._stepped = [], self._samples
        window = self._analyse(start, self._heard)
        self._windows = [each for each in self._windows if each.end > self._decided and each.start < start]
        self._windows.append(window)
        cut = self._settings.cutter(self._cascade, self._refiner.gaussians, window, self._memory.last_frame)
        self._votes.hand_on(self._memory.growing, cut.finished + cut.growing)
        self._memory.add(window, cut)
        self._recluster()
        if self._memory.is_overfull:
            self._memory.forget(self._votes.seconds(self._memory.subsegments))

    def _recluster(self) -> None:
        settings, subsegments = self._settings, self._memory.subsegments
        if not subsegments:
            return
        frames = np.concatenate([each.frames for each in subsegments])
        speakers, reuse = self._votes.speakers(subsegments), settings.cutter.embed_once
        if settings.reclusterer.is_due(frames >= self._clustered, speakers):
            clusters = settings.reclusterer(
                self._cascade, self._memory.excerpts, speakers, self._bounds, reuse
            )
            self._votes.cast(subsegments, clusters, self._labels.named)
            self._clustered = int(frames[-1]) + 1

    def _decide(self, until: int) -> list[Turn]:
        first, subsegments = self._decided, self._memory.subsegments
        if until <= first:
            return []
        self._decided, speakers = until, self._votes.speakers(subsegments)
        numbers, talking = who_talks(self._refiner, self._windows, first, subsegments, speakers)
        found = []
        for speaker, frames in zip(numbers.tolist(), talking.T, strict=True):
            for start, end in self._bridged(speaker, frames, first, until).tolist():
                found.append((start, end, speaker))
                self._last_ends[speaker] = end
        found.sort()
        self._votes.note_output(subsegments, found)
        talkers = list(dict.fromkeys(speaker for _, _, speaker in found))
        labels = self._labels(talkers, self._memory.excerpts, speakers)
        return [Turn(start / FRAME_RATE, end / FRAME_RATE, labels[speaker]) for start, end, speaker in found]

    def _bridged(self, speaker: int, talking: Bools, first: int, until: int) -> Ints:
        """A speaker's spans from `first` to `until`, with the short pauses before and in them filled."""
        spans = (intervals.runs(talking) + first).tolist()
        if (end := self._last_ends.get(speaker)) is not None:
            spans.append([end - 1, end])
        joined = intervals.union(spans, self._refiner.bridge_seconds * FRAME_RATE)
        return intervals.intersect(joined, intervals.union([first, until])).astype(np.int64)

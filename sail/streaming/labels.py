"""The labels of a stream's speakers: `speaker1` and so on, or the name of a known voice."""

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from sail.arrays import Floats, Ints
from sail.features.frames import HOP
from sail.io.audio import SAMPLE_RATE
from sail.io.rttm import as_field
from sail.settings import Positive, configured
from sail.streaming.memory import Excerpt
from sail.streaming.windows import Samples

if TYPE_CHECKING:
    from sail.voices.naming import KnownSpeakers


@configured
class Naming:
    growth: Positive
    max_seconds: Positive


class Labels:
    """A speaker's label changes at most once: to their name, if their first words did not tell it."""

    def __init__(self, naming: Naming, known: "KnownSpeakers | None") -> None:
        self._naming, self._known = naming, known
        self._names = set(map(as_field, known.voices)) if known else set()
        self._unused = (label for n in count(1) if (label := f"speaker{n}") not in self._names)
        self._labels: dict[int, str] = {}
        self._tried: dict[int, float] = {}  # the seconds of speech at the last attempt to name each

    @property
    def named(self) -> list[int]:
        return [speaker for speaker, label in self._labels.items() if label in self._names]

    def __call__(self, talking: Sequence[int], excerpts: Sequence[Excerpt], speakers: Ints) -> dict[int, str]:
        """The labels so far, with those of `talking`. `speakers` are those of the excerpts' subsegments."""
        for speaker in talking:
            if self._known and self._labels.get(speaker) not in self._names:
                self._try_to_name(self._known, speaker, excerpts, speakers)
            if speaker not in self._labels:
                self._labels[speaker] = next(self._unused)
        return self._labels

    def _try_to_name(
        self, known: "KnownSpeakers", speaker: int, excerpts: Sequence[Excerpt], speakers: Ints
    ) -> None:
        placed = [(window, each) for window, subsegments in excerpts for each in subsegments]
        own = [placed[index] for index in np.flatnonzero(speakers == speaker).tolist()]
        seconds, tried = sum(each.seconds for _, each in own), self._tried.get(speaker, 0)
        if tried >= self._naming.max_seconds or seconds <= tried * self._naming.growth:
            return
        self._tried[speaker] = seconds
        speech: list[Floats] = []
        for window, each in own:
            samples = next(window.evidence.audio.blocks())
            speech.append(samples[HOP * (each.frames - window.start)[:, None] + np.arange(HOP)].ravel())
        latest = np.concatenate(speech)[-round(self._naming.max_seconds * SAMPLE_RATE) :]
        name = known.identify(Samples([latest])).name
        if name and (label := as_field(name)) not in self._labels.values():
            self._labels[speaker] = label

"""Windows of ten seconds, each analysed by the cascade as if it were a recording of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sail.activity.evidence import Evidence
from sail.activity.network import SegmentationNetwork
from sail.activity.posteriors import WINDOW, Posteriors
from sail.arrays import Floats, Ints
from sail.features.frames import FRAME_RATE, HOP
from sail.io.audio import Audio
from sail.networks.session import open_session
from sail.pipeline import Cascade

Framewise = TypeVar("Framewise")


@dataclass(frozen=True, eq=False)
class Window:
    start: int  # its first frame in the stream
    evidence: Evidence  # with frames that count from `start`

    @property
    def end(self) -> int:
        return self.start + len(self.evidence.features)


@dataclass(frozen=True, eq=False)
class Samples:
    """Audio that is in memory at 16 kHz."""

    parts: Sequence[Floats]

    def __str__(self) -> str:
        return "the stream"

    def blocks(self) -> Iterator[Floats]:
        return iter(self.parts)


class WindowAnalyser:
    def __init__(self, cascade: Cascade, network: SegmentationNetwork) -> None:
        self._cascade, self._network = cascade, network
        self._session = open_session(Path(network.model), "segmentation", network.runtime)

    def __call__(self, start: int, samples: Floats) -> Window:
        audio, compute = Samples([samples]), self._cascade.compute
        features = compute("features", audio)
        posteriors = self._network.run(self._session, [(0, samples)])
        activity = compute("activity", features, posteriors, None)
        return Window(start, Evidence(audio, features, posteriors, activity, None))


def stacked(windows: Sequence[Window], starts: Ints) -> Posteriors:
    parts = [window.evidence.posteriors for window in windows]
    shape = max(part.states.shape for part in parts)  # digital silence gives no states
    states = np.concatenate([np.resize(part.states, shape) for part in parts])
    return Posteriors(starts, np.concatenate([part.classes for part in parts]), states)


def end_to_end(windows: Sequence[Window]) -> Evidence:
    """The windows as one recording, in which window n starts at frame n · WINDOW."""
    parts = [window.evidence for window in windows]
    posteriors = stacked(windows, WINDOW * np.arange(len(parts)))
    features = _joined([part.features for part in parts], duration=len(parts) * WINDOW / FRAME_RATE)
    audio = _PaddedWindows([part.audio for part in parts])
    return Evidence(audio, features, posteriors, _joined([part.activity for part in parts]), None)


@dataclass(frozen=True, eq=False)
class _PaddedWindows:
    windows: Sequence[Audio]

    def blocks(self) -> Iterator[Floats]:
        for window in self.windows:
            samples = np.concatenate(list(window.blocks()))
            yield np.pad(samples, (0, WINDOW * HOP - len(samples)))


def _joined(parts: Sequence[Framewise], **others: Any) -> Framewise:
    """Dataclasses of arrays with a row for each frame. A window's last frames, which it lacks, are zeros."""
    first: Any = parts[0]
    for name, value in vars(first).items():
        if isinstance(value, np.ndarray):
            rows = np.zeros((len(parts), WINDOW, *value.shape[1:]), value.dtype)
            for slot, part in zip(rows, parts, strict=True):
                own = getattr(part, name)
                slot[: len(own)] = own
            others[name] = rows.reshape(-1, *value.shape[1:])
    joined: Framewise = replace(first, **others)
    return joined

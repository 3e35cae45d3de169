"""Running the segmentation network over a recording."""

from collections.abc import Iterator
from functools import cache
from importlib import resources
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np

from sail import threads
from sail.activity.echo import EchoCanceller
from sail.activity.posteriors import BLOCK, BLOCK_MEANS, BLOCKS, CLASSES, STEPS, WINDOW, Posteriors
from sail.arrays import Floats
from sail.errors import SailError
from sail.features.frames import FRAME_RATE, HOP
from sail.io.audio import SAMPLE_RATE, Audio, windows
from sail.networks.runtime import Runtime
from sail.networks.session import Session, open_session
from sail.settings import Positive, Within, configured

_SAMPLES = WINDOW * HOP

Window = tuple[int, Floats]  # its first frame, and its samples


@configured
class SegmentationNetwork:
    """pyannote's segmentation-3.0, or a model of the same shape."""

    model: Path
    hop_seconds: Annotated[float, Within(0.5, 10)]
    min_windows: Annotated[int, Within(1, 360)]
    min_hop_seconds: Annotated[float, Within(0.5, 10)]
    level: Positive
    projection: str | None  # a file of conf/fitted/, or a full path; without one the states stay whole
    echo: EchoCanceller
    runtime: Runtime

    def __call__(self, audio: Audio) -> Posteriors:
        session = open_session(Path(self.model), "segmentation", self.runtime)
        cut = _windows(audio, self._hop(audio))
        batches = iter(lambda: list(islice(cut, session.batch_size)), [])
        results = list(threads.ordered_map(lambda batch: self.run(session, batch), batches))
        states = [each.states for each in results if each.states.shape[2]]  # digital silence gives none
        width = states[0].shape[2] if states else 0
        return Posteriors(
            np.concatenate([each.starts for each in results]),
            np.concatenate([each.classes for each in results]),
            np.concatenate([np.resize(each.states, (len(each), BLOCKS, width)) for each in results]),
        )

    def run(self, session: Session, batch: list[Window]) -> Posteriors:
        """The posteriors of one batch of windows."""
        starts = np.array([start for start, _ in batch], np.int64)
        classes = np.zeros((len(batch), STEPS, CLASSES), np.float16)
        classes[..., 0] = 1  # in digital silence nobody talks
        sounding = [row for row, (_, samples) in enumerate(batch) if len(samples) and np.ptp(samples) > 0]
        if not sounding:
            return Posteriors(starts, classes, np.zeros((len(batch), BLOCKS, 0), np.float16))
        inputs = np.stack([levelled(self.echo(batch[row][1]), self.level) for row in sounding])
        logits, *layers = session(inputs[:, None])
        if logits.shape[1:] != (STEPS, CLASSES) or not (logits < np.inf).all():
            raise session.misfit(
                f"ten seconds must give {STEPS} x {CLASSES} finite scores, not {logits.shape[1:]}"
            )
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        classes[sounding] = odds / odds.sum(axis=-1, keepdims=True)
        projected = self._projected(layers, len(sounding))
        states = np.zeros((len(batch), *projected.shape[1:]), np.float16)
        states[sounding] = projected
        return Posteriors(starts, classes, states)

    def _projected(self, layers: list[Floats], windows: int) -> Floats:
        """(windows, BLOCKS, dimension). The dimension is 0 if the layers do not fit the projection."""
        if self.projection is None and layers:
            return np.asarray(BLOCK_MEANS @ np.concatenate(layers, axis=-1))
        matrix = _read_projection(self.projection) if self.projection else np.empty((0, 0, 0))
        if not layers or [each.shape[1:] for each in layers] != [(STEPS, len(part)) for part in matrix]:
            return np.zeros((windows, BLOCKS, 0), np.float32)
        return np.asarray(BLOCK_MEANS @ sum(each @ part for each, part in zip(layers, matrix, strict=True)))

    def _hop(self, audio: Audio) -> int:
        """The frames between windows. A short recording gets a shorter hop, to reach `min_windows`."""
        seconds = self.hop_seconds
        if self.min_windows > 1:
            enough = _SAMPLES + (self.min_windows - 1) * seconds * SAMPLE_RATE
            length = len(next(windows(audio, round(enough), round(enough))))
            spread = (length - _SAMPLES) / (self.min_windows - 1) / SAMPLE_RATE
            seconds = min(seconds, max(spread, self.min_hop_seconds))
        return round(seconds * FRAME_RATE / BLOCK) * BLOCK


@cache
def _read_projection(name: str) -> Floats:
    """(layers, width, dimension): the discriminant directions that benchmarks/fit_pairs.py finds."""
    path = Path(str(resources.files("sail.conf")), "fitted", name)
    try:
        return np.asarray(np.load(path), np.float32)
    except (OSError, ValueError) as error:
        raise SailError(f"{path}: cannot read the projection of the network's states: {error}") from error


def _windows(audio: Audio, hop: int) -> Iterator[Window]:
    """A window every `hop` frames. The last is moved back to end with the audio, so that it is full too."""
    previous = None
    for number, samples in enumerate(windows(audio, _SAMPLES, hop * HOP)):
        start = number * hop
        if previous is not None and len(samples) < _SAMPLES:
            back = (_SAMPLES - len(samples)) // (BLOCK * HOP) * BLOCK
            if back == hop:
                return
            start, samples = start - back, np.concatenate([previous[(hop - back) * HOP : hop * HOP], samples])
        yield start, samples
        previous = samples


def levelled(samples: Floats, level: float) -> Floats:
    """The samples, padded to a full window, with a mean of 0 and an RMS of `level`."""
    window = np.zeros(_SAMPLES, np.float32)
    np.subtract(samples, samples.mean(), out=window[: len(samples)])
    if peak := np.abs(window).max():
        window /= peak  # first, so that no square underflows
        window *= level / np.sqrt(np.vecdot(window, window) / len(samples))
    return window

"""Running the segmentation network over a recording."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from sail import threads
from sail.activity.posteriors import BLOCK, CLASSES, RECORD, STEPS, WINDOW
from sail.arrays import Array, Floats
from sail.errors import SailError
from sail.features.filterbank import HOP
from sail.features.frames import FRAME_RATE
from sail.io.audio import SAMPLE_RATE, Audio, windows
from sail.networks.session import Session, open_session

_SAMPLES = WINDOW * HOP
_BATCH = 4  # windows: the LSTMs reuse their weights, and the convolutions' outputs still fit the cache
_CLOSEST_SECONDS = 2.5
_LEVEL = 0.1  # the network scales its input too, but not what lies below -50 dBFS

Window = tuple[int, Floats]  # its first frame, and its samples


@dataclass(frozen=True)
class SegmentationNetwork:
    """pyannote's segmentation-3.0, or a model of the same shape. Gives an array of `activity.RECORD`."""

    model: Path
    hop_seconds: float
    min_windows: (
        int  # a short recording gets closer windows: they cost little, and it has little else to go on
    )

    def __post_init__(self) -> None:
        if not 0.5 <= self.hop_seconds <= WINDOW / FRAME_RATE:
            raise SailError(f"system.hop_seconds is {self.hop_seconds}; it must be from 0.5 to 10")
        if not 1 <= self.min_windows <= 360:
            raise SailError(f"system.min_windows is {self.min_windows}; it must be from 1 to 360")

    def __call__(self, audio: Audio) -> Array:
        session = open_session(Path(self.model), "segmentation")
        cut = _windows(audio, self._hop(audio))
        batches = iter(lambda: list(islice(cut, 1 if session.input_shape[0] else _BATCH)), [])
        return np.concatenate(list(threads.ordered_map(lambda batch: _run(session, batch), batches)))

    def _hop(self, audio: Audio) -> int:
        """In frames."""
        seconds = self.hop_seconds
        if self.min_windows > 1:
            enough = _SAMPLES + (self.min_windows - 1) * seconds * SAMPLE_RATE
            length = len(next(windows(audio, round(enough), round(enough))))
            spread = (length - _SAMPLES) / (self.min_windows - 1) / SAMPLE_RATE
            seconds = min(seconds, max(spread, _CLOSEST_SECONDS))
        return round(seconds * FRAME_RATE / BLOCK) * BLOCK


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


def _run(session: Session, batch: list[Window]) -> Array:
    records = np.zeros(len(batch), RECORD)
    records["start"] = [start for start, _ in batch]
    records["classes"][..., 0] = 1  # in digital silence nobody talks
    sounding = [row for row, (_, samples) in enumerate(batch) if len(samples) and np.ptp(samples) > 0]
    if not sounding:
        return records
    logits = session(np.stack([_levelled(batch[row][1]) for row in sounding])[:, None])[0]
    if logits.shape[1:] != (STEPS, CLASSES) or not (logits < np.inf).all():
        raise session.misfit(
            f"ten seconds must give {STEPS} x {CLASSES} finite scores, not {logits.shape[1:]}"
        )
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    records["classes"][sounding] = odds / odds.sum(axis=-1, keepdims=True)
    return records


def _levelled(samples: Floats) -> Floats:
    """A full window with no offset, at one level whatever the recording's."""
    window = np.zeros(_SAMPLES, np.float32)
    np.subtract(samples, samples.mean(), out=window[: len(samples)])
    window /= np.abs(window).max()  # first, so that no square underflows
    window *= _LEVEL / np.sqrt(np.vecdot(window, window) / len(samples))
    return window

"""Changing the sample rate to 16 kHz, with FFmpeg's resampler."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import av
import numpy as np

from sail.arrays import Floats
from sail.io.samples import SAMPLE_RATE, RawBlock


class Resampler:
    """Takes one channel at `rate` in chunks, and gives 16 kHz. The result does not depend on the chunks."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)

    def push(self, samples: Floats) -> Floats:
        """The samples that are ready. The filter holds back 16 samples at the lower of the two rates."""
        samples = np.ascontiguousarray(samples, np.float32)
        if self._rate == SAMPLE_RATE or not len(samples):
            return samples
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = self._rate
        return self._resampled(frame)

    def flush(self) -> Floats:
        """The samples that were held back. Call it once, after the last chunk."""
        return self._resampled(None)

    def _resampled(self, frame: av.AudioFrame | None) -> Floats:
        parts = [result.to_ndarray()[0] for result in self._resampler.resample(frame)]
        return np.concatenate([np.empty(0, np.float32), *parts])


def resampled(blocks: Iterable[RawBlock]) -> Iterator[Floats]:
    """(channels, samples) blocks at 16 kHz. The rate may change midway, as in files joined end to end."""
    for (rate, count), run in groupby(blocks, lambda block: (block.rate, len(block.samples))):
        if rate == SAMPLE_RATE:
            yield from (np.ascontiguousarray(block.samples) for block in run)
        else:
            yield from (block for block in _resampled_run(run, rate, count) if block.size)


def _resampled_run(blocks: Iterable[RawBlock], rate: int, count: int) -> Iterator[Floats]:
    resamplers = [Resampler(rate) for _ in range(count)]
    for block in blocks:
        yield np.stack([each.push(row) for each, row in zip(resamplers, block.samples, strict=True)])
    yield np.stack([each.flush() for each in resamplers])

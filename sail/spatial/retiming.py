"""Audio moved onto another device's clock, where the lag between the two is known."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sail.io.audio import Audio, Source, channel_blocks, channel_count
from sail.io.mixing import Channel
from sail.io.samples import BLOCK, SAMPLE_RATE, RawBlock, check_length


@dataclass(frozen=True)
class Retimed(Source):
    """output(t) = source(t + lag), with the lag of the last of the (time, lag) `steps` that is not after t.

    Where the lag grows, samples are skipped. Where it falls, the device has lost some, and silence stands in.
    All channels move alike, so the delays between them stay.
    """

    source: Audio
    steps: tuple[tuple[float, float], ...]  # in seconds, in order of time
    channel: Channel = None

    def __str__(self) -> str:
        return str(self.source)

    def raw_channel_count(self) -> int:
        return channel_count(self.source)

    def raw_blocks(self) -> Iterator[RawBlock]:
        stretches = list(self._stretches())
        read = written = 0
        for block in channel_blocks(self.source):
            for start, end, lag in stretches:
                first, last = max(start, read), int(min(end, read + block.shape[1]))
                if first < last:
                    check_length((last - lag) / SAMPLE_RATE, str(self))
                    for at in range(written, first - lag, BLOCK):
                        silence = np.zeros((len(block), min(BLOCK, first - lag - at)), np.float32)
                        yield RawBlock(silence, SAMPLE_RATE)
                    yield RawBlock(block[:, first - read : last - read], SAMPLE_RATE)
                    written = last - lag
            read += block.shape[1]

    def _stretches(self) -> Iterator[tuple[int, float, int]]:
        """The start and the end of each stretch of the source that is heard, and its lag, in samples."""
        steps = [(round(time * SAMPLE_RATE), round(lag * SAMPLE_RATE)) for time, lag in self.steps]
        used = 0
        for (time, lag), (next_time, _) in pairwise(steps):
            yield max(used, time + lag), next_time + lag, lag
            used = max(used, next_time + lag)
        time, lag = steps[-1]
        yield max(used, time + lag), math.inf, lag

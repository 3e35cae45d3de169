"""A beamformer's output as a recording, for the systems that hear one channel."""

from collections.abc import Iterator
from dataclasses import dataclass

from sail.arrays import Floats
from sail.io.audio import Audio, channel_count
from sail.settings import shipped


@dataclass(frozen=True)
class Beamformed:
    """One channel made from all microphones of `source`. Audio with one channel passes unchanged."""

    source: Audio

    def __str__(self) -> str:
        return str(self.source)

    def blocks(self) -> Iterator[Floats]:
        if channel_count(self.source) == 1:
            return self.source.blocks()
        from sail.spatial.delay_and_sum import DelayAndSum  # late: it loads scipy

        return shipped(DelayAndSum).blocks(self.source)

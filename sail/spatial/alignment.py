"""Several recordings as the microphones of one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sail.io.audio import Audio, Source, channel_blocks, channel_count
from sail.io.mixing import Channel
from sail.io.samples import SAMPLE_RATE, RawBlock, side_by_side


@dataclass(frozen=True)
class Microphones(Source):
    """The channels of all `sources`, in order. Times are on the clock of the first."""

    sources: Sequence[Audio]
    align: bool = True
    channel: Channel = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "sources", tuple(self.sources))  # so that it can be hashed

    def __str__(self) -> str:
        return " + ".join(map(str, self.sources))

    def raw_channel_count(self) -> int:
        return sum(map(channel_count, self.sources))

    def raw_blocks(self) -> Iterator[RawBlock]:
        counts = [channel_count(source) for source in self.sources]
        for block in side_by_side([channel_blocks(source) for source in self.sources], counts):
            yield RawBlock(block, SAMPLE_RATE)

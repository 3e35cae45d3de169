"""Several recordings as the microphones of one."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sail.arrays import Floats
from sail.errors import SailError
from sail.io.audio import Audio, Source, channel_blocks, channel_count
from sail.io.mixing import Channel
from sail.io.samples import SAMPLE_RATE, RawBlock, check_length, side_by_side
from sail.settings import shipped
from sail.spatial.shift import IN_STEP, Shift

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Microphones(Source):
    """The channels of all `sources`, in order. Times are on the clock of the first.

    With `align`, a source that started at another time, or whose clock drifts, is moved to that clock.
    """

    sources: Sequence[Audio]
    align: bool = True
    channel: Channel = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "sources", tuple(self.sources))  # so that it can be hashed
        if not self.sources:
            raise SailError("a recording needs at least one microphone")

    def __str__(self) -> str:
        return " + ".join(map(str, self.sources))

    @cached_property
    def shifts(self) -> list[Shift]:
        """Of each source, against the first."""
        return _shifts(self.sources) if self.align else [IN_STEP] * len(self.sources)

    def raw_channel_count(self) -> int:
        return sum(map(channel_count, self.sources))

    def raw_blocks(self) -> Iterator[RawBlock]:
        moved = [_moved(source, shift) for source, shift in zip(self.sources, self.shifts, strict=True)]
        length = 0
        for block in side_by_side(moved, [channel_count(source) for source in self.sources]):
            length += block.shape[1]
            check_length(length / SAMPLE_RATE, str(self))
            yield RawBlock(block, SAMPLE_RATE)


def _moved(source: Audio, shift: Shift) -> Iterator[Floats]:
    if shift == IN_STEP:
        return channel_blocks(source)
    from sail.spatial.warping import warped  # late: it loads numba

    return warped(channel_blocks(source), channel_count(source), *shift)


def _shifts(sources: Sequence[Audio]) -> list[Shift]:
    """Files that are in step with each other get the same shift, so the delays within an array survive."""
    from sail.spatial.clocks import ClockSearch, Device  # late: it loads scipy

    search = shipped(ClockSearch)
    clocks = [(Device(sources[0], search), IN_STEP)]  # one file for each clock found so far
    shifts = [IN_STEP]
    for source in sources[1:]:
        device = Device(source, search)
        shift = next((known for other, known in clocks if search.open_in_step(other, device)), None)
        if shift is None:
            links = [(link, known) for other, known in clocks if (link := search.shift(other, device))]
            link, known = min(links, key=lambda pair: pair[0] != IN_STEP, default=(None, IN_STEP))
            shift = known.then(link or IN_STEP)
            if link != IN_STEP:
                clocks.append((device, shift))
            if link is None:
                log.info(
                    f"{source} shares no sound with the files before it, and is taken to start with the first"
                )
        if shift != IN_STEP:
            _tell(source, shift, sources[0])
        shifts.append(shift)
    return shifts


def _tell(source: Audio, shift: Shift, first: Audio) -> None:
    seconds = shift.offset / SAMPLE_RATE
    said = f"{source} starts {abs(seconds):.2f} s {'before' if seconds > 0 else 'after'} {first}"
    if shift.drift:
        said += (
            f", and its clock is {abs(shift.drift) * 1e6:.1f} ppm {'faster' if shift.drift > 0 else 'slower'}"
        )
    said += f". Times are those of {first}"
    if seconds > 1:
        log.warning(f"{said}, so what came before it is left out. To keep that, name {source} first")
    else:
        log.info(said)

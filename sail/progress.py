"""Telling a caller how far a recording is, and letting them cancel it."""

from collections.abc import Callable, Iterable, Iterator

from sail.arrays import Floats
from sail.errors import Cancelled
from sail.io.audio import SAMPLE_RATE, Audio, Multichannel, channel_blocks, channel_count

Callback = Callable[[float], object]

# Roughly how the time is shared. These move a progress bar, and no result.
_WEIGHTS = {"features": 2, "posteriors": 8, "embeddings": 8}
_USUAL_SAMPLES = 600 * SAMPLE_RATE


class Progress:
    """Calls `callback` with a fraction that rises to 1. Within a step, it follows the audio's reader."""

    def __init__(self, callback: Callback | None, steps: Iterable[str] = ()) -> None:
        self._callback = callback
        self._weights = {step: _WEIGHTS.get(step, 1) for step in steps}
        self._total = max(sum(self._weights.values()), 1)
        self._done = self._running = 0  # the weights of the finished steps, and of the running one
        self._fraction = 0.0
        self._length = _USUAL_SAMPLES  # until the recording has been read once
        self._read = 0  # samples, in the running step

    def begin(self, step: str) -> None:
        self._done, self._running = self._done + self._running, self._weights.pop(step, 0)
        self._read = 0
        self._report(0)

    def finish(self) -> None:
        """Nothing is reported after this, and the callback is let go."""
        self._done, self._running = self._total, 0
        self._report(0)
        self._callback = None

    def watched(self, audio: Audio) -> Audio:
        return _Watched(audio, self._counted) if self._callback else audio

    def _counted(self, blocks: Iterable[Floats]) -> Iterator[Floats]:
        """A step may read the audio more than once, so each pass counts for half of what is left of it."""
        length = 0
        for block in blocks:
            length, self._read = length + block.shape[-1], self._read + block.shape[-1]
            self._report(1 - 0.5 ** (self._read / self._length))
            yield block
        self._length = length or self._length

    def _report(self, share_of_step: float) -> None:
        self._fraction = max(self._fraction, (self._done + self._running * share_of_step) / self._total)
        if self._callback and self._callback(self._fraction) is False:
            raise Cancelled("cancelled by the progress callback")


class _Watched(Multichannel):
    def __init__(self, source: Audio, counted: Callable[[Iterable[Floats]], Iterator[Floats]]) -> None:
        self.source, self._counted = source, counted

    def __str__(self) -> str:
        return str(self.source)

    def blocks(self) -> Iterator[Floats]:
        return self._counted(self.source.blocks())

    def channel_count(self) -> int:
        return channel_count(self.source)

    def channel_blocks(self) -> Iterator[Floats]:
        return self._counted(channel_blocks(self.source))

"""Placing decoded frames at the times that a player shows.

FFmpeg's resampler can fill gaps too (`aresample=async=1`). But it believes every timestamp, holds all of a
gap's silence in memory, and does not say where the gap was.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from av import AudioFrame

from sail.settings import NonNegative, configured

_LEAST_WITNESSES = 3  # frames that must agree on a jump


class Clock(NamedTuple):
    """What a file's header says about time, in seconds."""

    file_start: float | None  # the timestamp that a player shows as 0
    track_start: float | None
    may_restart: bool  # as in MPEG transport streams and Ogg


class Damage(NamedTuple):
    """A packet that could not be read or decoded."""

    cause: str


class Gap(NamedTuple):
    """Time without samples."""

    seconds: float


class Restart(NamedTuple):
    """A jump forward that is too long for a gap. The sound goes on without a pause."""

    seconds: float


@configured
class Timeline:
    """Compares each frame's timestamp with the number of samples before it: lag = timestamp - position.

    Of the lags in the next `lookahead` seconds, the one nearest to 0 counts. So jitter and single wrong
    timestamps change nothing.
    """

    tolerance: NonNegative
    longest_packet: NonNegative
    priming: NonNegative
    lookahead: NonNegative
    max_overlap: NonNegative
    max_broadcast_gap: NonNegative

    def placed(
        self, decoded: Iterable[AudioFrame | Damage], clock: Clock
    ) -> Iterator[AudioFrame | Damage | Gap | Restart]:
        upcoming = _Lookahead(decoded)
        due = None  # the timestamp that the next frame should have
        damaged = False
        for item in upcoming:
            if isinstance(item, Damage):
                damaged = True
                yield item
                continue
            seconds, time = item.samples / item.sample_rate, item.time
            if time is None:
                due = None if due is None else due + seconds
                yield item
                continue
            if due is None:
                due, allowed = self._first_due(time, clock), self.tolerance
            elif abs(time - due) < 0.002:  # nearly every frame; some formats count whole milliseconds
                due, damaged = due + seconds, False
                yield item
                continue
            else:
                allowed = max(self.tolerance, min(seconds + 0.002, self.longest_packet))
            # A packet that was skipped is known to be missing, however short it was.
            lag = self._lasting_lag(item, due, upcoming, seconds / 2 if damaged and time > due else allowed)
            damaged = False
            if lag < -self.max_overlap:
                due = time
            elif lag > self.max_broadcast_gap and clock.may_restart:
                due = time
                yield Restart(lag)
            elif lag > 0:
                due += lag
                yield Gap(lag)
            elif lag < -seconds / 2:
                continue  # the recorder's clock ran fast: this time has its samples already
            due += seconds
            yield item

    def _first_due(self, time: float, clock: Clock) -> float:
        if clock.file_start is None:
            return time
        starts_with_file = (
            clock.track_start is not None and clock.track_start - clock.file_start <= self.tolerance
        )
        is_priming = starts_with_file and abs(time - clock.file_start) <= self.priming
        return time if is_priming else clock.file_start

    def _lasting_lag(self, frame: AudioFrame, due: float, upcoming: "_Lookahead", allowed: float) -> float:
        """The least lag from this frame on, or 0 if any lag is allowed or has the other sign."""
        lags: list[float] = []
        elapsed = 0.0
        for ahead in count():
            item = upcoming.peek(ahead) if ahead else frame
            if item is None:
                if max(elapsed, abs(lags[0])) < self.max_overlap:
                    return 0  # too near the end to tell a small jump from jitter
                break
            if isinstance(item, Damage):
                continue
            if item.time is not None:
                lags.append(item.time - due - elapsed)
                if abs(lags[-1]) <= allowed:
                    return 0
            elapsed += item.samples / item.sample_rate
            if elapsed > self.lookahead and len(lags) >= _LEAST_WITNESSES:
                break
        least = min(lags, key=abs)
        return least if len(lags) >= _LEAST_WITNESSES and least * lags[0] > 0 else 0


class _Lookahead:
    """An iterator whose next items can be seen early."""

    _MOST = 5000  # items; it bounds memory where no packet decodes, or none has a timestamp

    def __init__(self, items: Iterable[AudioFrame | Damage]) -> None:
        self._items = iter(items)
        self._seen: deque[AudioFrame | Damage] = deque()

    def __iter__(self) -> Iterator[AudioFrame | Damage]:
        for item in self._items:
            yield item
            while self._seen:
                yield self._seen.popleft()

    def peek(self, ahead: int) -> AudioFrame | Damage | None:
        """The item `ahead` places after the current one. Ask for them in order."""
        if len(self._seen) < ahead <= self._MOST and (item := next(self._items, None)) is not None:
            self._seen.append(item)
        return self._seen[ahead - 1] if ahead <= len(self._seen) else None

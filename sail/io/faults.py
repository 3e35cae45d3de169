"""Telling the user where a recording has lost sound."""

import logging
from typing import NamedTuple

from sail.io.timeline import Damage, Gap, Restart

log = logging.getLogger(__name__)

_PLACES_SHOWN = 5
_FEW_PACKETS = 0.3  # seconds


class Fault(NamedTuple):
    time: float  # seconds
    what: Damage | Gap | Restart

    def __str__(self) -> str:
        match self.what:
            case Gap(seconds):
                return f"no sound from {self.time:.1f} s to {self.time + seconds:.1f} s (taken as silence)"
            case Restart(seconds):
                return f"its clock jumps by {seconds:.0f} s at {self.time:.1f} s (taken as no pause)"
            case _:
                return f"damaged or cut short at {self.time:.1f} s (skipped, so any later times may be early)"


class FaultLog:
    """The faults of one recording. Each is told once, however often the recording is read."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._untold: dict[int, Fault] = {}  # by whole second, since all tracks of a file share a fault
        self._told: set[int] = set()

    def add(self, fault: Fault) -> None:
        second = round(fault.time)
        # A gap after damage says what was lost. But MP3 and ADTS have no timestamps: there the gap is only
        # the bad packet's own time, whatever was lost.
        says_more = isinstance(fault.what, Gap) and fault.what.seconds > _FEW_PACKETS
        if second not in self._told and (says_more or second not in self._untold):
            self._untold[second] = fault

    def forget(self) -> None:
        self._untold = {}

    def warn(self) -> None:
        """One warning, for the faults that were added since the last."""
        untold, self._untold = self._untold, {}
        self._told.update(untold)
        if faults := [untold[second] for second in sorted(untold)]:
            more = [f"and {len(faults) - _PLACES_SHOWN} more places"] if len(faults) > _PLACES_SHOWN else []
            log.warning(f"{self.name}: " + "; ".join([*map(str, faults[:_PLACES_SHOWN]), *more]))

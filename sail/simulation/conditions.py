"""What differs from one simulated meeting to the next."""

import math
from numbers import Real

from sail.errors import SailError
from sail.settings import configured

_LIMITS = {
    "overlap": (0, 0.4),
    "evenness": (0.1, 1000),
    "rt60": (0, 2),
    "direct_db": (-20, 60),
    "level_spread_db": (0, 20),
    "snr_db": (-10, math.inf),
    "noise_slope": (-2, 3),
}


@configured
class Conditions:
    overlap: float  # the share of the speech time in which two people talk
    evenness: float  # Dirichlet concentration of the talk shares: at 1 somebody dominates
    rt60: float  # reverberation time in seconds; 0 for no room
    direct_db: float  # direct over reverberant energy, with one microphone
    level_spread_db: float  # the range of the speakers' levels
    snr_db: float  # speech, while it sounds, over noise; inf for no noise
    noise_slope: float  # 0 white, 1 pink, 2 brown
    telephone: bool

    def __post_init__(self) -> None:
        for name, (least, most) in _LIMITS.items():
            check_number(name, getattr(self, name), least, most)
        if not isinstance(self.telephone, bool):
            raise SailError(f"telephone must be true or false; got {self.telephone!r}")


def check_number(name: str, value: object, least: float, most: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise SailError(f"{name} must be a number from {least:g} to {most:g}; got {value!r}")


def check_pair(name: str, value: object, least: float, most: float) -> None:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise SailError(f"{name} must be two numbers, as [a,b]; got {value!r}")
    for number in value:
        check_number(f"each of {name}", number, least, most)

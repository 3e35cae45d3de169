"""How one device's clock relates to another's."""

from typing import NamedTuple


class Shift(NamedTuple):
    """What the reference hears at sample n, the other recording hears at n + offset + drift * n."""

    offset: float = 0.0
    drift: float = 0.0

    def position(self, sample: float) -> float:
        return sample + self.offset + self.drift * sample

    def then(self, further: "Shift") -> "Shift":
        return Shift(further.position(self.offset), self.drift + further.drift + self.drift * further.drift)


IN_STEP = Shift()

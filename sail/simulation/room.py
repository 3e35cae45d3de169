"""A box-shaped room with a table in its middle, and its impulse responses by the image-source method."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError
from sail.io.audio import SAMPLE_RATE
from sail.settings import Positive, Within, configured
from sail.simulation.conditions import check_pair

_SABINE = 0.161  # seconds a metre


class Floorplan(NamedTuple):
    """Points are (x, y, z) in metres."""

    size: Floats
    table: Floats  # the middle of its top
    mouths: Floats  # (speakers, 3)


@configured
class Room:
    length: Sequence[float]
    width: Sequence[float]
    height: Sequence[float]
    seat_distance: Sequence[float]  # from the middle of the table
    mouth_height: Positive
    table_height: Positive
    max_order: Annotated[int, Within(0, 60)]  # of reflections; time grows with its cube

    def __post_init__(self) -> None:
        for name in ("length", "width", "height", "seat_distance"):
            check_pair(name, getattr(self, name), 0.1, 100)

    def floorplan(self, speakers: int, rng: np.random.Generator) -> Floorplan:
        """Seats lie around the table at about equal angles, in any order."""
        size = np.array(
            [rng.uniform(min(side), max(side)) for side in (self.length, self.width, self.height)]
        )
        # A little off the middle, where opposite walls would echo at the same instant.
        middle = size[:2] * rng.uniform(0.45, 0.55, 2)
        places = rng.permutation(speakers) + rng.uniform(-0.3, 0.3, speakers)
        angles = 2 * np.pi * (places / speakers + rng.random())
        distances = rng.uniform(min(self.seat_distance), max(self.seat_distance), (speakers, 1))
        seats = middle + distances * np.column_stack([np.cos(angles), np.sin(angles)])
        mouths = np.column_stack([seats, np.full(speakers, self.mouth_height)])
        return Floorplan(size, np.append(middle, self.table_height), mouths)

    def responses(self, size: Floats, rt60: float, sources: Floats, microphones: Floats) -> Floats:
        """(sources, microphones, taps). The walls absorb the share 0.161 V / (S rt60), after Sabine."""
        import pyroomacoustics  # takes a second to import

        points = np.vstack([sources, microphones])
        if (points <= 0).any() or (points >= size).any():
            shown = " by ".join(f"{side:.1f}" for side in size)
            raise SailError(f"a seat or a microphone lies outside the room of {shown} m")
        surface = 2 * float(size @ np.roll(size, 1))
        absorption = min(1.0, _SABINE * float(size.prod()) / (surface * rt60)) if rt60 else 1.0
        pyroomacoustics.constants.set("num_threads", 1)  # or the last digits differ between machines
        room = pyroomacoustics.ShoeBox(
            size,
            fs=SAMPLE_RATE,
            materials=pyroomacoustics.Material(absorption),
            max_order=int(self.max_order) if absorption < 1 else 0,
        )
        for source in sources:
            room.add_source(source)
        room.add_microphone_array(microphones.T).compute_rir()
        taps = max(len(response) for row in room.rir for response in row)
        padded = [[np.pad(response, (0, taps - len(response))) for response in row] for row in room.rir]
        return np.array(padded, np.float32).swapaxes(0, 1)

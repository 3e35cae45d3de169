"""How a simulated meeting is recorded: by one microphone, an array, headsets or measured responses."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Protocol

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError
from sail.io.audio import SAMPLE_RATE, Audio, Excerpt, read_channels
from sail.settings import NonNegative, Positive, Whole, Within, configured
from sail.simulation.conditions import Conditions, check_pair
from sail.simulation.filters import room_response
from sail.simulation.room import Room

_LEAD = 48  # samples that are kept before the direct sound: a delay of part of a sample rings that long
_LONGEST_RESPONSE_SECONDS = 10

Channels = Annotated[int, Within(2, 64)]
Poses = Annotated[int, Within(1, 100)]


class Seat(NamedTuple):
    """How the microphones hear one speaker."""

    responses: Floats  # (poses of the head, channels, taps)
    gain: float = 1.0  # of the speaker's level on their loudest channel


class Layout(Protocol):
    @property
    def gain_spread_db(self) -> float:
        """The range of the microphones' gains."""

    def seats(self, speakers: int, conditions: Conditions, rng: np.random.Generator) -> list[Seat]: ...


@configured
class OneMicrophone:
    """A statistical room, with no geometry."""

    direct_spread_db: NonNegative  # the range of the speakers' direct-to-reverberant ratios
    gain_spread_db = 0.0

    def seats(self, speakers: int, conditions: Conditions, rng: np.random.Generator) -> list[Seat]:
        half = self.direct_spread_db / 2
        ratios = conditions.direct_db + rng.uniform(-half, half, speakers)
        return [Seat(room_response(conditions.rt60, ratio, rng)[None, None]) for ratio in ratios]


class _TableArray(ABC):
    head_movement: float
    poses: int
    room: Room

    @abstractmethod
    def offsets(self) -> Floats:
        """(channels, 3): each microphone's place, in metres from the middle of the table."""

    def seats(self, speakers: int, conditions: Conditions, rng: np.random.Generator) -> list[Seat]:
        size, table, mouths = self.room.floorplan(speakers, rng)
        heads = mouths.repeat(int(self.poses), axis=0)
        heads = heads + rng.uniform(-self.head_movement, self.head_movement, heads.shape)
        responses = self.room.responses(size, conditions.rt60, heads, table + self.offsets())
        return [Seat(_without_delay(own)) for own in np.split(responses, speakers)]


@configured
class CircularArray(_TableArray):
    channels: Channels
    radius: Positive
    head_movement: NonNegative  # the farthest that a mouth is from its usual place, on each axis
    poses: Poses  # the places of each mouth; every phrase is said from one of them
    gain_spread_db: NonNegative
    room: Room

    def offsets(self) -> Floats:
        angles = np.linspace(0, 2 * np.pi, int(self.channels), endpoint=False)
        ring: Floats = np.column_stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)])
        return self.radius * ring


@configured
class LinearArray(_TableArray):
    channels: Channels
    length: Positive
    head_movement: NonNegative
    poses: Poses
    gain_spread_db: NonNegative
    room: Room

    def offsets(self) -> Floats:
        return np.outer(np.linspace(-0.5, 0.5, int(self.channels)), [self.length, 0, 0])


@configured
class Headsets:
    """Channel k is worn by speaker k, and hears the others through the room."""

    distance: Sequence[float]  # below the mouth: from a headset's to a lapel microphone's
    unworn: Whole  # how many of the last speakers wear none; the first always does
    gain_spread_db: NonNegative
    room: Room

    def __post_init__(self) -> None:
        check_pair("distance", self.distance, 0.01, 1)

    def seats(self, speakers: int, conditions: Conditions, rng: np.random.Generator) -> list[Seat]:
        size, _, mouths = self.room.floorplan(speakers, rng)
        worn = max(1, speakers - int(self.unworn))
        drops = np.outer(rng.uniform(min(self.distance), max(self.distance), worn), [0, 0, 1])
        responses = self.room.responses(size, conditions.rt60, mouths, mouths[:worn] - drops)
        levels = np.linalg.norm(responses, axis=2).max(axis=1)
        gains = levels / np.median(levels[:worn])
        return [
            Seat(_without_delay(own[None]), float(gain)) for own, gain in zip(responses, gains, strict=True)
        ]


@dataclass(frozen=True)
class MeasuredResponses:
    """Each speaker gets one of the `positions`: an impulse response with a channel for each microphone."""

    positions: tuple[Audio, ...]
    gain_spread_db: float = 0.0  # beyond the differences that were measured

    def seats(self, speakers: int, conditions: Conditions, rng: np.random.Generator) -> list[Seat]:
        if len(self.positions) < speakers:
            raise SailError(f"{speakers} speakers need as many impulse responses; got {len(self.positions)}")
        chosen = [self.positions[index] for index in rng.permutation(len(self.positions))[:speakers]]
        responses = [read_channels(Excerpt(each, 0, _LONGEST_RESPONSE_SECONDS + 1)) for each in chosen]
        for position, response in zip(chosen, responses, strict=True):
            if not response.any() or response.shape[1] > _LONGEST_RESPONSE_SECONDS * SAMPLE_RATE:
                raise SailError(
                    f"{position}: not an impulse response: it is silent, "
                    f"or longer than {_LONGEST_RESPONSE_SECONDS} s"
                )
            if len(response) != len(responses[0]):
                raise SailError(f"{position} and {chosen[0]} have different numbers of channels")
        return [Seat(_without_delay(response[None])) for response in responses]


def _without_delay(responses: Floats) -> Floats:
    """Cut the time before the sound reaches the nearest microphone, so that the labels stay exact."""
    peaks = np.abs(responses).max(axis=(0, 1))
    arrival = int(np.argmax(peaks > peaks.max() / 4))
    return responses[..., max(0, arrival - _LEAD) :]

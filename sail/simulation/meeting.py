"""A simulated meeting: its reference turns, and its audio rendered in blocks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from sail.arrays import Floats
from sail.errors import SailError
from sail.features.frames import FRAME_RATE, HOP
from sail.io.audio import MAX_HOURS, SAMPLE_RATE, Multichannel
from sail.settings import shipped
from sail.simulation.conditions import Conditions, check_number
from sail.simulation.conversation import Conversation, TurnTaking, Utterance
from sail.simulation.filters import convolved, through_telephone
from sail.simulation.microphones import Layout, OneMicrophone, Seat
from sail.simulation.noise import colouring, plus_noise
from sail.simulation.voices import Phrasing, Talker, Voice
from sail.turns import Turn

SECONDS_PER_SPEAKER = 3  # the least in which everybody is sure of a turn
_SPEECH_DBFS = -32  # leaves room for the peaks of two loud speakers at once
_BLOCK = 8 * SAMPLE_RATE - 4096  # with the noise filter's history, just under a power of two
_KEPT_SECONDS = 1200  # a longer meeting reads its sources again for each rendering
_FADE = np.linspace(0, 1, 50, dtype=np.float32)[1:-1]  # 3 ms: a cut makes no click


class Meeting(Multichannel):
    """An `Audio` in which every one of `voices` talks. The same arguments give the same samples.

    A speaker whose speech runs out says it again in another order, which `repeated_seconds` counts. With
    `repeat=False` they fall silent instead, and the meeting ends early once all have.
    """

    def __init__(
        self,
        voices: Sequence[Voice],
        seconds: float,
        seed: int = 0,
        conditions: Conditions | None = None,
        repeat: bool = True,
        microphones: Layout | None = None,
        turn_taking: TurnTaking | None = None,
        phrasing: Phrasing | None = None,
    ) -> None:
        if not voices or len({voice.name for voice in voices}) < len(voices):
            raise SailError("a meeting needs one or more voices, with a different name for each")
        least = SECONDS_PER_SPEAKER * len(voices)
        check_number(f"the seconds of a meeting of {len(voices)}", seconds, least, MAX_HOURS * 3600)
        self.voices, self.seed, self.conditions = tuple(voices), seed, conditions or shipped(Conditions)
        self._microphones: Layout = microphones or shipped(OneMicrophone)
        self._turn_taking, self._phrasing = turn_taking or shipped(TurnTaking), phrasing or shipped(Phrasing)
        self._repeat, self._planned_frames = repeat, round(seconds * FRAME_RATE)
        spread = self.conditions.level_spread_db
        self._gains = 10 ** ((_SPEECH_DBFS + self._rng(0).uniform(-spread / 2, spread / 2, len(voices))) / 20)
        self._kept = list(self._utterances()) if seconds <= _KEPT_SECONDS else None

        self.turns: list[Turn] = []
        self.repeated_seconds = energy = 0.0
        for said in self._kept or self._utterances():
            turn = Turn(said.start / FRAME_RATE, said.end / FRAME_RATE, voices[said.speaker].name)
            self.turns.append(turn)
            self.repeated_seconds += turn.duration * said.repeated
            energy += float(np.vdot(said.frames, said.frames)) * self._gains[said.speaker] ** 2
        self._speech_power = energy / SAMPLE_RATE / sum(turn.duration for turn in self.turns)
        self.seconds = min(self._planned_frames / FRAME_RATE, max(turn.end for turn in self.turns) + 3)

    def __str__(self) -> str:
        return f"simulated meeting {self.seed}"

    def blocks(self) -> Iterator[Floats]:
        return (block.mean(axis=0) for block in self.channel_blocks())

    def channel_count(self) -> int:
        return int(self._seats[0].responses.shape[1])

    def channel_blocks(self) -> Iterator[Floats]:
        speech = self._speech(self._kept or self._utterances())
        power = self._speech_power / 10 ** (self.conditions.snr_db / 10)
        colour = self._on_the_line(colouring(self.conditions.noise_slope))
        decibels = self._rng(6).uniform(-self._microphones.gain_spread_db, 0, (self.channel_count(), 1))
        gains = (10 ** (decibels / 20)).astype(np.float32)
        return (
            gains * block for block in (plus_noise(speech, power, colour, self._rng(1)) if power else speech)
        )

    def _rng(self, *purpose: int) -> np.random.Generator:
        """A stream for each purpose, so that another room or noise leaves the conversation as it is."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=purpose))

    def _utterances(self) -> Iterable[Utterance]:
        talkers = [
            Talker(voice, self._rng(2, who), self._repeat, self._phrasing)
            for who, voice in enumerate(self.voices)
        ]
        return Conversation(
            talkers, self._planned_frames, self.conditions, self._turn_taking, self._phrasing, self._rng(3)
        )

    @cached_property
    def _seats(self) -> list[Seat]:
        seats = self._microphones.seats(len(self.voices), self.conditions, self._rng(4))
        return [Seat(self._on_the_line(responses), gain) for responses, gain in seats]

    def _on_the_line(self, response: Floats) -> Floats:
        return through_telephone(response) if self.conditions.telephone else response

    def _speech(self, utterances: Iterable[Utterance]) -> Iterator[Floats]:
        """(channels, samples) blocks, without the noise."""
        rng, total = self._rng(5), round(self.seconds * SAMPLE_RATE)
        upcoming = iter(utterances)
        said = next(upcoming, None)
        sounding: list[tuple[int, Floats]] = []
        for first in range(0, total, _BLOCK):
            last = min(first + _BLOCK, total)
            while said and said.start * HOP < last:
                poses, gain = self._seats[said.speaker]
                heard = _heard(said.frames, poses[rng.integers(len(poses))], gain * self._gains[said.speaker])
                sounding.append((said.start * HOP, heard))
                said = next(upcoming, None)
            block = np.zeros((self.channel_count(), last - first), np.float32)
            for start, heard in sounding:
                part = heard[:, max(first - start, 0) : last - start]
                block[:, max(start - first, 0) :][:, : part.shape[1]] += part
            sounding = [(start, heard) for start, heard in sounding if start + heard.shape[1] > last]
            yield block


def _heard(frames: Floats, responses: Floats, gain: float) -> Floats:
    """A phrase at each microphone. On the loudest channel it keeps its energy, so the SNR holds there."""
    dry = frames.flatten()
    dry[: len(_FADE)] *= _FADE
    dry[-len(_FADE) :] *= _FADE[::-1]
    wet = convolved(dry, responses)
    return wet * float(gain * np.linalg.norm(dry) / max(map(np.linalg.norm, wet)))

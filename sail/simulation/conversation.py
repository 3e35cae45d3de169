"""Turn-taking: who says which phrase when. Times are in frames of 10 ms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sail.arrays import Floats
from sail.features.frames import FRAME_RATE
from sail.settings import NonNegative, Positive, Share, configured
from sail.simulation.conditions import Conditions, check_pair
from sail.simulation.voices import Phrasing, Talker, to_frames

LogNormal = Sequence[float]  # the median in seconds, and the standard deviation of the logarithm


@configured
class TurnTaking:
    turn: LogNormal  # beyond its first second, for a speaker with an even share of the talk
    longest_turn_seconds: Positive
    short_reply: LogNormal
    short_reply_chance: Share
    pause: LogNormal  # between the phrases of a turn, beyond the longest pause inside a phrase
    longest_pause_seconds: NonNegative
    gap: LogNormal  # between turns
    lull: LogNormal  # a long gap
    lull_chance: Share
    interruption: LogNormal  # the overlap of two turns; its median grows by 3 s times `Conditions.overlap`
    backchannel: LogNormal  # its median grows by 2 s times `Conditions.overlap`

    def __post_init__(self) -> None:
        for name in ("turn", "short_reply", "pause", "gap", "lull", "interruption", "backchannel"):
            check_pair(name, getattr(self, name), 0, 60)


class Utterance(NamedTuple):
    start: int
    speaker: int
    frames: Floats
    repeated: bool

    @property
    def end(self) -> int:
        return self.start + len(self.frames)


class Conversation:
    """Utterances in order of their start. Everybody gets a turn, and at most two talk at once.

    Listeners cut in or give backchannels whenever less of the speech is overlapped than the conditions ask.
    """

    def __init__(
        self,
        talkers: Sequence[Talker],
        length: int,
        conditions: Conditions,
        timing: TurnTaking,
        phrasing: Phrasing,
        rng: np.random.Generator,
    ) -> None:
        self._talkers, self._length, self._overlap, self._rng = talkers, length, conditions.overlap, rng
        self._timing, self._shortest, self._longest_pause = timing, phrasing.shortest, phrasing.longest_pause
        self._shares = 0.9 * rng.dirichlet(np.full(len(talkers), conditions.evenness)) + 0.1 / len(talkers)
        self._slot = length // len(talkers)  # a turn and the gap before it are shorter, so that all fit in
        self._free_at = np.zeros(len(talkers), np.int64)  # when each speaker may begin again
        self._latest_start = self._speech = self._overlapped = 0
        self._reach = self._second_reach = 0  # the two latest ends

    def __iter__(self) -> Iterator[Utterance]:
        holder, unheard = None, list(range(len(self._talkers)))
        while able := [who for who, talker in enumerate(self._talkers) if talker.has_speech]:
            waiting = [who for who in unheard if who in able]
            overdue = self._reach >= (len(self._talkers) - len(unheard)) * self._slot / 2
            holder = self._pick(
                (waiting if overdue else []) or [who for who in able if who != holder] or able
            )
            start = self._entry(holder)
            if self._length - start < self._shortest:
                return
            yield from self._turn(holder, start, self._turn_length(holder, first=holder in unheard))
            unheard = [who for who in unheard if who != holder]

    def _pick(self, speakers: list[int]) -> int:
        weights = np.sqrt(self._shares[speakers])  # the length of their turns grows by the same factor
        return int(self._rng.choice(speakers, p=weights / weights.sum()))

    def _draw(self, length: LogNormal, times: float = 1.0, plus_seconds: float = 0.0) -> int:
        """Frames. `times` and `plus_seconds` change the median."""
        median, spread = length
        return round((median * times + plus_seconds) * FRAME_RATE * self._rng.lognormal(0, spread))

    def _wants_overlap(self) -> bool:
        return self._overlapped < self._overlap * self._speech and self._rng.random() < 0.5 + self._overlap

    def _arrears(self) -> int:
        """The frames of overlap that are still owed, beyond 4 s. They lengthen the next overlap."""
        return max(0, round(self._overlap * self._speech - self._overlapped) - 4 * FRAME_RATE)

    def _entry(self, who: int) -> int:
        if self._wants_overlap():
            start = self._reach - self._draw(self._timing.interruption, plus_seconds=3 * self._overlap)
            start -= self._arrears()
        else:
            is_lull = self._rng.random() < self._timing.lull_chance
            gap = self._draw(self._timing.lull if is_lull else self._timing.gap)
            start = self._reach + min(gap, int(0.3 * self._slot))
        return max(start, self._earliest(who))

    def _earliest(self, who: int) -> int:
        return max(self._latest_start, self._second_reach, int(self._free_at[who]))

    def _turn_length(self, who: int, first: bool) -> int:
        if not first and self._rng.random() < self._timing.short_reply_chance:
            length = self._draw(self._timing.short_reply)
        else:
            talkativeness = np.sqrt(self._shares[who] * len(self._talkers))
            length = FRAME_RATE + self._draw(self._timing.turn, times=talkativeness)
        return max(
            self._shortest, min(length, int(0.6 * self._slot), to_frames(self._timing.longest_turn_seconds))
        )

    def _turn(self, who: int, start: int, length: int) -> Iterator[Utterance]:
        stop = min(start + length, self._length)
        least = self._shortest
        while stop - start >= least and self._talkers[who].has_speech:
            phrase = self._say(who, start, stop - start)
            yield phrase
            yield from self._backchannel(phrase)
            pause = min(self._draw(self._timing.pause), to_frames(self._timing.longest_pause_seconds))
            start = self._earliest(who) + pause
            least = 3 * self._shortest  # a turn does not go on after a pause for only one syllable

    def _backchannel(self, phrase: Utterance) -> Iterator[Utterance]:
        length = max(self._shortest, self._draw(self._timing.backchannel, plus_seconds=2 * self._overlap))
        length = max(length, min(self._arrears(), len(phrase.frames) - 100))
        room = len(phrase.frames) - length
        if room > 50 and self._wants_overlap():
            start = phrase.start + int(self._rng.integers(50, room))
            free = [
                who
                for who, talker in enumerate(self._talkers)
                if talker.has_speech and self._earliest(who) <= start
            ]
            if free:
                yield self._say(self._pick(free), start, length)

    def _say(self, who: int, start: int, most_frames: int) -> Utterance:
        talker = self._talkers[who]
        said = Utterance(start, who, talker.say(most_frames), talker.repeating)
        self._speech += max(0, said.end - max(start, self._reach))
        self._overlapped += max(0, min(said.end, self._reach) - start)
        self._second_reach, self._reach = sorted([self._second_reach, self._reach, said.end])[1:]
        self._latest_start, self._free_at[who] = start, said.end + self._longest_pause + 1
        return said

"""Finding how the clock of one recording relates to that of another, from the sound that both hear.

A rough search matches the onsets of sounds, at any offset, or else the waveforms of the first minutes. A fine
search then measures delays between the samples. Each talker has a delay of their own, so over time the delays
lie on parallel lines. Their slope is the drift.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import fft

from sail.arrays import Bools, Floats
from sail.io.audio import Audio, Excerpt, read_samples
from sail.io.samples import BLOCK, SAMPLE_RATE, Tape, sliding
from sail.settings import Count, NonNegative, Positive, Share, configured
from sail.spatial.gcc_phat import gcc_phat
from sail.spatial.shift import IN_STEP, Shift


@dataclass
class Device:
    """A recording, and what the search has read of it."""

    audio: Audio
    search: "ClockSearch"

    @cached_property
    def opening(self) -> Floats:
        return read_samples(Excerpt(self.audio, 0, self.search.opening_seconds))

    @cached_property
    def onsets(self) -> Floats:
        """For each frame, the rise of the log power of the pre-emphasised signal over two frames."""
        hop = SAMPLE_RATE // self.search.onset_rate
        powers = [np.zeros(2, np.float32)]
        for block in sliding(self.audio.blocks(), BLOCK // hop * hop, BLOCK // hop * hop):
            frames = np.diff(block[: len(block) // hop * hop].reshape(-1, hop))
            powers.append(np.einsum("fs,fs->f", frames, frames))
        levels = np.log(np.concatenate(powers) + 1e-9)
        # Clipped, so that the edges of digital silence do not outweigh speech.
        rises: Floats = np.clip(levels[2:] - levels[:-2], 0, 2)
        return rises - rises.mean() if len(rises) else rises

    @property
    def length(self) -> int:
        return len(self.onsets) * (SAMPLE_RATE // self.search.onset_rate)

    @cached_property
    def waveform(self) -> Floats:
        """The sign of the opening's low frequencies, whitened. So quiet moments count like loud ones."""
        step = SAMPLE_RATE // self.search.waveform_rate
        length = fft.next_fast_len(len(self.opening) // step + 1, real=True)
        spectrum = (
            fft.rfft(self.opening, length * step)[: length // 2 + 1] if len(self.opening) else np.zeros(2)
        )
        return np.asarray(np.sign(fft.irfft(np.sign(spectrum), length)))


class _Delays(NamedTuple):
    """One row for each window of the fine search."""

    times: Floats  # samples, on the reference's clock
    delays: Floats  # samples by which the other recording is later
    is_clear: Bools
    powers: Floats  # (windows, 2): of the reference and of the other


@configured
class ClockSearch:
    max_drift: Positive
    onset_rate: Count
    pieces: Count
    onset_piece_seconds: Positive
    waveform_rate: Count
    waveform_piece_seconds: Positive
    piece_tolerance: NonNegative
    equal_match: Share
    windows: Count
    window_seconds: Positive
    search_seconds: Positive
    least_peak: NonNegative
    same_place: Positive
    least_windows: Count
    least_agreed: Share
    opening_seconds: Positive
    travel_seconds: NonNegative
    least_drift: NonNegative
    drift_evidence: Positive
    least_shared: Share

    def open_in_step(self, reference: Device, other: Device) -> bool:
        """Whether their first minutes are plainly in step, as the files of one array are. It is quick."""
        return self._fitted(self._small_delays(reference, other), drift_evidence=1) == IN_STEP

    def shift(self, reference: Device, other: Device) -> Shift | None:
        """None if they share no sound."""
        for rough in filter(None, self._rough_shifts(reference, other)):
            tapes = [Tape((block[None] for block in each.audio.blocks()), 1) for each in (reference, other)]
            found = self._delays(tapes, [reference.length, other.length], rough)
            if (shift := self._fitted(found, self.drift_evidence)) is not None:
                return shift
        return None

    def _rough_shifts(self, reference: Device, other: Device) -> Iterator[Shift | None]:
        yield self._fitted(self._small_delays(reference, other), self.drift_evidence)
        yield self._matched(reference.onsets, other.onsets, self.onset_rate, self.onset_piece_seconds)
        # Faint cross-talk makes no onsets, but it shows in the waveform.
        start = self._matched(
            reference.waveform, other.waveform, self.waveform_rate, self.waveform_piece_seconds
        )
        if start is not None:
            yield self._fitted(self._opening_delays(reference, other, start), self.drift_evidence)

    def _matched(self, reference: Floats, other: Floats, rate: int, piece_seconds: float) -> Shift | None:
        """Find pieces of the shorter in the longer, and fit a line to the largest group that agrees."""
        short, long = sorted([reference, other], key=len)
        length = min(round(piece_seconds * rate), len(short) // (2 * self.least_windows))
        if length < rate / 2:
            return None
        starts = np.linspace(0, len(short) - length, min(self.pieces, len(short) // length)).astype(int)
        size = fft.next_fast_len(len(long) + length, real=True)
        spectrum = fft.rfft(np.pad(long, (length, 0)), size)  # a piece may start before the longer does
        matches = (
            fft.irfft(spectrum * fft.rfft(short[at : at + length], size).conj(), size) for at in starts
        )
        lags = np.array(
            [self._lag(np.abs(each), at + length) for each, at in zip(matches, starts, strict=True)]
        )
        lags = lags / rate
        times = (starts + length / 2) / rate
        if short is not reference:
            lags, times = -lags, times + lags
        allowed = self.piece_tolerance + self.max_drift * np.abs(times - times[:, None])
        agree = np.abs(lags - lags[:, None]) <= allowed
        group = agree[agree.sum(axis=1).argmax()]
        if not len(slopes := _slopes(times[group], lags[group])):
            return None
        drift = float(np.clip(np.median(slopes), -self.max_drift, self.max_drift))
        return Shift(float(np.median(lags[group] - drift * times[group])) * SAMPLE_RATE, drift)

    def _lag(self, match: Floats, zero: int) -> int:
        """Where a sound is repeated and several places match about equally, the nearest counts."""
        lags = np.flatnonzero(match >= self.equal_match * match.max()) - zero
        return int(lags[np.abs(lags).argmin()])

    def _small_delays(self, reference: Device, other: Device) -> _Delays:
        """Those of the openings that a room can explain. Clicks that meet by chance give others."""
        found = self._opening_delays(reference, other, IN_STEP)
        is_small = np.abs(found.delays) <= 2 * self.travel_seconds * SAMPLE_RATE
        return found._replace(is_clear=found.is_clear & is_small)

    def _opening_delays(self, reference: Device, other: Device, rough: Shift) -> _Delays:
        openings = [reference.opening, other.opening]
        return self._delays([Tape([each[None]], 1) for each in openings], list(map(len, openings)), rough)

    def _delays(self, tapes: list[Tape], lengths: list[int], rough: Shift) -> _Delays:
        """The strongest delay near `rough`, in windows spread over the time that both recordings have."""
        reference, other = tapes
        first, last = max(0, round(-rough.offset)), min(lengths[0], round(lengths[1] - rough.offset))
        length, reach = round(self.window_seconds * SAMPLE_RATE), round(self.search_seconds * SAMPLE_RATE)
        size = fft.next_fast_len(length + 2 * reach, real=True)
        count = max(0, min(self.windows, (last - first) // length))
        taper = np.hanning(length + 2 * reach).astype(np.float32)
        inner_taper = np.pad(np.hanning(length).astype(np.float32), reach)
        rows = np.zeros((count, 5))
        for row, start in zip(rows, np.linspace(first, last - length, count).astype(int), strict=True):
            other_start = round(rough.position(start))
            x = other.read(other_start - reach, other_start + length + reach)[0] * taper
            y = reference.read(start - reach, start + length + reach)[0] * inner_taper
            # The absolute value, since a microphone may be inverted.
            heights = np.abs(gcc_phat(fft.rfft(x, size) * fft.rfft(y, size).conj(), reach))
            delay = other_start - start + _peak(heights) - reach
            row[:] = start + length / 2, delay, _prominence(heights), y @ y, x @ x
        return _Delays(rows[:, 0], rows[:, 1], rows[:, 2] > self.least_peak, rows[:, 3:])

    def _fitted(self, found: _Delays, drift_evidence: float) -> Shift | None:
        times, delays = found.times[found.is_clear], found.delays[found.is_clear]
        if len(times) < self.least_windows:
            return None
        drift = self._drift(times, delays, drift_evidence)
        offsets = delays - drift * times
        agreed = self._company(offsets) >= self.least_windows
        if agreed.sum() < max(self.least_windows, self.least_agreed * len(times)):
            return None
        low, high = np.percentile(offsets[agreed], [10, 90])
        travel = self.travel_seconds * SAMPLE_RATE
        if low - travel <= 0 <= high + travel:
            return Shift(0.0, drift)
        offset = float(round((low + high) / 2))
        if not drift and abs(offset) < self.search_seconds * SAMPLE_RATE:
            # In a call, one track may hold a late echo of the other. Its own talker is then not shared.
            is_shared = np.isin(found.times, times[agreed])
            loudest = np.argsort(found.powers[:, int(offset > 0)])[-max(1, len(is_shared) // 4) :]
            if is_shared[loudest].mean() < self.least_shared:
                return None
        return Shift(offset, drift)

    def _drift(self, times: Floats, delays: Floats, evidence: float) -> float:
        """The slope that brings most pairs of delays to agree, if it is clearly better than none."""

        def agreeing(slope: float) -> int:
            return int(self._company(delays - slope * times).sum()) - len(times)

        slopes = _slopes(times, delays)
        slopes = np.sort(slopes[np.abs(slopes) <= self.max_drift])
        if not len(slopes):
            return 0.0
        drift = float(max(slopes[:: 1 + len(slopes) // 1000], key=agreeing))
        spans, rises = times - times[:, None], delays - delays[:, None]
        for narrowing in (1, 2, 4, 4):  # least squares on the pairs that agree, ever more closely
            if (pairs := (np.abs(rises - drift * spans) <= self.same_place / narrowing) & (spans > 0)).any():
                drift = float(rises[pairs] @ spans[pairs] / (spans[pairs] @ spans[pairs]))
        is_clear = agreeing(drift) > evidence * agreeing(0)
        return drift if is_clear and abs(drift) * np.ptp(times) > self.least_drift else 0.0

    def _company(self, offsets: Floats) -> Floats:
        """For each offset, how many are within `same_place` of it, itself included."""
        ordered = np.sort(offsets)
        above = np.searchsorted(ordered, offsets + self.same_place, "right")
        return (above - np.searchsorted(ordered, offsets - self.same_place)).astype(float)


def _slopes(times: Floats, values: Floats) -> Floats:
    """Of the lines through all pairs of points."""
    spans = times - times[:, None]
    slopes: Floats = (values - values[:, None])[spans > 0] / spans[spans > 0]
    return slopes


def _prominence(heights: Floats) -> float:
    """The highest value, in standard deviations of those near it. Two bursts that meet raise all of them."""
    top, near = int(heights.argmax()), len(heights) // 32
    deviation = np.median(heights[max(0, top - near) : top + near + 1]) / 0.6745  # as for Gaussian values
    return float(heights[top] / (deviation + 1e-9))


def _peak(heights: Floats) -> float:
    """The top of the parabola through the highest value and its neighbours, in fractions of a sample."""
    top = int(heights[1:-1].argmax()) + 1
    before, middle, after = heights[top - 1 : top + 2]
    bend = before - 2 * middle + after
    return top + (float(0.5 * (before - after) / bend) if bend < 0 else 0.0)

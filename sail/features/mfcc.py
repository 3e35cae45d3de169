"""Kaldi-compatible MFCCs, computed a block of audio at a time."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from sail import threads
from sail.arrays import Floats, compiled
from sail.errors import SailError
from sail.features.filterbank import PCM_SCALE, Filterbank, floored_log
from sail.features.frames import HOP, Features
from sail.io.audio import SAMPLE_RATE, Audio, windows
from sail.settings import Count, Within, configured, from_conf

_BLOCK = 10 * SAMPLE_RATE  # a whole number of hops and of chunks


@dataclass(frozen=True)
class MfccFeatures(Features):
    """With the energy of short chunks, of which SAIL makes its silence cluster (section III-A)."""

    chunk_log_energy: Floats
    chunk_seconds: float


@configured
class Mfcc(Filterbank):
    """Coefficients c1 to c`num_ceps`, after the log energy if `use_energy`.

    Kaldi counts the energy among its `--num-ceps`, so ours is its count less one.
    """

    _: KW_ONLY
    num_ceps: int
    use_energy: bool = from_conf()
    cepstral_lifter: float = from_conf()
    delta_order: int = from_conf()
    delta_frames: Count = from_conf()
    chunk_ms: Annotated[int, Within(5, 1000)] = from_conf()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.num_ceps < self.num_mel_bins:
            raise SailError(f"features.num_ceps is {self.num_ceps}; it must be 1 to {self.num_mel_bins - 1}")
        if self.delta_order not in (0, 1, 2):
            raise SailError(f"features.delta_order is {self.delta_order}; choose from 0, 1, 2")
        if 10_000 % self.chunk_ms:
            raise SailError(f"features.chunk_ms is {self.chunk_ms}; it must divide 10,000")

    @cached_property
    def cosines(self) -> Floats:
        """(mel bins, cepstra): the liftered DCT-II."""
        order = np.arange(1, self.num_ceps + 1)
        angles = np.pi / self.num_mel_bins * np.outer(np.arange(self.num_mel_bins) + 0.5, order)
        lifter = 1 + self.cepstral_lifter / 2 * np.sin(np.pi * order / (self.cepstral_lifter or 1))
        return np.asarray(np.sqrt(2 / self.num_mel_bins) * np.cos(angles) * lifter, np.float32)

    def extract(self, audio: Audio) -> Features:
        blocks = windows(audio, _BLOCK + self.frame_length - HOP, _BLOCK)
        empty = self.analyse(np.empty(0, np.float32))
        arrays = {name: value for name, value in vars(empty).items() if isinstance(value, np.ndarray)}
        # A bytearray grows in place. Joining a list of blocks would hold ten hours of frames twice.
        buffers, samples = {name: bytearray() for name in arrays}, 0
        for number, block in enumerate(threads.ordered_map(self.analyse, blocks)):
            samples = number * _BLOCK + round(block.duration * SAMPLE_RATE)
            for name, like in arrays.items():
                buffers[name] += np.asarray(getattr(block, name), like.dtype).tobytes()
        joined: dict[str, Any] = {
            name: np.frombuffer(buffers[name], like.dtype).reshape(-1, *like.shape[1:])
            for name, like in arrays.items()
        }
        features = replace(empty, duration=samples / SAMPLE_RATE, **joined)
        if not np.isfinite(features.frames.sum()):
            raise SailError(f"{audio}: the samples are too large to be audio")
        frames = (
            np.column_stack([features.log_energy, features.frames]) if self.use_energy else features.frames
        )
        return replace(features, frames=with_deltas(frames, self.delta_order, self.delta_frames))

    def analyse(self, samples: Floats) -> Features:
        """One block's features, without the energy and the differences among the frames."""
        log_mel, log_energy = self(samples)
        chunks = floored_log(_chunk_energies(samples[:_BLOCK], self.chunk_ms * SAMPLE_RATE // 1000))
        seconds = len(samples) / SAMPLE_RATE
        return MfccFeatures(log_mel @ self.cosines, log_energy, seconds, chunks, self.chunk_ms / 1000)


def with_deltas(frames: Floats, order: int, reach: int) -> Floats:
    """Append differences over ±`reach` frames up to `order`, as Kaldi's add-deltas does."""
    if order == 0:
        return frames
    count, width = frames.shape
    result = np.zeros((count, width * (order + 1)), np.float32)
    taps, lags = np.ones(1), np.arange(-reach, reach + 1)
    for block in np.split(result, order + 1, axis=1):
        for lag, tap in enumerate(taps.tolist(), -(len(taps) // 2)):
            block += tap * frames[np.clip(np.arange(count) + lag, 0, count - 1)]
        taps = np.convolve(taps, lags / (lags @ lags))
    return result


@compiled
def _chunk_energies(samples: Floats, length: int) -> Floats:
    """Σ (x − mean)² of each whole chunk, on Kaldi's scale."""
    energies = np.empty(len(samples) // length, np.float32)
    for number in range(len(energies)):
        chunk = samples[number * length : (number + 1) * length]
        total = squares = np.float32(0)
        for i in range(length):
            x = chunk[i] - chunk[0]  # exactly nothing for a constant signal
            total += x
            squares += x * x
        energies[number] = (squares - total * total / length) * PCM_SCALE**2
    return energies

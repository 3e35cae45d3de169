"""Speaker embeddings from any ONNX model that takes Kaldi filterbanks as [batch, frames, mel bins]."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sail import threads
from sail.arrays import Floats, Ints
from sail.networks.front_end import filterbank_for, normalised
from sail.networks.runtime import Runtime
from sail.networks.session import open_session
from sail.settings import Count, Share, configured, shipped

Speech = tuple[Floats, Ints]  # a subsegment's samples, and which of their frames to use


@configured
class Framing:
    """Which frames of a subsegment the model gets. conf/parts/networks.yaml explains the settings."""

    length_step: Count
    shortest: Count
    floor: Share

    def length(self, frames: int) -> int:
        return max(self.shortest, frames // self.length_step * self.length_step)


class Embedder:
    def __init__(self, model: Path, runtime: Runtime | None = None, framing: Framing | None = None) -> None:
        self._session = open_session(model, "embedding", runtime)
        self._framing = framing or shipped(Framing)
        with self._session.naming_the_file():
            self.filterbank = filterbank_for(self._session.input_shape, self._session.metadata)

    def __call__(self, subsegments: Sequence[Speech]) -> Floats:
        """A unit vector for each subsegment."""
        size = self._session.batch_size
        lengths = np.array([self._length(frames) for _, frames in subsegments])
        alike = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
        batches = [rows[at : at + size] for rows in alike for at in range(0, len(rows), size)]
        vectors = threads.ordered_map(lambda rows: self._run([subsegments[row] for row in rows]), batches)
        ordered: Floats = np.concatenate(list(vectors))[np.argsort(np.concatenate(batches))]
        return ordered

    def _length(self, frames: Ints) -> int:
        return self._session.input_shape[1] or self._framing.length(len(frames))

    def _input(self, samples: Floats, frames: Ints) -> Floats:
        length = self._length(frames)
        middle = np.resize(frames[max(0, len(frames) - length) // 2 :], length)  # repeated if too short
        levelled = samples / max(float(np.ptp(samples)), 1e-30)
        return normalised(self.filterbank(levelled)[0].take(middle, axis=0, mode="clip"), self._framing.floor)

    def _run(self, batch: list[Speech]) -> Floats:
        output = self._session(np.stack([self._input(*speech) for speech in batch]))[0]
        if output.ndim < 2 or output.size != len(batch) * output.shape[-1] or output.shape[-1] < 2:
            raise self._session.misfit(f"it gives shape {output.shape}, not one vector for each input")
        vectors = output.reshape(len(batch), -1).astype(np.float32)
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(norms).all() and norms.all()):
            raise self._session.misfit("it gives vectors that are zero or not finite")
        unit: Floats = vectors / norms
        return unit

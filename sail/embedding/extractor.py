"""Speaker embeddings from any ONNX model that takes Kaldi filterbanks as [batch, frames, mel bins]."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sail import threads
from sail.arrays import Floats, Ints
from sail.features.filterbank import Filterbank
from sail.networks.session import open_session

_BATCH = 4
_LENGTH_STEP, _SHORTEST = 20, 40  # frames; only inputs of one length can share a batch
# Of a piece's mean power. Below it lies what a resampler or a codec left in an empty band, which the
# network would take for part of the voice.
_FLOOR = 1e-7

Speech = tuple[Floats, Ints]  # samples, and which of their frames to use


class Embedder:
    def __init__(self, model: Path) -> None:
        self._session = open_session(model, "embedding")
        batch, self._fixed_length, bins = self._session.input_shape
        if bins is not None and not 20 <= bins <= 120:
            raise self._session.misfit(f"its last axis has size {bins}, which is no number of mel bins")
        self._batch = 1 if batch else _BATCH
        self.filterbank = Filterbank(bins or 80, 25.0, "povey")

    def __call__(self, pieces: Sequence[Speech]) -> Floats:
        """A unit vector for each piece of speech."""
        lengths = np.array([self._length(len(frames)) for _, frames in pieces])
        alike = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
        batches = [rows[at : at + self._batch] for rows in alike for at in range(0, len(rows), self._batch)]
        vectors = list(threads.ordered_map(lambda rows: self._run([pieces[row] for row in rows]), batches))
        ordered: Floats = np.concatenate(vectors)[np.argsort(np.concatenate(batches))]
        return ordered

    def _length(self, frames: int) -> int:
        return self._fixed_length or max(_SHORTEST, frames // _LENGTH_STEP * _LENGTH_STEP)

    def _input(self, samples: Floats, frames: Ints) -> Floats:
        length = self._length(len(frames))
        middle = np.resize(frames[max(0, len(frames) - length) // 2 :], length)  # repeated if too short
        levelled = samples / max(float(np.ptp(samples)), 1e-30)
        energies = np.exp(self.filterbank(levelled)[0].take(middle, axis=0, mode="clip"))
        logs: Floats = np.log(energies + _FLOOR * energies.sum() / length)
        logs -= logs.mean(axis=0)
        return logs

    def _run(self, pieces: list[Speech]) -> Floats:
        output = self._session(np.stack([self._input(*piece) for piece in pieces]))[0]
        if output.ndim < 2 or output.size != len(pieces) * output.shape[-1] or output.shape[-1] < 2:
            raise self._session.misfit(f"it gives shape {output.shape}, not one vector for each input")
        vectors = output.reshape(len(pieces), -1).astype(np.float32)
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(norms).all() and norms.all()):
            raise self._session.misfit("it gives vectors that are zero or not finite")
        unit: Floats = vectors / norms
        return unit

"""Finding the positions of a recording's speech, with no knowledge of where its microphones are.

In each section, blocks of onsets are grouped into the main positions, and a mixture is fitted to them. What
the mixture cannot explain is grouped again: that finds a person who says one word, even over somebody else.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Array, Bools, Floats
from sail.io.audio import channel_blocks
from sail.sections import Sections
from sail.settings import Count, NonNegative, Positive, Share, configured
from sail.spatial import hermitian
from sail.spatial.candidates import CandidateFinder
from sail.spatial.catalogue import Catalogue
from sail.spatial.coherence import cross_similarities, novelty
from sail.spatial.mixture import AngularMixture, Fit
from sail.spatial.onsets import STEP_RATE, STRIDE, Band, OnsetDetector, Spectrogram
from sail.spatial.positions import Positions
from sail.spatial.talkers import TalkerTest


class _Section(NamedTuple):
    masses: Floats  # (steps, positions), of people only
    totals: Floats
    halves: Floats  # (positions, 2, frequencies, M²)
    whiteners: Array


@configured
class Locator:
    sections: Sections
    spectrogram: Spectrogram
    onsets: OnsetDetector
    main: CandidateFinder
    rare: CandidateFinder
    mixture: AngularMixture
    talkers: TalkerTest
    max_main: Count  # positions in a section
    max_rare: Count
    iterations: list[int]  # of the mixture: with the main positions, with the rare ones too, and at last
    sure_seconds: NonNegative  # a position that is heard for less must be new,
    min_novelty: Share  # by this much,
    min_seconds: NonNegative  # and be heard for this long
    half_steps: Count  # a position's onsets go to its two halves in turn, for this many steps at a time
    pooled_frequencies: Count
    same_similarity: Share  # of positions that are one
    max_positions: Count  # in a recording
    min_mass: Positive  # that is kept

    needs = ("screen",)

    def __call__(self, evidence: Evidence) -> Positions:
        speech = ((evidence.activity.counts > 0) | evidence.activity.sounding)[::STRIDE]
        if not speech.any():
            return Positions.empty()
        spans = self.sections.spans(evidence.features.duration, len(speech))
        spectra = self.spectrogram.sections(channel_blocks(evidence.audio), np.diff(spans)[:, 0].tolist())
        catalogue = Catalogue(self.pooled_frequencies, self.same_similarity, self.max_positions)
        parts = []
        for first, last in spans.tolist():
            found = self._section(*self.onsets(next(spectra)), speech[first:last])
            numbers = catalogue.enter(found.halves, found.whiteners)
            steps, columns = np.nonzero(found.masses > self.min_mass)
            parts.append((steps + first, numbers[columns], found.masses[steps, columns], found.totals))
        if not (catalogue.similarities < self.talkers.apart_similarity).any():
            return Positions.empty()
        steps, owners, masses, totals = map(np.concatenate, zip(*parts, strict=True))
        return Positions(steps.astype(np.int32), owners, masses, totals, catalogue.similarities)

    def _section(self, bands: Sequence[Band], whiteners: Array, speech: Bools) -> _Section:
        first, second, last = self.iterations
        guides = self.main(bands, [band.weights for band in bands], len(speech), self.max_main)
        fit = self.mixture.fit(bands, guides, first)
        unexplained = [
            shares[:, -1] * fit.active[band.steps, -1] for band, shares in zip(bands, fit.shares, strict=True)
        ]
        guides = np.hstack([fit.active[:, :-1], self.rare(bands, unexplained, len(speech), self.max_rare)])
        fit = self.mixture.fit(bands, guides, second)
        fit = self.mixture.fit(bands, fit.active[:, self._real(bands, fit)], last)
        halves, masses = self._halves(bands, fit), fit.masses[:, :-1]
        people = self.talkers(masses * fit.active[:, :-1], speech, _centring(halves, whiteners))
        people &= fit.active[:, :-1].sum(axis=0) >= self.min_seconds * STEP_RATE
        return _Section(masses[:, people], fit.masses.sum(axis=1), halves[people], whiteners)

    def _real(self, bands: Sequence[Band], fit: Fit) -> list[int]:
        """The classes that are positions of their own. A small class fits anything, such as one overlap."""
        alike = cross_similarities(self._halves(bands, fit), self.pooled_frequencies)
        seconds, kept = fit.active[:, :-1].sum(axis=0) / STEP_RATE, list[int]()
        for k in np.argsort(-seconds, kind="stable").tolist():
            is_new = seconds[k] >= self.min_seconds and novelty(alike, k, kept) > self.min_novelty
            if is_new or seconds[k] >= self.sure_seconds:
                kept.append(k)
        return kept

    def _halves(self, bands: Sequence[Band], fit: Fit) -> Floats:
        """(positions, 2, frequencies, M²): Σ γ w z zᴴ over two halves of the steps in which each is heard."""
        odd = np.arange(len(fit.active)) // self.half_steps % 2 == 1
        heard = fit.active[:, :-1, None] & np.column_stack([odd, ~odd])[:, None]
        scatters = [
            band.products @ (shares[:, :-1, None] * heard[band.steps]).reshape(len(shares), heard[0].size)
            for band, shares in zip(bands, fit.shares, strict=True)
        ]
        return np.array(scatters).transpose(2, 0, 1).reshape(-1, 2, len(bands), len(bands[0].products))


def _centring(halves: Floats, whiteners: Array) -> Floats:
    """The share of each position's power that all channels have alike: the median over frequencies."""
    raw = hermitian.transformed(halves.sum(axis=1), np.linalg.inv(whiteners))
    alike = raw @ hermitian.pack(np.full(whiteners.shape[1:], 1 / whiteners.shape[1]))
    return np.asarray(np.median(alike / np.maximum(hermitian.trace(raw), 1e-30), axis=1))

"""Finding the positions of a recording's speech, with no knowledge of where its microphones are.

In each section, blocks of onsets are grouped into the main positions, and a mixture is fitted to them. What
the mixture cannot explain is grouped again: that finds a person who says one word, even over somebody else.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sail.activity.evidence import Evidence
from sail.arrays import Array, Bools, Floats
from sail.features.smoothing import moving_average
from sail.io.audio import channel_blocks, channel_count
from sail.sections import Sections
from sail.settings import Count, NonNegative, Positive, Share, configured
from sail.spatial import hermitian
from sail.spatial.candidates import CandidateFinder
from sail.spatial.catalogue import Catalogue
from sail.spatial.coherence import cosines, cross_coherences, novelty
from sail.spatial.mixture import AngularMixture, Fit
from sail.spatial.onsets import STEP_RATE, STRIDE, Band, OnsetDetector, Spectrogram, Whitening
from sail.spatial.positions import Positions
from sail.spatial.talkers import TalkerTest


class _Section(NamedTuple):
    masses: Floats  # (steps, positions), of people only
    totals: Floats
    halves: Floats  # (positions, 2, frequencies, M²)
    whitening: Whitening


@configured
class Locator:
    sections: Sections
    section_channels: Count  # with more, sections are shorter in proportion, which bounds the memory
    spectrogram: Spectrogram
    onsets: OnsetDetector
    main: CandidateFinder
    rare: CandidateFinder
    mixture: AngularMixture
    talkers: TalkerTest
    max_main: Count  # positions in a section
    max_rare: Count
    iterations: list[int]  # of the mixture: with the main positions, with the rare ones too, and at last
    min_share: Share  # of all mass while it is heard, for a class to be a position,
    main_positions: Count  # or of the mass that each of this many equal speakers would have
    leading_share: Share  # it must also have this much of all mass
    sure_seconds: NonNegative  # for this long,
    min_novelty: Share  # or has this novelty, less if it is not as coherent as the others
    min_seconds: NonNegative  # that a position must be heard for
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
        channels = min(channel_count(evidence.audio), self.spectrogram.max_channels)
        load = max(1, channels / self.section_channels)
        spans = self.sections.spans(load * evidence.features.duration, len(speech))
        spectra = self.spectrogram.sections(channel_blocks(evidence.audio), np.diff(spans)[:, 0].tolist())
        catalogue = Catalogue(self.pooled_frequencies, self.same_similarity, self.max_positions)
        parts = []
        for first, last in spans.tolist():
            found = self._section(*self.onsets(next(spectra)), speech[first:last])
            numbers = catalogue.enter(found.halves, found.whitening)
            steps, columns = np.nonzero(found.masses > self.min_mass)
            parts.append((steps + first, numbers[columns], found.masses[steps, columns], found.totals))
        if not (catalogue.tables[0] < self.talkers.apart_similarity).any():
            return Positions.empty()
        steps, owners, masses, totals = map(np.concatenate, zip(*parts, strict=True))
        return Positions(steps.astype(np.int32), owners, masses, totals, speech, *catalogue.tables)

    def _section(self, bands: Sequence[Band], whitening: Whitening, speech: Bools) -> _Section:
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
        people = self.talkers(masses * fit.active[:, :-1], speech, _centring(halves, whitening.matrices))
        people &= fit.active[:, :-1].sum(axis=0) >= self.min_seconds * STEP_RATE
        return _Section(masses[:, people], fit.masses.sum(axis=1), halves[people], whitening)

    def _real(self, bands: Sequence[Band], fit: Fit) -> list[int]:
        """The mixture's classes that are true positions. Others fit one overlap, or everybody's echoes."""
        coherences = cross_coherences(self._halves(bands, fit), self.pooled_frequencies)
        heard, nearby = fit.active[:, :-1], moving_average(fit.masses, self.mixture.prior_steps)
        leads = heard & (nearby[:, :-1] > self.leading_share * nearby.sum(axis=1, keepdims=True))
        masses, own = (fit.masses[:, :-1] * heard).sum(axis=0), coherences.diagonal()
        usual = own @ masses / max(masses.sum(), 1e-9)
        alike, kept = cosines(coherences), list[int]()
        for k in np.argsort(-masses, kind="stable").tolist():
            is_sure = leads[:, k].sum() >= self.sure_seconds * STEP_RATE
            least = self.min_share * min(fit.masses[heard[:, k]].sum(), masses.sum() / self.main_positions)
            is_new = novelty(alike, k, kept) * min(own[k], usual) > self.min_novelty * usual
            if masses[k] > least and (is_sure or is_new):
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

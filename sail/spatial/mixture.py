"""A complex angular central Gaussian mixture (cACGMM) of onsets, as in guided source separation.

Class k has a spatial covariance B at each frequency, and a prior π(t) at each step that all frequencies
share. The density of a direction z of M channels, and the update of B from the posteriors γ and the weights
w, are

    p(z) ∝ 1 / (det B · (zᴴ B⁻¹ z)^M),        B ∝ Σ γ w z zᴴ / (zᴴ B⁻¹ z).

The last class is the background, with B = I. It takes what fits nobody.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np

from sail.arrays import Bools, Floats
from sail.features.smoothing import moving_average
from sail.settings import Count, Positive, Share, configured
from sail.spatial import hermitian
from sail.spatial.onsets import Band

_LOG_RANGE = 70.0  # of a density; a sum of such numbers still fits a float32


@dataclass(frozen=True)
class Fit:
    masses: Floats  # (steps, classes): Σ γ w, as a share of all frequencies
    active: Bools  # (steps, classes)
    shares: list[Floats]  # for each band, (onsets, classes): γ w


@configured
class AngularMixture:
    prior_onsets: Positive  # B is shrunk towards I by this much evidence,
    loading: Share  # and by at least this share, since heads move
    max_exponent: Positive  # many channels are not that many independent observations
    prior_steps: Count  # π is the mass within this many steps,
    prior_mass: Positive  # plus this,
    background_share: Share  # for the background also plus this much of all mass,
    sparsity: Positive  # and to this power, since few people talk at once
    unguided_prior: Positive  # the first π of a class where it is not known to be heard; 1 more where it is
    active_share: Share  # a class learns from the steps in which it has this much of the leader's mass,
    active_mass: Positive  # and this much in all

    def fit(self, bands: Sequence[Band], guides: Bools, iterations: int) -> Fit:
        """`guides` is (steps, classes): when each class but the background is known to be heard."""
        active = np.column_stack([guides, np.ones(len(guides), bool)])
        known = active.astype(np.float32)
        shares: list[Floats] = [known[band.steps] * band.weights[:, None] for band in bands]
        scatters = np.array([share.T @ band.products.T for band, share in zip(bands, shares, strict=True)])
        totals = np.array([share.sum(axis=0) for share in shares])
        priors = known + self.unguided_prior
        priors[:, -1] = self.unguided_prior
        for _ in range(iterations):
            masses = np.zeros_like(known)
            for f, (band, (densities, forms)) in enumerate(
                zip(bands, self._densities(bands, scatters, totals), strict=True)
            ):
                densities *= priors[band.steps]
                densities *= (band.weights / (densities @ np.ones(known.shape[1], np.float32)))[:, None]
                masses[band.steps] += densities
                shares[f], learned = densities, densities * known[band.steps]
                totals[f] = np.ones(len(learned), np.float32) @ learned
                scatters[f] = (band.products @ (learned / forms)).T
            masses /= len(bands)
            nearby = moving_average(masses, self.prior_steps)
            priors = nearby + self.prior_mass
            priors[:, -1] += self.background_share * nearby.sum(axis=1)
            priors **= self.sparsity
            active = nearby > np.maximum(self.active_share * nearby.max(axis=1), self.active_mass)[:, None]
            known = (active | np.column_stack([guides, active[:, -1]])).astype(np.float32)
        return Fit(masses, active, shares)

    def _densities(
        self, bands: Sequence[Band], scatters: Floats, totals: Floats
    ) -> Iterator[tuple[Floats, Floats]]:
        """For each band, (onsets, classes) twice: p(z), and zᴴ B⁻¹ z."""
        size = isqrt(scatters.shape[-1])
        trust = (1 - self.loading) * totals / (totals + self.prior_onsets)
        trust[:, -1] = 0
        shapes = scatters * (trust / np.maximum(hermitian.trace(scatters), 1e-20))[..., None]
        covariances = hermitian.unpack(shapes + (1 - trust[..., None]) * hermitian.isotropic(size * size))
        precisions = hermitian.pack(np.linalg.inv(size * covariances))
        offsets = np.linalg.slogdet(size * covariances).logabsdet / size
        for band, precision, offset in zip(bands, precisions, offsets, strict=True):
            forms = np.maximum(band.products.T @ precision.T, 1 / size)
            logs = np.log(forms)
            logs += offset
            logs *= -min(size, self.max_exponent)
            yield np.exp(logs.clip(-_LOG_RANGE, _LOG_RANGE, out=logs), out=logs), forms

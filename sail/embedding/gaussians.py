"""One Gaussian of each speaker's cepstra: a cheap model, which can score every frame."""

from sail import gaussian
from sail.arrays import Floats
from sail.features.frames import Features
from sail.settings import Count, Positive, configured


@configured
class SpeakerGaussians:
    num_ceps: Count
    prior_frames: Positive

    def cepstra(self, features: Features) -> Floats:
        return features.frames[:, : self.num_ceps]

    def density_weights(self, stats: Floats, centre: Floats | float = 0.0) -> Floats:
        """`gaussian.density_weights` of each speaker's statistics, for frames that have `centre` taken off.

        A covariance of N frames is smoothed to (N Σ + τ Σ̄) / (N + τ), where Σ̄ is the speakers' mean
        covariance and τ is `prior_frames`.
        """
        means, covariances = gaussian.moments(stats)
        counts, shared = gaussian.counts(stats)[:, None, None], gaussian.pooled_covariance(stats)
        smoothed = (counts * covariances + self.prior_frames * shared) / (counts + self.prior_frames)
        return gaussian.density_weights(means - centre, smoothed)

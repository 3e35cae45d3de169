"""How alike two voices are. A scorer takes two stacks of sums, and gives a score for each pair."""

import numpy as np

from sail import gaussian
from sail.arrays import Floats
from sail.settings import NonNegative, Positive, Share, configured


def cosines(heard: Floats, known: Floats) -> Floats:
    """cos(x, y) of the mean embeddings."""
    one, other = (sums[:, 1:] / np.linalg.norm(sums[:, 1:], axis=1, keepdims=True) for sums in (heard, known))
    return np.asarray(one @ other.T)


def kl_divergences(means: Floats, covariances: Floats, q_means: Floats, q_covariances: Floats) -> Floats:
    """KL(p ‖ q) in nats (GMM-KL paper, eq. 3): a row for each Gaussian p, and a column for each q."""
    precisions, gaps = np.linalg.inv(q_covariances), means - q_means[:, None]
    traces = covariances.reshape(len(means), -1) @ precisions.reshape(len(q_means), -1).T
    distances = np.vecdot(gaps @ precisions, gaps).T
    log_ratios = np.linalg.slogdet(q_covariances)[1] - np.linalg.slogdet(covariances)[1][:, None]
    return np.asarray((traces + distances - means.shape[1] + log_ratios) / 2)


@configured
class GaussianScorer:
    """Compares full-covariance Gaussians of cepstra: h of the heard voice, and k of the known one."""

    shrinkage_frames: NonNegative
    sampling_frames: Positive
    sampling_gain: NonNegative
    reverse_weight: Share

    def __call__(self, heard: Floats, known: Floats) -> Floats:
        """-(1 - r) ln(KL(h ‖ k) / a) - r ln(KL(k ‖ h) / a), with r the `reverse_weight`.

        Without the second term, a known voice with a broad Gaussian is near to everybody.
        """
        forward, reverse = (
            np.log(np.maximum(nats, np.finfo(float).eps))
            for nats in (self._allowed(heard, known), self._allowed(known, heard).T)
        )
        return np.asarray(-(1 - self.reverse_weight) * forward - self.reverse_weight * reverse)

    def divergences(self, heard: Floats, known: Floats) -> Floats:
        """1 - exp(-KL(h ‖ k) / (d a)) for d cepstra: the paper's scale from 0 (the same) to 1."""
        return np.asarray(-np.expm1(-np.maximum(self._allowed(heard, known), 0) / (heard.shape[-1] - 1)))

    def _allowed(self, one: Floats, other: Floats) -> Floats:
        """KL / a, with a = 1 + g S / (S + N), and 1 / N = 1 / N₁ + 1 / N₂ for the two counts of frames.

        S is `sampling_frames` and g is `sampling_gain`. A few seconds hold only some of a speaker's sounds,
        and that alone multiplies the divergence by a.
        """
        frames = 1 / (1 / gaussian.counts(one)[:, None] + 1 / gaussian.counts(other))
        allowance = 1 + self.sampling_gain * self.sampling_frames / (frames + self.sampling_frames)
        return np.asarray(kl_divergences(*self._shrunk(one), *self._shrunk(other)) / allowance)

    def _shrunk(self, statistics: Floats) -> tuple[Floats, Floats]:
        """Means and covariances, with the correlations damped where few frames stand behind them."""
        means, covariances = gaussian.moments(statistics)
        frames = gaussian.counts(statistics)[:, None, None]
        trust = np.maximum(frames / (frames + self.shrinkage_frames), np.eye(means.shape[-1]))
        return means, covariances * trust

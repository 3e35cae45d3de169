"""Choosing the pieces that are worth an embedding, and embedding them.

An embedding costs five times what the segmentation network does for the same audio, so a long recording
gets them for a share of its speech only. An even sample finds the main speakers. The rest of the budget
goes where Gaussians of the cepstra, which are nearly free, cannot vouch for a piece.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from sail import gaussian
from sail.activity.posteriors import headcount_chances, sections
from sail.arrays import Floats, Ints
from sail.clustering.centroids import Points, unit
from sail.clustering.originals import originals
from sail.embedding.extractor import Embedder, Speech
from sail.errors import SailError
from sail.features.filterbank import HOP
from sail.features.frames import FRAME_RATE, Features
from sail.io.audio import Audio
from sail.parts import Evidence, Segments
from sail.segmentation.solo import SoloPieces, segments_of
from sail.segmentation.voice_models import cepstra, log_density_weights

_EVEN_SHARE = 0.4  # of the budget
_ROUNDS = 3
_SHORTEST = 80  # frames; shorter pieces always look doubtful, and their embeddings are too
_GROUPS = 12  # more than most recordings have speakers; a voice in two groups does no harm
_TEMPERATURE = 20.0  # frames that are worth one independent observation
_SURE_TO_DOUBTFUL = [0.25, 0.48]  # the mean chance that nobody talks in a piece
_SAME_VOICE = 0.75  # the cosine of two groups' centroids


@dataclass(frozen=True)
class EmbeddedPieces:
    """Gives the embedded pieces only, with the tracks `embeddings` and `seconds` (what each one is worth)."""

    pieces: SoloPieces
    model: Path
    share: float  # of the recording's length
    min_seconds: float  # so a short recording is embedded in full

    def __post_init__(self) -> None:
        if not 0 < self.share <= 1:
            raise SailError(f"system.embedded_share is {self.share}; it must be above 0 and at most 1")
        if self.min_seconds < 20:
            raise SailError(f"system.min_embedded_seconds is {self.min_seconds}; it must be at least 20")

    def __call__(self, evidence: Evidence) -> Segments:
        embedder, features = Embedder(Path(self.model)), evidence.features
        pieces, bounds = self.pieces.pieces(evidence), sections(len(features))
        if not pieces:
            return segments_of([])
        edges = np.searchsorted([piece[0] for piece in pieces], bounds).tolist()
        groups = [_unrepeated(features, pieces[first:last]) for first, last in edges if first < last]
        sounds = _excerpts(evidence.audio, chain(*groups), embedder.filterbank.frame_length)
        budget = max(self.share * len(features) / len(bounds), self.min_seconds * FRAME_RATE)
        kept, vectors, seconds = [], [], []
        for group in groups:
            speech = [(next(sounds), piece - piece[0]) for piece in group]
            rows, embedded = choose(features, group, budget, partial(_embed, embedder, speech))
            chosen = [group[row] for row in rows]
            kept += chosen
            vectors.append(embedded)
            seconds.append(_worth(evidence, chosen))
        segments = segments_of(kept)
        tracks = {"embeddings": np.concatenate(vectors), "seconds": np.concatenate(seconds)}
        return Segments(segments.spans, segments.owners, tracks)


def choose(
    features: Features, pieces: list[Ints], budget: float, embed: Callable[[Ints], Floats]
) -> tuple[Ints, Floats]:
    """Which pieces, of about `budget` frames in all, were embedded, in order, and their embeddings."""
    lengths = np.array(list(map(len, pieces)))
    if lengths.sum() <= budget:
        return np.arange(len(pieces)), embed(np.arange(len(pieces)))
    longer = np.flatnonzero(lengths >= np.quantile(lengths, 0.25))
    count = max(1, int(_EVEN_SHARE * budget / lengths[longer].mean()))
    chosen = longer[((np.arange(count) + 0.5) * len(longer) / count).astype(np.int64)]
    vectors = embed(chosen)
    segments = segments_of(pieces)
    stats = gaussian.statistics(cepstra(features), segments.spans, segments.owners)
    for rounds_left in range(_ROUNDS, 0, -1):
        order = _most_wanted(stats, chosen, vectors)
        order = order[lengths[order] >= min(_SHORTEST, np.median(lengths))]
        more = order[np.cumsum(lengths[order]) <= (budget - lengths[chosen].sum()) / rounds_left]
        if len(more):
            chosen, vectors = np.append(chosen, more), np.vstack([vectors, embed(more)])
    return np.sort(chosen), vectors[np.argsort(chosen)]


def _most_wanted(stats: Floats, chosen: Ints, vectors: Floats) -> Ints:
    """The other pieces, taking in turn the most doubtful, the most novel and those of the rarest voices."""
    frames = gaussian.counts(stats)
    points = Points(vectors, frames[chosen] / FRAME_RATE, np.zeros(len(chosen), np.int64))
    groups = points.grouped(_GROUPS)
    centroids = unit(points.sums(groups))
    group_stats = np.zeros((len(centroids), *stats.shape[1:]))
    np.add.at(group_stats, groups, stats[chosen])

    others = np.setdiff1d(np.arange(len(stats)), chosen)
    terms = stats[others][:, *np.triu_indices(stats.shape[1])]  # the sums of their frames' quadratic terms
    fits = terms @ log_density_weights(group_stats).T
    best = fits.max(axis=1)
    belief = np.exp((fits - best[:, None]) / _TEMPERATURE)
    belief /= belief.sum(axis=1, keepdims=True)

    doubt = 1 - np.linalg.norm(belief @ centroids, axis=1)  # how widely its likely voices differ
    novelty = (np.vecdot(terms, log_density_weights(stats[others])) - best) / frames[others]
    # Any short piece fits its own Gaussian well, so the trend with length is taken off.
    trend = np.vander(frames[others], 2)
    novelty -= trend @ np.linalg.lstsq(trend, novelty)[0]
    rarity = belief @ (1 / ((centroids @ centroids.T > _SAME_VOICE) @ np.bincount(groups, points.seconds)))
    ranks = np.argsort(-np.array([doubt, novelty, rarity]), kind="stable").argsort()
    wanted: Ints = others[np.lexsort([ranks.sum(axis=0), ranks.min(axis=0)])]
    return wanted


def _embed(embedder: Embedder, speech: list[Speech], rows: Ints) -> Floats:
    return embedder([speech[row] for row in rows])


def _unrepeated(features: Features, pieces: list[Ints]) -> list[Ints]:
    """Hearing the same sound again says nothing new of a voice, yet would make an odd piece look like one."""
    first, last = pieces[0][0], pieces[-1][-1] + 1
    part = replace(features, frames=features.frames[first:last])
    return [
        pieces[row] for row in np.unique(originals(part, segments_of([piece - first for piece in pieces])))
    ]


def _worth(evidence: Evidence, pieces: list[Ints]) -> Floats:
    """Each piece's seconds, less if it may be a laugh or a cough."""
    assert evidence.activity is not None
    first = int(pieces[0][0])
    nobody = headcount_chances(evidence.activity, first, int(pieces[-1][-1]) + 1)[:, 0]
    sure = np.interp([nobody[piece - first].mean() for piece in pieces], _SURE_TO_DOUBTFUL, [1, 0.05])
    return np.asarray(sure * list(map(len, pieces)) / FRAME_RATE)


def _excerpts(audio: Audio, pieces: Iterable[Ints], frame_length: int) -> Iterator[Floats]:
    """The samples under each piece, in one pass over the audio; zeros stand in past its end."""
    blocks, held, origin = audio.blocks(), np.empty(0, np.float32), 0
    for piece in pieces:
        first, last = int(piece[0]) * HOP, int(piece[-1]) * HOP + frame_length
        while origin + len(held) < last:
            passed = min(len(held), first - origin)
            held = np.concatenate([held[passed:], next(blocks, np.zeros(frame_length, np.float32))])
            origin += passed
        yield held[first - origin : last - origin].copy()

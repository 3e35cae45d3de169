"""Fit the projection of the network's states, and each system's model of a pair of clusters.

    python benchmarks/fit_pairs.py TUNING --embedding-model FILE --projection OUT.npy

TUNING is what tuning_set.py makes. Everything is fitted on its fit/, and printed for conf/system/. Then the
confusion on check/, whose voices are others, is printed for several thresholds and without each cue.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from discriminants import Discriminants
from labelled import Labelled, labelled_files, nearest_pairs
from scipy.optimize import linear_sum_assignment
from sklearn.linear_model import LogisticRegression

from sail import threads
from sail.activity.evidence import Evidence
from sail.activity.posteriors import Posteriors
from sail.arrays import Floats, Ints
from sail.clustering.held_out import HeldOutClusterer
from sail.clustering.pairs import Pairs
from sail.clustering.stopping import StopAtFirstAbove
from sail.config import SystemConfig
from sail.embedding.embeddings import Embeddings
from sail.embedding.lstm_states import mean_states
from sail.features.frames import Features
from sail.pipeline import Cascade

ROUNDS = 2  # the pairs that a model meets depend on its own merges
MOST_CLUSTERS = 16  # levels with more give no examples
MERGED_WEIGHT = 5  # of the pair that a level merges, which is what the stopping rule reads
LONE_WEIGHT = 3  # of a recording of one person: to split somebody who is alone is the plainest of errors
LAYERS = 4


class Heard(NamedTuple):
    labelled: Labelled
    features: Features
    posteriors: Posteriors

    def evidence(self, system: Cascade) -> Evidence:
        posteriors = self.posteriors if system.network else Posteriors.empty()
        activity = system.compute("activity", self.features, posteriors, None)
        return Evidence(self.labelled.audio, self.features, posteriors, activity, None)

    def projected(self, projection: Floats) -> "Heard":
        states = (self.posteriors.states.astype(np.float32) @ projection).astype(np.float16)
        return self._replace(posteriors=replace(self.posteriors, states=states))


class Embedded(NamedTuple):
    evidence: Evidence
    segments: Embeddings
    seconds: Floats  # (segments, speakers)

    def confusion(self, labels: Ints) -> float:
        """The seconds that a better clustering of these segments would put right."""
        talk = np.eye(labels.max() + 1)[labels].T @ self.seconds
        return self.seconds.max(axis=1).sum() - talk[linear_sum_assignment(-talk)].sum()


def heard(folder: Path) -> Iterator[Heard]:
    system = SystemConfig.load("hybrid").build()
    network = replace(system.network, projection=None)
    for each in labelled_files(folder):
        yield Heard(each, system.features.extract(each.audio), network(each.audio))


def discriminants(recordings: list[Heard]) -> Discriminants:
    system = SystemConfig.load("hybrid").build()
    segmented = ((each, system.segmenter(each.evidence(system))) for each in recordings)
    return Discriminants(
        (mean_states(each.posteriors, segments), each.labelled.seconds_in(segments), each.labelled.speakers)
        for each, segments in segmented
        if len(segments)
    )


def embedded(system: Cascade, recordings: list[Heard]) -> Iterator[Embedded]:
    for each in recordings:
        if len(segments := system.segmenter(evidence := each.evidence(system))) > 1:
            segments = system.embedder(evidence, segments).without_duplicates()[0]
            if len(segments) > 1:
                yield Embedded(evidence, segments, each.labelled.seconds_in(segments))


def examples(clusterer: HeldOutClusterer, recordings: list[Embedded]) -> tuple[Floats, Floats, Floats]:
    """Each cluster and its nearest: their cues, whether they are two people, and the seconds at stake."""
    rows, model = [], clusterer.pairs
    for each in recordings:
        pairs = Pairs(model, each.evidence, each.segments, np.arange(len(each.segments)))
        for labels in clusterer(each.evidence, each.segments).levels[1:MOST_CLUSTERS]:
            cues, scores = pairs.cues(labels, model.weights), model.scores(pairs, labels)
            talk = np.eye(len(scores))[labels].T @ each.seconds
            for a, b, differ, stake in nearest_pairs(scores, talk):
                weight = (
                    stake / np.sqrt(talk.sum() + 1) * (MERGED_WEIGHT if scores[a, b] == scores.min() else 1)
                )
                weight *= LONE_WEIGHT if talk.shape[1] == 1 else 1
                rows.append([*(cue[a, b] for cue in cues.values()), differ, weight])
    table = np.array(rows)
    return table[:, :-2], table[:, -2], table[:, -1] / table[:, -1].mean()


def fitted(
    clusterer: HeldOutClusterer, cues: Floats, differ: Floats, weights: Floats, without: str = ""
) -> HeldOutClusterer:
    names = [name for name in clusterer.pairs.weights if name != without]
    columns = [name != without for name in clusterer.pairs.weights]
    regression = LogisticRegression(C=10, solver="newton-cholesky").fit(cues[:, columns], differ, weights)
    found = dict(zip(names, regression.coef_[0].round(2).tolist(), strict=True))
    return replace(
        clusterer,
        pairs=replace(clusterer.pairs, intercept=round(regression.intercept_.item(), 2), weights=found),
    )


def checked(clusterer: HeldOutClusterer, recordings: list[Embedded], log_odds: list[float]) -> str:
    """At each threshold: confusion in percent, and in brackets the lone speakers who stay one."""
    hierarchies, cells = [clusterer(each.evidence, each.segments) for each in recordings], []
    totals = np.array([each.seconds.sum() + 1e-3 for each in recordings])
    alone = np.array([each.seconds.shape[1] == 1 for each in recordings])
    for threshold in log_odds:
        counts = np.array(
            [StopAtFirstAbove(threshold)(clusterer.pairs.log_odds(each.scores)) for each in hierarchies]
        )
        wrong = [
            each.confusion(found.labels(count))
            for each, found, count in zip(recordings, hierarchies, counts, strict=True)
        ]
        # A recording counts by the root of its length, or the few long ones would decide.
        rate = 100 * np.average(wrong / totals, weights=np.sqrt(totals))
        cells.append(f"{rate:.1f} ({np.sum(counts[alone] == 1)}/{alone.sum()})")
    return "  ".join(cells)


def fit_system(system: Cascade, fit: list[Embedded], check: list[Embedded]) -> None:
    clusterer = system.clusterer
    for _ in range(ROUNDS):
        found = examples(clusterer, fit)
        clusterer = fitted(clusterer, *found)
    print(
        yaml.safe_dump(
            {"intercept": clusterer.pairs.intercept, "weights": clusterer.pairs.weights}, sort_keys=False
        )
    )
    for name, recordings in (("fit", fit), ("check", check)):
        print(
            f"{name}, at ln odds 0, 0.5 ... 2.5:",
            checked(clusterer, recordings, np.arange(0, 3, 0.5).tolist()),
        )
    shipped = [clusterer.pairs.log_odds(system.stop.threshold).item()]
    for cue in ("", *clusterer.pairs.weights):
        print(
            f"check, without {cue or 'nothing'}:",
            checked(fitted(clusterer, *found, cue), check, shipped),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tuning", type=Path)
    parser.add_argument("--embedding-model", type=Path, required=True)
    parser.add_argument("--projection", type=Path, required=True, help="the file to write, for conf/fitted/")
    options = parser.parse_args()
    fit = list(heard(options.tuning / "fit"))
    analysis = discriminants(fit)
    projection = analysis.projection()
    np.save(options.projection, projection.reshape(LAYERS, -1, projection.shape[1]).astype(np.float16))
    fit = [each.projected(analysis.projection(without=each.labelled.speakers)) for each in fit]
    check = [each.projected(projection) for each in heard(options.tuning / "check")]
    for name in ("sail_plus", "hybrid", "neural"):
        print(f"\n{name}")
        system = SystemConfig.load(name).build({"embedding": options.embedding_model})
        fit_system(system, list(embedded(system, fit)), list(embedded(system, check)))


if __name__ == "__main__":
    with threads.using():
        main()

"""Fit what a stream adds to its cascade's model of a pair of clusters.

    python benchmarks/fit_streaming.py RECORDING... [--system hybrid] [--embedding-model FILE]

Each recording needs its .rttm and .uem beside it, and is streamed with the shipped settings. Take them from
check/ of tuning_set.py: the network's states were fitted on the voices of fit/, and are too good there.
The result is printed for the system's file in conf/system/.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from labelled import Labelled, labelled_file, nearest_pairs
from scipy.optimize import minimize

from sail.activity.evidence import Evidence
from sail.activity.posteriors import WINDOW
from sail.arrays import Floats, Ints, one_hot
from sail.clustering.held_out import HeldOutClusterer
from sail.clustering.hierarchy import Partitions
from sail.clustering.pairs import PairModel, Pairs
from sail.config import SystemConfig
from sail.embedding.embeddings import Embeddings
from sail.io.audio import SAMPLE_RATE, windows
from sail.pipeline import Cascade
from sail.segmentation.segments import Segments
from sail.settings import instantiate
from sail.streaming.memory import Excerpt
from sail.streaming.online import OnlineDiarizer
from sail.streaming.reclustering import Reclusterer
from sail.system import SpeakerBounds

SECONDS = 200  # of each recording; most voices are new early on
LATENCY = 2.0
EXTRA_CLUSTERS = 3  # levels with more than the people so far and these give no examples
# A pair counts by its smaller cluster: by the speech that is about to go out, and a little by the rest.
RECENT_SECONDS, OLD_WEIGHT, MOST_OLD_SECONDS = 3, 0.15, 5
MERGED_WEIGHT, LONE_WEIGHT = 3, 2  # fit_pairs.py says what these weigh
RIDGE = 1e-4
MARGIN = 1.25  # log odds that a new label must have: a false one costs more than its first seconds


@dataclass
class Examples:
    """Rows of: the cascade's log odds over its threshold, whether it is two people, a weight, the cues."""

    cascade: Cascade
    cues: list[str]
    rows: list[list[float]] = field(default_factory=list)

    def add(
        self, live: PairModel, evidence: Evidence, segments: Embeddings, found: Partitions, truth: Floats
    ) -> None:
        """Each cluster and its nearest by the `live` model. `truth` is (segments, speakers) seconds."""
        model, people = self.cascade.clusterer.pairs, np.count_nonzero(truth.any(axis=0))
        pairs = Pairs(model, evidence, segments, np.arange(len(segments)))
        ages = np.cumsum(segments.seconds[::-1])[::-1] - segments.seconds / 2
        threshold = model.log_odds(self.cascade.stop.threshold)
        for labels in found.levels[1 : people + EXTRA_CLUSTERS]:
            cues, scores = pairs.cues(labels, self.cues), live.scores(pairs, labels)
            offsets = model.log_odds(model.scores(pairs, labels)) - threshold
            talk = one_hot(labels).T @ truth
            recent = np.bincount(labels, segments.seconds * np.exp(-ages / RECENT_SECONDS))
            for a, b, differ, stake in nearest_pairs(scores, talk):
                smaller = min(a, b, key=lambda cluster: talk[cluster].sum())
                weight = recent[smaller] + OLD_WEIGHT * np.sqrt(min(stake, MOST_OLD_SECONDS))
                weight *= min(1, stake / (talk[smaller].sum() + 1e-3))  # a mixed cluster teaches little
                weight *= MERGED_WEIGHT ** (scores[a, b] == scores.min()) * LONE_WEIGHT ** (
                    truth.shape[1] == 1
                )
                self.rows.append([offsets[a, b], differ, weight, *(cue[a, b] for cue in cues.values())])

    def fitted(self) -> Floats:
        """The intercept and the weights of a logistic regression on top of the cascade's log odds."""
        offsets, differ, weights, *cues = np.array(self.rows, np.float64).T
        columns, signs = np.column_stack([np.ones(len(offsets)), *cues]), 2 * differ - 1

        def loss(added: Floats) -> float:
            losses = np.logaddexp(0, -signs * (offsets + columns @ added))
            return np.average(losses, weights=weights) + RIDGE * added @ added

        return minimize(loss, np.zeros(columns.shape[1])).x


def watching(reclusterer: Reclusterer, labelled: Labelled, examples: Examples) -> Any:
    """The same reclusterer, but each of its hierarchies gives examples."""
    starts: list[int] = []

    class Clusterer(HeldOutClusterer):
        def __call__(self, evidence: Evidence, segments: Embeddings) -> Partitions:
            found, window = super().__call__(evidence, segments), segments.spans[:, :1] // WINDOW
            in_stream = Segments(segments.spans - window * WINDOW + np.take(starts, window), segments.owners)
            examples.add(self.pairs, evidence, segments, found, labelled.seconds_in(in_stream))
            return found

    class Watching(Reclusterer):
        def __call__(self, cascade: Cascade, excerpts: Sequence[Excerpt], *others: Any) -> Ints:
            starts[:] = [excerpt.window.start for excerpt in excerpts]
            clusterer = Clusterer(**vars(cascade.clusterer))
            return super().__call__(replace(cascade, clusterer=clusterer), excerpts, *others)

    return Watching(**vars(reclusterer))


def fit(system: str, model: Path | None, recordings: Iterator[Labelled]) -> dict[str, Any]:
    cascade = SystemConfig.load(system).build({"embedding": model})
    online = instantiate(SystemConfig.load(f"{system}_stream").parts()["system"]["online"])
    examples = Examples(cascade, list(online.reclusterer.added_weights))
    for each in recordings:
        watched = replace(online, reclusterer=watching(online.reclusterer, each, examples))
        samples = next(windows(each.audio, SECONDS * SAMPLE_RATE, SECONDS * SAMPLE_RATE))
        OnlineDiarizer(watched, LATENCY, cascade, SpeakerBounds()).push(samples)
    intercept, *weights = examples.fitted().round(2).tolist()
    added = dict(zip(examples.cues, weights, strict=True))
    return {"added_log_odds": round(intercept - MARGIN, 2), "added_weights": added}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="+")
    parser.add_argument("--system", default="hybrid")
    parser.add_argument("--embedding-model", type=Path)
    options = parser.parse_args()
    found = fit(options.system, options.embedding_model, map(labelled_file, options.recordings))
    print(yaml.safe_dump(found, sort_keys=False))


if __name__ == "__main__":
    main()

"""The table of docs/sail_plus.md: what each change from `sail` is worth, in forgiving DER.

    python benchmarks/sail_plus.py TRAIN TEST...

Each folder holds audio files, each with its .rttm and .uem. Every row but the shipped one gets its own
threshold, tuned on TRAIN's recordings, on shorter cuts of them and on their main speakers alone.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from labelled import labelled_files, scores_by_stop

from sail import intervals, threads
from sail.activity.energy import SpeechDetector
from sail.arrays import Floats, Ints
from sail.clustering import held_out
from sail.clustering.voiceprints import VoiceModel
from sail.config import SystemConfig
from sail.intervals import Intervals
from sail.io.audio import SAMPLE_RATE, AudioArray, read_samples
from sail.pipeline import KeepSegments, System
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.result import Score
from sail.scoring.scorer import Scorer
from sail.segmentation.windows import SpeechWindows
from sail.turns import Annotation, Turn, by_speaker, cropped, shifted, speech

Labelled = tuple[Floats, Annotation, Intervals | None]

SAIL, SHIPPED = (SystemConfig.load(name).build() for name in ("sail", "sail_plus"))
PLUS = replace(SHIPPED, clusterer=held_out.HeldOutClusterer(0))  # a change may put scores on another scale
THRESHOLDS = np.geomspace(0.03, 12, 200).tolist()


@dataclass(frozen=True)
class Row:
    system: System
    change: AbstractContextManager[object] = field(default_factory=nullcontext)

    def at(self, threshold: float) -> System:
        return replace(self.system, stop=replace(self.system.stop, threshold=threshold))


class InSample(held_out._HeldOut):
    def __init__(self, vectors: Floats, sizes: Floats, labels: Ints) -> None:
        super().__init__(vectors, sizes, labels)
        self._products = vectors @ (self._weights.T @ vectors).T
        self._others = np.broadcast_to(self._totals, self._others.shape)


def without_trait(trait: int) -> Row:
    weights = np.array(held_out._TRAIT_WEIGHTS) * (np.arange(3) != trait)
    return Row(PLUS, patch.object(held_out, "_TRAIT_WEIGHTS", weights / weights.sum()))


ROWS = {
    "`sail`": Row(SAIL),
    "+ speech detection": Row(replace(SAIL, segmenter=SpeechWindows(SpeechDetector(), 2.0))),
    "+ pieces, voiceprints, held-out clustering": Row(replace(PLUS, refiner=KeepSegments())),
    "+ resegmentation": Row(PLUS),
    "without holding out": Row(PLUS, patch.object(held_out, "_HeldOut", InSample)),
    "without whitening": Row(
        PLUS, patch.object(VoiceModel, "_whitened", lambda _, x, __: x - x.mean(axis=0))
    ),
    "without moving pieces": Row(PLUS, patch.object(held_out, "_MOVES", 0)),
    "without the prior of size": Row(PLUS, patch.object(held_out, "_SIZE_WEIGHT", 0)),
    "without mixing": Row(PLUS, patch.object(held_out, "_MIXING_WEIGHT", 0)),
    "without the crowd factor": Row(PLUS, patch.object(held_out, "_CROWD_POWER", 0)),
    "without the allowance for drift": Row(PLUS, patch.object(held_out, "_DRIFT", 0)),
    **{
        f"without {name}": without_trait(trait)
        for trait, name in enumerate(("articulation", "movement", "pitch"))
    },
}


def recordings(folder: Path) -> Iterator[Labelled]:
    return ((read_samples(file), reference, uem) for file, reference, uem in labelled_files(folder))


def cuts(folder: Path) -> Iterator[tuple[str, Labelled]]:
    for samples, reference, uem in recordings(folder):
        yield "whole", (samples, reference, uem)
        for seconds in (120, 45):
            for start in np.linspace(0, len(samples) / SAMPLE_RATE - seconds, 3).round().tolist():
                turns = shifted(cropped(reference.turns, np.array([[start, start + seconds]])), -start)
                part = samples[int(start) * SAMPLE_RATE :][: seconds * SAMPLE_RATE]
                yield f"{seconds} s", (part, Annotation(tuple(turns)), None)
        times = by_speaker(reference.turns)
        main = max(times, key=lambda who: intervals.total(times[who]))
        alone = intervals.subtract(times[main], speech(t for t in reference.turns if t.speaker != main))
        part = samples[intervals.indices((alone * SAMPLE_RATE).astype(int))][: 120 * SAMPLE_RATE]
        yield "one speaker", (part, Annotation((Turn(0, len(part) / SAMPLE_RATE, main),)), None)


def scores(labelled: Labelled, systems: dict[str, list[System]]) -> Iterator[tuple[str, list[Score]]]:
    """Each row's score under each of its systems, which differ in their stopping rule alone."""
    samples, reference, uem = labelled
    scorer, audio = Scorer(reference, uem, PROTOCOLS["forgiving"]), AudioArray(samples)
    observed = {system.features: system.observe(audio) for system in (SAIL, PLUS)}
    for name, alike in systems.items():
        with ROWS.get(name, Row(PLUS)).change:
            stops = [system.stop for system in alike]
            yield name, scores_by_stop(alike[0], stops, observed[alike[0].features], scorer)


def tuned(folder: Path) -> dict[str, tuple[float, float]]:
    """Each row's threshold and its confusion there, before resegmentation. Kinds of cut count equally."""
    systems = {
        name: [replace(row.at(threshold), refiner=KeepSegments()) for threshold in THRESHOLDS]
        for name, row in ROWS.items()
    }
    confusion: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for kind, labelled in cuts(folder):
        for name, curve in scores(labelled, systems):
            confusion[name][kind].append([score.confusion for score in curve])
    means = {
        name: np.mean([np.nanmean(curves, axis=0) for curves in kinds.values()], axis=0)
        for name, kinds in confusion.items()
    }
    return {name: (THRESHOLDS[mean.argmin()], mean.min()) for name, mean in means.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("tests", type=Path, nargs="+")
    options = parser.parse_args()
    best = tuned(options.train)
    systems = {name: [row.at(best[name][0])] for name, row in ROWS.items()} | {"as shipped": [SHIPPED]}
    lines = {name: [name, f"{threshold:.2f}", f"{error:.1f}"] for name, (threshold, error) in best.items()}
    lines["as shipped"] = ["as shipped", "", ""]
    for folder in options.tests:
        totals: dict[str, Score] = defaultdict(Score)
        for labelled in recordings(folder):
            for name, (score,) in scores(labelled, systems):
                totals[name] += score
        for name, total in totals.items():
            lines[name].append(f"{total.der:.1f} ({total.right_counts})")
    for line in [["", "threshold", "cuts", *(folder.name for folder in options.tests)], *lines.values()]:
        print("|", " | ".join(line), "|")


if __name__ == "__main__":
    with threads.using(1):
        main()

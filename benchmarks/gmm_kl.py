"""The table of docs/gmm_kl.md: forgiving DER with and without PCA, and under added pink noise.

    python benchmarks/gmm_kl.py DATA

DATA holds standin/train and standin/test: audio files, each with its .rttm and .uem.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
from labelled import labelled_files

from sail import threads
from sail.clustering.stopping import UndoWhileAbove
from sail.config import SystemConfig
from sail.io.audio import KeptAudio
from sail.pipeline import Analysis, Cascade
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.result import Score
from sail.scoring.scorer import Scorer
from sail.simulation.noise import with_noise
from sail.system import SpeakerBounds, SystemInput

SYSTEMS = {
    "gmm_kl": SystemConfig.load("gmm_kl"),
    "gmm_kl, no PCA": SystemConfig.load("gmm_kl").updated({"system.pca": False}),
    "gmm_kl, 39 MFCCs": SystemConfig.load("gmm_kl").updated({"features": "mfcc39"}),
    "sail": SystemConfig.load("sail"),
}
THRESHOLDS = np.geomspace(0.01, 0.3, 60)
SNRS_DB = (None, 20, 10, 0)


def curves(folder: Path) -> dict[tuple[float | None, str], list[Score]]:
    """For each level of noise and each system, the score of all recordings at each threshold."""
    totals: dict[tuple[float | None, str], list[Score]] = defaultdict(lambda: [Score()] * len(THRESHOLDS))
    cascades = {name: cast(Cascade, config.build()) for name, config in SYSTEMS.items()}
    for seed, (file, reference, uem) in enumerate(labelled_files(folder)):
        clean, scorer = KeptAudio(file), Scorer(reference, uem, PROTOCOLS["forgiving"])
        for snr_db in SNRS_DB:
            audio = clean if snr_db is None else KeptAudio(with_noise(clean, snr_db, seed))
            for name, cascade in cascades.items():
                scores = scores_by_threshold(cascade.analyse(SystemInput(file.path.stem, audio)), scorer)
                totals[snr_db, name] = [a + b for a, b in zip(totals[snr_db, name], scores, strict=True)]
    return totals


def scores_by_threshold(analysis: Analysis, scorer: Scorer) -> list[Score]:
    """The recording is clustered once, and each threshold cuts its hierarchy."""
    stops = [UndoWhileAbove(threshold) for threshold in THRESHOLDS]
    counts = [stop(analysis.values["hierarchy"].scores) for stop in stops]
    scores = {
        count: scorer.score(
            replace(analysis, cascade=replace(analysis.cascade, stop=stop)).cut(SpeakerBounds())
        )
        for count, stop in dict(zip(counts, stops, strict=True)).items()
    }
    return [scores[count] for count in counts]


def best(curve: list[Score]) -> int:
    """The middle of the thresholds with the lowest DER."""
    errors = np.round([score.der for score in curve], 6)
    lowest = np.flatnonzero(errors == errors.min())
    return int(lowest[len(lowest) // 2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    standin = parser.parse_args().data / "standin"
    with threads.using(1):
        train, test = curves(standin / "train"), curves(standin / "test")
    for snr_db in SNRS_DB:
        for name in SYSTEMS:
            picks = {"clean": best(train[None, name]), "alike": best(train[snr_db, name])}
            figures = [
                f"tuned on {kind} ({THRESHOLDS[pick]:.3f}): DER {score.der:.1f}, miss {score.miss:.1f}"
                for kind, pick in picks.items()
                for score in [test[snr_db, name][pick]]
            ]
            print("clean" if snr_db is None else f"{snr_db} dB", name, *figures, sep=" | ", flush=True)


if __name__ == "__main__":
    main()

"""Fit the confidence of turns, for conf/parts/resegmentation.yaml, and print how well it is calibrated.

    python benchmarks/fit_confidence.py TUNING --embedding-model FILE

A turn is right if the person whom the scorer maps its speaker to talks for half of it or more.
"""

import argparse
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
from labelled import Labelled, labelled_files
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from sail import intervals, threads
from sail.arrays import Floats
from sail.config import SystemConfig
from sail.features.frames import Features
from sail.resegmentation.confidence import TurnConfidence
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.scorer import Scorer
from sail.system import SpeakerBounds, SystemInput
from sail.turns import Turn, by_speaker

Result = tuple[Labelled, Features, list[Turn], Floats]


def results(folder: Path, embedding_model: Path) -> Iterator[Result]:
    for name in ("hybrid", "neural"):
        system = SystemConfig.load(name).build({"embedding": embedding_model})
        for each in islice(labelled_files(folder), 0, None, 2):
            analysis = system.analyse(SystemInput(name, each.audio))
            yield each, analysis.values["features"], analysis.cut(SpeakerBounds()), analysis.log_odds


def examples(found: Iterable[Result]) -> pd.DataFrame:
    tables = []
    for each, features, turns, log_odds in found:
        if turns:
            people = Scorer(each.reference, each.uem, PROTOCOLS["full"]).speaker_map(turns)
            talk, nothing = by_speaker(each.reference.turns), intervals.union([])
            shared = (
                intervals.intersect(talk.get(people.get(t.speaker), nothing), intervals.union(t[:2]))
                for t in turns
            )
            right = [
                intervals.total(times) >= turn.duration / 2 for times, turn in zip(shared, turns, strict=True)
            ]
            tables.append(pd.DataFrame({**TurnConfidence().cues(features, turns, log_odds), "right": right}))
    return pd.concat(tables)


def report(fit: pd.DataFrame, check: pd.DataFrame) -> None:
    cues = fit.columns.drop("right")
    model = LogisticRegression().fit(fit[cues], fit.right)
    print(
        f"intercept: {model.intercept_.item():.2f}\nweights:",
        dict(zip(cues, model.coef_[0].round(2).tolist(), strict=True)),
    )
    check = check.assign(confidence=model.predict_proba(check[cues])[:, 1])
    auc = roc_auc_score(check.right, check.confidence)
    print(f"check: AUC {auc:.2f}; the share that is right, by confidence:")
    print(
        check.groupby(pd.cut(check.confidence, [0, 0.4, 0.6, 0.8, 0.9, 1]), observed=True).right.agg(
            ["mean", "size"]
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tuning", type=Path)
    parser.add_argument("--embedding-model", type=Path, required=True)
    options = parser.parse_args()
    report(*(examples(results(options.tuning / half, options.embedding_model)) for half in ("fit", "check")))


if __name__ == "__main__":
    with threads.using():
        main()

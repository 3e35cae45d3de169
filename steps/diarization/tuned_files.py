"""What stage 3 says and writes of each run: tuned.yaml and tuning.csv."""

import logging
from typing import Any

import yaml

from sail.system_files import TUNED_FORMAT

from ..experiment import Experiment
from ..tables import format_csv
from .runs import Run, live
from .score import own_protocol

log = logging.getLogger(__name__)


def write_tuning(experiment: Experiment, runs: list[Run]) -> None:
    protocol = own_protocol(experiment.recipe).name
    for run in live(runs):
        if not (tuning := run.system.tuning):
            continue
        log.info(f"  {run}: {_outcome(run, tuning.setting, protocol)}", extra={"system": run.name})
        tuned: dict[str, Any] = {"format": TUNED_FORMAT, "system": run.name, tuning.setting: run.threshold}
        tuned |= {setting: run.system.settings[setting] for setting in tuning.also}
        tuned["tuned_on"] = run.tuned_on if run.tuned else run.origin
        if run.tuned_score:
            tuned |= {"protocol": protocol, "der": round(run.tuned_score.der, 2)}
        experiment.exp.write(run.file("tuned", ".yaml"), yaml.safe_dump(tuned, sort_keys=False))
        if curve := run.curve:
            rows = [
                {tuning.setting: str(value), "set": curve.set, "protocol": curve.protocol, "der": score.der}
                for value, score in zip(curve.values, curve.scores, strict=True)
            ]
            experiment.exp.write(run.file("tuning", ".csv"), format_csv(rows))


def _outcome(run: Run, setting: str, protocol: str) -> str:
    said, tuned = [], run.also_tuned
    if run.origin == run.tuned_on:
        tuned = {setting: f"{run.threshold:g}", **tuned}
    else:
        origin = "given" if setting in run.given else "as shipped"
        kept = f"; no other is better beyond chance on {run.tuned_on}" * bool(run.curve)
        said.append(f"{setting} = {run.threshold:g} ({origin}{kept})")
    if tuned and run.tuned_score:
        values = ", ".join(f"{key} = {value}" for key, value in tuned.items())
        said.append(f"{values} (tuned on {run.tuned_on}, {protocol} DER {run.tuned_score.der:.2f})")
    return ", ".join(said)

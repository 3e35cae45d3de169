"""Scored trials as rows: results.csv, recordings.csv and the table that a run prints."""

from collections.abc import Iterable
from typing import Any

import yaml

from sail import __version__
from sail.scoring.result import Score

from ..cache.fingerprints import digest
from ..corpus.entries import Corpus, Entry
from ..experiment import Experiment
from ..tables import format_aligned, format_csv
from .md_eval import second_opinion
from .score import own_protocol, protocols
from .trials import Trial, live

KEY = ("system", "variant", "set", "subset", "protocol")
WHOLE_SET = "all"
_FIGURES = (
    *("der", "miss", "false_alarm", "confusion", "jer", "scored_seconds"),
    *("reference_speakers", "hypothesis_speakers"),
)


def total(trial: Trial, entries: Iterable[Entry], protocol: str) -> Score:
    return sum((trial.scores[entry][protocol] for entry in entries), Score())


def subsets(entries: list[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        for name in entry.recording.subsets:
            groups.setdefault(name, []).append(entry)
    return {WHOLE_SET: entries, **dict(sorted(groups.items()))}


def reference_hash(entries: Iterable[Entry]) -> str:
    """Of the reference turns and scored regions: figures with one hash were scored against the same."""
    return digest([(entry.id, entry.reference_key) for entry in entries])[:12]


def config_hash(experiment: Experiment, trial: Trial) -> str:
    return digest(resolved_config(experiment, trial))[:12]


def resolved_config(experiment: Experiment, trial: Trial) -> dict[str, Any]:
    """Every setting that the trial's figures depend on."""
    config = trial.setup.config
    return {
        "version": __version__,
        "recipe": experiment.request.corpus,
        **{key: value for key, value in experiment.recipe.items() if key not in ("launcher", "download")},
        "system": {"name": config.name, **config.system},
        "features": config.features,
        "models": {name: {"sha256": model.digest} for name, model in trial.setup.models.items()},
    }


def write_configs(experiment: Experiment, trials: list[Trial]) -> None:
    for trial in live(trials):
        text = yaml.safe_dump(resolved_config(experiment, trial), sort_keys=False, allow_unicode=True)
        experiment.exp.write(trial.file("config", ".yaml"), text)


def result_rows(experiment: Experiment, trial: Trial) -> list[dict[str, Any]]:
    corpus, rows = experiment.corpus, []
    origin = {
        "setting": trial.setup.tuning["setting"],
        "value": str(trial.setup.threshold),
        "tuned_on": trial.origin,
        "md_eval": "agrees" if trial.checked_by_md_eval else "not run",
        "version": __version__,
        "config_hash": config_hash(experiment, trial),
    }
    for name, members in corpus.sets.items():
        for subset, entries in subsets(members).items():
            references = reference_hash(entries)
            for protocol in protocols(experiment.recipe):
                score = total(trial, entries, protocol.name)
                key = dict(zip(KEY, (trial.system, trial.variant, name, subset, protocol.name), strict=True))
                counts = {"recordings": score.recordings, "right_counts": score.right_counts}
                counts["missing_recordings"] = len(corpus.missing_from(name))
                rows.append({**key, **_figures(score), **counts, **origin, "reference_hash": references})
    return rows


def write_results(experiment: Experiment, trials: list[Trial]) -> None:
    rows = [row for trial in live(trials) for row in result_rows(experiment, trial)]
    by_recording = [
        {"system": trial.system, "variant": trial.variant, "set": entry.set, "recording": entry.id}
        | {"protocol": protocol, **_figures(score)}
        for trial in live(trials)
        for entry, scores in trial.scores.items()
        for protocol, score in scores.items()
    ]
    experiment.exp.write("results.csv", format_csv(rows, KEY))
    experiment.exp.write("recordings.csv", format_csv(by_recording))


def summary(experiment: Experiment, trials: list[Trial]) -> str:
    """The table that a run ends with."""
    corpus, reported, own = experiment.corpus, protocols(experiment.recipe), own_protocol(experiment.recipe)
    rows = []
    for name, entries in corpus.sets.items():
        for trial in live(trials):
            scores = {protocol.name: total(trial, entries, protocol.name) for protocol in reported}
            main, threshold = scores[own.name], f"{trial.setup.tuning['setting']}={trial.setup.threshold:g}"
            rows.append(
                {"set": name, "system": trial.system, "variant": trial.variant, "threshold": threshold}
                | {protocol: score.der for protocol, score in scores.items()}
                | {"miss": main.miss, "f.alarm": main.false_alarm, "confusion": main.confusion}
                | {"right count": f"{main.right_counts}/{main.recordings}"}
            )
    notes = [
        f"DER in percent: {', '.join(map(str, reported))}. Its parts are those of {own.name}.",
        *["A DER shown as - is undefined: nothing is left to score."] * any(_undefined(row) for row in rows),
        second_opinion(live(trials)),
        *_missing(corpus),
    ]
    return format_aligned(rows) + "\n" + "".join(f"{note}\n" for note in notes)


def _figures(score: Score) -> dict[str, Any]:
    return {name: getattr(score, name) for name in _FIGURES}


def _undefined(row: dict[str, Any]) -> bool:
    return any(value != value for value in row.values())


def _missing(corpus: Corpus) -> list[str]:
    count = len(corpus.missing)
    return [f"{count} recording(s) of the corpus are missing from these figures; RESULTS.md names them."][
        :count
    ]

"""Scored runs as rows: results.csv, recordings.csv and the table that a run prints."""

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
from .runs import Run, live
from .score import own_protocol, protocols

KEY = ("system", "variant", "set", "subset", "protocol")
WHOLE_SET = "all"
_FIGURES = (
    *("der", "miss", "false_alarm", "confusion", "jer", "scored_seconds"),
    *("reference_speakers", "hypothesis_speakers"),
)


def total(run: Run, entries: Iterable[Entry], protocol: str) -> Score:
    return sum((run.scores[entry][protocol] for entry in entries), Score())


def subsets(entries: list[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        for name in entry.recording.subsets:
            groups.setdefault(name, []).append(entry)
    return {WHOLE_SET: entries, **dict(sorted(groups.items()))}


def reference_hash(entries: Iterable[Entry]) -> str:
    """Of the reference turns and scored regions: figures with one hash were scored against the same."""
    return digest([(entry.id, entry.reference_key) for entry in entries])[:12]


def config_hash(experiment: Experiment, run: Run) -> str:
    return digest(resolved_config(experiment, run))[:12]


def resolved_config(experiment: Experiment, run: Run) -> dict[str, Any]:
    """Every setting that the run's figures depend on."""
    return {
        "version": __version__,
        "recipe": experiment.request.corpus,
        **{key: value for key, value in experiment.recipe.items() if key not in ("launcher", "download")},
        **run.system.description,
    }


def write_configs(experiment: Experiment, runs: list[Run]) -> None:
    for run in live(runs):
        text = yaml.safe_dump(resolved_config(experiment, run), sort_keys=False, allow_unicode=True)
        experiment.exp.write(run.file("config", ".yaml"), text)


def result_rows(experiment: Experiment, run: Run) -> list[dict[str, Any]]:
    corpus, tuning, rows = experiment.corpus, run.system.tuning, []
    origin = {
        "setting": tuning and tuning.setting,
        "value": tuning and str(run.threshold),
        "tuned_on": run.origin,
        "md_eval": "agrees" if run.checked_by_md_eval else "not run",
        "version": __version__,
        "config_hash": config_hash(experiment, run),
    }
    for name, members in run.sets(corpus).items():
        for subset, entries in subsets(members).items():
            references = reference_hash(entries)
            for protocol in protocols(experiment.recipe):
                score = total(run, entries, protocol.name)
                key = dict(zip(KEY, (run.name, run.variant, name, subset, protocol.name), strict=True))
                counts = {"recordings": score.recordings, "right_counts": score.right_counts}
                counts["missing_recordings"] = len(corpus.missing_from(name))
                rows.append({**key, **_figures(score), **counts, **origin, "reference_hash": references})
                rows[-1] |= {"also_tuned": _also(run), "without_output": sum(map(run.system.lacks, entries))}
    return rows


def write_results(experiment: Experiment, runs: list[Run]) -> None:
    rows = [row for run in live(runs) for row in result_rows(experiment, run)]
    by_recording = [
        {"system": run.name, "variant": run.variant, "set": entry.set, "recording": entry.id}
        | {"protocol": protocol, **_figures(score)}
        for run in live(runs)
        for entry, scores in run.scores.items()
        for protocol, score in scores.items()
    ]
    experiment.exp.write("results.csv", format_csv(rows, KEY))
    experiment.exp.write("recordings.csv", format_csv(by_recording))


def summary(experiment: Experiment, runs: list[Run]) -> str:
    """The table that a run ends with."""
    corpus, reported, own = experiment.corpus, protocols(experiment.recipe), own_protocol(experiment.recipe)
    rows = []
    for name, entries in corpus.sets.items():
        for run in (run for run in live(runs) if name in run.sets(corpus)):
            scores = {protocol.name: total(run, entries, protocol.name) for protocol in reported}
            main, tuning = scores[own.name], run.system.tuning
            threshold = tuning and f"{tuning.setting}={run.threshold:g}"
            rows.append(
                {"set": name, "system": str(run), "threshold": threshold, "from": run.origin}
                | {protocol: score.der for protocol, score in scores.items()}
                | {"miss": main.miss, "f.alarm": main.false_alarm, "confusion": main.confusion}
                | {"right count": f"{main.right_counts}/{main.recordings}"}
            )
    notes = [
        f"DER in percent: {', '.join(map(str, reported))}. Its parts are those of {own.name}.",
        *["A DER shown as - is undefined: nothing is left to score."] * any(_undefined(row) for row in rows),
        second_opinion(live(runs)),
        *(f"{run} also has {_also(run)}, tuned on {run.tuned_on}." for run in live(runs) if run.also_tuned),
        *_missing(corpus),
        *(line for run in live(runs) for line in _lacking(run)),
    ]
    return format_aligned(rows) + "\n" + "".join(f"{note}\n" for note in notes)


def _figures(score: Score) -> dict[str, Any]:
    return {name: getattr(score, name) for name in _FIGURES}


def _also(run: Run) -> str:
    return " ".join(f"{setting}={value}" for setting, value in run.also_tuned.items())


def _undefined(row: dict[str, Any]) -> bool:
    return any(value != value for value in row.values())  # true only of NaN


def _missing(corpus: Corpus) -> list[str]:
    count = len(corpus.missing)
    line = f"{count} recording(s) of the corpus are missing from these figures; RESULTS.md names them."
    return [line] if count else []


def _lacking(run: Run) -> list[str]:
    count = sum(map(run.system.lacks, run.turns))
    line = f"{run} has no output for {count} recording(s), scored as all missed; RESULTS.md names them."
    return [line] if count else []

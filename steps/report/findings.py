"""All that a report is made from, apart from the experiment, so that any process can make it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sail import __version__
from sail.dataset import SETS
from sail.scoring.protocol import Protocol
from sail.system import SpeakerBounds

from ..cache.fingerprints import digest
from ..corpus.entries import Entry
from ..corpus.sources import corpus_dirs
from ..diarization import results, score
from ..diarization.runs import PAPER_VARIANT, Run, speaker_bounds
from ..experiment import Experiment


@dataclass(frozen=True)
class Findings:
    """What the report's pages show."""

    name: str
    version: str
    sets: dict[str, list[Entry]]  # the one that matters most comes first
    seconds: dict[Entry, float]
    bounds: dict[Entry, SpeakerBounds]
    runs: list[Run]
    configs: dict[Run, dict[str, Any]]
    config_hashes: dict[Run, str]
    protocols: list[Protocol]
    own: Protocol  # the one that tuning minimises
    notes: list[str]
    missing: list[str]
    errors: list[str]

    @classmethod
    def of(cls, experiment: Experiment, runs: list[Run], seconds: dict[Entry, float]) -> "Findings":
        corpus, recipe = experiment.corpus, experiment.recipe
        names = sorted(corpus.sets, key=lambda name: (*reversed(SETS), name).index(name))
        listed = set(corpus.missing)
        errors = [each for each in experiment.errors if each.replace(" is left out:", ":", 1) not in listed]
        roots = folder_roots(experiment)
        return cls(
            experiment.request.name,
            __version__,
            {name: corpus.sets[name] for name in names},
            seconds,
            {entry: speaker_bounds(recipe, entry) for entry in corpus.entries},
            runs,
            {run: results.resolved_config(experiment, run) for run in runs},
            {run: results.config_hash(experiment, run) for run in runs},
            score.protocols(recipe),
            score.own_protocol(recipe),
            notes=notes(experiment),
            missing=[relative(line, roots) for line in corpus.missing],
            errors=[relative(line, roots) for line in errors],
        )

    @property
    def key(self) -> str:
        """A hypothesis's key stands for its hierarchy too, and with the reference's for its scores."""
        entries = [entry for entries in self.sets.values() for entry in entries]
        return digest(
            [self.name, self.version, self.notes, self.missing, self.errors],
            [
                (entry.set, entry.id, entry.reference_key, entry.recording.subsets, self.seconds[entry])
                for entry in entries
            ],
            [(run.variant, run.origin, run.tuned, run.checked_by_md_eval, run.tied) for run in self.runs],
            [[turns.key for turns in run.turns.values()] for run in self.runs],
            [*self.config_hashes.values(), *map(str, self.protocols)],
        )

    @property
    def systems(self) -> list[Run]:
        """Without their variants."""
        return [run for run in self.runs if run.is_main] or self.runs

    def has_figures(self, entries: list[Entry]) -> bool:
        return any(entries[0] in run.scores for run in self.runs)

    def missing_from(self, set_name: str) -> int:
        return sum(line.startswith(f"{set_name} ") for line in self.missing)


def notes(experiment: Experiment) -> list[str]:
    """What a reader of any of the figures must know."""
    roots = folder_roots(experiment)
    return [
        relative(line, roots) for line in (*experiment.corpus.notes, *_told_of_speakers(experiment.recipe))
    ]


def threshold(run: Run) -> str:
    """Empty for a system that has none."""
    return f"{run.system.tuning.symbol} = {run.threshold:g}" if run.system.tuning else ""


def origin(run: Run) -> str:
    """Where the threshold came from."""
    if run.origin == "given":
        return "the paper's" if run.variant == PAPER_VARIANT else "given"
    return "shipped default" if run.origin == "default" else f"tuned on {run.origin}" if run.origin else ""


def tuned_settings(run: Run) -> str:
    """The threshold with its origin, and the further settings that tuning changed."""
    also = ", ".join(f"{setting} = {value}" for setting, value in run.also_tuned.items())
    said = [run.origin and f"{threshold(run)}, {origin(run)}", also and f"{also}, tuned on {run.tuned_on}"]
    return "; ".join(filter(None, said))


def _told_of_speakers(recipe: dict[str, Any]) -> list[str]:
    if recipe["num_speakers"] == "reference":
        return ["Systems were told each recording's true number of speakers."]
    keys = ("num_speakers", "min_speakers", "max_speakers")
    told = ", ".join(f"{key} = {recipe[key]}" for key in keys if recipe[key])
    return [f"Systems were told of the number of speakers: {told}."] if told else []


def folder_roots(experiment: Experiment) -> list[str]:
    folders = [*corpus_dirs(experiment), experiment.request.work_dir.absolute()]
    forms = {str(form) for folder in folders for form in (folder, folder.resolve()) if form != Path("/")}
    return sorted(forms, key=len, reverse=True)


def relative(message: str, roots: list[str]) -> str:
    """A message without the absolute paths `roots`, so that a report is the same wherever it was made."""
    for root in roots:
        message = re.sub(rf"{re.escape(root)}(?=[:;,)\s]|\.?$)", ".", message.replace(f"{root}/", ""))
    return message

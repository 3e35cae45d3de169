"""Stage 1: what depends on a recording's audio alone, such as features and a network's posteriors."""

import logging
from dataclasses import replace

from ..cache import features
from ..cache.features import FrontEnd, StoredFeatures
from ..corpus.entries import Entry
from ..corpus.prepare import Duration
from ..experiment import Experiment
from .runs import Run, live, obtain
from .systems.cascade import CascadeSystem

log = logging.getLogger(__name__)

_OVERRUN_SECONDS = 15
_MOST_NAMED = 10  # recordings in a warning; the results name all


def extract(experiment: Experiment, runs: list[Run]) -> dict[Entry, float]:
    """Gives each recording's seconds. One that cannot be decoded is named and left out from here on."""
    front_ends = list(front_ends_of(runs).values())
    seconds = _extract_features(experiment, front_ends) if front_ends else _decode(experiment)
    entries = experiment.corpus.entries
    obtain(
        experiment,
        {
            run: [
                each for entry in entries for each in run.system.extracted(entry) if each.kind != "features"
            ]
            for run in live(runs)
        },
    )
    notes = [*_cut_audio(seconds), *(note for run in live(runs) for note in _gaps(experiment, run))]
    known = experiment.corpus.notes
    experiment.corpus = replace(
        experiment.corpus, notes=(*known, *(each for each in notes if each not in known))
    )
    return seconds


def front_ends_of(runs: list[Run]) -> dict[Run, FrontEnd]:
    return {run: run.system.front_end for run in live(runs) if isinstance(run.system, CascadeSystem)}


def _extract_features(experiment: Experiment, front_ends: list[FrontEnd]) -> dict[Entry, float]:
    features.extract(experiment, front_ends)
    entries, store = experiment.corpus.entries, experiment.store
    return {entry: StoredFeatures(entry, front_ends[0]).extent(store)[0] for entry in entries}


def _decode(experiment: Experiment) -> dict[Entry, float]:
    experiment.obtain_or_drop({entry: [Duration(entry)] for entry in experiment.corpus.entries})
    return {entry: experiment.store.load(Duration(entry)) for entry in experiment.corpus.entries}


def _cut_audio(lengths: dict[Entry, float]) -> list[str]:
    notes = []
    for entry, seconds in lengths.items():
        last = max((turn.end for turn in entry.recording.reference.turns), default=0.0)
        if last > seconds + _OVERRUN_SECONDS:
            notes.append(
                f"{entry.set} {entry.id}: its audio ends at {seconds:.0f} s and its reference at "
                f"{last:.0f} s; is the audio cut off?"
            )
            log.warning(notes[-1])
    return notes


def _gaps(experiment: Experiment, run: Run) -> list[str]:
    """The recordings that a run has no output for."""
    notes = []
    for name, entries in experiment.corpus.sets.items():
        if lacking := [entry.id for entry in entries if run.system.lacks(entry)]:
            effect = "scored as all missed" if len(lacking) < len(entries) else "so it has no figures there"
            opening = f"{run} lacks {len(lacking)} of the {len(entries)} recordings of {name}, {effect}: "
            notes.append(f"{opening}{', '.join(lacking)}.")
            log.warning(opening + ", ".join(lacking[:_MOST_NAMED]) + ", ..." * (len(lacking) > _MOST_NAMED))
    return notes

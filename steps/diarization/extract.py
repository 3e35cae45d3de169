"""Stage 1: what depends on a recording's audio alone, such as features and a network's posteriors."""

import logging
from dataclasses import replace
from typing import Any

from ..cache import features
from ..cache.features import StoredFeatures
from ..cache.store import Stored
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
    seconds = _extract_features(experiment, runs) if cascades(runs) else _decode(experiment)
    entries = experiment.corpus.entries
    others = {
        run: [each for entry in entries for each in run.system.extracted(entry) if not _is_features(each)]
        for run in live(runs)
    }
    obtain(experiment, others)
    notes = [*_cut_audio(seconds), *(note for run in live(runs) for note in _gaps(experiment, run))]
    known = experiment.corpus.notes
    experiment.corpus = replace(
        experiment.corpus, notes=(*known, *(each for each in notes if each not in known))
    )
    return seconds


def write_feature_tables(experiment: Experiment, runs: list[Run]) -> None:
    """Each cascade's feats.scp. The data directories get the first one's, of the audio in their wav.scp."""
    main = {run: system for run, system in cascades(runs).items() if run.is_main}
    for system in list(cascades(runs).values())[:1]:
        features.write_feature_tables(experiment, system.front_end)
    for run, system in main.items():
        for name, entries in experiment.corpus.sets.items():
            heard = [system.arrays(entry)[0] for entry in entries]
            scp = features.feats_scp(experiment.store, heard, system.front_end)
            experiment.exp.write(run.file(f"{name}/feats", ".scp"), scp)


def cascades(runs: list[Run]) -> dict[Run, CascadeSystem]:
    return {run: run.system for run in live(runs) if isinstance(run.system, CascadeSystem)}


def _is_features(result: Stored[Any]) -> bool:
    return isinstance(result, StoredFeatures)


def _extract_features(experiment: Experiment, runs: list[Run]) -> dict[Entry, float]:
    systems = list(cascades(runs).values())
    plain = {entry: StoredFeatures(entry, systems[0].front_end) for entry in experiment.corpus.entries}
    experiment.obtain_or_drop(
        {
            entry: [
                first,
                *(each for system in systems for each in system.extracted(entry) if _is_features(each)),
            ]
            for entry, first in plain.items()
        }
    )
    return {entry: plain[entry].extent(experiment.store)[0] for entry in experiment.corpus.entries}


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

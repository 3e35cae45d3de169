"""Stage 1 of diarization: features, and the output of a system's network, which is stored like them."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from sail.arrays import Array
from sail.io.npz import read_npz, write_npz
from sail.parts import Evidence
from sail.pipeline import System

from ..cache import features
from ..cache.features import StoredFeatures
from ..cache.fingerprints import digest
from ..cache.store import Cache, Stored
from ..corpus.entries import Entry
from ..experiment import Experiment
from .setup import Setup
from .trials import Trial, live, obtain

log = logging.getLogger(__name__)

_OVERRUN_SECONDS = 15


class StoredActivity(Stored[Array]):
    kind, suffix = "network_outputs", ".npz"

    def __init__(self, entry: Entry, setup: Setup) -> None:
        self.audio, self.setup = entry.recording.audio, setup
        super().__init__(entry.audio_key, entry.audio_key, setup.keys["network"])

    def compute(self, cache: Cache) -> Array:
        network = system_on(cache, self.setup).network
        assert network is not None
        return network(cache.audio(self.audio))

    def save(self, path: Path, value: Array) -> None:
        write_npz(path, {"activity": value})

    def load(self, path: Path) -> Array:
        return read_npz(path)["activity"]


class Observation:
    """The stored results that make up a recording's evidence."""

    def __init__(self, entry: Entry, setup: Setup) -> None:
        self.audio, self.speech = entry.recording.audio, entry.recording.speech
        self.features = StoredFeatures(entry, setup.front_end)
        self.activity = StoredActivity(entry, setup) if "network" in setup.keys else None
        self.key = digest(self.features.key, self.activity and self.activity.key, entry.speech_key)

    def on(self, cache: Cache) -> Evidence:
        activity = cache.get(self.activity) if self.activity else None
        return Evidence(cache.audio(self.audio), cache.get(self.features), activity, self.speech)


def observe(experiment: Experiment, trials: list[Trial]) -> None:
    features.extract(experiment, [trial.setup.front_end for trial in live(trials)])
    _note_cut_audio(experiment, trials[0].setup)
    needs: dict[Trial, list[Stored[Any]]] = {
        trial: [StoredActivity(entry, trial.setup) for entry in experiment.corpus.entries]
        for trial in live(trials)
        if "network" in trial.setup.keys
    }
    obtain(experiment, needs)


def _note_cut_audio(experiment: Experiment, setup: Setup) -> None:
    notes = []
    for entry in experiment.corpus.entries:
        seconds = StoredFeatures(entry, setup.front_end).extent(experiment.store)[0]
        last = max((turn.end for turn in entry.recording.reference.turns), default=0.0)
        if last > seconds + _OVERRUN_SECONDS:
            notes.append(
                f"{entry.set} {entry.id}: its audio ends at {seconds:.0f} s and its reference at "
                f"{last:.0f} s; is the audio cut off?"
            )
            log.warning(notes[-1])
    experiment.corpus = replace(experiment.corpus, notes=(*experiment.corpus.notes, *notes))


def system_on(cache: Cache, setup: Setup) -> System:
    return cache.shared(setup, setup.build)

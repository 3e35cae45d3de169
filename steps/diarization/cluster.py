"""Stage 2: segments, and a ladder of their partitions. Neither depends on a threshold."""

from pathlib import Path

from sail.arrays import Floats
from sail.clustering.hierarchy import Ladder, MergeTree, Partitions
from sail.io.npz import read_npz, write_npz
from sail.parts import Segments

from ..cache.features import packed_tracks, unpacked_tracks
from ..cache.store import Cache, Store, Stored
from ..corpus.entries import Entry
from ..experiment import Experiment
from .extract import Observation, system_on
from .setup import Setup
from .trials import Trial, live, obtain


class StoredSegments(Stored[Segments]):
    kind, suffix = "segments", ".npz"

    def __init__(self, entry: Entry, setup: Setup) -> None:
        self.setup, self.evidence = setup, Observation(entry, setup)
        super().__init__(entry.audio_key, self.evidence.key, setup.keys["segmenter"])

    def compute(self, cache: Cache) -> Segments:
        return system_on(cache, self.setup).segmenter(self.evidence.on(cache))

    def save(self, path: Path, value: Segments) -> None:
        write_npz(path, {"spans": value.spans, "owners": value.owners, **packed_tracks(value.tracks)})

    def load(self, path: Path) -> Segments:
        arrays = read_npz(path)
        return Segments(arrays["spans"], arrays["owners"], unpacked_tracks(arrays))


class StoredLadder(Stored[Ladder]):
    kind, suffix = "clusterings", ".npz"

    def __init__(self, entry: Entry, setup: Setup) -> None:
        self.setup, self.segments = setup, StoredSegments(entry, setup)
        super().__init__(entry.audio_key, self.segments.key, setup.keys["clusterer"])

    def compute(self, cache: Cache) -> Ladder:
        return system_on(cache, self.setup).cluster(
            self.segments.evidence.on(cache), cache.get(self.segments)
        )

    def save(self, path: Path, value: Ladder) -> None:
        write_npz(path, vars(value))

    def load(self, path: Path) -> Ladder:
        arrays = read_npz(path)
        return MergeTree(**arrays) if "merges" in arrays else Partitions(**arrays)

    def scores(self, store: Store) -> Floats:
        """All that a stopping rule reads."""
        return store.read(self, lambda path: read_npz(path, ["scores"]))["scores"]


def cluster(experiment: Experiment, trials: list[Trial]) -> None:
    entries = experiment.corpus.entries
    ladders = {trial: [StoredLadder(entry, trial.setup) for entry in entries] for trial in live(trials)}
    obtain(experiment, {trial: [*(each.segments for each in own), *own] for trial, own in ladders.items()})

"""Stage 1: each recording's features, in a Kaldi ark of its own."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sail.features.frames import Features
from sail.io.ark import read_matrix, scp_line, write_matrix
from sail.io.data_dir import format_table
from sail.io.text import format_seconds
from sail.settings import instantiate

from ..corpus.entries import Entry
from ..experiment import Experiment
from .fingerprints import code_digest, digest, part_digest
from .store import Cache, Store, Stored
from .values import read_fields, read_value, write_value


class FrontEnd:
    """The settings of a file in conf/features/, hashed once."""

    def __init__(self, part: Mapping[str, Any]) -> None:
        self.part = dict(part)
        self.key = digest(part_digest(self.part), code_digest("sail.io.audio", "sail.io.ark"))


class StoredFeatures(Stored[Features]):
    """The frames go in the ark, and the rest in an .npz beside it, which is written last."""

    kind, suffix = "features", ".npz"

    def __init__(self, entry: Entry, front_end: FrontEnd) -> None:
        self.id, self.audio, self.part = entry.id, entry.recording.audio, front_end.part
        super().__init__(entry.audio_key, entry.audio_key, entry.id, front_end.key)

    def compute(self, cache: Cache) -> Features:
        features: Features = instantiate(self.part).extract(cache.audio(self.audio))
        return features

    def files(self, path: Path) -> list[Path]:
        return [path.with_suffix(".ark"), path]

    def save(self, path: Path, value: Features) -> None:
        write_matrix(path.with_suffix(".ark"), self.id, value.frames)
        write_value(path, replace(value, frames=np.empty((len(value), 0), np.float32)))

    def load(self, path: Path) -> Features:
        features: Features = read_value(path)
        return replace(features, frames=read_matrix(path.with_suffix(".ark")))

    def extent(self, store: Store) -> tuple[float, int]:
        """The decoded seconds and the number of frames, without reading the frames."""
        seconds, frames = store.read(self, lambda path: read_fields(path, "duration", "frames"))
        return float(seconds), len(frames)


def extract(experiment: Experiment, front_ends: Iterable[FrontEnd]) -> None:
    """A recording that cannot be decoded is named and left out from here on."""
    distinct = {front_end.key: front_end for front_end in front_ends}.values()
    entries = experiment.corpus.entries
    experiment.obtain_or_drop(
        {entry: [StoredFeatures(entry, each) for each in distinct] for entry in entries}
    )


def feats_scp(store: Store, entries: Iterable[Entry], front_end: FrontEnd) -> str:
    arks = {entry.id: store.path(StoredFeatures(entry, front_end)).with_suffix(".ark") for entry in entries}
    return "".join(scp_line(key, path) for key, path in arks.items())


def write_feature_tables(experiment: Experiment, front_end: FrontEnd) -> None:
    """Complete the data directories with one front end's features."""
    for name, entries in experiment.corpus.sets.items():
        extents = {entry.id: StoredFeatures(entry, front_end).extent(experiment.store) for entry in entries}
        durations = format_table({key: format_seconds(seconds) for key, (seconds, _) in extents.items()})
        counts = format_table({key: frames for key, (_, frames) in extents.items()})
        experiment.data.write(f"{name}/feats.scp", feats_scp(experiment.store, entries, front_end))
        experiment.data.write(f"{name}/reco2dur", durations)
        experiment.data.write(f"{name}/utt2num_frames", counts)

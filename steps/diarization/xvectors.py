"""Each system's subsegment embeddings as Kaldi's xvector.scp, with its segments and utt2spk."""

from pathlib import Path
from typing import NamedTuple

from sail.arrays import Floats
from sail.embedding.embeddings import Embeddings
from sail.features.frames import FRAME_RATE
from sail.io.ark import scp_line, write_vectors
from sail.io.data_dir import format_table
from sail.segmentation.segments import Segments

from ..cache.fingerprints import code_digest
from ..cache.store import Cache, Stored, read_json
from ..corpus.entries import Entry
from ..experiment import Experiment
from .runs import Run, live, obtain


class Record(NamedTuple):
    key: str
    first: int  # frames
    last: int
    offset: int  # in the ark


class StoredVectors(Stored[list[Record]]):
    """A recording's ark and its index. A subsegment with pauses runs from its first frame to its last."""

    kind = "xvectors"

    def __init__(self, entry: Entry, embeddings: Stored[Segments]) -> None:
        self.id, self.embeddings = entry.id, embeddings
        super().__init__(entry.audio_key, entry.id, embeddings.key, code_digest("sail.io.ark"))

    def compute(self, cache: Cache) -> list[Record]:
        segments = cache.get(self.embeddings)
        vectors: dict[tuple[str, int, int], Floats] = {}
        if isinstance(segments, Embeddings):  # not so where there is no speech
            lasts = dict(zip(segments.owners.tolist(), segments.spans[:, 1].tolist(), strict=True)).values()
            for first, last, vector in zip(segments.starts.tolist(), lasts, segments.vectors, strict=True):
                vectors[f"{self.id}-{first:08}-{last:08}", first, last] = vector.ravel()
        offsets = write_vectors(self.ark(cache.store.path(self)), ((row[0], vectors[row]) for row in vectors))
        return [Record(*row, offset) for row, offset in zip(vectors, offsets, strict=True)]

    def load(self, path: Path) -> list[Record]:
        records = list(map(Record._make, read_json(path)))
        if records and self.ark(path).stat().st_size <= records[-1].offset:
            raise ValueError("its ark is cut off")
        return records

    @staticmethod
    def ark(path: Path) -> Path:
        return path.with_suffix(".ark")


def write_xvectors(experiment: Experiment, runs: list[Run]) -> None:
    """For the main rows, since a variant mostly has the same embeddings."""
    stored = {
        run: {
            entry: StoredVectors(entry, own) for entry in run.turns if (own := run.system.embeddings(entry))
        }
        for run in live(runs)
        if run.is_main
    }
    obtain(experiment, {run: list(own.values()) for run, own in stored.items()})
    for run in (run for run in live(stored) if stored[run]):
        for name, entries in experiment.corpus.sets.items():
            for file, text in _tables(experiment, [stored[run][entry] for entry in entries]).items():
                experiment.exp.write(f"{run.name}/{name}/{file}", text)


def _tables(experiment: Experiment, recordings: list[StoredVectors]) -> dict[str, str]:
    """As in Kaldi's diarization recipes, the `speaker` of a subsegment is its recording."""
    store = experiment.store
    records = {each: sorted(store.load(each)) for each in recordings}
    rows = sorted(((row, each) for each, own in records.items() for row in own), key=lambda pair: pair[0])
    return {
        "xvector.scp": "".join(
            scp_line(row.key, each.ark(store.path(each)), row.offset) for row, each in rows
        ),
        "segments": format_table(
            {
                row.key: f"{each.id} {row.first / FRAME_RATE:.2f} {row.last / FRAME_RATE:.2f}"
                for row, each in rows
            }
        ),
        "utt2spk": format_table({row.key: each.id for row, each in rows}),
        "spk2utt": format_table(
            {each.id: " ".join(row.key for row in own) for each, own in records.items() if own}
        ),
    }

"""What the benchmarks of accuracy share: labelled recordings, and the truth about their segments."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sail.arrays import Floats
from sail.features.frames import FRAME_RATE
from sail.intervals import Intervals
from sail.io.audio import AudioFile
from sail.io.rttm import read_rttm
from sail.io.uem import read_uem
from sail.local.files import FileIndex
from sail.scoring.timeline import Clock
from sail.segmentation.segments import Segments
from sail.turns import Annotation, by_speaker


class Labelled(NamedTuple):
    audio: AudioFile
    reference: Annotation
    uem: Intervals

    @property
    def speakers(self) -> list[str]:
        return list(by_speaker(self.reference.turns))

    def seconds_in(self, segments: Segments) -> Floats:
        """(segments, speakers): how long each speaker talks in each segment."""
        spans, clocks = segments.spans / FRAME_RATE, map(Clock, by_speaker(self.reference.turns).values())
        return np.column_stack(
            [np.bincount(segments.owners, each.during(spans), len(segments)) for each in clocks]
        )


def nearest_pairs(scores: Floats, talk: Floats) -> Iterator[tuple[int, int, bool, float]]:
    """Each cluster and its nearest, whether they are two people, and the seconds that a wrong answer costs.

    `talk` is (clusters, speakers) seconds.
    """
    for a, b in {tuple(sorted(pair)) for pair in enumerate(scores.argmin(axis=1))}:
        differ, own = talk[a].argmax() != talk[b].argmax(), (talk[a].max(), talk[b].max())
        yield a, b, differ, max(0, sum(own) - (talk[a] + talk[b]).max() if differ else min(own))


def labelled_file(file: Path) -> Labelled:
    """An audio file, with what its .rttm and its .uem say."""
    (reference,) = read_rttm(file.with_suffix(".rttm")).values()
    (uem,) = read_uem(file.with_suffix(".uem")).values()
    return Labelled(AudioFile(file), reference, uem)


def labelled_files(folder: Path) -> Iterator[Labelled]:
    return map(labelled_file, FileIndex([folder]).audio_files())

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


def labelled_file(file: Path) -> Labelled:
    """An audio file, with what its .rttm and its .uem say."""
    (reference,) = read_rttm(file.with_suffix(".rttm")).values()
    (uem,) = read_uem(file.with_suffix(".uem")).values()
    return Labelled(AudioFile(file), reference, uem)


def labelled_files(folder: Path) -> Iterator[Labelled]:
    return map(labelled_file, FileIndex([folder]).audio_files())

"""Labelled recordings: what a recipe's preparation hands to the stages."""

from dataclasses import dataclass, field

from sail.intervals import Intervals
from sail.io.audio import Audio
from sail.turns import Annotation

SETS = ("train", "dev", "test")  # of a diarization corpus
# The sets of an accent corpus: what is cross-validated, and further accents for its pictures.
CLASSIFIED_SET, PLOTTED_SET = "all", "plotted"


@dataclass(frozen=True)
class Recording:
    id: str  # safe as an RTTM field, a Kaldi key and a file name; unique within its set
    audio: Audio  # with all its channels; a frozen dataclass, such as AudioFile, Excerpt or Microphones
    reference: Annotation = field(default_factory=Annotation)  # times count from the start of `audio`
    uem: Intervals | None = None  # the scored region; without it, the whole decoded audio
    speech: Intervals | None = None  # speech marks that systems are given (DIHARD track 1)
    subsets: tuple[str, ...] = ()  # further rows of the results that it counts in, such as a domain
    speaker: str | None = None  # for a recording of one speaker: who it is
    label: str | None = None  # for classification: its class
    # Further arrays that heard the same talk. They are on the clock of `audio`, but not to the sample, so
    # they cannot be its channels: a system hears each array alone, and its answers are fused.
    other_arrays: tuple[Audio, ...] = ()


@dataclass(frozen=True)
class Dataset:
    sets: dict[str, list[Recording]]  # under `train`, `dev` and `test`; a set may be absent
    missing: tuple[str, ...] = ()  # a line for each recording that this copy lacks: "<set> <id>: <why>"
    notes: tuple[str, ...] = ()  # anything else that a reader of the results must know
    census: tuple[dict[str, str | int], ...] = ()  # for classification: a row of counts for each class

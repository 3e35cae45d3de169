"""Speech cut into pieces so short that nearly all hold one voice."""

from dataclasses import dataclass

import numpy as np

from sail import intervals
from sail.activity.energy import SpeechDetector, sounding
from sail.errors import SailError
from sail.features.frames import FRAME_RATE
from sail.parts import Evidence, Segments

_GAP = 25  # frames; a longer pause ends a piece, since that is where speakers change
_SHORTEST = 20  # frames


@dataclass(frozen=True)
class SpeechPieces:
    """The track `speech` holds the detector's spans, which also cover the pauses between pieces."""

    detector: SpeechDetector
    piece_seconds: float

    def __post_init__(self) -> None:
        if not 0.5 <= self.piece_seconds <= 10:
            raise SailError(f"system.piece_seconds is {self.piece_seconds}; it must be from 0.5 to 10")

    def __call__(self, evidence: Evidence) -> Segments:
        speech = self.detector(evidence)
        phrases = intervals.union(intervals.runs(sounding(evidence.features)), _GAP)
        phrases = intervals.intersect(phrases, speech.astype(float))
        phrases = phrases[phrases[:, 1] - phrases[:, 0] >= _SHORTEST]
        if evidence.speech is not None or not len(phrases):
            # The user's regions are speech, even those in which we hear none.
            heard = np.diff(np.searchsorted(phrases[:, 0], speech))[:, 0] > 0
            phrases = np.sort(np.vstack([phrases, speech[~heard]]), axis=0)
        spans = intervals.cut_to_about(phrases.astype(np.int64), self.piece_seconds * FRAME_RATE)
        return Segments(spans, np.arange(len(spans)), {"speech": speech})

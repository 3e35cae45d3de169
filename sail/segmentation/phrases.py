"""Speech cut at its pauses, and then into subsegments so short that nearly all hold one voice."""

from typing import Annotated

import numpy as np

from sail import intervals
from sail.activity.evidence import Evidence
from sail.features.frames import FRAME_RATE
from sail.segmentation.segments import Segments
from sail.settings import Count, Whole, Within, configured


@configured
class PhraseSubsegments:
    piece_seconds: Annotated[float, Within(0.5, 10)]
    max_pause_frames: Whole
    min_frames: Count

    def __call__(self, evidence: Evidence) -> Segments:
        speech = intervals.runs(evidence.activity.counts > 0)
        phrases = intervals.union(intervals.runs(evidence.activity.sounding), self.max_pause_frames)
        phrases = intervals.intersect(phrases, speech.astype(float))
        phrases = phrases[phrases[:, 1] - phrases[:, 0] >= self.min_frames]
        if evidence.speech is not None or not len(phrases):
            # The user's regions are speech, even those in which we hear none.
            heard = np.diff(np.searchsorted(phrases[:, 0], speech))[:, 0] > 0
            phrases = np.sort(np.vstack([phrases, speech[~heard]]), axis=0)
        return Segments.of_spans(
            intervals.cut_to_about(phrases.astype(np.int64), self.piece_seconds * FRAME_RATE)
        )

"""Speech cut into windows of about one length, without regard to where speakers change."""

from typing import Annotated

from sail import intervals
from sail.activity.evidence import Evidence
from sail.features.frames import FRAME_RATE
from sail.segmentation.segments import Segments
from sail.settings import Within, configured


@configured
class SpeechWindows:
    window_seconds: Annotated[float, Within(0.5)]  # the table of distances grows with their number squared

    def __call__(self, evidence: Evidence) -> Segments:
        """Each stretch of speech is divided evenly, so that none leaves a sliver at its end."""
        speech = intervals.runs(evidence.activity.counts > 0)
        return Segments.of_spans(intervals.cut_to_about(speech, self.window_seconds * FRAME_RATE))

"""Speech cut into windows of about one length, without regard to where speakers change."""

from dataclasses import dataclass

from sail import intervals
from sail.activity.energy import SpeechDetector
from sail.errors import SailError
from sail.features.frames import FRAME_RATE
from sail.parts import Evidence, Segments

_SHORTEST_WINDOW = 0.5  # seconds; the table of distances grows with the square of the windows' number


@dataclass(frozen=True)
class SpeechWindows:
    detector: SpeechDetector
    window_seconds: float

    def __post_init__(self) -> None:
        if self.window_seconds < _SHORTEST_WINDOW:
            raise SailError(
                f"system.window_seconds is {self.window_seconds}; it must be at least {_SHORTEST_WINDOW}"
            )

    def __call__(self, evidence: Evidence) -> Segments:
        """Each stretch of speech is divided evenly, so that none leaves a sliver at its end."""
        spans = intervals.cut_to_about(self.detector(evidence), self.window_seconds * FRAME_RATE)
        return Segments.of_spans(spans)

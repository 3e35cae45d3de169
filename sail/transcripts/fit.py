"""Telling by its times that a transcript is not this recording's."""

import logging
from collections.abc import Sequence

import numpy as np

from sail import intervals
from sail.display import clock
from sail.errors import SailError
from sail.settings import NonNegative, Share, Whole, configured
from sail.transcripts.attribution import overlaps
from sail.transcripts.words import Word
from sail.turns import Turn, speech

log = logging.getLogger(__name__)


@configured
class FitCheck:
    slack: NonNegative
    window: NonNegative
    most_past_end: Share
    most_in_silence: Share
    least_words: Whole

    def __call__(
        self, words: Sequence[Word], turns: Sequence[Turn], duration: float | None, name: str
    ) -> None:
        """Without the audio, `duration` is None, and only the last turn tells how long the recording is."""
        talk, refusal = speech(turns), f"{name} cannot be this recording's transcript"
        if not words:
            if len(talk):
                log.warning(f"{name} has no words, though the recording has speech")
            return
        if not len(talk):
            raise SailError(f"{refusal}: it has words, and no speech was found")
        spans = np.array([(word.start, word.end) for word in words])
        end = talk[-1, 1] if duration is None else duration
        past_end = np.mean(spans[:, 0] > end + (self.window if duration is None else self.slack))
        if past_end > self.most_past_end or (duration is not None and spans.max() > end + self.window):
            what = "last turn" if duration is None else "recording"
            raise SailError(
                f"{refusal}: it runs to {clock(spans.max())}, and the {what} ends at {clock(end)}"
            )

        in_silence = np.mean(overlaps(spans, talk) < -self.slack)
        cause = f"{in_silence:.0%} of its words lie where nobody speaks"
        if in_silence > self.most_in_silence and len(words) >= self.least_words:
            raise SailError(f"{refusal}: {cause}")
        covered = intervals.intersect(
            talk, intervals.union([(spans.min() - self.slack, spans.max() + self.slack)])
        )
        if in_silence > self.most_in_silence / 2:
            log.warning(f"is {name} this recording's transcript? {cause}")
        elif (share := intervals.total(covered) / intervals.total(talk)) < 0.5:
            log.warning(f"is {name} this recording's transcript? It spans only {share:.0%} of the speech")

"""Subsegments of the single-speaker regions that the segmentation network finds.

The network often takes two people who take turns for one local speaker. So regions are also cut at pauses and
overlaps, and then into subsegments so short that they hardly ever hold two voices.
"""

from typing import Annotated

import numpy as np

from sail.activity.evidence import Evidence
from sail.activity.posteriors import TALKING, WINDOW
from sail.arrays import Bools, Ints
from sail.features.frames import FRAME_RATE
from sail.segmentation.segments import Segments
from sail.settings import Count, Whole, Within, configured


@configured
class SingleSpeakerSubsegments:
    piece_seconds: Annotated[float, Within(0.8, 10)]
    max_pause_frames: Count
    max_seam_frames: Count
    max_overlap_frames: Whole
    min_frames: Count
    min_frames_of_few: Count
    few: Count

    needs = ("network", "activity")

    def __call__(self, evidence: Evidence) -> Segments:
        counts = evidence.activity.counts
        frames = np.flatnonzero(counts == 1)
        if len(frames) < self.min_frames_of_few:  # speech that is all overlap still needs a speaker
            frames = np.flatnonzero(counts > 0)
        # Each region leaves out its first frame, so that subsegments touch only where one voice goes on.
        cuts = np.flatnonzero(self._may_change(evidence, frames)) + 1
        regions = [run[1:] for run in np.split(frames, cuts)]
        longest = round(self.piece_seconds * FRAME_RATE)
        members = [
            subsegment
            for region in regions
            if len(region) >= self.min_frames_of_few
            for subsegment in np.array_split(region, -(-len(region) // longest))
        ]
        # A short one says little of its voice, so it is clustered only when there is hardly anything else.
        shortest = min([self.min_frames, *sorted(map(len, members))[-self.few :]])
        return Segments.of_frames([each for each in members if len(each) >= shortest])

    def _may_change(self, evidence: Evidence, frames: Ints) -> Bools:
        """For each of `frames` but the last, whether somebody else may be talking in the next."""
        before, after = frames[:-1], frames[1:]
        seen, changed = np.zeros((2, len(before)), np.bool_)
        for window, start in enumerate(evidence.posteriors.starts.tolist()):
            inside = slice(np.searchsorted(before, start), np.searchsorted(after, start + WINDOW))
            who = (evidence.posteriors.by_frame(window) @ TALKING).argmax(axis=1)
            changed[inside] |= who[before[inside] - start] != who[after[inside] - start]
            seen[inside] = True
        overlap = np.cumsum(evidence.activity.counts == 2, dtype=np.int32)
        pause = after - before > np.where(seen, self.max_pause_frames, self.max_seam_frames)
        cut: Bools = changed | pause | (overlap[after] - overlap[before] > self.max_overlap_frames)
        return cut

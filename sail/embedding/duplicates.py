"""Duplicate detection: finding the segments that repeat earlier sound, such as a jingle or a loop.

A duplicate is no new evidence of a speaker, and to leave a segment out of a cluster is useless while its copy
stays in. Each frame gets a key with one bit for each cepstrum: whether it is rising. Frames with the same key
are compared on the keys around them. So duplicates are found at any shift, in about linear time.
"""

from typing import Annotated

import numpy as np

from sail.arrays import Floats, Ints
from sail.segmentation.segments import Segments
from sail.settings import Count, Share, Within, configured

_BATCH = 65536


@configured
class DuplicateDetector:
    bits: Annotated[int, Within(1, 24)]
    rise_frames: Count
    context_frames: list[int]
    max_bit_errors: Share
    candidates: Count
    min_lag_frames: Count

    def __call__(self, cepstra: Floats, segments: Segments) -> Ints:
        """For each segment, the first segment that holds the same sound: itself, unless it is a duplicate."""
        times, owners = segments.frames()
        keys = self._keys(cepstra[:, : self.bits])
        order = np.lexsort((times, keys[times]))
        order = order[keys[times[order]] > 0]  # nothing rises in digital silence
        times, owners = times[order], owners[order]
        own_keys, found = keys[times], np.arange(len(segments))
        compared_bits = len(self.context_frames) * min(self.bits, cepstra.shape[1])
        for back in range(1, self.candidates + 1):
            apart = times[back:] - times[:-back] >= self.min_lag_frames
            earlier = np.flatnonzero((own_keys[back:] == own_keys[:-back]) & apart)
            first, second, errors = times[earlier], times[earlier + back], np.zeros(len(earlier), np.int64)
            for offset in self.context_frames:
                differences = keys.take(first + offset, mode="wrap") ^ keys.take(second + offset, mode="wrap")
                errors += np.bitwise_count(differences)
            earlier = earlier[errors < self.max_bit_errors * compared_bits]
            np.minimum.at(found, owners[earlier + back], owners[earlier])
        while (found != found[found]).any():
            found = found[found]
        return found

    def _keys(self, cepstra: Floats) -> Ints:
        keys, places = np.zeros(len(cepstra), np.int32), 2 ** np.arange(cepstra.shape[1], dtype=np.float32)
        for first in range(0, len(cepstra), _BATCH):
            part = cepstra[first : first + _BATCH + self.rise_frames + 2]
            smooth = part[2:] + part[1:-1] + part[:-2]
            rising = smooth[self.rise_frames :] > smooth[: -self.rise_frames]
            keys[first : first + len(rising)] = rising @ places
        return keys

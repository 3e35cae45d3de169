"""The files that md-eval is given: the same records, written in a form that avoids its known faults."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sail import intervals, turns
from sail.intervals import Intervals
from sail.io.rttm import format_rttm
from sail.io.uem import format_uem
from sail.scoring import regions
from sail.scoring.protocol import Protocol
from sail.turns import Annotation, Mark, Turn

_HAIR = 1e-6  # the last decimal that is written
_NOBODY = "(no speech)"  # the speaker of turns that take no scored time


class MdEvalInput:
    """Names become aliases: md-eval cuts a UEM's id at a dot and hides a recording with ALL in its id."""

    def __init__(self, protocol: Protocol) -> None:
        self.names: dict[str, str] = {}  # by alias
        self.owners: dict[str, str] = {}  # the recording of each speaker's alias
        self._protocol = protocol
        self._references: dict[str, Annotation] = {}
        self._hypotheses: dict[str, list[Turn]] = {}
        self._regions: dict[str, Intervals] = {}

    def add(
        self, name: str, reference: Annotation, hypothesis: Sequence[Turn], uem: Intervals | None
    ) -> None:
        region = regions.default_region(reference) if uem is None else uem
        if not len(region):
            return
        lines, doubled = _without_self_overlap(reference.turns)
        marks = [mark for mark in reference.marks if mark.kind == "NOSCORE"]
        # md-eval can loop for ever on a word whose middle is the very edge of a scored region.
        words = [mark for mark in reference.marks if mark.kind == "LEXEME" and mark.end > mark.start]
        marks += [word._replace(end=word.end + _HAIR) for word in words]
        noises = [mark[:2] for mark in reference.marks if mark.kind == "NON-LEX"]
        # Self-overlap is skipped as a noise: that leaves the speaker map alone, and stops at turns' edges.
        noises += doubled if self._protocol.skip_overlap else []
        # Where a noise ends just as a turn does, rounding decides whether md-eval widens it past that edge.
        marks += [Mark(start + _HAIR, end - _HAIR, "NON-LEX") for start, end in noises if end - start > 1e-5]
        if marks or not lines:
            # With no turn after it, md-eval never ends a mark; with no turn at all, it skips the file.
            last = max([region[-1, 1], *(record[1] for record in [*lines, *marks])]) + self._protocol.collar
            lines.append(Turn(last + 1, last + 2, _NOBODY))
        alias = self._alias(name)
        self._references[alias] = Annotation(tuple(self._aliased(lines, name)), tuple(marks))
        self._hypotheses[alias] = self._aliased(turns.merged(hypothesis), name)
        self._regions[alias] = region

    def options(self) -> list[str]:
        # With -1, an overlap that ends just where a region does makes md-eval score what lies beyond.
        # A collar of a nanosecond keeps the two apart.
        scoring = ["-1", "-c", f"{max(self._protocol.collar, 1e-9):.9f}"]
        scoring = scoring if self._protocol.skip_overlap else ["-c", f"{self._protocol.collar:.9f}"]
        return [*scoring, "-m", "-r", "ref.rttm", "-s", "hyp.rttm", "-u", "all.uem"]

    def files(self) -> dict[str, str]:
        return {
            "ref.rttm": format_rttm(self._references),
            "hyp.rttm": format_rttm(self._hypotheses),
            "all.uem": format_uem(self._regions),
        }

    def with_real_names(self, output: str) -> str:
        return re.sub(r"alias\d{8}", lambda alias: self.names[alias[0]], output)

    def _alias(self, name: str) -> str:
        alias = f"alias{len(self.names):08d}"
        self.names[alias] = name
        return alias

    def _aliased(self, lines: Sequence[Turn], recording: str) -> list[Turn]:
        aliases = {speaker: self._alias(speaker) for speaker in sorted({turn.speaker for turn in lines})}
        self.owners.update(dict.fromkeys(aliases.values(), recording))
        return [Turn(start, end, aliases[speaker]) for start, end, speaker in lines]


def _without_self_overlap(lines: Sequence[Turn]) -> tuple[list[Turn], list[tuple[float, float]]]:
    """Turns that only touch but keep every edge, and so every collar; and the spans that were doubled.

    Debian's md-eval refuses a speaker who overlaps themself, which NIST's newest only warns of.
    """
    written = defaultdict(list)
    for start, end, speaker in lines:
        if end > start:
            written[speaker].append((start, end))
    pieces = [Turn(time, time, _NOBODY) for time in sorted({t.start for t in lines if t.end <= t.start})]
    doubled = []
    for speaker, pairs in written.items():
        spans = np.array(pairs, dtype=float).round(6)
        edges = np.unique(spans)
        between = np.column_stack([edges[:-1], edges[1:]])
        talks = intervals.contains(intervals.union(spans), edges[:-1])
        pieces += [Turn(start, end, speaker) for start, end in between[talks].tolist()]
        doubled += regions.overlapped(spans).tolist()
    return pieces, doubled

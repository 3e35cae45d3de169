"""Scoring one recording: DER as NIST's md-eval computes it, in continuous time, and JER as dscore does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sail import intervals
from sail.arrays import Floats, Ints
from sail.intervals import TOLERANCE, Intervals
from sail.io.text import MAX_SECONDS
from sail.scoring import regions
from sail.scoring.assignment import best_pairs
from sail.scoring.protocol import Protocol
from sail.scoring.result import Score
from sail.scoring.timeline import Clock, Timeline, activity, overlaps
from sail.turns import Annotation, Turn

JER_FRAME = 0.01
_ALL_TIME = np.array([[0.0, 2 * MAX_SECONDS]])
# Of two maps that tie on the evaluated region, the one with less error wins, so speakers' names never matter.
_TIE_BREAK = 1e-10


class _Comparison(NamedTuple):
    """A hypothesis against the reference. A pair is two speakers, one of each, who ever talk at once."""

    hypothesis: Timeline
    shared: Floats  # the spans in which the two of a pair talk
    pair_of: Ints  # for each of those spans
    rows: Ints  # for each pair: its reference speaker,
    columns: Ints  # its hypothesis speaker,
    evaluated_seconds: Floats  # and their time together
    scored_seconds: Floats
    mapped: list[int]  # the pairs that are taken to be one person


class Scorer:
    """One recording's reference, made ready for any number of hypotheses."""

    def __init__(self, reference: Annotation, uem: Intervals | None, protocol: Protocol) -> None:
        lines = Timeline.of(reference.turns)
        region = regions.default_region(reference) if uem is None else uem
        self.evaluated = regions.without_noscore(region, reference)
        self.scored = regions.scored_region(self.evaluated, reference, lines.spans, protocol)
        self._reference = lines.merged()
        self._evaluated_clock, self._scored_clock = Clock(self.evaluated), Clock(self.scored)
        self._speakers = self._count_speakers(self._reference)
        # Without a UEM, dscore also counts what the hypothesis has before and after the reference.
        framed = regions.without_noscore(_ALL_TIME, reference) if uem is None else self.evaluated
        self._frame_clock = Clock(_frames(framed))
        self._reference_frames = self._reference.by_speaker(self._count_frames(self._reference.spans))

    def score(self, hypothesis: Sequence[Turn]) -> Score:
        compared = self._compare(hypothesis)
        edges, (talking, claimed) = activity(self._reference.spans, compared.hypothesis.spans)
        readings = self._scored_clock.at(edges)
        seconds = readings[1:] - readings[:-1]
        found = np.minimum(talking, claimed)
        speakers = self._count_speakers(compared.hypothesis)
        return Score(
            scored_seconds=_tidy(seconds @ talking),
            miss_seconds=_tidy(seconds @ (talking - found)),
            false_alarm_seconds=_tidy(seconds @ (claimed - found)),
            confusion_seconds=_tidy(seconds @ found - compared.scored_seconds[compared.mapped].sum()),
            jaccard_error=self._jaccard_error(compared),
            reference_speakers=self._speakers,
            hypothesis_speakers=speakers,
            recordings=1,
            right_counts=int(speakers == self._speakers),
        )

    def speaker_map(self, hypothesis: Sequence[Turn]) -> dict[str, str]:
        """The reference speaker that each hypothesis speaker stands for; one who has none is left out."""
        compared = self._compare(hypothesis)
        return {
            compared.hypothesis.names[compared.columns[pair]]: self._reference.names[compared.rows[pair]]
            for pair in compared.mapped
        }

    def cost_of_tie(self, hypothesis: Sequence[Turn], speaker_map: Mapping[str, str]) -> float:
        """The seconds of confusion that another speaker map adds if it is as good as ours, or else 0."""
        compared = self._compare(hypothesis)
        theirs = [
            speaker_map.get(compared.hypothesis.names[column]) == self._reference.names[row]
            for row, column in zip(compared.rows, compared.columns, strict=True)
        ]
        lost = np.isin(np.arange(len(theirs)), compared.mapped) - np.array(theirs, float)
        return _tidy(lost @ compared.scored_seconds) if abs(lost @ compared.evaluated_seconds) < 1e-4 else 0.0

    def error_stretches(self, hypothesis: Sequence[Turn]) -> dict[str, Intervals]:
        """The scored time with any `miss`, `false_alarm` and `confusion`. In overlap, two kinds can meet."""
        compared = self._compare(hypothesis)
        agreed = compared.shared[np.isin(compared.pair_of, compared.mapped)]
        layers = self._reference.spans, compared.hypothesis.spans, agreed, self.scored
        edges, (talking, claimed, right, scored) = activity(*layers)
        pieces = np.column_stack([edges[:-1], edges[1:]])
        wrong = {
            "miss": talking > claimed,
            "false_alarm": claimed > talking,
            "confusion": np.minimum(talking, claimed) > right,
        }
        return {kind: intervals.union(pieces[where & (scored > 0)]) for kind, where in wrong.items()}

    def _compare(self, turns: Sequence[Turn]) -> _Comparison:
        hypothesis = Timeline.of(turns).merged()
        shared, rows, columns = overlaps(self._reference, hypothesis)
        width = max(len(hypothesis.names), 1)
        pairs, pair_of = np.unique(rows * width + columns, return_inverse=True)
        rows, columns = np.divmod(pairs, width)
        evaluated = np.bincount(pair_of, self._evaluated_clock.during(shared)).astype(float)
        scored = np.bincount(pair_of, self._scored_clock.during(shared)).astype(float)
        mapped = best_pairs(rows, columns, (evaluated > TOLERANCE) * (evaluated + _TIE_BREAK * scored))
        return _Comparison(hypothesis, shared, pair_of, rows, columns, evaluated, scored, mapped)

    def _jaccard_error(self, compared: _Comparison) -> float:
        """The JER has a speaker map of its own. A reference speaker without a partner counts 1."""
        both = np.bincount(compared.pair_of, self._count_frames(compared.shared))
        claimed = compared.hypothesis.by_speaker(self._count_frames(compared.hypothesis.spans))
        either = self._reference_frames[compared.rows] + claimed[compared.columns] - both
        # Two speakers who are both too brief for a frame agree if they talk at once.
        indices = np.where(either > 0, both / np.maximum(either, 1), compared.evaluated_seconds > TOLERANCE)
        return _tidy(self._speakers - indices[best_pairs(compared.rows, compared.columns, indices)].sum())

    def _count_speakers(self, timeline: Timeline) -> int:
        seconds = timeline.by_speaker(self._evaluated_clock.during(timeline.spans))
        return int(np.count_nonzero(seconds > TOLERANCE))

    def _count_frames(self, spans: Floats) -> Floats:
        return self._frame_clock.during(_frames(spans))


def score_recording(
    reference: Annotation, hypothesis: Sequence[Turn], uem: Intervals | None, protocol: Protocol
) -> Score:
    """Without a UEM, the time from the reference's first record to its last is scored."""
    return Scorer(reference, uem, protocol).score(hypothesis)


def _frames(times: Floats) -> Floats:
    """The index of the first frame that starts at or after each time."""
    nearest = np.rint(times / JER_FRAME)
    frames: Floats = nearest + (nearest * JER_FRAME < times)
    return frames


def _tidy(amount: float | Floats) -> float:
    """Rounded, so that no error is exactly 0 and equal errors compare equal."""
    return max(0.0, round(float(amount), 7))

"""One recording under every system: timelines, merge trees, and who talked how much."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sail import intervals
from sail.arrays import Floats, Ints
from sail.display import spelled_time
from sail.features.frames import FRAME_RATE
from sail.plots.palette import ERRORS, FAINT, speaker_colour, stranger_colour
from sail.scoring.result import Score
from sail.scoring.scorer import Scorer
from sail.scoring.talk import Talk, talk_by_speaker
from sail.scoring.timeline import Clock
from sail.segmentation.segments import Segments
from sail.turns import Turn, by_speaker, cropped

from ..cache.store import Cache
from ..corpus.entries import Entry
from ..diarization.runs import Run
from ..diarization.systems.base import Dendrogram
from .findings import Findings
from .timeline import Stroke, shared_lane, stroke
from .tree import TreeDrawing

MOST_SPEAKERS = 24  # with a lane and a row of their own


@dataclass(frozen=True)
class Voices:
    """The speakers of a hypothesis."""

    turns: list[Turn]
    talk: dict[str, Talk]
    stands_for: dict[str, str]  # the scorer's map to the reference's speakers


class Conversation:
    """Talk is counted in the evaluated region, where the reference is known to be complete."""

    def __init__(self, findings: Findings, entry: Entry, cache: Cache) -> None:
        self.entry, recording = entry, entry.recording
        self.scorer = Scorer(recording.reference, recording.uem, findings.own)
        self.talk = talk_by_speaker(cropped(recording.reference.turns, self.scorer.evaluated))
        self.voices = {
            run: self._voices(cache.get(run.turns[entry])) for run in findings.systems if entry in run.turns
        }

    def rows(self) -> list[dict[str, Any]]:
        """Of speakers.csv."""
        sides = [("reference", self.talk, {who: who for who in self.talk})]
        sides += [(str(run), each.talk, each.stands_for) for run, each in self.voices.items()]
        return [
            {"system": side, "set": self.entry.set, "recording": self.entry.id, "speaker": who}
            | {"reference_speaker": stands_for.get(who), **figures._asdict()}
            for side, talk, stands_for in sides
            for who, figures in talk.items()
        ]

    def _voices(self, turns: list[Turn]) -> Voices:
        talk = talk_by_speaker(cropped(turns, self.scorer.evaluated))
        return Voices(turns, talk, self.scorer.speaker_map(turns))


class SystemView(NamedTuple):
    run: Run
    score: Score
    speakers: list[Stroke]
    errors: list[Stroke]
    has_hierarchy: bool
    tree: TreeDrawing | None  # None too if there is nothing to merge
    talk: dict[str, Talk]  # under the reference's names
    others: list[Talk]  # of those who have no row


class RecordingView:
    def __init__(self, findings: Findings, conversation: Conversation, cache: Cache) -> None:
        self.entry, self._conversation, self._cache = conversation.entry, conversation, cache
        turns, self._own = self.entry.recording.reference.turns, findings.own.name
        self.length, self._bounds = findings.seconds[self.entry], findings.bounds[self.entry]
        self.seconds = max([self.length, 0.01, *(turn.end for turn in turns)])
        self.talk = dict(list(conversation.talk.items())[:MOST_SPEAKERS])
        self.others = list(conversation.talk.values())[MOST_SPEAKERS:]
        self.colours = {who: speaker_colour(number) for number, who in enumerate(conversation.talk)}
        self._times = by_speaker(turns)
        self.lanes = {
            who: [stroke(self._times[who], self.seconds, self.colours[who], who)] for who in self.talk
        }
        self.rest = shared_lane(
            [(self._times[who], colour, who) for who, colour in list(self.colours.items())[MOST_SPEAKERS:]],
            self.seconds,
        )
        self.scored = [stroke(conversation.scorer.scored, self.seconds, FAINT, "scored")]
        self.systems = [self._system(run, voices) for run, voices in conversation.voices.items()]

    def _system(self, run: Run, voices: Voices) -> SystemView:
        stands_for, times = voices.stands_for, by_speaker(voices.turns)
        speakers = [
            (times[who], self.colours[known], f"{who} = {known}") for who, known in stands_for.items()
        ]
        strangers = [who for who in times if who not in stands_for]
        speakers += [(times[who], stranger_colour(number), who) for number, who in enumerate(strangers)]
        wrong = self._conversation.scorer.error_stretches(voices.turns)
        talk = {
            stands_for[who]: each for who, each in voices.talk.items() if stands_for.get(who) in self.talk
        }
        dendrogram = run.system.dendrogram(self.entry, self._bounds, self._cache)
        return SystemView(
            run,
            run.scores[self.entry][self._own],
            shared_lane(speakers, self.seconds),
            shared_lane(
                [(wrong[kind], ERRORS[kind], kind.replace("_", " ")) for kind in ERRORS], self.seconds
            ),
            dendrogram is not None,
            dendrogram and self._tree(dendrogram),
            talk,
            [each for who, each in voices.talk.items() if stands_for.get(who) not in talk],
        )

    def _tree(self, dendrogram: Dendrogram) -> TreeDrawing | None:
        segments, hierarchy, count, threshold = dendrogram
        if not len(hierarchy.scores):
            return None
        describe = partial(self._describe, segments.sizes / FRAME_RATE, self._spoken_in(segments))
        return TreeDrawing(hierarchy, segments.sizes, count, threshold, describe)

    def _spoken_in(self, segments: Segments) -> Floats:
        """(segments, reference speakers): the seconds that each talks in each."""
        spans, seconds = segments.spans / FRAME_RATE, np.zeros((len(segments), len(self.colours)))
        for column, who in enumerate(self.colours):
            seconds[:, column] = np.bincount(segments.owners, Clock(self._times[who]).during(spans))
        return seconds

    def _describe(self, lengths: Floats, spoken: Floats, members: Ints) -> tuple[str, str]:
        """A cluster has the colour of whoever has more than half of its speech."""
        shares, length = spoken[members].sum(axis=0), spelled_time(lengths[members].sum())
        if shares.sum() <= intervals.TOLERANCE:
            return FAINT, f"{length}, no speech in the reference"
        who, share = list(self.colours)[shares.argmax()], shares.max() / shares.sum()
        return self.colours[who] if share > 0.5 else FAINT, f"{length}, {share:.0%} {who}"

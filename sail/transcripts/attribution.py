"""Giving each word of a transcript its speaker."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from sail import intervals
from sail.arrays import Floats, Ints
from sail.intervals import Intervals
from sail.settings import Count, NonNegative, configured
from sail.transcripts.words import NEW_CUE, Word
from sail.turns import Turn, by_speaker, speech


@configured
class Attribution:
    """The speakers s(1), ..., s(n) of the words maximise, by the Viterbi algorithm,

        Σ fit(word i, s(i)) − Σ cost(i) [s(i) ≠ s(i − 1)]

    fit is the seconds of the word in which the speaker talks or, if there are none, −`gap_weight` times the
    seconds to that speaker's nearest turn. A change costs most inside a sentence, so a word in overlap, in
    silence or a little off its time stays with the rest of its sentence.
    """

    gap_weight: NonNegative
    change_cost: NonNegative
    sentence_cost: NonNegative
    estimated_sentence_cost: NonNegative
    longest_sentence: Count

    def __call__(self, words: Sequence[Word], turns: Sequence[Turn]) -> list[Word]:
        """There must be a turn, if there is a word."""
        if not words:
            return []
        talk = {speaker: times for speaker, times in by_speaker(turns).items() if len(times)}
        heard, speakers = speech(turns), list(talk)
        spans = np.array([(word.start, word.end) for word in with_estimated_times(words, heard)])
        shared = np.column_stack([overlaps(spans, times) for times in talk.values()])
        path = _best_path(np.where(shared > 0, shared, self.gap_weight * shared), self._costs(words))
        named = [replace(word, speaker=speakers[number]) for word, number in zip(words, path, strict=True)]
        return with_estimated_times(_bounded_by_changes(named, spans, talk), heard)

    def _costs(self, words: Sequence[Word]) -> list[float]:
        """Of a change of speaker before each word."""
        costs = [1e-6 if word.before == NEW_CUE else self.change_cost for word in words]
        first = 0
        for last in (number for number, word in enumerate(words) if word.ends_sentence):
            costs[first] = 1e-6  # not 0, so that a tie changes nothing
            for number in range(first + 1, last + 1) if last - first < self.longest_sentence else ():
                if words[number].before != NEW_CUE:
                    estimated = words[number].estimated
                    costs[number] = self.estimated_sentence_cost if estimated else self.sentence_cost
            first = last + 1
        return costs


def overlaps(spans: Floats, times: Intervals) -> Floats:
    """The seconds of each span that lie in `times`; if there are none, minus the seconds between the two."""
    shared = np.diff(np.interp(spans, times.ravel(), _seconds_before(times)))[:, 0]
    gaps = intervals.complement(times)
    around = gaps[np.searchsorted(gaps[:, 0], spans[:, 0], side="right") - 1]
    apart = np.minimum(spans[:, 0] - around[:, 0], around[:, 1] - spans[:, 1])
    return np.where(shared > intervals.TOLERANCE, shared, -np.maximum(apart, 0))


def with_estimated_times(words: Iterable[Word], talk: Intervals) -> list[Word]:
    """Words without times share the speech between their bounds, in proportion to their letters."""
    timed: list[Word] = []
    for (estimated, start, end), group in groupby(words, _timing):
        run = list(group)
        if estimated:
            heard = np.clip(talk[(talk[:, 1] > start) & (talk[:, 0] < end)], start, end)
            heard = heard if len(heard) else np.array([[start, end]])
            letters = np.cumsum([0, *(len(word.word) + 1 for word in run)])
            edges = np.interp(
                letters / letters[-1] * intervals.total(heard), _seconds_before(heard), heard.ravel()
            )
            times = [start, *edges[1:-1].round(3).tolist(), end]
            run = [replace(word, start=times[n], end=times[n + 1]) for n, word in enumerate(run)]
        timed += run
    return timed


def turn_numbers(words: Sequence[Word], turns: Sequence[Turn]) -> list[int]:
    """For each word, the index of its speaker's turn that is nearest to its middle."""
    own: dict[str, list[int]] = defaultdict(list)
    for number in sorted(range(len(turns)), key=turns.__getitem__):
        own[turns[number].speaker].append(number)
    borders = {
        speaker: [(turns[first].end + turns[second].start) / 2 for first, second in pairwise(numbers)]
        for speaker, numbers in own.items()
    }
    return [own[word.speaker][bisect(borders[word.speaker], (word.start + word.end) / 2)] for word in words]


def _bounded_by_changes(words: list[Word], spans: Floats, talk: Mapping[str, Intervals]) -> Iterator[Word]:
    """Where a cue without word times changes speaker, its next part starts when that speaker does."""
    for (estimated, start, end), cue in groupby(range(len(words)), lambda number: _timing(words[number])):
        parts = [list(part) for _, part in groupby(cue, lambda number: words[number].speaker)]
        edges = [start]
        for part in parts[1:]:
            guess, starts = spans[part[0], 0], talk[words[part[0]].speaker][:, 0]
            starts = starts[(starts > edges[-1]) & (starts < spans[part[-1], 1])]
            edges.append(
                float(starts[abs(starts - guess).argmin()] if len(starts) else max(guess, edges[-1]))
            )
        for part, (first, last) in zip(parts, pairwise([*edges, end]), strict=True):
            yield from (replace(words[n], start=first, end=last) if estimated else words[n] for n in part)


def _timing(word: Word) -> tuple[bool, float, float]:
    return word.estimated, word.start, word.end


def _seconds_before(times: Intervals) -> Floats:
    """How much of `times` lies before each of its edges."""
    return np.repeat(np.cumsum([0, *(times[:, 1] - times[:, 0])]), 2)[1:-1]


def _best_path(fits: Floats, costs: Sequence[float]) -> Ints:
    """The Viterbi algorithm. `sail.features.smoothing.best_path` would make `sail export` wait for numba."""
    totals = fits.copy()
    for number in range(1, len(totals)):
        totals[number] += np.maximum(totals[number - 1], totals[number - 1].max() - costs[number])
    path: Ints = totals.argmax(axis=1)
    for number in range(len(totals) - 1, 0, -1):
        if totals[number - 1, path[number]] >= totals[number - 1].max() - costs[number]:
            path[number - 1] = path[number]
    return path

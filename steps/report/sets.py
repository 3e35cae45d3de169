"""The figures of one set: systems side by side, paired tests, subsets and recordings."""

import math
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from sail.display import counted, spelled_time
from sail.scoring.result import Score
from sail.scoring.significance import FEWEST_RECORDINGS, LEVEL, Comparison, Estimate, holm

from ..corpus.entries import Entry
from ..diarization.results import WHOLE_SET, reference_hash, subsets, total
from ..diarization.runs import Run
from ..tables import Numeric
from .cells import Figure, Table, is_lowest, shaded, with_interval
from .findings import Findings, tuned_settings

MOST_ROWS = 300
_MOST_TICKS = 7


class Bar(NamedTuple):
    run: Run
    score: Score
    der: Estimate


class SetFigures:
    def __init__(self, findings: Findings, name: str) -> None:
        self.findings, self.name, self.entries = findings, name, findings.sets[name]
        self.runs = [run for run in findings.runs if self.entries[0] in run.scores]
        self.own = findings.own.name
        self.systems = [run for run in self.runs if run in findings.systems] or self.runs
        self.reference_hash = reference_hash(self.entries)
        self.is_tuning_set = any(
            name == run.origin or (run.tuned and name == run.tuned_on) for run in self.runs
        )
        first = self.runs[0].scores
        self._scored_count = sum(first[entry][self.own].scored_seconds > 0 for entry in self.entries)
        self._comparisons = {
            protocol.name: Comparison(
                [[run.scores[entry][protocol.name] for entry in self.entries] for run in self.runs]
            )
            for protocol in findings.protocols
        }
        self.bars = [
            Bar(run, total(run, self.entries, self.own), self._comparisons[self.own].der(number))
            for number, run in enumerate(self.runs)
        ]

    @property
    def description(self) -> str:
        seconds, missing = self.bars[0].score.scored_seconds, self.findings.missing_from(self.name)
        lacking = f" ({missing:,} more missing)" * bool(missing)
        scored = f"{spelled_time(seconds)} of speaker time scored under {self.own}"
        return (
            f"{counted(len(self.entries), 'recording')}{lacking}; {scored}; reference {self.reference_hash}."
        )

    @property
    def cautions(self) -> list[str]:
        scored = self._scored_count
        cautions = {
            "Settings were tuned on this set, so its figures flatter the tuned rows.": self.is_tuning_set,
            f"Nothing is left to score under {self.own}, so the DER is undefined and shown as -.": not scored,
            "One scored recording gives no interval and no test.": scored == 1,
            f"With only {scored} scored recordings the intervals are too narrow, and no difference can be "
            f"significant at {LEVEL:.0%}.": 1 < scored < FEWEST_RECORDINGS,
        }
        return [text for text, applies in cautions.items() if applies]

    @property
    def verdict(self) -> str:
        """The best system, and whether it is shown to be better than the next."""
        best, *others = (number for number in self._ranked if self.runs[number] in self.systems)
        run, _, (der, _, _) = self.bars[best]
        if math.isnan(der):
            return ""
        opening = f"On {self.name}{', the set tuned on' * self.is_tuning_set}, {run}"
        if not others:
            text = f"{opening} has a {self.own} DER of {der:.2f}%."
        elif round(gap := self.bars[others[0]].der.value - der, 2) == 0:
            text = f"{opening} and {self.runs[others[0]]} share the lowest {self.own} DER, {der:.2f}%."
        else:
            text = f"{opening} has the lowest {self.own} DER of the systems, {der:.2f}%. "
            text += f"It leads {self.runs[others[0]]} by {gap:.2f} points{self._judged(best, others[0])}."
        lowest = self.bars[self._ranked[0]]
        if round(lowest.der.value, 2) < round(der, 2):
            text += f" The variant {lowest.run} has {lowest.der.value:.2f}%."
        return text

    @property
    def results(self) -> Table:
        rows = []
        for number, (run, score, _) in enumerate(self.bars):
            row: dict[str, Any] = {"system": str(run)}
            for protocol, comparison in self._comparisons.items():
                ders = comparison.ders
                row[protocol] = with_interval(comparison.der(number), is_lowest(ders[number], ders))
            row |= {"miss": score.miss, "false alarm": score.false_alarm, "confusion": score.confusion}
            row |= {"JER": score.jer, "right count": Numeric(f"{score.right_counts}/{score.recordings}")}
            rows.append(row | {"threshold": tuned_settings(run)})
        note = (
            f"DER in percent under each protocol, with its 95% interval. Miss, false alarm and confusion are "
            f"those of {self.own}. Right count: recordings in which the number of speakers was found."
        )
        return Table("Systems", rows, note)

    @property
    def latex(self) -> Table:
        """The results without intervals and thresholds, so that the table fits a page."""
        rows = [
            {name: Numeric(cell.main) if isinstance(cell, Figure) else cell for name, cell in row.items()}
            for row in self.results.rows
        ]
        for row in rows:
            del row["threshold"]
        protocols = ", ".join(map(str, self.findings.protocols))
        lacking = [(run, sum(map(run.system.lacks, self.entries))) for run in self.runs]
        note = (
            f"DER in percent on the {self.name} set of {self.findings.name}: {protocols}. Miss, false "
            f"alarm and confusion are those of {self.own}. {self.description.rpartition(';')[0]}."
        )
        note += " Settings were tuned on this set." * self.is_tuning_set
        note += "".join(f" {run} has no output for {counted(n, 'recording')}." for run, n in lacking if n)
        return Table("", rows, note)

    @property
    def axis(self) -> list[float]:
        """Round values of DER for the bars. The last is at or past the end of every bar and interval."""
        ends = [end for bar in self.bars for end in (bar.der.value, bar.der.high) if not math.isnan(end)]
        if not ends:
            return []
        highest = max(*ends, 1)
        power = 10.0 ** math.floor(math.log10(highest / _MOST_TICKS))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power * _MOST_TICKS >= highest)
        return [step * number for number in range(math.ceil(highest / step) + 1)]

    @property
    def paired_tests(self) -> Table:
        rows = []
        for pair in self._pairs:
            row: dict[str, Any] = {"A": str(self.runs[pair[0]]), "B": str(self.runs[pair[1]])}
            for protocol, comparison in self._comparisons.items():
                p, adjusted = self._tests[protocol][pair]
                holds = adjusted < LEVEL
                row[f"A − B, {protocol}"] = with_interval(comparison.difference(*pair), holds)
                row[f"p, {protocol}"] = Figure(_p(p) + " *" * holds, strong=holds)
            rows.append(row)
        note = (
            "The difference in DER, in points, with its 95% interval; below 0, A is better. p is that of a "
            f"paired permutation test over recordings, and * marks one that is still below {LEVEL} after "
            "Holm's correction for the number of pairs."
        )
        return Table("Paired tests", rows, note)

    @property
    def by_subset(self) -> Table:
        rows = []
        for name, entries in subsets(self.entries).items():
            if name != WHOLE_SET:
                ders = [total(run, entries, self.own).der for run in self.runs]
                cells = [shaded(der, strong=is_lowest(der, ders)) for der in ders]
                row = dict(zip(map(str, self.runs), cells, strict=True))
                rows.append({"subset": name, "recordings": len(entries), **row})
        return Table("DER by subset", rows, f"Under {self.own}. results.csv has the other protocols.")

    @property
    def by_recording(self) -> Table:
        rows = []
        for entry in sorted(self.worst_first[:MOST_ROWS], key=lambda entry: entry.id):
            scores = {str(run): run.scores[entry][self.own] for run in self.runs}
            ders = [score.der for score in scores.values()]
            cells = {
                name: shaded(score.der, str(score.hypothesis_speakers), is_lowest(score.der, ders))
                for name, score in scores.items()
            }
            speakers = self.runs[0].scores[entry][self.own].reference_speakers
            rows.append({"recording": entry.id, "speakers": speakers, **cells})
        cut = f"These are the worst {MOST_ROWS} of {len(self.entries):,}. " * (len(self.entries) > MOST_ROWS)
        note = f"Under {self.own}, with the number of speakers found. {cut}recordings.csv has every figure."
        return Table("DER by recording", rows, note)

    @cached_property
    def worst_first(self) -> list[Entry]:
        """By the mean DER of the systems. Those without one come last."""

        def badness(entry: Entry) -> float:
            der = sum(run.scores[entry][self.own].der for run in self.systems)
            return -1.0 if math.isnan(der) else der

        return sorted(self.entries, key=badness, reverse=True)

    def _judged(self, first: int, second: int) -> str:
        p, adjusted = self._tests[self.own][first, second]
        if self._scored_count < FEWEST_RECORDINGS:
            return ", on too few recordings to rule out chance"
        corrected = f"; {_p(adjusted)} allowing for {len(self._pairs)} pairs" * (p < LEVEL <= adjusted)
        judged = "is significant" if adjusted < LEVEL else "could be chance"
        return f", which {judged} (p {_p(p, '= ')}{corrected})"

    @cached_property
    def _ranked(self) -> list[int]:
        return sorted(range(len(self.runs)), key=lambda number: self.bars[number].der.value)

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        """Every two systems, then each variant and its system. The better one comes first."""
        between, within = [], []
        for pair in combinations(self._ranked, 2):
            first, second = (self.runs[number] for number in pair)
            if first in self.systems and second in self.systems:
                between.append(pair)
            elif first.name == second.name and (first.is_main or second.is_main):
                within.append(pair)
        return between + within

    @cached_property
    def _tests(self) -> dict[str, dict[tuple[int, int], tuple[float, float]]]:
        """By protocol and pair: p, and p after Holm's correction."""
        tests = {}
        for protocol, comparison in self._comparisons.items():
            values = [comparison.p_value(*pair) for pair in self._pairs]
            tests[protocol] = dict(zip(self._pairs, zip(values, holm(values), strict=True), strict=True))
        return tests


def _p(value: float, equals: str = "") -> str:
    return "" if math.isnan(value) else "< 0.001" if value < 0.0005 else f"{equals}{value:.3f}"

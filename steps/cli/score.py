"""`sail score`: DER and JER by recording, or several hypotheses side by side; as a table or as JSON."""

import argparse
import json
import logging
import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from sail.scoring.corpus import CorpusScore, read_hypotheses, score, score_silently
from sail.scoring.protocol import protocol_of
from sail.scoring.result import Score
from sail.scoring.significance import FEWEST_RECORDINGS, Comparison, Estimate, holm

log = logging.getLogger(__name__)

_RATES = {"der": "DER", "miss": "miss", "false_alarm": "false alarm", "confusion": "confusion", "jer": "JER"}


class Pair(NamedTuple):
    first: str
    second: str
    difference: Estimate  # the first's DER less the second's
    p: float
    p_holm: float


def main(options: argparse.Namespace) -> int:
    if _are_rivals(options.hyp):
        protocol = protocol_of(options.collar, options.skip_overlap)
        results = {
            name: score_silently(options.ref, paths, options.uem, protocol)
            for name, paths in zip(_names(options.hyp), options.hyp, strict=True)
        }
        _log_notes(results)
        print(json.dumps(_comparison_json(results), indent=2) if options.json else _comparison_table(results))
    else:
        if len(options.hyp) > 1:
            log.info("no recording is in two of the --hyp, so together they are scored as one hypothesis")
        files = [path for paths in options.hyp for path in paths]
        result = score(options.ref, files, options.uem, options.collar, options.skip_overlap)
        print(json.dumps(_json(result), indent=2) if options.json else _table(result))
    return 0


def _are_rivals(hypotheses: Sequence[Sequence[Path]]) -> bool:
    """Whether two --hyp have the same recording. If not, they are the parts of one hypothesis."""
    if len(hypotheses) == 1:
        return False
    held = [{name for path in paths for name in read_hypotheses(path)} for paths in hypotheses]
    return len(set().union(*held)) < sum(map(len, held))


def _names(hypotheses: Sequence[Sequence[Path]]) -> list[str]:
    """Each one's first path as it was given, with a number where that is not enough."""
    names = [f"{paths[0]}{' ...' * (len(paths) > 1)}" for paths in hypotheses]
    return [f"{name} ({number})" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]


def _log_notes(results: Mapping[str, CorpusScore]) -> None:
    """A note that is true of every hypothesis is said once."""
    for note in dict.fromkeys(note for result in results.values() for note in result.notes):
        about = [name for name, result in results.items() if note in result.notes]
        log.warning(note if len(about) == len(results) else f"{', '.join(about)}: {note}")


def _compared(results: Mapping[str, CorpusScore]) -> tuple[list[Estimate], list[Pair]]:
    comparison = Comparison([list(result.by_recording.values()) for result in results.values()])
    names, places = list(results), list(combinations(range(len(results)), 2))
    p_values = [comparison.p_value(*pair) for pair in places]
    pairs = [
        Pair(names[first], names[second], comparison.difference(first, second), p, p_holm)
        for (first, second), p, p_holm in zip(places, p_values, holm(p_values), strict=True)
    ]
    return [comparison.der(place) for place in range(len(results))], pairs


def _json(result: CorpusScore) -> dict[str, Any]:
    return {
        **_figures(result),
        "protocol": asdict(result.protocol),
        "recordings": {name: _figures(each) for name, each in result.by_recording.items()},
        "not_in_hypothesis": result.not_in_hypothesis,
        "not_in_reference": result.not_in_reference,
        "not_in_uem": result.not_in_uem,
        "notes": result.notes,
    }


def _comparison_json(results: Mapping[str, CorpusScore]) -> dict[str, Any]:
    ders, pairs = _compared(results)
    hypotheses = {
        name: {**_json(result), "der_interval": [_number(der.low), _number(der.high)]}
        for (name, result), der in zip(results.items(), ders, strict=True)
    }
    tests = [
        {
            "first": pair.first,
            "second": pair.second,
            "difference": _number(pair.difference.value),
            "interval": [_number(pair.difference.low), _number(pair.difference.high)],
            "p": _number(pair.p),
            "p_holm": _number(pair.p_holm),
        }
        for pair in pairs
    ]
    return {"hypotheses": hypotheses, "pairs": tests}


def _figures(each: Score) -> dict[str, float | None]:
    return {name: _number(value) for name, value in each.figures.items()}


def _number(value: float) -> float | None:
    """An undefined figure is null, since JSON has no NaN."""
    return None if math.isnan(value) else round(value, 6)


def _table(result: CorpusScore) -> str:
    rows = [["recording", *_RATES.values(), "scored s", "speakers ref/hyp"]]
    for name, each in result.by_recording.items():
        rows.append([name, *_cells(each), f"{each.reference_speakers}/{each.hypothesis_speakers}"])
    rows.append(["TOTAL", *_cells(result), _right_counts(result)])
    return f"Protocol: {result.protocol}. Errors are in percent.\n{_aligned(rows)}"


def _comparison_table(results: Mapping[str, CorpusScore]) -> str:
    ders, pairs = _compared(results)
    first = next(iter(results.values()))
    by_recording = [["DER", *results]]
    for name in first.by_recording:
        by_recording.append([name, *(_cell(each.by_recording[name].der) for each in results.values())])
    by_recording.append(["TOTAL", *(_cell(each.der) for each in results.values())])
    totals = [["hypothesis", *_RATES.values(), "scored s", "speaker counts", "DER, 95% interval"]]
    for (name, result), der in zip(results.items(), ders, strict=True):
        totals.append([name, *_cells(result), _right_counts(result), _interval(der)])
    tests = [["paired test", "DER difference", "95% interval", "p", "p, Holm"]]
    for one, other, difference, *p_values in pairs:
        shown = ["< 0.001" if p < 0.0005 else _cell(p, 3) for p in p_values]
        tests.append([f"{one} - {other}", _cell(difference.value), _interval(difference), *shown])
    parts = [
        f"Protocol: {first.protocol}. Errors are in percent.",
        *map(_aligned, (by_recording, totals, tests)),
    ]
    if first.recordings < FEWEST_RECORDINGS:
        parts.append(f"With fewer than {FEWEST_RECORDINGS} recordings, no difference can be significant.")
    return "\n\n".join(parts)


def _cells(each: Score) -> list[str]:
    return [*(_cell(getattr(each, rate)) for rate in _RATES), _cell(each.scored_seconds)]


def _cell(value: float, decimals: int = 2) -> str:
    return "undefined" if math.isnan(value) else f"{value:z.{decimals}f}"


def _interval(estimate: Estimate) -> str:
    return "undefined" if math.isnan(estimate.low) else f"{_cell(estimate.low)} to {_cell(estimate.high)}"


def _right_counts(result: Score) -> str:
    return f"{result.right_counts} of {result.recordings} right"


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the others to the right."""
    rows = [[text if text.isprintable() else ascii(text) for text in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        pads = [" " * (width - _width(text)) for text, width in zip(row, widths, strict=True)]
        lines.append("  ".join([row[0] + pads[0], *map(str.__add__, pads[1:], row[1:])]))
    return "\n".join(lines)


def _width(text: str) -> int:
    """Columns in a terminal: two for Chinese, Japanese and Korean characters."""
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)

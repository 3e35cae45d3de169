"""`sail score`: a table of DER and JER by recording, or the same as JSON."""

import argparse
import json
import math
import unicodedata
from dataclasses import asdict

from sail.scoring.corpus import CorpusScore, score
from sail.scoring.result import Score

_RATES = {"der": "DER", "miss": "miss", "false_alarm": "false alarm", "confusion": "confusion", "jer": "JER"}


def main(options: argparse.Namespace) -> int:
    result = score(options.ref, options.hyp, options.uem, options.collar, options.skip_overlap)
    print(as_json(result) if options.json else as_table(result))
    return 0


def as_json(result: CorpusScore) -> str:
    content = {
        **_figures(result),
        "protocol": asdict(result.protocol),
        "recordings": {name: _figures(each) for name, each in result.by_recording.items()},
        "not_in_hypothesis": result.not_in_hypothesis,
        "not_in_reference": result.not_in_reference,
        "not_in_uem": result.not_in_uem,
        "notes": result.notes,
    }
    return json.dumps(content, indent=2, allow_nan=False)


def as_table(result: CorpusScore) -> str:
    rows = [["recording", *_RATES.values(), "scored s", "speakers ref/hyp"]]
    for name, each in result.by_recording.items():
        rows.append(_row(name, each, f"{each.reference_speakers}/{each.hypothesis_speakers}"))
    rows.append(_row("TOTAL", result, f"{result.right_counts} of {result.recordings} right"))
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([name + " " * (widths[0] - _width(name)), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]
    return "\n".join([f"Protocol: {result.protocol}. Errors are in percent.", *lines])


def _figures(each: Score) -> dict[str, float | None]:
    """An undefined rate is null, since JSON has no NaN."""
    return {name: None if math.isnan(value) else round(value, 6) for name, value in each.figures.items()}


def _row(name: str, each: Score, speakers: str) -> list[str]:
    rates = (getattr(each, rate) for rate in _RATES)
    cells = ("undefined" if math.isnan(rate) else f"{rate:.2f}" for rate in rates)
    return [name if name.isprintable() else ascii(name), *cells, f"{each.scored_seconds:.2f}", speakers]


def _width(text: str) -> int:
    """Columns in a terminal: two for Chinese, Japanese and Korean characters."""
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)

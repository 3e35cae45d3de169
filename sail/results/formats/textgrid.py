"""Praat's TextGrid, with an interval tier for each speaker."""

from praatio.utilities.textgrid_io import getTextgridAsStr

from sail.results.document import Document


def write(document: Document) -> str:
    # Praat opens no grid that lacks a tier, or that lasts no time.
    span = {"xmin": 0, "xmax": max(document.end, 0.001)}
    tiers = [
        {"class": "IntervalTier", "name": speaker, **span, "entries": entries}
        for speaker, entries in (document.tiers() or {"speech": []}).items()
    ]
    return str(getTextgridAsStr({**span, "tiers": tiers}, "long_textgrid", includeBlankSpaces=True))

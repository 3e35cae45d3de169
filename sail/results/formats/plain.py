"""The formats with a line for each turn or cue: RTTM, CSV, Audacity's labels, and text for reading."""

import io
from csv import writer as csv_writer
from itertools import groupby

from sail.display import spreadsheet_text
from sail.errors import SailError
from sail.io.rttm import as_field, format_rttm
from sail.io.text import format_seconds
from sail.results.document import Document, labelled
from sail.transcripts.words import Cue, one_line
from sail.turns import Turn


def rttm(document: Document) -> str:
    labels = {speaker: as_field(speaker) for speaker in document.speakers}
    if len(set(labels.values())) < len(labels):
        raise SailError(f"{document.id}: two speakers' names differ only by a space and a `_`; rename one")
    turns = [Turn(start, end, labels[speaker]) for start, end, speaker in document.turns]
    return format_rttm({as_field(document.id): turns})


def csv(document: Document) -> str:
    """A row for each turn, with its confidence. With a transcript, a row for each cue, with its text."""
    if document.words is None:
        confidences = ("" if value is None else f"{value:.3f}" for value in document.confidences)
        cues = [Cue(*turn, value) for turn, value in zip(document.turns, confidences, strict=True)]
    else:
        cues = document.cues()
    text = io.StringIO()
    table = csv_writer(text, lineterminator="\n")
    table.writerow(["start", "end", "speaker", "confidence" if document.words is None else "text"])
    for start, end, speaker, last in cues:
        cells = [format_seconds(start), format_seconds(end), speaker, one_line(last)]
        table.writerow(map(spreadsheet_text, cells))
    return text.getvalue()


def audacity(document: Document) -> str:
    return "".join(f"{cue.start:.6f}\t{cue.end:.6f}\t{one_line(labelled(cue))}\n" for cue in document.cues())


def txt(document: Document) -> str:
    """A line for each turn, or a paragraph for all that one speaker says. page/save.js writes the same."""
    if document.words is None:
        return "".join(map(_paragraph, document.cues()))
    paragraphs = []
    for speaker, group in groupby(document.cues(), lambda cue: cue.speaker):
        starts, ends, _, texts = zip(*group, strict=True)
        paragraphs.append(_paragraph(Cue(min(starts), max(ends), speaker, "\n".join(texts))))
    return "\n".join(paragraphs)


def _paragraph(cue: Cue) -> str:
    return f"[{_time(cue.start)} - {_time(cue.end)}] {one_line(labelled(cue))}\n"


def _time(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 1000) // 100, 600)
    return f"{minutes // 60:02}:{minutes % 60:02}:{tenths / 10:04.1f}"

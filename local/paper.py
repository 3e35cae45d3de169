"""The excerpts of the SAIL paper's Tables I and II, from whichever of its three corpora the user has.

The paper gives each excerpt's length and number of speakers, but not its start. The row
`{source: ICSI, name: Bmr018}` becomes the recording `ICSI_Bmr018`, in the subset `ICSI`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sail import intervals
from sail.dataset import SETS, Dataset, Recording
from sail.errors import SailError
from sail.io.audio import Excerpt

from . import icsi, nist, settings, usc
from .documents import clock_seconds
from .files import FileIndex
from .inventory import Missing, listing, take_stock, with_notes
from .references import excerpt

_LOOKED_FOR = f"the paper's meetings [{icsi.LOOKED_FOR}; NIST {nist.LOOKED_FOR}; USC {usc.LOOKED_FOR}]"


@dataclass(frozen=True)
class Row:
    part: str
    source: str
    name: str
    start: float
    length: float
    speakers: object

    @property
    def id(self) -> str:
        return f"{self.source}_{self.name}"


def prepare(
    corpus_dirs: list[Path],
    scratch: Path,
    *,
    meetings: Mapping[str, Sequence[Mapping[str, object]]],
    start: float,
    icsi_mic: str,
    nist_audio: str,
    nist_reference: str,
    nist_uem: str,
) -> Dataset:
    listed = _rows(meetings, settings.seconds("start", start))
    wanted = [(row.part, row.id) for row in listed]
    settings.check_disjoint("corpus.meetings", wanted)
    rows = {row.id: row for row in listed}
    index = FileIndex(corpus_dirs)

    def names(source: str) -> list[str]:
        return [row.name for row in listed if row.source == source]

    from_icsi = icsi.Meetings(index, names("ICSI"), settings.choice("icsi_mic", icsi_mic, icsi.MICS))
    from_nist = nist.Meetings(index, nist_audio, nist_reference, nist_uem, prefix="nist_")
    loaders = {
        "ICSI": from_icsi.load,
        "NIST": lambda date: from_nist.load(_nist_meeting(from_nist, date)),
        "USC": usc.Meetings(index, names("USC")).load,
    }

    def load(_: str, name: str) -> Recording:
        row = rows[name]
        cut = excerpt(loaders[row.source](row.name), row.start, row.start + row.length)
        if not cut.reference.turns or (cut.uem is not None and not len(cut.uem)):
            raise Missing(f"its reference has nothing from {row.start:g} s to {row.start + row.length:g} s")
        return replace(cut, id=row.id, subsets=(row.source,))

    dataset = take_stock(index, wanted, load, _LOOKED_FOR)
    found = [(rows[recording.id], recording) for part in dataset.sets.values() for recording in part]
    starts = "; ".join(f"{row.id} at {row.start:g} s" for row, _ in found if row.start != start)
    return with_notes(
        dataset,
        f"The paper does not say where its excerpts start. These start at {start:g} s"
        + (f", except {starts}." if starts else "."),
        *from_icsi.notes() * any(row.source == "ICSI" for row, _ in found),
        *(note for row, recording in found for note in _differences(row, recording)),
    )


def _rows(meetings: object, start: float) -> list[Row]:
    if not isinstance(meetings, Mapping) or not all(isinstance(rows, list) for rows in meetings.values()):
        raise SailError("corpus.meetings must map train and test to lists of rows")
    rows = []
    for part, table in meetings.items():
        for number, row in enumerate(table):
            key = f"meetings.{part}.{number}"
            if (
                not isinstance(row, Mapping)
                or len(name := settings.names(f"{key}.name", row.get("name"))) != 1
            ):
                raise SailError(f"corpus.{key} must be a row with a source, a name and a length; got {row!r}")
            source = settings.choice(f"{key}.source", row.get("source"), ("ICSI", "NIST", "USC"))
            if not (length := clock_seconds(row.get("length"), f"corpus.{key}.length")):
                raise SailError(f"corpus.{key}.length must be more than 0")
            if row.get("start") is not None:
                begin = settings.seconds(f"{key}.start", row["start"])
            else:  # the USC lengths are those of whole recordings
                begin = 0.0 if source == "USC" else start
            part = settings.choice("meetings", part, SETS)
            rows.append(Row(part, source, name[0], begin, length, row.get("speakers")))
    return rows


def _nist_meeting(meetings: nist.Meetings, date: str) -> str:
    matches = [name for name in meetings.names() if name.startswith(f"NIST_{date}")]
    if not matches:
        raise Missing(f"no file of it (NIST_{date}-*)")
    if len(matches) > 1:
        raise SailError(f"the paper's NIST meeting {date} could be any of {listing(matches)}")
    return matches[0]


def _differences(row: Row, recording: Recording) -> list[str]:
    """Where our excerpt may not be the paper's."""
    notes = []
    if row.source == "NIST" and isinstance(recording.audio, Excerpt):
        notes.append(f"{row.id} is cut from {nist.file_names(recording.audio.source)}.")
    speakers = len({turn.speaker for turn in recording.reference.turns})
    if row.speakers not in (None, speakers):
        notes.append(f"{row.id} has {speakers} speakers in this excerpt and {row.speakers} in the paper's.")
    last = max(turn.end for turn in recording.reference.turns)
    if (scored := last if recording.uem is None else intervals.total(recording.uem)) < 0.95 * row.length:
        notes.append(f"{row.id} has a reference for only {scored:.0f} s of its {row.length:.0f} s.")
    return notes

"""The ICSI Meeting Corpus (Janin et al., 2003): 75 meetings, from Edinburgh or from the LDC.

Both releases have the same MRT transcripts and a shorten SPHERE file for each microphone, at the LDC
sometimes in lower case. Only Edinburgh has the mix of the headsets. A sixth of the transcripts' segments
hold only breaths, laughs or noise. The table microphones are on other channels in Btr001 and Btr002.
"""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sail import intervals, turns
from sail.dataset import Dataset, Recording
from sail.errors import SailError
from sail.io.audio import Audio, AudioFile
from sail.turns import Annotation, Turn

from . import settings
from .documents import clock_seconds, read_xml, speaker_name
from .download import Mirror
from .files import FileIndex
from .inventory import Missing, required, take_stock, with_notes
from .microphones import MicrophoneFinder

log = logging.getLogger(__name__)

_CHANNELS = tuple(f"chan{digit}" for digit in "0123456789ABCDEF")
MICS = ("auto", "mix", "table", "tables", "headsets", *_CHANNELS)
LOOKED_FOR = "ICSI transcripts (<id>.mrt) with audio (<id>.interaction.wav or <id>/chan6.sph)"
_SPOKEN = re.compile(r"[^\W_]|@")  # `@@` is speech that nobody could make out
_TABLE_MIC = "c2"


@dataclass(frozen=True)
class Transcript:
    end: float
    talk: list[Turn]  # the segments with words, as written
    digits: list[Turn]  # those in which digit strings are read aloud
    table_channels: list[str]
    worn_channels: list[str]


def prepare(
    corpus_dirs: list[Path],
    scratch: Path,
    *,
    sets: Mapping[str, Sequence[str]],
    mic: str,
    digits: str,
    base_url: str = "",
) -> Dataset:
    wanted = settings.split(sets)
    keep_digits = settings.choice("digits", digits, ("keep", "skip")) == "keep"
    index = FileIndex(corpus_dirs)
    meetings = Meetings(index, [name for _, name in wanted], settings.choice("mic", mic, MICS))
    dataset = take_stock(index, wanted, lambda _, name: meetings.load(name, keep_digits), LOOKED_FOR)
    skipped = ["The digit readings are left out of the reference and are not scored."] * (not keep_digits)
    return with_notes(dataset, *meetings.notes(), *skipped)


def download(
    folder: Path, *, sets: Mapping[str, Sequence[str]], mic: str, base_url: str, **_: object
) -> None:
    names = [name for _, name in settings.split(sets)]
    mic = settings.choice("mic", mic, MICS)
    with Mirror(base_url, folder) as mirror:
        mirror.unpack("ICSICorpusAnnotations/ICSI_original_transcripts.zip")
        index = FileIndex([folder])
        for name in names:
            if mic in ("auto", "mix"):
                file = f"{name}.interaction.wav"
                mirror.fetch(f"ICSIsignals/NXT/{file}", f"Signals/{name}/{file}", index.find(file))
                continue
            try:
                channels = _channels(read_transcript(_transcript_file(index, name)), mic)
            except Missing as cause:
                log.warning("%s: not downloaded: %s", name, cause)
                continue
            for file in (f"{name}/{channel}.sph" for channel in channels):
                mirror.fetch(f"ICSIsignals/SPH/{file}", f"Signals/{file}", index.find(file))


class Meetings:
    """Loads meetings, all through one kind of microphone, so that figures never mix two."""

    def __init__(self, index: FileIndex, names: Sequence[str], mic: str) -> None:
        self._index, self._mic = index, _commonest_mic(index, names) if mic == "auto" else mic
        self._microphones = MicrophoneFinder(index, ".sph")

    def load(self, name: str, keep_digits: bool = True) -> Recording:
        file = _transcript_file(self._index, name)
        audio: Audio
        if self._mic == "mix":
            audio = AudioFile(required(_mix(self._index, name), f"headset mix ({name}.interaction.wav)"))
            transcript = read_transcript(file)
        else:
            transcript = read_transcript(file)
            audio = self._microphones.find(
                [f"{name}/{channel}" for channel in _channels(transcript, self._mic)]
            )
        spoken, scored = transcript.talk, intervals.union([0.0, transcript.end])
        if keep_digits:
            spoken = spoken + transcript.digits
        else:  # segment by segment: the readings can come in several blocks with talk between them
            scored = intervals.subtract(scored, turns.speech(transcript.digits))
        return Recording(name, audio, Annotation(tuple(turns.merged(spoken))), scored)

    def notes(self) -> list[str]:
        kinds = {
            "mix": "the mix of the headsets",
            "table": "each meeting's first table microphone",
            "tables": "all table microphones",
            "headsets": "all worn microphones",
        }
        return [f"The ICSI audio is {kinds.get(self._mic, self._mic)}.", *self._microphones.notes()]


def _commonest_mic(index: FileIndex, names: Sequence[str]) -> str:
    folders = {file.parent.name.casefold() for file in index.matching("chan?.*")}
    mixes = sum(_mix(index, name) is not None for name in names)
    return "mix" if mixes >= sum(name.casefold() in folders for name in names) else "table"


def read_transcript(path: Path) -> Transcript:
    root = read_xml(path)
    if (body := root.find("Transcript")) is None:
        raise SailError(f"{path}: not an MRT transcript: it has no <Transcript>")
    talk: list[Turn] = []
    digits: list[Turn] = []
    for number, segment in enumerate(body.iter("Segment"), 1):
        if segment.get("Participant") and _SPOKEN.search("".join(segment.itertext())):
            where = f"{path}, segment {number}"
            start, end = (clock_seconds(segment.get(edge), where) for edge in ("StartTime", "EndTime"))
            if end < start:
                raise SailError(f"{where}: it ends at {end} s, before its start at {start} s")
            turn = Turn(start, end, speaker_name(segment.get("Participant"), where))
            (digits if segment.get("DigitTask") == "true" else talk).append(turn)
    table = {channel.get("Name") for channel in root.iter("Channel") if channel.get("Mic") == _TABLE_MIC}
    worn = {participant.get("Channel") for participant in root.iter("Participant")}
    return Transcript(
        clock_seconds(body.get("EndTime"), f"{path}, <Transcript>"),
        talk,
        digits,
        [name for name in _CHANNELS if name in table],
        [name for name in _CHANNELS if name in worn - table],
    )


def _transcript_file(index: FileIndex, name: str) -> Path:
    return required(index.find(f"{name}.mrt"), f"transcript ({name}.mrt)")


def _mix(index: FileIndex, name: str) -> Path | None:
    return index.find_audio(f"{name}.interaction", f"{name}/Mix-Headset", f"{name}.Mix-Headset", name)


def _channels(transcript: Transcript, mic: str) -> list[str]:
    table, worn = transcript.table_channels, transcript.worn_channels
    if not (channels := {"table": table[:1], "tables": table, "headsets": worn}.get(mic, [mic])):
        raise Missing(f"its transcript lists no {'worn' if mic == 'headsets' else 'table'} microphone")
    return channels

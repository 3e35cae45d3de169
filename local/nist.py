"""NIST's meetings: the Meeting Pilot Corpus (LDC2004S09, LDC2004T13) and the RT evaluation sets.

A meeting is `<SITE>_<yyyymmdd>-<hhmm>`, with a SPHERE file for each microphone. The Pilot corpus has text
transcripts of whole meetings. An RT set has RTTM or STM references of an excerpt that a UEM gives, in times
that count from the start of the meeting. Little of the layout is documented in public, so patterns can name
the audio, the references and the UEMs, and the notes say which file was taken.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from sail.dataset import Dataset, Recording
from sail.errors import SailError
from sail.io.audio import Audio
from sail.io.suffixes import is_audio
from sail.io.text import read_lines
from sail.scoring.regions import default_region
from sail.spatial.alignment import Microphones
from sail.turns import Annotation, Turn, merged

from . import settings
from .files import FileIndex, only_audio
from .inventory import Missing, listing, take_stock, with_notes
from .microphones import in_step
from .references import References, Regions, excerpt, read_reference

LOOKED_FOR = "meetings such as NIST_20020214-1148 with audio and a reference (RTTM, STM or <id>*.txt)"
_MEETING = re.compile(r"([A-Z]+)_(\d{8})[-_](\d{4})(?!\d)", re.IGNORECASE)
_PILOT_DATES = (
    *("20011115", "20011211", "20020111", "20020213", "20020214", "20020304", "20020305", "20020627"),
    *("20020731", "20020815", "20020904", "20020911", "20021003", "20030623", "20030702", "20030729"),
    *("20030925", "20031204", "20031215"),
)
_PAPER_TRAINING = ("NIST_20020214", "NIST_20030925")
_NOT_SPEECH = re.compile(r"\{[^}]*\}|\[[^\]]*\]|<[^>]*>")
# Microphones, by the part of the file's name after the meeting's.
_HEAD_MIX = r"(?<![a-z])hm?[-_]?mix|head.*mix|mix.*head"
_DISTANT = r"_d\d+"
_WORN = r"_[hl]m?-?\d+"


def prepare(
    corpus_dirs: list[Path],
    scratch: Path,
    *,
    audio: str,
    reference: str,
    uem: str,
    together: bool,
    train: str | Sequence[str],
) -> Dataset:
    index = FileIndex(corpus_dirs)
    meetings = Meetings(index, audio, reference, uem, together=settings.flag("together", together))
    names = meetings.names()
    if train == "auto":  # an RT set stays whole, though one of the paper's two is in RT-04S
        training = [name for name in names if name.startswith(_PAPER_TRAINING) and not meetings.is_rt(name)]
    else:
        training = []
        for prefix in settings.names("train", train):
            if not (matches := [name for name in names if name.startswith(prefix.upper())]):
                raise SailError(f"corpus.train: no meeting starts with {prefix}; found {listing(names)}")
            training += matches
    wanted = [("train" if name in training else "test", name) for name in names]
    notes = []

    def load(_: str, name: str) -> Recording:
        recording = meetings.load(name)
        notes.append(f"{name} is {file_names(recording.audio)}")
        if recording.uem is None:
            return recording
        start, end = float(recording.uem[0, 0]), float(recording.uem[-1, 1])
        notes[-1] += f" from {start:.3f} s"
        return excerpt(recording, start, end)

    dataset = take_stock(index, wanted, load, LOOKED_FOR)
    absent = []
    if any(name.startswith("NIST_") and meetings.is_transcribed(name) for name in names):
        pilot = [f"NIST_{date}" for date in _PILOT_DATES]
        absent = [
            f"{'train' if train == 'auto' and name in _PAPER_TRAINING else 'test'} {name}: no file of it"
            for name in pilot
            if not any(found.startswith(name) for found in names)
        ]
    dataset = Dataset(dataset.sets, (*dataset.missing, *absent), dataset.notes)
    return with_notes(dataset, f"Audio, and where its times count from: {'; '.join(notes)}.")


class Meetings:
    """The files of every meeting under the folders. Each setting is `auto` or a pattern."""

    def __init__(
        self, index: FileIndex, audio: str, reference: str, uem: str, prefix: str = "", together: bool = False
    ) -> None:
        self._prefix, self._together = prefix, together
        self._audio_pattern = settings.pattern(f"{prefix}audio", audio)
        self._audio = defaultdict(list)
        for file in index.audio_files():
            if name := meeting_id(file.stem) or meeting_id(file.parent.name):
                self._audio[name].append(file)
        self._chosen = set(_matching(index, f"{prefix}audio", self._audio_pattern))
        if pattern := settings.pattern(f"{prefix}reference", reference):
            kinds = [_matching(index, f"{prefix}reference", pattern)]
        else:
            transcripts = [file for file in index.matching("*.txt") if _MEETING.match(file.name)]
            kinds = [index.matching("*.rttm"), index.matching("*.stm"), transcripts]
        self._references = [References(files, _read_any, meeting_id) for files in kinds]
        pattern = settings.pattern(f"{prefix}uem", uem)
        uems = _matching(index, f"{prefix}uem", pattern) if pattern else index.matching("*.uem")
        self._regions = Regions(uems, meeting_id)

    def names(self) -> list[str]:
        referenced = (name for references in self._references for name in references.entries)
        return sorted({*self._audio, *self._regions.entries, *referenced})

    def is_rt(self, name: str) -> bool:
        return name in self._regions.entries

    def is_transcribed(self, name: str) -> bool:
        """Whether its reference is a Pilot transcript, which covers the whole meeting."""
        files = next((kind.entries[name] for kind in self._references if name in kind.entries), {})
        return any(map(_is_transcript, files))

    def load(self, name: str) -> Recording:
        """The whole meeting. Its UEM, if it has one, is not empty."""
        reference = next((kind.of(name) for kind in self._references if name in kind.entries), None)
        if reference is None:
            raise Missing(f"no reference (RTTM, STM or {name}*.txt)")
        region = self._regions.of(name)
        if region is None and not self.is_transcribed(name):
            region = default_region(reference)  # the rest of the meeting may well be unlabelled speech
        if region is not None and not len(region):
            raise Missing("its UEM or its reference leaves nothing to score")
        return Recording(name, in_step(self._microphones(name)), reference, region)

    def _microphones(self, name: str) -> list[Path]:
        files = [
            file for file in self._audio.get(name, []) if not self._audio_pattern or file in self._chosen
        ]
        if not files:
            raise Missing(f"no audio ({self._audio_pattern or f'{name}*.sph'})")
        by_mic = defaultdict(list)
        for file in files:
            by_mic[_mic_part(file.name)].append(file)
        mics = sorted(by_mic)
        if self._together:
            if not (mics := [mic for mic in mics if self._audio_pattern or re.match(_DISTANT, mic)]):
                raise Missing(f"no distant microphone ({name}_d01_*.sph); corpus.audio can name others")
            return [only_audio(by_mic[mic]) for mic in mics]
        if not self._audio_pattern:
            scored = {
                _mic_part(used) for named in self._regions.entries.get(name, {}).values() for used in named
            }
            mics = _preferred(mics, scored)
        if len(mics) != 1:
            raise SailError(
                f"{name} has {listing(file.name for file in files)}, and it is unclear which holds every "
                f"speaker: pick one with a pattern, such as corpus.{self._prefix}audio='*_d01_*.sph'"
            )
        return [only_audio(by_mic[mics[0]])]


def file_names(audio: Audio) -> str:
    sources = audio.sources if isinstance(audio, Microphones) else [audio]
    return " + ".join(Path(str(source)).name for source in sources)


def meeting_id(text: str) -> str | None:
    match = _MEETING.search(text)
    return f"{match[1].upper()}_{match[2]}-{match[3]}" if match else None


def read_transcript(path: Path) -> Annotation:
    """Lines of `start end speaker: words`. One that holds only such as `{laugh}` or `[noise]` is no turn."""
    spoken = []
    for line in read_lines(path):
        line.require("start end speaker: words", 3)
        start, end = line.span(0)
        if not (speaker := line.fields[2].rstrip(":;,.")) or speaker == line.fields[2]:
            raise line.error("expected `start end speaker: words`")
        if re.search(r"\w|\(\(", _NOT_SPEECH.sub("", " ".join(line.fields[3:]))):  # `(( ))`: unclear speech
            spoken.append(Turn(start, end, speaker))
    return Annotation(tuple(merged(spoken)))


def _preferred(mics: list[str], scored: set[str]) -> list[str]:
    """The microphones that `auto` would take; none or several if there is no telling."""
    shared = [mic for mic in mics if not re.match(_WORN, mic)]
    ranks: tuple[list[str], ...] = (
        [mic for mic in shared if scored == {mic}],  # an SDM UEM names its microphone
        [mic for mic in shared if not mic],
        [mic for mic in shared if re.search(_HEAD_MIX, mic)],
        [mic for mic in shared if "mix" in mic],
        [mic for mic in shared if re.match(_DISTANT, mic)][:1],
    )
    return next(filter(None, ranks), shared)


def _mic_part(name: str) -> str:
    stem = Path(name).stem if is_audio(Path(name)) else name
    return _MEETING.split(stem)[-1].casefold()


def _matching(index: FileIndex, setting: str, pattern: str | None) -> list[Path]:
    files = index.matching(pattern) if pattern else []
    if pattern and not files:
        raise index.not_found(f"files that match corpus.{setting}={pattern}")
    return files


def _is_transcript(path: Path) -> bool:
    return path.suffix.casefold() == ".txt"


def _read_any(path: Path) -> dict[str, Annotation]:
    return {path.stem: read_transcript(path)} if _is_transcript(path) else read_reference(path)

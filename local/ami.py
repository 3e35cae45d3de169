"""The AMI Meeting Corpus (Carletta et al., 2005), with the `only_words` references of Landini et al.

A reference is every timed word of the manual annotations, with a speaker's adjoining words joined and no
pause bridged. meetings.xml says who each agent is: a meeting of three still has a fourth file of words.
IS1003b and IS1007d have no array audio.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sail import turns
from sail.dataset import Dataset, Recording
from sail.errors import SailError
from sail.turns import Annotation, Turn

from . import settings
from .documents import clock_seconds, read_xml, speaker_name
from .download import Mirror
from .files import FileIndex, only
from .inventory import Missing, required, take_stock, with_notes
from .microphones import MicrophoneFinder
from .references import own_reference

MICS = (
    *("Mix-Headset", "Mix-Lapel", "Array1", "Headsets"),
    *(f"Array{array}-0{mic}" for array in (1, 2) for mic in range(1, 9)),
)
_FIVE_HEADSETS = ("EN2001a", "EN2001d", "EN2001e")
_WITHOUT_ARRAY = ("IS1003b", "IS1007d")


def prepare(
    corpus_dirs: list[Path], scratch: Path, *, sets: Mapping[str, Sequence[str]], mic: str, base_url: str = ""
) -> Dataset:
    wanted, mic = settings.split(sets), settings.choice("mic", mic, MICS)
    index = FileIndex(corpus_dirs)
    meetings_file = index.find("corpusResources/meetings.xml", "meetings.xml")
    if meetings_file is None and not any(index.named(f"{name}.rttm") for _, name in wanted):
        raise index.not_found("AMI's annotations (corpusResources/meetings.xml and words/, or <id>.rttm)")
    casts = read_casts(meetings_file) if meetings_file else None
    microphones = MicrophoneFinder(index, ".wav")

    def load(_: str, name: str) -> Recording:
        if not _was_recorded(name, mic) and not index.find_audio(*_stems(name, mic)):
            raise Missing("the corpus has no array audio of this meeting")
        audio = microphones.find(_stems(name, mic))
        reference = _published(index, name) if casts is None else from_words(index, name, casts)
        return Recording(name, audio, reference)

    example = _stems("<id>", mic)[0]
    looked_for = f"annotated AMI meetings with audio ({example}.wav; corpus.mic picks another microphone)"
    source = "built from the annotated words (only_words)" if casts is not None else "the given RTTM files"
    dataset = take_stock(index, wanted, load, looked_for)
    return with_notes(dataset, f"The audio is {mic}. The references are {source}.", *microphones.notes())


def download(folder: Path, *, sets: Mapping[str, Sequence[str]], mic: str, base_url: str) -> None:
    wanted, mic = settings.split(sets), settings.choice("mic", mic, MICS)
    with Mirror(base_url, folder) as mirror:
        mirror.unpack("AMICorpusAnnotations/ami_public_manual_1.6.2.zip")
        index = FileIndex([folder])
        for _, name in wanted:
            for stem in _stems(name, mic) if _was_recorded(name, mic) else ():
                path = f"amicorpus/{name}/audio/{stem}.wav"
                mirror.fetch(f"AMICorpusMirror/{path}", path, index.find(f"{stem}.wav"))


def read_casts(path: Path) -> dict[str, dict[str, str]]:
    """For each meeting, in lower case, the speaker behind each agent's letter."""
    return {
        meeting.get("observation", "").casefold(): {
            speaker.get("nxt_agent", ""): speaker_name(
                speaker.get("global_name"), f"{path}, meeting {meeting.get('observation')}"
            )
            for speaker in meeting.iter("speaker")
        }
        for meeting in read_xml(path).iter("meeting")
    }


def from_words(index: FileIndex, name: str, casts: Mapping[str, Mapping[str, str]]) -> Annotation:
    """The reference. Without one speaker's file there is none: their speech would count as false alarms."""
    if not (cast := casts.get(name.casefold())):
        raise Missing("meetings.xml lists no speakers for it")
    words = []
    for agent, speaker in cast.items():
        file = f"{name}.{agent}.words.xml"
        path = required(index.find(f"words/{file}", file), f"words of speaker {agent} ({file})")
        root = read_xml(path)
        if not root.tag.endswith("root"):
            raise SailError(f"{path}: not an NXT file of words")
        for number, word in enumerate(root.iter("w"), 1):
            if (start := word.get("starttime")) and (end := word.get("endtime")):
                where = f"{path}, word {number}"
                words.append(Turn(clock_seconds(start, where), clock_seconds(end, where), speaker))
    return Annotation(tuple(turns.merged(words)))  # which drops words that end before they start


def _published(index: FileIndex, name: str) -> Annotation:
    files = index.named(f"{name}.rttm")
    files = [file for file in files if "only_words" in file.parts] or files
    return own_reference(required(only(files) if files else None, f"reference ({name}.rttm)"))


def _stems(name: str, mic: str) -> list[str]:
    """The names of a meeting's audio files, without their suffix."""
    if mic == "Array1":
        return [f"{name}.Array1-0{number}" for number in range(1, 9)]
    if mic == "Headsets":
        return [f"{name}.Headset-{number}" for number in range(5 if name in _FIVE_HEADSETS else 4)]
    return [f"{name}.{mic}"]


def _was_recorded(name: str, mic: str) -> bool:
    return not (mic.startswith("Array") and name in _WITHOUT_ARRAY)

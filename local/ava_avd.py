"""AVA-AVD (Xu et al., 2022): three clips of about five minutes from each of 117 films.

The labels' times count from the start of the film. A clip runs from its first turn to its last, which is also
how the official script cuts `waves/<clip>.wav`; either those files or the films will do. A film's id can
start with `-`.

That script takes the sound by FFmpeg's plain extraction, which mixes the channels and ignores timestamps. The
labels follow it, so a film is read in the same way here.
"""

from dataclasses import replace
from pathlib import Path

from sail.dataset import Dataset, Recording
from sail.io.audio import AudioFile
from sail.io.ids import safe_id
from sail.io.labels import read_lab
from sail.io.text import read_lines
from sail.scoring.regions import default_region

from . import settings
from .files import FileIndex
from .inventory import Missing, required, size_notes, take_stock, with_notes
from .references import excerpt, own_reference

_LISTS = {"train": "train.list", "dev": "val.list", "test": "test.list"}
_SIZES = {"train": 243, "dev": 54, "test": 54}


def prepare(corpus_dirs: list[Path], scratch: Path, *, given_speech: bool) -> Dataset:
    settings.flag("given_speech", given_speech)
    index = FileIndex(corpus_dirs)
    lists = {part: file for part, name in _LISTS.items() if (file := index.find(f"split/{name}", name))}
    if not lists:
        raise index.not_found("AVA-AVD's lists of clips (split/train.list, val.list and test.list)")
    wanted = [(part, clip) for part, file in lists.items() for clip in read_list(file)]
    settings.check_disjoint(" and ".join(map(str, lists.values())), wanted)
    looked_for = "AVA-AVD clips (rttms/<clip>.rttm with videos/<film>.mp4 or waves/<clip>.wav)"
    dataset = take_stock(index, wanted, lambda _, clip: _load(index, clip, given_speech), looked_for)
    given = ["Systems are given the reference speech marks."] * given_speech
    start = "Times count from the first turn of each clip."
    return with_notes(dataset, start, *given, *size_notes(dataset, _SIZES))


def read_list(path: Path) -> list[str]:
    clips = []
    for line in read_lines(path):
        if safe_id(line.text) != line.text or line.text[-5:-2].casefold() != "_c_":
            raise line.error("expected one clip's name, such as 1j20qq1JyX4_c_01")
        clips.append(line.text)
    return clips


def _load(index: FileIndex, clip: str, given_speech: bool) -> Recording:
    wave, film = index.find_audio(clip), clip[:-5]
    audio = required(wave or index.find_audio(film), f"film ({film}.mp4, .mkv or .webm) or {clip}.wav")
    rttm = required(index.find(f"rttms/{clip}.rttm", f"{clip}.rttm"), f"reference ({clip}.rttm)")
    reference = own_reference(rttm)
    if not len(region := default_region(reference)):
        raise Missing(f"{rttm.name} has no turns, so the clip's place in the film is unknown")
    speech = None
    if given_speech:
        speech = read_lab(required(index.find(f"{clip}.lab"), f"speech marks ({clip}.lab)"))
    sound_track = AudioFile(audio, "mix", plain_clock=True)
    cut = excerpt(Recording(clip, sound_track, reference, region, speech), *region[0].tolist())
    return replace(cut, audio=AudioFile(wave)) if wave else cut

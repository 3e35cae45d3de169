"""Who speaks in each file of a folder of single-speaker speech.

The folder holds a file for each speaker, or a folder for each with audio at any depth below it. LibriSpeech
and LibriTTS (`<subset>/<speaker>/<chapter>/<speaker>-<chapter>-<n>.flac`) are known by their file names.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path

from sail.errors import SailError
from sail.io.audio import AudioFile
from sail.io.ids import distinct_ids
from sail.simulation import Voice

from .files import FileIndex, one_format_each
from .settings import whole

_SET_NAME = re.compile(r"(train|dev|test|eval|valid)(ing|ation)?([-_].*)?", re.IGNORECASE)


def find_voices(folders: Sequence[Path], speaker_depth: int | None = None) -> list[Voice]:
    """The speakers below the folders, by name; no audio is opened. One name in two folders is one speaker.

    `speaker_depth` says which name in a file's path is the speaker's: 1 for the first below the folder.
    """
    if speaker_depth is not None:
        whole("speaker_depth", speaker_depth, 1, 100)
    index = FileIndex(folders)
    files = one_format_each(index.audio_files())
    if not files:
        raise index.not_found("audio files of single speakers")
    sources: dict[str, dict[AudioFile, None]] = defaultdict(dict)
    for folder in index.folders:
        inside = [file for file in files if file.is_relative_to(folder)]
        for file, speaker in zip(inside, _speakers(inside, folder, speaker_depth), strict=True):
            sources[speaker][AudioFile(file)] = None
    speakers = sorted(sources)
    labels = distinct_ids([Path(f"{speaker}.wav") for speaker in speakers])
    return [Voice(label, tuple(sources[speaker])) for speaker, label in zip(speakers, labels, strict=True)]


def _speakers(files: list[Path], folder: Path, depth: int | None) -> list[str]:
    """Whose each file is. A layout that could be read in two ways is refused: a guess would mislabel it."""
    if depth is not None:
        paths = [file.relative_to(folder).with_suffix("").parts for file in files]
        for file, parts in zip(files, paths, strict=True):
            if len(parts) < depth:
                raise SailError(f"{file}: not as deep below {folder} as corpus.speaker_depth={depth}")
        return [parts[depth - 1] for parts in paths]
    if all(re.split("[-_]", file.name)[:2] == list(file.parts[-3:-1]) for file in files):
        return [file.parts[-3] for file in files]
    top = Path(commonpath([file.parent for file in files]))
    advice = "Set corpus.speaker_depth to the place of the speaker's name in a file's path below --corpus-dir"
    loose = [file for file in files if file.parent == top]
    if len(loose) == len(files):
        return [file.stem for file in files]
    if loose:
        raise SailError(
            f"{loose[0]}: lies beside folders of audio, so who speaks in what is unclear. {advice}"
        )
    names = [file.relative_to(top).parts[0] for file in files]
    if part := next(filter(_SET_NAME.fullmatch, names), None):
        raise SailError(
            f"{top / part}: looks like a part of a corpus, not like one speaker's folder. {advice}"
        )
    return names

"""The option --transcript of `sail diarize` and `sail export`: finding each recording's transcript."""

from collections import defaultdict
from pathlib import Path

from sail.errors import SailError
from sail.io.folders import files_below
from sail.io.ids import safe_id
from sail.io.suffixes import is_audio
from sail.results.ledger import is_own_output
from sail.transcripts.reading import SUFFIXES, read_ctm


class Transcripts:
    """The file that --transcript names, or in its folder the file that has the name of a recording."""

    def __init__(self, given: Path, recordings: int) -> None:
        self._given, self._found = given, defaultdict[str, list[Path]](list)
        if given.is_dir():
            for file in files_below(given):
                if file.suffix.lower() in SUFFIXES and not is_own_output(file):
                    # whisper.cpp keeps the audio's suffix: call.wav.json.
                    stem = Path(file.stem).stem if is_audio(Path(file.stem)) else file.stem
                    for name in (stem, f"{file.parent.name}_{stem}"):  # as ids are made
                        self._found[safe_id(name)].append(file)
        elif recordings > 1 and not (given.suffix.lower() == ".ctm" and len(read_ctm(given)) > 1):
            raise SailError(f"{given} is the transcript of one recording, not of {recordings}; give a folder")

    def of(self, name: str) -> Path:
        if not self._given.is_dir():
            return self._given
        files = self._found[name]
        if len({file.parent for file in files}) != 1:
            found = ", ".join(map(str, files)) or f"none that ends in {', '.join(SUFFIXES)}"
            raise SailError(f"{self._given} should hold one transcript called {name}; it has {found}")
        return min(files, key=lambda file: SUFFIXES.index(file.suffix.lower()))

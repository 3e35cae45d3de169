"""The options --format and --out of `sail diarize` and `sail export`: where results are written."""

import io
import logging
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sail.errors import OutputError
from sail.io.atomic import encoded
from sail.results import formats
from sail.results.diarization import Diarization
from sail.results.formats import FORMATS, Format
from sail.results.ledger import write_result

from .options.parser import UsageError, path

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    formats: tuple[Format, ...]
    folder: Path
    file: Path | None  # the one file that --out names
    is_printed: bool

    @classmethod
    def of(cls, options: Namespace, recordings: int, has_words: bool) -> "Output":
        chosen = tuple(dict.fromkeys(map(formats.named, options.format)))
        # The parser has made a `-` into /dev/stdin.
        out = None if options.out in (None, "/dev/stdin", "/dev/stdout") else path(options.out)
        is_file = out and formats.of_suffix(out) and not (out.is_dir() or options.out.endswith(("/", os.sep)))
        if out and is_file:
            chosen = tuple(formats.of_file(out, name) for name in options.format or [None])
        chosen = chosen or (FORMATS["txt" if has_words else "rttm"],)
        folder = out.parent if out and is_file else out or Path()
        if not next(filter(os.path.lexists, [folder, *folder.parents])).is_dir():
            raise OutputError(f"cannot write into {folder}: --out takes a folder, and a file is in the way")
        # Only RTTM names the recording on every line, so only RTTM can hold several.
        if (is_file or not out) and (len(chosen) > 1 or (recordings > 1 and chosen[0].name != "rttm")):
            what = f"{recordings} recordings as {chosen[0].name}" if len(chosen) == 1 else "several formats"
            raise UsageError(f"{what} need a file each; give --out a folder")
        if options.transcript and not any(each.has_words for each in chosen):
            log.warning(f"{options.transcript} is not used: {chosen[0].name} holds no words")
        is_printed = not out and chosen[0].is_text and not (chosen[0].has_audio and sys.stdout.isatty())
        return cls(chosen, folder, out if is_file else None, is_printed)

    def write(self, result: Diarization, name: str) -> str:
        """Writes a recording's own files. Returns the text that goes to a place which recordings share."""
        if self.is_printed or self._is_one_rttm:
            return result.as_text(self.formats[0].name)
        for each in self.formats:
            paths = result.save(self.file or self.folder / f"{name}{each.suffix}", each.name)
            if each.has_audio and paths:
                log.info(f"wrote {', '.join(map(str, paths))}")
        return ""

    def show(self, text: str) -> None:
        if self.is_printed:
            sys.stdout.write(text)
            sys.stdout.flush()

    def finish(self, texts: Sequence[str]) -> None:
        if self.file and self._is_one_rttm and texts:
            write_result(self.file, io.BytesIO(encoded("".join(texts))))

    @property
    def _is_one_rttm(self) -> bool:
        return bool(self.file) and self.formats[0].name == "rttm"

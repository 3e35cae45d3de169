"""Writing each set of a prepared corpus as a Kaldi data directory."""

import json
import os
import shlex
import sys
import wave
from pathlib import Path

from sail.errors import OutputError
from sail.io.audio import SAMPLE_RATE, AudioFile, AudioPipe
from sail.io.data_dir import format_data_dir, is_plain_scp_path

from ..cache.fingerprints import digest
from ..experiment import Experiment
from .descriptions import described
from .entries import Entry

_MOST_METADATA_BYTES = 4096


def write_data_dirs(experiment: Experiment, leave_out: tuple[str, ...] = ()) -> None:
    """`leave_out` names files that the task has no use for."""
    for name, entries in experiment.corpus.sets.items():
        sources = {entry.id: _source(entry, experiment.data.folder / "links") for entry in entries}
        unknown_lengths = dict.fromkeys(sources, 0.0)  # a task that scores time has filled in its UEMs
        for file, text in format_data_dir(
            [entry.recording for entry in entries], sources, unknown_lengths
        ).items():
            if file not in leave_out:
                experiment.data.write(f"{name}/{file}", text)


def _source(entry: Entry, links: Path) -> Path | AudioPipe:
    """The user's own command, a file that Kaldi reads as it is, or else a pipe through our decoder."""
    audio = entry.recording.audio

    def name_of(path: Path) -> str:
        return str(_safely_named(path.absolute(), entry.id, links))

    if isinstance(audio, AudioPipe) and audio == AudioPipe(audio.command):
        return audio
    if isinstance(audio, AudioFile) and audio.channel is None and _is_kaldi_wav(audio.path):
        return Path(name_of(audio.path))
    if isinstance(audio, AudioFile) and audio == AudioFile(audio.path):
        argument = name_of(audio.path)
    else:
        argument = json.dumps(described(audio, name_of), separators=(",", ":"))
    return AudioPipe(shlex.join([sys.executable, "-P", "-m", f"{__package__}.as_wav", argument]))


def _is_kaldi_wav(path: Path) -> bool:
    """16-bit PCM at our rate, with a header that gives its true length."""
    try:
        with wave.open(str(path)) as file:
            channels, width, rate, frames, *_ = file.getparams()
        other_bytes = path.stat().st_size - channels * width * frames
    except (wave.Error, EOFError, OSError, RuntimeError):
        return False
    return (width, rate) == (2, SAMPLE_RATE) and 0 <= other_bytes <= _MOST_METADATA_BYTES


def _safely_named(path: Path, recording: str, links: Path) -> Path:
    """A name that Kaldi's scripts would split or run stays out of wav.scp: a link stands in for it."""
    if is_plain_scp_path(path):
        return path
    suffix = path.suffix if path.suffix[1:].isalnum() else ""
    link = links / f"{recording}-{digest(str(path))[:8]}{suffix}"
    try:
        if not os.path.lexists(link):
            links.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)
    except OSError as error:
        raise OutputError(f"cannot write {link}: {error.strerror}") from error
    return link

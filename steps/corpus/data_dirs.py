"""Writing each set of a prepared corpus as a Kaldi data directory."""

import os
from pathlib import Path

from sail.errors import OutputError
from sail.io.audio import AudioFile, AudioPipe
from sail.io.data_dir import format_data_dir, is_plain_scp_path

from ..cache.fingerprints import digest
from ..experiment import Experiment
from .entries import Entry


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
    """A name that Kaldi would split or run stays out of wav.scp: a link to the file stands in for it."""
    audio = entry.recording.audio
    if isinstance(audio, AudioPipe):
        return audio
    assert isinstance(audio, AudioFile)
    if is_plain_scp_path(audio.path):
        return audio.path
    suffix = audio.path.suffix if audio.path.suffix[1:].isalnum() else ""
    link = links / f"{entry.id}-{digest(str(audio.path))[:8]}{suffix}"
    try:
        if not os.path.lexists(link):
            links.mkdir(parents=True, exist_ok=True)
            link.symlink_to(audio.path)
    except OSError as error:
        raise OutputError(f"cannot write {link}: {error.strerror}") from error
    return link

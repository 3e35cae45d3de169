"""Stage 0: from a corpus's own files to recordings with checked audio, and their Kaldi data directories."""

import logging
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from sail import intervals, threads
from sail.dataset import SETS, Recording
from sail.errors import SailError
from sail.io.audio import Audio, AudioFile, Excerpt, decoded_seconds, write_audio
from sail.io.segments import OPEN_END

from ..cache.fingerprints import FileDigests, code_digest
from ..cache.store import Cache, Stored
from ..experiment import Experiment
from .descriptions import parts_of
from .entries import Corpus, Entry
from .keys import audio_key
from .sources import read_corpus

log = logging.getLogger(__name__)


class CutAudio(Stored[Audio]):
    """An excerpt or one channel as a file of its own, so that the rest is not decoded again and again."""

    kind, suffix = "audio", ".wav"

    def __init__(self, entry: Entry) -> None:
        self.audio = entry.recording.audio
        super().__init__(entry.audio_key, entry.audio_key, code_digest("sail.io.audio"))

    def compute(self, cache: Cache) -> Audio:
        return self.audio

    def save(self, path: Path, value: Audio) -> None:
        write_audio(path, value, keep_channels=True)

    def load(self, path: Path) -> Audio:
        return AudioFile(path)


class Duration(Stored[float]):
    kind = "durations"

    def __init__(self, entry: Entry) -> None:
        self.audio = entry.recording.audio
        super().__init__(entry.audio_key, entry.audio_key, code_digest("sail.io.audio"))

    def compute(self, cache: Cache) -> float:
        return decoded_seconds(self.audio)

    def load(self, path: Path) -> float:
        return float(path.read_bytes())


def prepare(
    experiment: Experiment, unused_sets: Callable[[Collection[str]], Collection[str]] | None = None
) -> None:
    """Fill `experiment.corpus`. `unused_sets` tells, from the sets that there are, which to leave out."""
    dataset = read_corpus(experiment)
    sets = {name: members for name, members in dataset.sets.items() if members}
    unused = unused_sets(sets) if unused_sets else ()
    names = sorted(set(sets) - set(unused), key=lambda name: ((*SETS, name).index(name), name))
    missing = tuple(line for line in dataset.missing if line.partition(" ")[0] not in unused)
    for note in dataset.notes:
        log.info(f"  {note}")
    for number, line in enumerate(missing):
        log.log(logging.WARNING if number < 10 else logging.DEBUG, f"missing: {line}")
    if len(missing) > 10:
        log.warning(f"{len(missing)} recordings are missing in all; the log and the results name each")

    recordings = [(name, each) for name in names for each in sorted(sets[name], key=lambda each: each.id)]
    with threads.using(experiment.request.nj):
        hashed = list(threads.ordered_map(lambda row: _entry(*row, experiment.workspace.files), recordings))
    experiment.workspace.files.save()
    entries = {name: [entry for entry, _ in hashed if entry.set == name] for name in names}
    experiment.corpus = Corpus(entries, missing, dataset.notes, dataset.census)
    experiment.drop({(entry.set, entry.id): cause for entry, cause in hashed if cause})

    def with_own_file(entry: Entry, cut: CutAudio) -> Entry:
        recording = replace(entry.recording, audio=AudioFile(experiment.store.path(cut)))
        return replace(entry, recording=recording, audio_key=cut.key)

    cut = {entry: CutAudio(entry) for entry in experiment.corpus.entries if _needs_cutting(entry)}
    _complete(experiment, cut, with_own_file)
    log.info(
        "  " + ", ".join(f"{name}: {len(kept)} recordings" for name, kept in experiment.corpus.sets.items())
    )


def fill_uems(experiment: Experiment) -> None:
    """Fill in what needs a recording's length: its UEM if it has none, and the ends of open-ended turns."""

    def needs_length(recording: Recording) -> bool:
        return recording.uem is None or any(turn.end == OPEN_END for turn in recording.reference.turns)

    def completed(entry: Entry, duration: Duration) -> Entry:
        recording, seconds = entry.recording, round(experiment.store.load(duration), 6)
        turns = tuple(
            turn._replace(end=max(turn.start, seconds)) if turn.end == OPEN_END else turn
            for turn in recording.reference.turns
        )
        uem = intervals.union([0, seconds]) if recording.uem is None else recording.uem
        reference = replace(recording.reference, turns=turns)
        return replace(entry, recording=replace(recording, reference=reference, uem=uem))

    durations = {
        entry: Duration(entry) for entry in experiment.corpus.entries if needs_length(entry.recording)
    }
    _complete(experiment, durations, completed)


def _complete(
    experiment: Experiment, needs: dict[Entry, Any], completed: Callable[[Entry, Any], Entry]
) -> None:
    """Make the stored result that each of some entries needs, and put the completed entry in its place."""
    experiment.obtain_or_drop({entry: [result] for entry, result in needs.items()})
    sets = {
        name: [completed(entry, needs[entry]) if entry in needs else entry for entry in entries]
        for name, entries in experiment.corpus.sets.items()
    }
    experiment.corpus = replace(experiment.corpus, sets=sets)


def _entry(set_name: str, recording: Recording, files: FileDigests) -> tuple[Entry, str | None]:
    """With the cause, if its audio cannot be read."""
    try:
        key, *others = (audio_key(audio, files) for audio in (recording.audio, *recording.other_arrays))
    except SailError as error:
        return Entry(set_name, recording, ""), str(error)
    size = sum(part.path.stat().st_size for part in parts_of(recording.audio) if isinstance(part, AudioFile))
    return Entry(set_name, recording, key, size, tuple(others)), None


def _needs_cutting(entry: Entry) -> bool:
    audio = entry.recording.audio
    return isinstance(audio, Excerpt) or (isinstance(audio, AudioFile) and audio.channel is not None)

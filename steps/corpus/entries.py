"""A prepared corpus: what stage 0 hands to the other stages."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sail.dataset import Recording
from sail.intervals import Intervals
from sail.io.audio import Audio
from sail.spatial.beamforming import Beamformed
from sail.turns import cropped

from ..cache.fingerprints import code_digest, digest


@dataclass(frozen=True, eq=False)
class Entry:
    """A recording whose files are there, with the hashes that name its stored results."""

    set: str
    recording: Recording
    audio_key: str  # a hash of its audio
    size: int = 0  # bytes of audio, so that long jobs can start first
    other_array_keys: tuple[str, ...] = ()  # a hash of each of `recording.other_arrays`

    @property
    def id(self) -> str:
        return self.recording.id

    @cached_property
    def arrays(self) -> tuple["Entry", ...]:
        """What a system is run on: this entry, or one for each array where they are not in step."""
        if not self.recording.other_arrays:
            return (self,)
        arrays = self.recording.audio, *self.recording.other_arrays
        return tuple(map(self._with_audio, arrays, (self.audio_key, *self.other_array_keys)))

    @cached_property
    def beamformed(self) -> "Entry":
        """The same recording as one channel: the delay-and-sum of its microphones."""
        key = digest(self.audio_key, code_digest(Beamformed.__module__))
        return self._with_audio(Beamformed(self.recording.audio), key)

    def _with_audio(self, audio: Audio, key: str) -> "Entry":
        return Entry(self.set, replace(self.recording, audio=audio, other_arrays=()), key, self.size)

    @cached_property
    def speaker_count(self) -> int:
        """Of the reference's speakers who talk in the scored region."""
        turns, uem = self.recording.reference.turns, self.recording.uem
        return len({turn.speaker for turn in (turns if uem is None else cropped(turns, uem))})

    @cached_property
    def speech_key(self) -> str:
        return digest(listed(self.recording.speech))

    @cached_property
    def reference_key(self) -> str:
        reference = self.recording.reference
        return digest(reference.turns, reference.marks, listed(self.recording.uem))


@dataclass(frozen=True)
class Corpus:
    sets: dict[str, list[Entry]]  # none is empty; each is sorted by id
    missing: tuple[str, ...] = ()  # a line for each recording that is left out: "<set> <id>: <why>"
    notes: tuple[str, ...] = ()
    census: tuple[dict[str, str | int], ...] = ()

    @property
    def entries(self) -> list[Entry]:
        return [entry for entries in self.sets.values() for entry in entries]

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {array.audio_key: array.size for entry in self.entries for array in entry.arrays}

    def missing_from(self, set_name: str) -> list[str]:
        return [line for line in self.missing if line.startswith(f"{set_name} ")]

    def without(self, causes: Mapping[tuple[str, str], str]) -> "Corpus":
        kept = {
            name: [e for e in entries if (name, e.id) not in causes] for name, entries in self.sets.items()
        }
        lines = [f"{set_name} {recording}: {cause}" for (set_name, recording), cause in causes.items()]
        sets = {name: entries for name, entries in kept.items() if entries}
        return replace(self, sets=sets, missing=(*self.missing, *lines))


def listed(times: Intervals | None) -> list[list[float]] | None:
    return None if times is None else list(times.tolist())

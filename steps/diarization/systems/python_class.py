"""Anybody's Python class as a system: it is called once for each recording."""

from sail.system import SpeakerBounds, SystemInput, run_system
from sail.turns import Turn

from ...cache.fingerprints import code_digest
from ...cache.store import Cache
from ...corpus.entries import Entry
from .base import StoredTurns
from .from_file import SystemFromFile
from .setup import Setup


class CalledTurns(StoredTurns):
    def __init__(self, setup: Setup, entry: Entry, bounds: SpeakerBounds) -> None:
        self.setup, recording = setup, entry.recording
        self.recording = SystemInput(entry.id, recording.audio, recording.speech, bounds)
        told = [entry.id, entry.audio_key, entry.speech_key, bounds.minimum, bounds.maximum]
        super().__init__(entry.audio_key, told, setup.keys, code_digest("sail.system"))

    def compute(self, cache: Cache) -> list[Turn]:
        return run_system(self.setup.built_in(cache), self.recording)


class PythonClass(SystemFromFile):
    def turns_of_array(self, array: Entry, bounds: SpeakerBounds, cache: Cache) -> StoredTurns:
        return CalledTurns(self.setup, array, bounds)

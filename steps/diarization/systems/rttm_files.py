"""Another tool's RTTM files as a system."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sail.dataset import SETS
from sail.errors import SailError
from sail.scoring.corpus import read_hypotheses
from sail.system import SpeakerBounds
from sail.turns import Annotation, Turn

from ...cache.fingerprints import digest
from ...cache.store import Cache
from ...corpus.entries import Entry
from .base import RecipeSystem, StoredTurns

_ANY_SET = ""


class ReadTurns(StoredTurns):
    def __init__(self, entry: Entry, turns: list[Turn]) -> None:
        self.turns = turns
        super().__init__(entry.audio_key, turns)

    def compute(self, cache: Cache) -> list[Turn]:
        return self.turns


@dataclass(frozen=True, eq=False)
class RttmFiles(RecipeSystem):
    label: str
    by_set: Mapping[str, Mapping[str, Annotation]]

    @classmethod
    def read(cls, label: str, path: Path) -> "RttmFiles":
        """An RTTM file, a folder of them, or a folder with one such folder for each set."""
        folders = {name: path / name for name in SETS if (path / name).is_dir()}
        try:
            return cls(
                label, {name: read_hypotheses(each) for name, each in (folders or {_ANY_SET: path}).items()}
            )
        except SailError as error:
            raise SailError(f"--compare {label}: {error}") from error

    @property
    def name(self) -> str:
        return self.label

    @cached_property
    def description(self) -> dict[str, Any]:
        turns = {name: {key: each.turns for key, each in own.items()} for name, own in self.by_set.items()}
        return {"system": {"name": self.name, "read_from": "RTTM files", "turns": digest(turns)}}

    def turns(self, entry: Entry, bounds: SpeakerBounds, cache: Cache) -> StoredTurns:
        return ReadTurns(entry, list(self._of_set(entry).get(entry.id, Annotation()).turns))

    def lacks(self, entry: Entry) -> bool:
        return entry.id not in self._of_set(entry)

    def check_against(self, entries: list[Entry]) -> None:
        found = [entry.id for entry in entries if not self.lacks(entry)]
        if not found:
            theirs = ", ".join([key for own in self.by_set.values() for key in own][:3]) or "nothing"
            ours = ", ".join(entry.id for entry in entries[:3])
            raise SailError(
                f"--compare {self.name}: it has none of the corpus's recordings, such as {ours}; "
                f"it names {theirs}"
            )
        if _ANY_SET in self.by_set and len(set(found)) < len(found):
            twice = next(key for key in found if found.count(key) > 1)
            raise SailError(
                f"--compare {self.name}: two sets have a recording {twice}; give a folder that holds each "
                "set's files in train/, dev/ or test/"
            )

    def _of_set(self, entry: Entry) -> Mapping[str, Annotation]:
        return self.by_set.get(entry.set, self.by_set.get(_ANY_SET, {}))

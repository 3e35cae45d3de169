"""Several hypotheses of one recording, fused into one."""

from collections.abc import Sequence
from typing import Any

from sail.settings import instantiate
from sail.turns import Turn

from ...cache.fingerprints import part_digest
from ...cache.store import Cache
from ...corpus.entries import Entry
from .base import StoredTurns

DOVER_LAP = {"_target_": "sail.scoring.fusion.DoverLap"}


class FusedTurns(StoredTurns):
    def __init__(self, entry: Entry, method: dict[str, Any], hypotheses: Sequence[StoredTurns]) -> None:
        self.method, self.hypotheses = method, hypotheses
        super().__init__(entry.audio_key, part_digest(method), [each.key for each in hypotheses])

    def compute(self, cache: Cache) -> list[Turn]:
        return list(instantiate(self.method)(list(map(cache.get, self.hypotheses))))

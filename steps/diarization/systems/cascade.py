"""A cascade as a system: the steps that `sail.pipeline.STEPS` declares, each evaluated through the cache."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sail.parts import StoppingRule
from sail.pipeline import STEPS
from sail.segmentation.segments import Segments
from sail.settings import instantiate
from sail.system import SpeakerBounds

from ...cache.features import FrontEnd, StoredFeatures
from ...cache.fingerprints import code_digest, digest
from ...cache.store import Cache, Stored
from ...cache.values import read_value, write_value
from ...corpus.entries import Entry
from .base import Dendrogram, StoredTurns
from .from_file import SystemFromFile
from .setup import Setup


def _needing(given: str) -> set[str]:
    """A given value, and the steps that depend on it."""
    names = {given}
    for name, step in STEPS.items():
        if names.intersection(step.inputs):
            names.add(name)
    return names


_AFTER_CUT = _needing("count")
_EXTRACTED = [name for name in STEPS if name not in _AFTER_CUT | _needing("speech")]  # from the audio alone
_ANALYSED = [name for name in STEPS if name not in _AFTER_CUT and name not in _EXTRACTED]


class Given(Stored[Any]):
    """An input of the cascade that no step makes."""

    kind, is_stored = "given", False

    def __init__(self, value: Any, key: Any) -> None:
        self.value = value
        super().__init__(None, key)

    def compute(self, cache: Cache) -> Any:
        return self.value


class GivenAudio(Given):
    def compute(self, cache: Cache) -> Any:
        return cache.audio(self.value)


class ComputedStep(Stored[Any]):
    """Named by its part and its inputs alone, so systems that agree up to a step share it."""

    def __init__(self, name: str, setup: Setup, entry: Entry, inputs: Sequence[Stored[Any]]) -> None:
        self.kind, self.setup, self.inputs = name, setup, inputs
        part_key = setup.keys.get(STEPS[name].part or "")
        self.is_stored = STEPS[name].stored and part_key is not None
        super().__init__(
            entry.audio_key, part_key, [each.key for each in inputs], code_digest("sail.pipeline")
        )

    def compute(self, cache: Cache) -> Any:
        return self.setup.built_in(cache).compute(self.kind, *map(cache.get, self.inputs))


class ArrayStep(ComputedStep):
    suffix = ".npz"

    def save(self, path: Path, value: Any) -> None:
        write_value(path, value)

    def load(self, path: Path) -> Any:
        self.setup.make_importable()  # the value may be of a user's own class
        return read_value(path)


class LastStep(ComputedStep, StoredTurns):
    """Named by the number of speakers, not by the threshold that picked it."""


@dataclass(frozen=True, eq=False)
class CascadeSystem(SystemFromFile):
    beamform: bool = False  # whether it hears the channels' delay-and-sum, if it has no `locator` to use them
    # Shared with the copies that `with_settings` makes: tuning asks for the same results again and again.
    _results: dict[Hashable, Any] = field(default_factory=dict)

    def arrays(self, entry: Entry) -> Sequence[Entry]:
        if self.beamform and "locator" not in self.setup.parts:
            return [array.beamformed for array in entry.arrays]
        return entry.arrays

    def turns_of_array(self, array: Entry, bounds: SpeakerBounds, cache: Cache) -> StoredTurns:
        count = bounds.pick(self._stop, cache.get(self.result("hierarchy", array)).scores)
        turns: StoredTurns = self.result("turns", array, count)
        return turns

    def extracted(self, entry: Entry) -> list[Stored[Any]]:
        return self._stored(_EXTRACTED, entry)

    def analysed(self, entry: Entry) -> list[Stored[Any]]:
        return self._stored(_ANALYSED, entry)

    def embeddings(self, entry: Entry) -> Stored[Segments] | None:
        return next(iter(self._stored(["embeddings"], entry)), None)

    def dendrogram(self, entry: Entry, bounds: SpeakerBounds, cache: Cache) -> Dendrogram:
        first = self.arrays(entry)[0]
        segments, hierarchy = (cache.get(self.result(name, first)) for name in ("embeddings", "hierarchy"))
        count = min(bounds.pick(self._stop, hierarchy.scores), len(hierarchy.scores) + 1)
        return Dendrogram(segments, hierarchy, count, getattr(self._stop, "threshold", None))

    @cached_property
    def front_end(self) -> FrontEnd:
        return FrontEnd(self.setup.parts["features"])

    def result(self, name: str, entry: Entry, count: int | None = None) -> Any:
        """The stored result of a step, or of a given value."""
        place = self._steps_key, name, entry, count if name in _AFTER_CUT else None
        if place not in self._results:
            self._results[place] = self._new_result(name, entry, count)
        return self._results[place]

    def _new_result(self, name: str, entry: Entry, count: int | None) -> Stored[Any]:
        match name:
            case "audio":
                return GivenAudio(entry.recording.audio, [name, entry.audio_key])
            case "speech":
                return Given(entry.recording.speech, [name, entry.speech_key])
            case "count":
                return Given(count, [name, count])
            case "features":  # in a Kaldi ark, which other tools can read
                return StoredFeatures(entry, self.front_end)
        inputs = [self.result(each, entry, count) for each in STEPS[name].inputs]
        return (LastStep if name == "turns" else ArrayStep)(name, self.setup, entry, inputs)

    def _stored(self, names: list[str], entry: Entry) -> list[Stored[Any]]:
        results = (self.result(name, array) for array in self.arrays(entry) for name in names)
        return [each for each in results if each.is_stored]

    @cached_property
    def _steps_key(self) -> str:
        """Of all parts but the stopping rule, which no step reads."""
        return digest([self.setup.keys.get(step.part or "") for step in STEPS.values()])

    @cached_property
    def _stop(self) -> StoppingRule:
        rule: StoppingRule = instantiate(self.setup.parts["stop"])
        return rule

"""The accent task's stored results: each recording's speech, each fold's model, and its answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sail.accents.classifier import Classifier, Model, Utterance
from sail.accents.validation import accuracies
from sail.arrays import Ints
from sail.errors import SailError
from sail.io.npz import read_npz, write_npz
from sail.settings import instantiate

from ..cache.features import FrontEnd, StoredFeatures
from ..cache.fingerprints import code_digest, digest, part_digest
from ..cache.store import Cache, Stored
from ..corpus.entries import Entry

Item = TypeVar("Item")


class StoredSpeech(Stored[int]):
    """How many frames of a recording a classifier gets. It fails for one with no speech."""

    kind = "speech"

    def __init__(self, entry: Entry, front_end: FrontEnd) -> None:
        self.features = StoredFeatures(entry, front_end)
        super().__init__(entry.audio_key, self.features.key, code_digest(Utterance.__module__))

    def compute(self, cache: Cache) -> int:
        try:
            return len(self.utterance(cache).frames)
        except SailError as error:
            raise SailError(f"{self.features.audio}: {error}") from error

    def utterance(self, cache: Cache) -> Utterance:
        return Utterance.of(cache.get(self.features))


class Truth(NamedTuple):
    """For each recording, the numbers of its class and of its speaker."""

    labels: Ints
    speakers: Ints

    @classmethod
    def of(cls, entries: Sequence[Entry], classes: Sequence[str]) -> "Truth":
        labels = np.array([classes.index(str(entry.recording.label)) for entry in entries])
        speakers = np.unique([str(entry.recording.speaker) for entry in entries], return_inverse=True)[1]
        return cls(labels, speakers)


class Material:
    """Labelled recordings under one front end."""

    def __init__(self, entries: Sequence[Entry], classes: Sequence[str], front_end: FrontEnd) -> None:
        self.speech = [StoredSpeech(each, front_end) for each in entries]
        self.truth = Truth.of(entries, classes)
        self.key = digest([each.key for each in self.speech], np.array(self.truth).tolist())

    def utterances(self, cache: Cache, chosen: Ints | None = None) -> list[Utterance]:
        speech = self.speech if chosen is None else [self.speech[index] for index in chosen]
        return [each.utterance(cache) for each in speech]


class StoredModel(Stored[Model]):
    kind, suffix = "models", ".npz"

    def __init__(self, part: Mapping[str, Any], material: Material, training: Ints) -> None:
        self.part, self.material, self.training = dict(part), material, training
        super().__init__(None, part_digest(self.part), material.key, training.tolist())

    def compute(self, cache: Cache) -> Model:
        classifier: Classifier = instantiate(self.part)
        labels, speakers = (column[self.training] for column in self.material.truth)
        return classifier.fit(self.material.utterances(cache, self.training), labels, speakers)

    def save(self, path: Path, value: Model) -> None:
        write_npz(path, value)

    def load(self, path: Path) -> Model:
        return read_npz(path)


class StoredAnswers(Stored[list[int]]):
    """The class that a model gives each recording that it was not trained on."""

    kind = "answers"

    def __init__(self, model: StoredModel, held_out: Ints) -> None:
        self.model, self.held_out = model, held_out
        super().__init__(None, model.key, held_out.tolist())

    def compute(self, cache: Cache) -> list[int]:
        classifier: Classifier = instantiate(self.model.part)
        utterances = self.model.material.utterances(cache, self.held_out)
        return list(classifier.scores(cache.get(self.model), utterances).argmax(axis=1).tolist())


class StoredAccuracies(Stored[list[list[float]]]):
    """The plain and the balanced accuracy, each with its interval."""

    kind = "accuracies"

    def __init__(self, credit: list[float], truth: Truth) -> None:
        self.credit, self.truth = credit, truth
        super().__init__("accuracies", credit, np.array(truth).tolist(), code_digest(accuracies.__module__))

    def compute(self, cache: Cache) -> list[list[float]]:
        return [list(estimate) for estimate in accuracies(np.array(self.credit), *self.truth)]

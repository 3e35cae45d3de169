"""What a classifier of accents takes and gives."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from sail.activity.clear_speech import MIN_SECONDS, clear_speech
from sail.arrays import Array, Bools, Floats, Ints
from sail.errors import SailError
from sail.features.frames import FRAME_RATE, Features
from sail.gaussian import RIDGE

MAX_SECONDS = 120  # of one recording; the rest adds time and tells no more

Model = dict[str, Array]


class Utterance(NamedTuple):
    frames: Floats  # scaled so that the speech has mean 0 and variance 1, which removes the microphone
    speech: Bools

    @classmethod
    def of(cls, features: Features) -> "Utterance":
        speech = clear_speech(features.log_energy)
        if speech.sum() < MIN_SECONDS * FRAME_RATE:
            raise SailError(f"under {MIN_SECONDS:g} s of speech")
        kept = slice(first := int(speech.argmax()), first + MAX_SECONDS * FRAME_RATE)
        spoken = features.frames[speech]
        scaled = (features.frames[kept] - spoken.mean(axis=0)) / np.sqrt(spoken.var(axis=0) + RIDGE)
        return cls(scaled.astype(np.float32), speech[kept])

    @property
    def spoken(self) -> Floats:
        return self.frames[self.speech]


class Classifier(Protocol):
    """A frozen dataclass of settings. Whatever it tunes, it tunes inside `fit`."""

    def fit(self, utterances: Sequence[Utterance], labels: Ints, speakers: Ints) -> Model:
        """Labels count from 0, and each has at least two speakers."""
        ...

    def scores(self, model: Model, utterances: Sequence[Utterance]) -> Floats:
        """(utterances, classes): the highest wins, with every class taken to be as likely as any other."""
        ...


def balancing_weights(labels: Ints) -> Floats:
    """A weight for each recording, of mean 1, such that all classes weigh the same."""
    sizes = np.bincount(labels)
    return np.asarray(len(labels) / len(sizes) / sizes[labels])


def check_counts(**settings: tuple[object, int]) -> None:
    """Each value must be a whole number from 1 to its limit."""
    for name, (value, most) in settings.items():
        if type(value) is not int or not 1 <= value <= most:
            raise SailError(f"system.{name} takes whole numbers from 1 to {most}, not {value!r}")
